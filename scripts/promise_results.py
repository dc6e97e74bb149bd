"""`python -m scripts.promise_results`: the recall promise on test, and precision on other text.

It needs wikigold and WNUT17 through SLPN_DATA, and en_core_web_sm installed.
"""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from statistics import mean
from typing import Any

import numpy as np
from spacy.language import Language

from slpn_spacy.cli.app import new_app, run
from slpn_spacy.components.loading import find_component, load_pipeline
from slpn_spacy.components.predict import predict_records
from slpn_spacy.data.datasets import DATASETS
from slpn_spacy.data.records import Entity, Record, count_labels
from slpn_spacy.display.tables import percent
from slpn_spacy.evaluation.hiding import hiding_metrics

from .adoption import SPACY
from .documents import markdown, update_documents
from .provenance import RESULTS, commit
from .runs import Run, save_json

_STORED = RESULTS / "promises.json"
_SEEDS = {"wikigold": (0, 1, 2), "wnut17": (0,)}
_RECALLS, _PRECISIONS = (0.95, 0.98), (0.9, 0.8)
_SHARED_LABELS = {"PER": "PER", "LOC": "LOC", "ORG": "ORG", "person": "PER", "location": "LOC"}
_SHARED_LABELS |= {"group": "ORG", "corporation": "ORG"}
_MASKING = {
    "Names held whole": "held",
    "Words hidden": "words_hidden",
    "Documents with no leak": "documents_without_leak",
}

app = new_app(__doc__)


@cache
def _presidio() -> Any:
    """With its one recogniser of names. Another downloads a list of domains."""
    from presidio_analyzer import AnalyzerEngine, RecognizerRegistry
    from presidio_analyzer.nlp_engine import SpacyNlpEngine
    from presidio_analyzer.predefined_recognizers import SpacyRecognizer

    engine: Any = SpacyNlpEngine([{"lang_code": "en", "model_name": SPACY}])
    engine.nlp = {"en": load_pipeline(SPACY)}  # Or Presidio would download one that is missing.
    return AnalyzerEngine(RecognizerRegistry([SpacyRecognizer()]), engine)


def _by_presidio(record: Record) -> Record:
    found = _presidio().analyze(record.text, "en")
    return Record(record.text, sorted(Entity(r.start, r.end, r.entity_type) for r in found))


def masking(each: Run) -> dict[str, Any]:
    """None for a target that the pipeline's calibration cannot support."""
    nlp = each.pipeline()
    test = [r for r in each.split.test if count_labels([r]).keys().isdisjoint(each.left_out)]
    pipe, documents = find_component(nlp), np.arange(len(test))
    assert pipe.calibration and pipe.calibration.cover
    plain = hiding_metrics(test, predict_records(nlp, test), documents)
    rows = {
        "The true names": plain["gold"],
        "Presidio": hiding_metrics(test, list(map(_by_presidio, test)), documents)["entities"],
        "`doc.ents`": plain["entities"],
    }
    for target in _RECALLS:
        pipe.target_recall, name = target, f"The cover, at {target}"
        rows[name] = None
        if target <= pipe.calibration.cover.promise.best:
            rows[name] = hiding_metrics(test, predict_records(nlp, test), documents)["cover"]
    return rows


def acceptance(nlp: Language, gold: Sequence[Record]) -> dict[str, list[float]]:
    """Of the predictions of labels that both corpora have, how many there are and are right: of
    all, and of those accepted at each target."""
    rows = []
    for truth, guess in zip(gold, predict_records(nlp, gold), strict=True):
        wanted = {entity[:3] for entity in _shared(truth).entities}
        rows += [(e.scores["confidence"], e[:3] in wanted) for e in _shared(guess).entities]
    confidence, right = np.array(rows).T
    pipe, counts = find_component(nlp), {"all": [len(right), right.sum()]}
    for target in _PRECISIONS:
        pipe.target_precision = target
        accepted = right[confidence >= pipe.threshold]
        counts[f"{target:.0%}"] = [len(accepted), accepted.sum()]
    return counts


def _shared(record: Record) -> Record:
    kept = [entity for entity in record.entities if entity.label in _SHARED_LABELS]
    return replace(record, entities=[e._replace(label=_SHARED_LABELS[e.label]) for e in kept])


def _masking_row(runs: list[Any]) -> list[str]:
    kept = list(filter(None, runs))
    means = (percent(mean(r[key] for r in kept) if kept else None) for key in _MASKING.values())
    return [f"{len(kept)} of {len(runs)}", *means]


def _acceptance_row(runs: list[dict[str, list[float]]]) -> list[str]:
    (entities, right), *targets = np.sum([list(counts.values()) for counts in runs], axis=0)
    shares = [right / entities]
    for accepted, good in targets:
        shares += [accepted / entities, good / accepted if accepted else None]
    return [f"{entities:,.0f}", *map(percent, shares)]


def promise_tables() -> dict[str, str]:
    stored = json.loads(_STORED.read_bytes())
    masks = [
        [DATASETS[dataset].title, mask, *_masking_row([each[mask] for each in runs])]
        for dataset, runs in stored["masking"].items()
        for mask in runs[0]
    ]
    shifts = [
        [DATASETS[trained].title, DATASETS[tested].title, *_acceptance_row(runs)]
        for trained, tests in stored["shift"].items()
        for tested, runs in tests.items()
    ]
    columns = ["Entities", "Precision of all"]
    columns += [name for p in _PRECISIONS for name in (f"Accepted at {p:.0%}", "Their precision")]
    return {
        "masking": markdown(["Corpus", "Mask", "Seeds", *_MASKING], masks),
        "shift": markdown(["Trained on", "Run on", *columns], shifts),
    }


@app.command()
def main() -> None:
    runs = {name: [Run(name, "slpn_plus", s) for s in seeds] for name, seeds in _SEEDS.items()}
    shift = {
        trained: {
            tested: [
                acceptance(each.pipeline(), replace(each, dataset=tested).split.test)
                for each in runs[trained]
            ]
            for tested in runs
        }
        for trained in runs
    }
    masks = {
        name: [masking(replace(each, large_dev=name == "wikigold")) for each in runs[name]]
        for name in runs
    }
    save_json(_STORED, {"commit": commit(), "masking": masks, "shift": shift})
    update_documents(promise_tables())


if __name__ == "__main__":
    run(app)
