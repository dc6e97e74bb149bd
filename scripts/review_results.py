"""`python -m scripts.review_results`: how many errors the review queue finds for its words."""

import json
from collections.abc import Sequence
from statistics import mean
from typing import Any, NamedTuple

from slpn_spacy.cli.app import new_app, run
from slpn_spacy.data.records import Record
from slpn_spacy.text.passages import CLAUSE_WORDS, SENTENCE_WORDS

from .documents import markdown, update_documents
from .provenance import RESULTS, commit
from .queue_measures import Queue
from .runs import Run, corpus, left_out, save_json

_STORED = RESULTS / "review.json"
_WNUT_TEST = 1287
"""The sentences of its test file, which comes last."""


class Case(NamedTuple):
    trained_on: str
    tested_on: str
    seeds: Sequence[int] = (0,)
    with_unknown_types: bool = False

    def texts(self, seed: int) -> list[Record]:
        if self.tested_on != self.trained_on:
            return corpus(self.tested_on)[-_WNUT_TEST:]
        unknown = set() if self.with_unknown_types else set(left_out(self.tested_on))
        test = Run(self.tested_on, "slpn_plus", seed).split.test
        return [r for r in test if unknown.isdisjoint(entity.label for entity in r.entities)]


_CASES = {
    "wikigold articles": Case("wikigold", "wikigold"),
    "Restaurant queries": Case("mit_restaurant", "mit_restaurant"),
    "WNUT17 tweets, by wikigold's model": Case("wikigold", "wnut17"),
    "Restaurant, with two unknown types": Case(
        "mit_restaurant", "mit_restaurant", with_unknown_types=True
    ),
}

app = new_app(__doc__)


def _measure(case: Case, seed: int) -> dict[str, Any]:
    ours, softmax = (
        Queue(Run(case.trained_on, method, seed).pipeline(), case.texts(seed))
        for method in ("slpn_plus", "softmax")
    )
    result: dict[str, Any] = {"errors": len(ours.errors), "expected": ours.expected}
    for name, words in (("clauses", CLAUSE_WORDS), ("sentences", SENTENCE_WORDS)):
        result[name] = ours.found(words) | softmax.least_confident(words)
    return result


def review_tables() -> dict[str, str]:
    stored = json.loads(_STORED.read_bytes())["cases"]
    orders = {
        "`slpn review`": ("clauses", "queue"),
        "Least confidence with `softmax`": ("clauses", "plain"),
        "The same, per word": ("clauses", "per_word"),
        "Best possible": ("clauses", "best"),
        "Whole sentences: `slpn review`": ("sentences", "queue"),
        "Whole sentences: least confidence": ("sentences", "plain"),
        "Whole sentences: best possible": ("sentences", "best"),
    }
    found = [
        [name, *(f"{mean(result[unit][key] for result in runs):.2f}" for runs in stored.values())]
        for name, (unit, key) in orders.items()
    ]
    counts = [
        [name, *(f"{mean(result[key] for result in runs):,.0f}" for runs in stored.values())]
        for name, key in (("Errors", "errors"), ("Sum of `uncertainty`", "expected"))
    ]
    return {
        "queue-found": markdown(["Order", *stored], found),
        "queue-expected": markdown(["", *stored], counts),
    }


@app.command()
def main() -> None:
    results = {name: [_measure(case, seed) for seed in case.seeds] for name, case in _CASES.items()}
    save_json(_STORED, {"commit": commit(), "cases": results})
    update_documents(review_tables())


if __name__ == "__main__":
    run(app)
