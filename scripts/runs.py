"""One experiment: a method trained and scored on a corpus under the paper's protocol."""

import hashlib
import json
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

from spacy.language import Language
from thinc.api import Config, get_current_ops

from slpn_spacy.components.loading import load_pipeline, save_pipeline
from slpn_spacy.components.ner import DEFAULT_ENCODER
from slpn_spacy.components.predict import predict_records
from slpn_spacy.data.datasets import DATASETS, fetch
from slpn_spacy.data.documents import by_document, whole_documents
from slpn_spacy.data.read import read_files
from slpn_spacy.data.records import Record, count_labels
from slpn_spacy.data.split import Split, labels_to_leave_out, shuffled, split_records
from slpn_spacy.evaluation.comparison import compare
from slpn_spacy.outputs import write_text
from slpn_spacy.progress import say
from slpn_spacy.training.loop import ENCODER, method_config, train_pipeline

from .forms import typed
from .provenance import RESULTS, commit

MODEL = "components.slpn_ner.model"
MIT_CORPORA = ("mit_restaurant", "mit_movie_simple", "mit_movie_complex")
METHODS = ("slpn_plus", "slpn", "softmax", "pn", "slpn_no_softplus", "ener", "dropout")
_KEPT = ("paper", "confidence", "discovery", "alternatives", "missed", "hiding")
_LONGEST_DOCUMENT = 10**6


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
    hidden: str = ""
    """The one label to leave out, in place of the corpus's usual ones."""
    fast: bool = False
    large_dev: bool = False
    """Whether articles are cut 40:40:20, to have enough of them for a high target recall."""

    @property
    def name(self) -> str:
        encoder = "" if self.encoder == DEFAULT_ENCODER else Path(self.encoder).name
        parts = (
            self.method,
            self.variant,
            "fast" if self.fast else "",
            "large_dev" if self.large_dev else "",
            self.hidden and f"without_{self.hidden}",
            encoder,
            f"seed{self.seed}",
        )
        return f"{self.dataset}/{'-'.join(filter(None, parts))}"

    @property
    def left_out(self) -> list[str]:
        return [self.hidden] if self.hidden else left_out(self.dataset)

    @property
    def split(self) -> Split:
        """A corpus of articles is cut by document, and tested as whole texts. Nearly every article
        has every label, so sentences with a left-out one are dropped from train and dev."""
        records = corpus(self.dataset)
        if self.dataset != "wikigold":
            return split_records(records, self.left_out, self.seed)
        articles = shuffled(by_document(map(typed, records)), self.seed)
        shares = (0, 0.4, 0.8, 1) if self.large_dev else (0, 0.8, 0.9, 1)
        cuts = pairwise(int(share * len(articles)) for share in shares)
        *learned, test = ([*chain(*articles[start:end])] for start, end in cuts)
        train, dev = ([r for r in part if self.hidden not in count_labels([r])] for part in learned)
        return Split(train, dev, whole_documents(test, _LONGEST_DOCUMENT))

    def config(self) -> Config:
        settings = {"system.seed": self.seed, f"{ENCODER}.name": self.encoder, **self.overrides}
        config = method_config(self.method, settings)
        model = config["components"]["slpn_ner"]["model"]
        if self.dataset == "mit_movie_simple" and "tags_per_key" in model:
            model["tags_per_key"] = 4  # As in the paper's code.
        return config

    @property
    def _folder(self) -> Path:
        """Changes with the config and the commit, so that no older pipeline is measured."""
        recipe = hashlib.sha256(f"{commit()} {self.config().to_str()}".encode()).hexdigest()[:12]
        return Path("training/reproduce") / f"{self.name}-{recipe}"

    @property
    def is_trained(self) -> bool:
        return self._folder.exists()

    def folder(self) -> Path:
        """Of the finished pipeline, which is trained now unless an earlier call left it."""
        if not self.is_trained:
            say(f"Training {self.name}")
            nlp = train_pipeline(self.config(), *self.split[:2], fast=self.fast)
            save_pipeline(nlp, self._folder)
        return self._folder

    def pipeline(self) -> Language:
        return load_pipeline(str(self.folder()))

    def measure(self, nlp: Language) -> dict[str, Any]:
        test = self.split.test
        outputs = {self.name: predict_records(nlp, test)}
        entry = compare(test, outputs, unknown_labels=self.left_out).metrics["models"][0]
        if entry["hiding"]:
            del entry["hiding"]["curve"]
        return {"strict_f1": entry["schemes"]["strict"]["f1"], **{key: entry[key] for key in _KEPT}}

    def result(self) -> dict[str, Any] | None:
        path = RESULTS / f"{self.name}.json"
        return json.loads(path.read_bytes()) if path.exists() else None

    def complete(self) -> None:
        started = time.monotonic()
        measures = self.measure(self.pipeline())
        made = {"commit": commit(), "device": get_current_ops().device_type}
        save_json(RESULTS / f"{self.name}.json", {**made, **measures})
        minutes = (time.monotonic() - started) / 60
        say(f"{self.name}: F1 {100 * measures['paper']['f1']:.1f} after {minutes:.1f} minutes")
