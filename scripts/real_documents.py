"""The checks on whole articles, and on learning a new label."""

from collections.abc import Sequence
from typing import Any

from spacy.language import Language

from slpn_spacy.components.predict import predict_records
from slpn_spacy.data.records import Record, count_labels
from slpn_spacy.data.split import shuffled
from slpn_spacy.evaluation.comparison import compare
from slpn_spacy.training.loop import DEFAULT_METHOD, method_config
from slpn_spacy.training.resuming import resume_pipeline

from .forms import FORMS
from .runs import Run

Rows = dict[str, dict[str, list[float]]]
"""Row, then column, then one figure per corpus or seed."""

_SEEDS = (0, 1, 2)
_PASSAGES = (10, 30, 100)


def _measure(nlp: Language, gold: Sequence[Record]) -> dict[str, Any]:
    return compare(gold, {"": predict_records(nlp, gold)}, unknown_labels=()).metrics["models"][0]


def forms() -> Rows:
    rows: Rows = {name: {"F1": [], "Words flagged as unknown": []} for name in FORMS}
    for run in (Run("wikigold", DEFAULT_METHOD, seed) for seed in _SEEDS):
        nlp, test = run.pipeline(), run.split.test
        for name, form in FORMS.items():
            entry = _measure(nlp, list(map(form, test)))
            rows[name]["F1"].append(entry["schemes"]["strict"]["f1"])
            flagged = entry["discovery"]["words_flagged"] if entry["discovery"] else 0.0
            rows[name]["Words flagged as unknown"].append(flagged)
    return rows


def new_label() -> Rows:
    """Restaurant's model learns Price from corrected passages in which it flagged something.

    They come from one half of the test sentences that have no Hours, and the other half scores.
    """
    run = Run("mit_restaurant", DEFAULT_METHOD)
    train, dev, test = run.split
    rest = shuffled([record for record in test if "Hours" not in count_labels([record])], 0)
    pool, scored = rest[::2], rest[1::2]
    nlp = run.pipeline()
    guesses = predict_records(nlp, pool)
    flagged = [record for record, guess in zip(pool, guesses, strict=True) if guess.unknown]
    rows = {"None": _by_label(nlp, scored)}
    for count, old in [*((count, [train]) for count in _PASSAGES), (_PASSAGES[-1], [])]:
        nlp = run.pipeline()
        resume_pipeline(nlp, method_config(DEFAULT_METHOD, {}), [*old, flagged[:count]], dev)
        rows[f"{count}{'' if old else ', without the old data'}"] = _by_label(nlp, scored)
    return rows


def _by_label(nlp: Language, gold: Sequence[Record]) -> dict[str, list[float]]:
    truth, found = (
        {(index, *entity[:3]) for index, record in enumerate(part) for entity in record.entities}
        for part in (gold, predict_records(nlp, gold))
    )

    def f1(*, price: bool) -> list[float]:
        wanted, given = (
            {e for e in part if (e[-1] == "Price") == price} for part in (truth, found)
        )
        return [2 * len(wanted & given) / (len(wanted) + len(given))]

    return {"F1 of Price": f1(price=True), "F1 of the other labels": f1(price=False)}
