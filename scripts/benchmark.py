"""`weasel run benchmark`: speed and memory beside the peers. Run nothing else meanwhile."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Sequence
from contextlib import nullcontext
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Annotated, Any
from unittest.mock import patch

import spacy
import torch
from typer import Option

from slpn_spacy.cli.app import new_app, run
from slpn_spacy.components.loading import find_component, use_gpu
from slpn_spacy.components.ner import DEFAULT_ENCODER
from slpn_spacy.data.documents import by_document, joined
from slpn_spacy.data.records import Entity, Record
from slpn_spacy.errors import SlpnError
from slpn_spacy.evaluation.paper import paper_metrics, partition
from slpn_spacy.progress import say, track
from slpn_spacy.scoring import runners_up
from slpn_spacy.training.loop import training_steps

from . import peers
from .command_speed import commands
from .documents import update_documents
from .runs import RESULTS, Run, corpus, left_out, save_json
from .small_models import over_encoder, with_labels
from .speed_tables import STOCK, speed_tables

_ROUNDS = 3
_ARTICLES = 40
_SINGLE_QUERIES = 200
_TRAINING_STEPS, _WARM_UP_STEPS = 40, 3
_BASE_ENCODERS = ("FacebookAI/roberta-base", "google-bert/bert-base-cased")
_MANY_LABELS = 200

app = new_app(__doc__)


def _probe(kind: str, folder: Path, **inputs: Sequence[str]) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch) / "inputs.json"
        path.write_text(json.dumps(inputs))
        command = [sys.executable, "-m", "scripts.probe", kind, str(folder), str(path)]
        return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def _in_turns(measure: Callable[[str], Any], names: Collection[str]) -> dict[str, Any]:
    """Medians over several rounds, so that a slow spell on the machine decides no ratio."""
    readings = defaultdict(list)
    for name in track([*names] * _ROUNDS, "Timing", len(names) * _ROUNDS):
        readings[name].append(measure(name))
    return {name: _median(values) for name, values in readings.items()}


def _median(values: list[Any]) -> Any:
    if isinstance(values[0], dict):
        return {key: _median([value[key] for value in values]) for key in values[0]}
    return statistics.median(values)


def _articles() -> list[str]:
    return [joined(document).text for document in by_document(corpus("wikigold"))]


def _compare(ours: Run, systems: dict[str, tuple[str, Path]], part: int = 1) -> dict[str, Any]:
    """On one `part`-th of the inputs."""
    texts = [record.text for record in ours.split.test[::part]]
    inputs = {
        "queries": texts,
        "articles": _articles()[: _ARTICLES // part],
        "one_query": texts[: _SINGLE_QUERIES // part],
    }

    def measure(name: str) -> dict[str, float]:
        kind, folder = systems[name]
        result = _probe(kind, folder, **inputs)
        del result["entities"]
        return result

    return _in_turns(measure, systems)


def _beside_stock(ours: Run) -> dict[str, tuple[str, Path]]:
    return {
        "slpn_plus": ("spacy", ours.folder()),
        "slpn_plus --fast": ("spacy", replace(ours, fast=True).folder()),
        STOCK: ("spacy", peers.stock_pipeline(ours, transformer=True)),
    }


def accuracy(ours: Run) -> dict[str, float]:
    """F1 of the peers, trained on our data for our number of steps."""
    test, scores = ours.split.test, {}
    for name, (kind, folder) in {
        STOCK: ("spacy", peers.stock_pipeline(ours, transformer=True, trained=True)),
        "spaCy CNN ner": ("spacy", peers.stock_pipeline(ours, transformer=False, trained=True)),
    }.items():
        found = _probe(kind, folder, queries=[record.text for record in test])["entities"]
        predicted = [Record("", [Entity(*entity) for entity in row]) for row in found]
        scores[name] = paper_metrics(partition(test, predicted, left_out(ours.dataset)))["f1"]
    return scores


def inference(ours: Run) -> dict[str, Any]:
    others = {
        "Hugging Face pipeline": ("transformers", peers.hugging_face_model(ours)),
        "spaCy CNN ner": ("spacy", peers.stock_pipeline(ours, transformer=False)),
        "slpn_plus in float32": ("float32", ours.folder()),
        "Our int8 encoder alone": ("encoder", ours.folder()),
    }
    return _compare(ours, _beside_stock(ours) | others)


def avx2(ours: Run) -> dict[str, Any]:
    if torch.cpu.get_capabilities().get("avx512_vnni"):
        raise SlpnError("Measure the part avx2 on a processor that shows no AVX-512.")
    return _compare(ours, _beside_stock(ours), 2)


def encoders(ours: Run) -> dict[str, Any]:
    def systems(encoder: str) -> dict[str, tuple[str, Path]]:
        stock = peers.stock_pipeline(replace(ours, encoder=encoder), transformer=True)
        folder = over_encoder(ours, encoder)
        return {"int8": ("spacy", folder), "float32": ("float32", folder), STOCK: ("spacy", stock)}

    return {Path(name).name: _compare(ours, systems(name), 12) for name in _BASE_ENCODERS}


def costs(ours: Run) -> dict[str, float]:
    """Microseconds of CPU for a word of the queries, in one process."""
    texts = [record.text for record in ours.split.test]
    words = sum(len(text.split()) for text in texts)
    plain, covering = ours.pipeline(), ours.pipeline()
    find_component(covering).target_recall = 0.9
    no_runners_up = patch.multiple(runners_up, _LEAST_ALONE=1.0, _LEAST_BESIDE_ENTITY=1.0)
    cases: dict[str, tuple[Any, Any]] = {
        "With no alternatives or likely misses": (plain, no_runners_up),
        "The default": (plain, nullcontext()),
        "With a cover": (covering, nullcontext()),
        f"With {_MANY_LABELS} labels": (spacy.load(with_labels(ours, _MANY_LABELS)), nullcontext()),
    }

    def measure(name: str) -> float:
        nlp, setting = cases[name]
        with setting:
            started = time.process_time()
            deque(nlp.pipe(texts), maxlen=0)
            return 1e6 * (time.process_time() - started) / words

    return _in_turns(measure, [*cases] * 2)


def training(ours: Run) -> dict[str, float]:
    """Words per second."""
    configs = {
        "slpn_plus": ours.config(),
        STOCK: peers.stock_config(ours, transformer=True),
    }

    def measure(name: str) -> float:
        _, steps = training_steps(configs[name], ours.split.train)
        list(islice(steps, _WARM_UP_STEPS))
        started = time.perf_counter()
        words = sum(len(eg) for batch, *_ in islice(steps, _TRAINING_STEPS) for eg in batch)
        return words / (time.perf_counter() - started)

    return _in_turns(measure, configs)


def long_documents(ours: Run) -> dict[str, Any]:
    text = " ".join(_articles() * 3)
    return {str(n): _probe("spacy", ours.folder(), text=[text[:n]]) for n in (50_000, 500_000)}


def gpu(ours: Run) -> dict[str, Any]:
    use_gpu(0)
    systems = {name: ("gpu", folder) for name, (_, folder) in _beside_stock(ours).items()}
    queries = [record.text for record in ours.split.test]
    on_gpu, on_cpu = (
        {
            (number, *entity)
            for number, row in enumerate(_probe(kind, ours.folder(), queries=queries)["entities"])
            for entity in row
        }
        for kind in ("gpu", "float32")
    )
    return {
        "card": torch.cuda.get_device_name(),
        "inference": _compare(ours, systems),
        "training": training(ours),
        "entities": {"both": len(on_gpu & on_cpu), "either": len(on_gpu | on_cpu)},
    }


_USUAL = (accuracy, inference, encoders, costs, training, long_documents, commands)
PARTS: dict[str, Callable[[Run], Any]] = {part.__name__: part for part in (*_USUAL, avx2, gpu)}


def _machine() -> str:
    found = torch.cpu.get_capabilities()
    extras = filter(found.get, ("avx2", "avx512_vnni", "avx512_bf16", "amx_bf16"))
    return f"{os.cpu_count()} cores of {found['cpu_name']} ({', '.join(extras)})"


@app.command()
def main(
    encoder: str = DEFAULT_ENCODER,
    part: Annotated[list[str] | None, Option(help=f"Only these of {', '.join(PARTS)}.")] = None,
) -> None:
    path = RESULTS / "speed.json"
    for name in part or [each.__name__ for each in _USUAL]:
        say(f"Measuring {name}")
        measured = PARTS[name](Run("mit_restaurant", "slpn_plus", encoder=encoder))
        stored = json.loads(path.read_bytes()) if path.exists() else {}
        machines = stored.get("machines", {}) | {name: _machine()}
        save_json(path, stored | {"encoder": encoder, "machines": machines, name: measured})
    update_documents(speed_tables())


if __name__ == "__main__":
    run(app)
