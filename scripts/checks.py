"""`python -m scripts.checks`: what the parts of `slpn_plus` add, and how it copes with real text.

It uses the seed-0 pipelines of `weasel run reproduce`, and trains those that are missing.
"""

import json
import random
import statistics
import string
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Annotated, Any

import spacy
from spacy.tokens import Doc
from typer import Option

from slpn_spacy.cli.app import new_app, run
from slpn_spacy.components.loading import find_component
from slpn_spacy.data.docbin import to_record
from slpn_spacy.data.records import Entity, Record
from slpn_spacy.display.tables import dig, percent
from slpn_spacy.evaluation.alignment import align
from slpn_spacy.evaluation.discovery import discovery_metrics
from slpn_spacy.evaluation.paper import paper_metrics, partition
from slpn_spacy.progress import say
from slpn_spacy.scoring.plus import PlusMethod
from slpn_spacy.training.calibrating import calibrate
from slpn_spacy.training.loop import ENCODER, train_pipeline

from .documents import markdown, update_documents
from .forms import typed
from .provenance import commit, older_results
from .real_documents import Rows, forms, new_label
from .result_tables import MEASURE_PATHS
from .runs import MIT_CORPORA, RESULTS, Run, corpus, left_out, save_json

_RESTAURANT = Run("mit_restaurant", "slpn_plus")
_METHODS = {
    "All signals": PlusMethod(),
    "Doubt: of untagged spans alone": PlusMethod(tagged_doubt={}),
    "Doubt: of tagged spans alone": PlusMethod(untagged_doubt={}),
    "Unknown spans: untagged alone": PlusMethod(tagged_strangeness={}),
    "Unknown spans: tagged alone": PlusMethod(untagged_strangeness={}),
}
_SHOWN = ("F1", "OOD AUROC", "OOD AUPR", "Error AUROC", "Discovery F1")
_SENTENCES = 1000

app = new_app(__doc__)


def _columns(results: list[dict[str, Any]]) -> dict[str, list[float]]:
    return {name: [dig(r, *MEASURE_PATHS[name].split(".")) for r in results] for name in _SHOWN}


def _f1(dataset: str, gold: list[Record], predicted: list[Record]) -> list[float]:
    return [paper_metrics(partition(gold, align(gold, predicted, ""), left_out(dataset)))["f1"]]


def signals() -> Rows:
    results: dict[str, list[dict[str, Any]]] = {name: [] for name in _METHODS}
    for dataset in MIT_CORPORA:
        each = Run(dataset, "slpn_plus")
        nlp = each.pipeline()
        pipe = find_component(nlp)
        for name, method in _METHODS.items():
            pipe.model.attrs["method"] = method
            calibrate(nlp, pipe, each.split.dev)
            assert pipe.calibration
            # Calibrating again keeps the first detector of unknown spans.
            pipe.calibration = replace(pipe.calibration, unknown_scales=pipe.calibration.scales)
            results[name].append(each.measure(nlp))
    return {name: _columns(measured) for name, measured in results.items()}


def precision() -> Rows:
    rows = {}
    for kind in ("int8", "float32"):
        runs = [Run(dataset, "slpn_plus") for dataset in MIT_CORPORA]
        setting = {f"{ENCODER}.precision": kind}
        rows[kind] = _columns([r.measure(spacy.load(r.folder(), config=setting)) for r in runs])
    return rows


def small_corpus() -> Rows:
    rows = {}
    for method in ("slpn_plus", "softmax"):
        each = replace(_RESTAURANT, method=method)
        nlp = train_pipeline(each.config(), each.split.train[:200], None)
        rows[f"`{method}`"] = _columns([each.measure(nlp)])
    return rows


def drift() -> Rows:
    """The same sentences alone, and joined into documents."""
    nlp, gold = _RESTAURANT.pipeline(), _RESTAURANT.split.test[:_SENTENCES]
    rows: Rows = {}
    for name, ending in {"full stops": " . ", "line breaks": "\n", "spaces alone": " "}.items():
        texts = [record.text + ending for record in gold]
        alone = [to_record(doc) for doc in nlp.pipe(texts)]
        for size in (1, 10, _SENTENCES):
            documents = ["".join(texts[i : i + size]) for i in range(0, len(texts), size)]
            found = to_record(Doc.from_docs(list(nlp.pipe(documents)), ensure_whitespace=False))
            before = {e[:3]: e.scores["confidence"] for e in _join(alone, texts).entities}
            shifts = [
                abs(e.scores["confidence"] - before[e[:3]])
                for e in found.entities
                if e[:3] in before
            ]
            rows[f"{size:,} to a document, with {name}"] = {
                "F1": _f1(_RESTAURANT.dataset, [_join(gold, texts)], [found]),
                "Mean change in confidence": [statistics.mean(shifts)],
            }
    return rows


def _join(records: Iterable[Record], texts: list[str]) -> Record:
    entities: list[Entity] = []
    offset = 0
    for record, text in zip(records, texts, strict=True):
        entities += [
            e._replace(start=e.start + offset, end=e.end + offset) for e in record.entities
        ]
        offset += len(text)
    return Record("".join(texts), entities)


def raw_text() -> Rows:
    each = Run("wnut17", "slpn_plus")
    nlp, gold = each.pipeline(), each.split.test
    kinds: dict[str, list[Any]] = {
        "The file's tokens": [Doc(nlp.vocab, words=list(record.tokens or ())) for record in gold],
        "The tokens with spaces between, through spaCy's tokenizer": [r.text for r in gold],
        "The same, with punctuation closed up": [typed(record).text for record in gold],
    }
    return {
        name: {"F1": _f1(each.dataset, gold, list(map(to_record, nlp.pipe(inputs))))}
        for name, inputs in kinds.items()
    }


def strange_text() -> Rows:
    generator = random.Random(0)

    def word() -> str:
        return "".join(generator.choices(string.ascii_lowercase, k=generator.randint(2, 9)))

    kinds = {
        "Restaurant's dev": [record.text for record in _RESTAURANT.split.dev],
        "Movie queries": [record.text for record in corpus("mit_movie_simple")[:500]],
        "Wikipedia sentences": [record.text for record in corpus("wikigold")[:500]],
        "Random letters": [" ".join(word() for _ in range(6)) for _ in range(500)],
    }
    nlp, rows = _RESTAURANT.pipeline(), {}
    for name, texts in kinds.items():
        docs = list(nlp.pipe(texts))
        entities = [entity for doc in docs for entity in doc.ents]
        records = list(map(to_record, docs))
        discovery = discovery_metrics(records, records, ())
        rows[name] = {
            "Mean confidence": [statistics.mean(entity._.confidence for entity in entities)],
            "Accepted without review": [statistics.mean(not e._.needs_review for e in entities)],
            "Words flagged as unknown": [dig(discovery, "words_flagged")],
        }
    return rows


CHECKS: dict[str, Callable[[], Rows]] = {
    check.__name__.replace("_", "-"): check
    for check in (signals, precision, small_corpus, drift, raw_text, strange_text, forms, new_label)
}


def check_tables() -> dict[str, str]:
    stored = {path.stem: json.loads(path.read_bytes()) for path in RESULTS.glob("checks/*.json")}
    return {name: _table(**check) for name, check in stored.items()}


def _table(commit: str, rows: Rows) -> str:
    cells = ([row, *(" / ".join(map(percent, c)) for c in rows[row].values())] for row in rows)
    return markdown([f"At commit {commit}", *next(iter(rows.values()))], cells)


@app.command()
def main(only: Annotated[list[str] | None, Option(help=", ".join(CHECKS))] = None) -> None:
    for name in only or CHECKS:
        say(f"Checking {name}")
        save_json(RESULTS / f"checks/{name}.json", {"commit": commit(), "rows": CHECKS[name]()})
    update_documents(check_tables() | older_results())


if __name__ == "__main__":
    run(app)
