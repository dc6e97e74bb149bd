"""The errors to expect in each passage, and the share that reading in that order finds."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ..data.records import Entity, Record
from ..text.passages import Cut, cut
from .verdicts import Verdict

_BUDGETS = (0.1, 0.2)
_FEWEST_WORDS = 4
"""A shorter passage takes as long to check."""


def located_errors(record: Record) -> Iterator[tuple[Entity, float]]:
    """Each entity's chance of being wrong, and each likely miss's of being right."""
    for entity in record.entities:
        if (confidence := entity.scores.get("confidence")) is not None:
            yield entity, 1 - confidence
    for span in record.missed or ():
        yield span, span.scores.get("confidence") or 0.0


def expected_errors(record: Record, cuts: Sequence[Cut]) -> list[float]:
    """The record's uncertainty, shared out. What no span accounts for is spread by words."""
    starts = [passage.start for passage in cuts]
    errors = [0.0] * len(cuts)
    for span, chance in located_errors(record):
        errors[max(0, bisect_right(starts, span.start) - 1)] += chance
    rest = max(0, (record.uncertainty or 0) - sum(errors))
    words = sum(passage.words for passage in cuts)
    return [own + rest * passage.words / words for own, passage in zip(errors, cuts, strict=True)]


def priority(errors: float, words: int) -> float:
    return errors / max(words, _FEWEST_WORDS)


def errors_within(errors: Sequence[Verdict], cuts: Sequence[Sequence[Cut]]) -> list[list[int]]:
    """For each passage of each record, the errors that lie in it along with their right reading."""
    counts = [[0] * len(passages) for passages in cuts]
    for error in errors:
        passages, spans = cuts[error.document], (error.entity, *error.overlapped)
        start, end = min(span.start for span in spans), max(span.end for span in spans)
        index = bisect_right(passages, start, key=lambda passage: passage.start) - 1
        counts[error.document][index] += end <= passages[index].end
    return counts


def queue_metrics(predicted: Sequence[Record], errors: Sequence[Verdict]) -> dict[str, Any] | None:
    """The share of the errors in the first tenth and fifth of the words. Near-copies count."""
    if not errors or any(record.uncertainty is None for record in predicted):
        return None
    cuts = [cut(record) for record in predicted]
    words = np.array([passage.words for passages in cuts for passage in passages])
    held = np.concatenate(errors_within(errors, cuts))
    expected = np.concatenate(list(map(expected_errors, predicted, cuts)))
    priorities = {
        "uncertainty": np.array(list(map(priority, expected, words))),
        "random": np.zeros(len(words)),
        "best_possible": held / words,
    }
    found = {
        f"top_{budget:.0%}": {
            name: errors_found(held, words, order, budget) / len(errors)
            for name, order in priorities.items()
        }
        for budget in _BUDGETS
    }
    return {"errors": len(errors), "expected_errors": float(expected.sum()), **found}


def errors_found(errors: np.ndarray, words: np.ndarray, order: np.ndarray, budget: float) -> float:
    """In a share of the words, highest `order` first. Ties count with their mean."""
    _, group = np.unique(-order, return_inverse=True)
    read = np.cumsum([0, *np.bincount(group, words)]) / words.sum()
    return float(np.interp(budget, read, np.cumsum([0, *np.bincount(group, errors)])))
