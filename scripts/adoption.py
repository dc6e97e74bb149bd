"""`python -m scripts.adoption`: what `slpn adopt` makes of two public models.

It needs wikigold and WNUT17 through SLPN_DATA, and en_core_web_sm installed.
"""

import json
import random
import statistics
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate
from typing import Annotated, Any

import numpy as np
from spacy.language import Language
from typer import Option

from slpn_spacy.cli.app import new_app, run
from slpn_spacy.components.loading import find_component
from slpn_spacy.components.predict import predict_records
from slpn_spacy.data.doc_scores import source_score
from slpn_spacy.data.documents import by_document, joined
from slpn_spacy.data.records import Record
from slpn_spacy.display.tables import dig, percent
from slpn_spacy.evaluation.comparison import compare
from slpn_spacy.evaluation.ranking import ranking
from slpn_spacy.training.adopting import Adoption, adopt
from slpn_spacy.training.sources import source_pipeline

from .documents import markdown, update_documents
from .probe import load_transformers, seconds
from .provenance import commit
from .runs import RESULTS, corpus, save_json

SPACY, HUGGING_FACE = "en_core_web_sm", "dslim/distilbert-NER"
_RENAME = {
    ("wikigold", SPACY): {"PERSON": "PER", "GPE": "LOC", "NORP": "MISC"},
    ("wikigold", HUGGING_FACE): {},
    ("wnut17", SPACY): {"PERSON": "person", "GPE": "location", "LOC": "location", "ORG": "group"}
    | {"PRODUCT": "product", "WORK_OF_ART": "creative-work"},
    ("wnut17", HUGGING_FACE): {"PER": "person", "LOC": "location", "ORG": "group"},
}
_SIZES = {"wikigold": (100, 300, 1000), "wnut17": (1000,)}
_SEEDS = (0, 1, 2)
_DESIGN_ARTICLES = 48
"""The probe's design was chosen on the first articles of one shuffle, which are never tested."""
_MOST_TEST_TEXTS, _TIMED_TEXTS = 2000, 30
_COLUMNS = {
    "F1": "f1",
    "With `--correct`": "corrected_f1",
    "Its own error AUROC": "own_auroc",
    "Ours": "auroc",
    "Calibration error": "calibration_error",
    "Accepted": "accepted_share",
}
_PATH = RESULTS / "adoption.json"

app = new_app(__doc__)


def labelled_and_test(dataset: str, entities: int, seed: int) -> tuple[list[Record], list[Record]]:
    documents = [joined(parts) for parts in by_document(corpus(dataset))]
    random.Random(0).shuffle(documents)
    order = random.Random(seed + 1).sample(range(len(documents)), len(documents))
    before = accumulate((len(documents[index].entities) for index in order), initial=0)
    count = sum(size < entities for size in before)
    test = [i for i in order[count:] if dataset != "wikigold" or i >= _DESIGN_ARTICLES]
    return [documents[i] for i in order[:count]], [documents[i] for i in test[:_MOST_TEST_TEXTS]]


def _metrics(nlp: Language, test: Sequence[Record]) -> dict[str, Any]:
    """Over the entities of the corpus's labels."""
    labels = find_component(nlp).labels
    predicted = [
        replace(record, entities=[entity for entity in record.entities if entity.label in labels])
        for record in predict_records(nlp, test)
    ]
    return compare(test, {"": predicted}).metrics["models"][0]


def _own_auroc(nlp: Language, test: Sequence[Record]) -> float:
    """Of a token classifier's mean probability, or of the scores from a beam of 16."""
    scorer: Any = find_component(nlp)
    docs = list(nlp.pipe((record.text for record in test), disable=[scorer.name]))
    beams: Any = [{} for _ in docs]
    if "ner" in nlp.pipe_names:
        ner: Any = nlp.get_pipe("ner")
        blank = list(nlp.pipe((record.text for record in test), disable=["ner", scorer.name]))
        beams = ner.scored_ents(ner.beam_parse(blank, beam_width=16, beam_density=0.0001))
    rows = [
        (
            (e.start_char, e.end_char, scorer.renamed(e)) not in {g[:3] for g in record.entities},
            -(source_score(e, scorer.name) or beam.get((e.start, e.end, e.label_), 0)),
        )
        for record, doc, beam in zip(test, docs, beams, strict=True)
        for e in doc.ents
        if scorer.renamed(e) in scorer.labels
    ]
    return ranking(*map(np.array, zip(*rows, strict=True)))["auroc"]


def measure(dataset: str, source: str, entities: int, seed: int) -> dict[str, float]:
    labelled, test = labelled_and_test(dataset, entities, seed)
    nlp = source_pipeline(source, "en")
    adopt(nlp, labelled, None, Adoption(_RENAME[dataset, source], seed=seed))
    plain, own = _metrics(nlp, test), _own_auroc(nlp, test)
    find_component(nlp).correct = True
    return {
        "f1": plain["schemes"]["strict"]["f1"],
        "corrected_f1": _metrics(nlp, test)["schemes"]["strict"]["f1"],
        "own_auroc": own,
        "auroc": dig(plain, "confidence", "error", "auroc"),
        **{
            name: dig(plain, "confidence", "all", name)
            for name in ("calibration_error", "accepted_share")
        },
    }


def timings(source: str) -> dict[str, float]:
    labelled, test = labelled_and_test("wikigold", 1000, 0)
    nlp, texts = source_pipeline(source, "en"), [record.text for record in test[:_TIMED_TEXTS]]
    started = time.perf_counter()
    adopt(nlp, labelled, None, Adoption(_RENAME["wikigold", source]))
    result = {"adopt_seconds": time.perf_counter() - started}
    nlp("warm up")
    words = sum(len(text.split()) for text in texts)
    ways: dict[str, Callable[[], Any]] = {
        "source": lambda: list(nlp.pipe(texts, disable=["slpn_scorer"])),
        "scored": lambda: list(nlp.pipe(texts)),
    }
    if source == HUGGING_FACE:
        ways["pipeline"] = partial(load_transformers(source), texts)
    rounds = [{name: seconds(way) for name, way in ways.items()} for _ in range(3)]
    return result | {name: words / statistics.median(r[name] for r in rounds) for name in ways}


def adoption_tables() -> dict[str, str]:
    results = json.loads(_PATH.read_bytes())
    rows = [
        [
            *name.split(" "),
            *(percent(statistics.mean(r[k] for r in runs)) for k in _COLUMNS.values()),
        ]
        for name, runs in results.get("accuracy", {}).items()
    ]
    times = [
        [
            name,
            f"{t['adopt_seconds']:.0f}",
            *(f"{t[key]:,.0f}" for key in ("source", "scored")),
            f"{t['source'] / t['scored'] - 1:.0%}",
            f"{t['scored'] / t['pipeline']:.1f}×" if "pipeline" in t else "",
        ]
        for name, t in results.get("timings", {}).items()
    ]
    header = [
        "Source",
        "Adopting, s",
        "Alone, words/s",
        "Scored, words/s",
        "Time added",
        "Against Hugging Face's pipeline",
    ]
    return {
        "adoption": markdown(["Corpus", "Source", "Entities", *_COLUMNS], rows),
        "adoption-speed": markdown(header, times),
    }


@app.command()
def main(speed: Annotated[bool, Option("--speed", help="Only time it.")] = False) -> None:
    measured: dict[str, Any]
    made_at = commit()
    if speed:
        measured = {"timings": {source: timings(source) for source in (SPACY, HUGGING_FACE)}}
    else:
        accuracy = {
            f"{dataset} {source} {size:,}": [measure(dataset, source, size, s) for s in _SEEDS]
            for dataset, source in _RENAME
            for size in _SIZES[dataset]
        }
        measured = {"commit": made_at, "accuracy": accuracy}
    save_json(_PATH, (json.loads(_PATH.read_bytes()) if _PATH.exists() else {}) | measured)
    update_documents(adoption_tables())


if __name__ == "__main__":
    run(app)
