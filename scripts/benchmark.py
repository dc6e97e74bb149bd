"""`weasel run benchmark`: speed and memory beside the peers. Run nothing else meanwhile."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from typing import Annotated, Any

import torch
from typer import Option

from slpn_spacy.bulk.annotator import Annotator
from slpn_spacy.bulk.job import Job
from slpn_spacy.bulk.sources import TextSource
from slpn_spacy.cli.app import new_app, run
from slpn_spacy.components.loading import save_pipeline
from slpn_spacy.components.ner import DEFAULT_ENCODER
from slpn_spacy.data.documents import by_document, joined
from slpn_spacy.data.records import Entity, Record
from slpn_spacy.evaluation.paper import paper_metrics, partition
from slpn_spacy.progress import say, track
from slpn_spacy.training.loop import ENCODER, train_pipeline, training_steps

from . import peers
from .documents import update_documents
from .probe import seconds
from .runs import METHODS, RESULTS, Run, corpus, left_out, save_json
from .speed_tables import speed_tables

_ROUNDS = 3
_ARTICLES = 40
_SINGLE_QUERIES = 200
_TRAINING_STEPS, _WARM_UP_STEPS = 40, 3
_SENTENCES_SCORED = 100_000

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


def inference(ours: Run) -> dict[str, Any]:
    systems = {
        "slpn_plus": ("spacy", ours.folder()),
        "slpn_plus in float32": ("float32", ours.folder()),
        "Our int8 encoder alone": ("encoder", ours.folder()),
        "spaCy transformer + ner": ("spacy", peers.stock_pipeline(ours, transformer=True)),
        "Hugging Face pipeline": ("transformers", peers.hugging_face_model(ours)),
        "spaCy CNN ner": ("spacy", peers.stock_pipeline(ours, transformer=False)),
    }
    test = ours.split.test
    texts = [record.text for record in test]
    inputs = {
        "queries": texts,
        "articles": _articles()[:_ARTICLES],
        "one_query": texts[:_SINGLE_QUERIES],
    }

    def measure(name: str) -> dict[str, float]:
        kind, folder = systems[name]
        result = _probe(kind, folder, **inputs)
        if found := result.pop("entities"):
            predicted = [Record("", [Entity(*entity) for entity in row]) for row in found]
            result["f1"] = paper_metrics(partition(test, predicted, left_out(ours.dataset)))["f1"]
        return result

    return _in_turns(measure, systems)


def training(ours: Run) -> dict[str, float]:
    """Words per second over the same batches."""
    configs = {
        "slpn_plus": ours.config(),
        "spaCy transformer + ner": peers.stock_config(ours, transformer=True),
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


def methods(ours: Run) -> dict[str, float]:
    """Words per second of each method that has been trained."""
    runs = {method: Run(ours.dataset, method, encoder=ours.encoder) for method in METHODS}
    queries = [record.text for record in ours.split.test]

    def measure(method: str) -> float:
        texts, nlp = queries[: 100 if method == "dropout" else 1000], runs[method].pipeline()
        nlp("warm up")
        return sum(len(text.split()) for text in texts) / seconds(list, nlp.pipe(texts))

    return _in_turns(measure, [method for method in METHODS if runs[method].is_trained])


def commands(ours: Run) -> dict[str, float]:
    """`annotate` beside `nlp.pipe` on the same texts, then `evaluate` on its output."""
    truth = corpus("mit_movie_simple")
    texts = [record.text for record in truth]
    words = sum(len(text.split()) for text in texts)
    nlp, annotator = ours.pipeline(), Annotator(str(ours.folder()))
    for pipeline in (nlp, annotator.nlp):
        pipeline("warm up")
    with tempfile.TemporaryDirectory() as scratch:
        source, output, gold = (
            Path(scratch) / name for name in ("in.txt", "out.jsonl", "gold.jsonl")
        )
        source.write_text("\n".join(texts), encoding="utf-8")
        result = {
            "pipe_words_per_second": words / seconds(lambda: sum(1 for _ in nlp.pipe(texts))),
            "annotate_words_per_second": words
            / seconds(Job(TextSource(source), output).run, annotator),
        }
        rows = [json.dumps({"text": r.text, "label": [e[:3] for e in r.entities]}) for r in truth]
        for path, lines in (
            (gold, rows),
            (output, output.read_text(encoding="utf-8").splitlines()),
        ):
            path.write_text("\n".join(islice(cycle(lines), _SENTENCES_SCORED)), encoding="utf-8")
        code = (
            "import atexit, sys; from scripts.probe import peak_megabytes; from slpn_spacy.cli.app "
            "import main; atexit.register(lambda: print(peak_megabytes())); main()"
        )
        command = [sys.executable, "-c", code, "evaluate", str(gold), "--predictions", str(output)]
        started = time.perf_counter()
        printed = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
    return result | {
        "evaluate_seconds": time.perf_counter() - started,
        "evaluate_megabytes": float(printed.split()[-1]),
    }


def memory(ours: Run) -> dict[str, float]:
    """Peak memory along a million queries, each with a word never seen before."""
    command = [sys.executable, "-m", "scripts.stream", str(_one_layer(ours))]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def _one_layer(ours: Run) -> Path:
    """A one-layer pipeline, which allocates like the full one in a fraction of the time."""
    folder = Path("training/benchmark/one-layer")
    if not folder.exists():
        config = replace(ours, overrides={f"{ENCODER}.layers": 1}).config()
        save_pipeline(
            train_pipeline(config, ours.split.train[:2000], ours.split.dev, steps=100), folder
        )
    return folder


PARTS: dict[str, Callable[[Run], Any]] = {
    part.__name__: part for part in (inference, training, long_documents, methods, commands, memory)
}


@app.command()
def main(
    encoder: str = DEFAULT_ENCODER,
    part: Annotated[list[str] | None, Option(help=f"Only these of {', '.join(PARTS)}.")] = None,
) -> None:
    path = RESULTS / "speed.json"
    results: dict[str, Any] = {}
    found = torch.cpu.get_capabilities()
    extras = [
        name for name in ("avx2", "avx512_vnni", "avx512_bf16", "amx_bf16") if found.get(name)
    ]
    results["machine"] = f"{os.cpu_count()} cores of {found.get('cpu_name')} ({', '.join(extras)})"
    results["encoder"] = encoder
    for name in part or PARTS:
        say(f"Measuring {name}")
        results[name] = PARTS[name](Run("mit_restaurant", "slpn_plus", encoder=encoder))
        save_json(path, (json.loads(path.read_bytes()) if path.exists() else {}) | results)
    update_documents(speed_tables())


if __name__ == "__main__":
    run(app)
