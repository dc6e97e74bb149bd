"""One experiment: a method trained and scored on a corpus under the paper's protocol."""

import hashlib
import json
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from spacy.language import Language
from thinc.api import Config

from slpn_spacy import __version__
from slpn_spacy.components.loading import load_pipeline, save_pipeline
from slpn_spacy.components.ner import DEFAULT_ENCODER
from slpn_spacy.components.predict import predict_records
from slpn_spacy.data.datasets import DATASETS, fetch
from slpn_spacy.data.read import read_files
from slpn_spacy.data.records import Record
from slpn_spacy.data.split import Split, labels_to_leave_out, split_records
from slpn_spacy.evaluation.comparison import compare
from slpn_spacy.outputs import write_text
from slpn_spacy.progress import say
from slpn_spacy.training.loop import ENCODER, method_config, train_pipeline

RESULTS = Path("results")
MODEL = "components.slpn_ner.model"
MIT_CORPORA = ("mit_restaurant", "mit_movie_simple", "mit_movie_complex")
METHODS = ("slpn_plus", "slpn", "softmax", "pn", "slpn_no_softplus", "ener", "dropout")
_KEPT = ("paper", "confidence", "discovery", "review")


@cache
def corpus(dataset: str) -> list[Record]:
    return read_files(fetch(DATASETS[dataset], Path("assets") / dataset))


def left_out(dataset: str) -> list[str]:
    return labels_to_leave_out(corpus(dataset), DATASETS[dataset].leave_out)


def save_json(path: Path, value: Any) -> None:
    rounded = json.loads(json.dumps(value), parse_float=lambda text: round(float(text), 4))
    write_text(path, json.dumps(rounded, indent=1) + "\n")


@dataclass(frozen=True)
class Run:
    dataset: str
    method: str
    seed: int = 0
    encoder: str = DEFAULT_ENCODER
    variant: str = ""
    overrides: Mapping[str, Any] = field(default_factory=dict)

    @property
    def name(self) -> str:
        encoder = "" if self.encoder == DEFAULT_ENCODER else Path(self.encoder).name
        parts = (self.method, self.variant, encoder, f"seed{self.seed}")
        return f"{self.dataset}/{'-'.join(filter(None, parts))}"

    @property
    def split(self) -> Split:
        return split_records(corpus(self.dataset), left_out(self.dataset), self.seed)

    def config(self) -> Config:
        settings = {"system.seed": self.seed, f"{ENCODER}.name": self.encoder, **self.overrides}
        config = method_config(self.method, settings)
        model = config["components"]["slpn_ner"]["model"]
        if self.dataset == "mit_movie_simple" and "tags_per_key" in model:
            model["tags_per_key"] = 4  # As in the paper's code.
        return config

    @property
    def recipe(self) -> str:
        """Changes with the config and the package's version. A run with another is stale."""
        return hashlib.sha256(f"{__version__} {self.config().to_str()}".encode()).hexdigest()[:12]

    @property
    def _folder(self) -> Path:
        return Path("training/reproduce") / f"{self.name}-{self.recipe}"

    @property
    def is_trained(self) -> bool:
        return self._folder.exists()

    def folder(self) -> Path:
        """Of the finished pipeline, which is trained now unless an earlier call left it."""
        if not self.is_trained:
            say(f"Training {self.name}")
            save_pipeline(train_pipeline(self.config(), *self.split[:2]), self._folder)
        return self._folder

    def pipeline(self) -> Language:
        return load_pipeline(str(self.folder()))

    def measure(self, nlp: Language) -> dict[str, Any]:
        test = self.split.test
        outputs = {self.name: predict_records(nlp, test)}
        entry = compare(test, outputs, unknown_labels=left_out(self.dataset)).metrics["models"][0]
        return {"strict_f1": entry["schemes"]["strict"]["f1"], **{key: entry[key] for key in _KEPT}}

    def result(self) -> dict[str, Any] | None:
        """What is stored under results/, if it is current."""
        path = RESULTS / f"{self.name}.json"
        stored = json.loads(path.read_bytes()) if path.exists() else {}
        return stored if stored.get("recipe") == self.recipe else None

    def complete(self) -> None:
        if self.result() is None:
            started = time.monotonic()
            measures = self.measure(self.pipeline())
            save_json(RESULTS / f"{self.name}.json", {"recipe": self.recipe, **measures})
            minutes = (time.monotonic() - started) / 60
            say(f"{self.name}: F1 {100 * measures['paper']['f1']:.1f} after {minutes:.1f} minutes")
