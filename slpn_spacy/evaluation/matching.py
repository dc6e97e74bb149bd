"""Strict, exact, partial and type matching: the one adapter around nervaluate.

nervaluate takes the predictions in turn and gives each at most one gold entity, from those
that overlap it and are still free. Asking it about one prediction and those few candidates
at a time gives its counts in linear time. It gets sorted spans, inclusive ends and no label
filter.
"""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from nervaluate import entities as nervaluate_entities
from nervaluate import strategies

from ..data.records import Entity, Record, token_ranges
from .overlap import overlapping

_STRATEGIES = {
    "strict": strategies.StrictEvaluation(),
    "exact": strategies.ExactEvaluation(),
    "partial": strategies.PartialEvaluation(),
    "ent_type": strategies.EntityTypeEvaluation(),
}
SCHEMES = tuple(_STRATEGIES)
OUTCOMES = ("correct", "incorrect", "partial", "missed", "spurious")
_MISSED = OUTCOMES.index("missed")
_ALL_CORRECT = [scheme * len(OUTCOMES) for scheme in range(len(SCHEMES))]


@dataclass(frozen=True)
class Matches:
    records: np.ndarray
    """`(records, schemes, outcomes)` counts."""
    labels: dict[str, np.ndarray]
    """`(schemes, outcomes)` counts, matching only the entities of one label."""


def match(gold: Sequence[Record], predicted: Sequence[Record]) -> Matches:
    shape = (len(SCHEMES), len(OUTCOMES))
    records = np.zeros((len(gold), shape[0] * shape[1]), dtype=np.int32)
    by_label: dict[str, Counter[int]] = defaultdict(Counter)
    for index, pair in enumerate(zip(gold, predicted, strict=True)):
        truth, guess = _in_units(*pair)
        records[index] = np.bincount([*_outcomes(truth, guess)], minlength=records.shape[1])
        groups: dict[str, tuple[list[Entity], list[Entity]]] = defaultdict(lambda: ([], []))
        for side, entities in enumerate((truth, guess)):
            for entity in entities:
                groups[entity.label][side].append(entity)
        for label, group in groups.items():
            by_label[label].update(_outcomes(*group))
    labels = {
        label: np.array([counts[cell] for cell in range(records.shape[1])]).reshape(shape)
        for label, counts in sorted(by_label.items())
    }
    return Matches(records.reshape(-1, *shape), labels)


def scheme_scores(counts: np.ndarray) -> dict[str, dict[str, Any]]:
    """Counts, precision, recall and F1 by nervaluate's names, from `(schemes, outcomes)`."""
    scores = {}
    for scheme, row in zip(SCHEMES, counts.tolist(), strict=True):
        result = nervaluate_entities.EvaluationResult(**dict(zip(OUTCOMES, row, strict=True)))
        result.compute_metrics(partial_or_type=scheme in ("partial", "ent_type"))
        scores[scheme] = asdict(result)
    return scores


def _in_units(truth: Record, guess: Record) -> tuple[list[Entity], list[Entity]]:
    """Sorted, and counted in tokens if both sides are tagged tokens, as nervaluate counts those."""
    sides = [sorted(record.entities, key=lambda entity: entity[:3]) for record in (truth, guess)]
    if truth.tokens and truth.tokens == guess.tokens and sides[0] != sides[1]:
        starts = [start for start, _ in token_ranges(truth.text, truth.tokens) or ()]
        sides = [
            [
                Entity(bisect_right(starts, e.start) - 1, bisect_left(starts, e.end), e.label)
                for e in side
            ]
            for side in sides
        ]
    return sides[0], sides[1]


def _outcomes(gold: Sequence[Entity], predicted: Sequence[Entity]) -> Iterator[int]:
    """One cell of the flattened `(schemes, outcomes)` table per outcome."""
    if len(gold) == len(predicted) and [e[:3] for e in gold] == [e[:3] for e in predicted]:
        yield from _ALL_CORRECT * len(gold)
        return
    taken: list[set[int]] = [set() for _ in SCHEMES]
    for (start, end, label, _), near in zip(predicted, overlapping(predicted, gold), strict=True):
        shapes = [
            (gold[i].start - start, gold[i].end - start, gold[i].label == label) for i in near
        ]
        for scheme, used in enumerate(taken):
            free, candidates = near, shapes
            if not used.isdisjoint(near):
                free = [index for index in near if index not in used]
                candidates = [s for i, s in zip(near, shapes, strict=True) if i not in used]
            outcome, chosen = _judge(scheme, end - start, *candidates)
            if chosen is not None:
                used.add(free[chosen])
            yield scheme * len(OUTCOMES) + outcome
    for scheme, used in enumerate(taken):
        yield from [scheme * len(OUTCOMES) + _MISSED] * (len(gold) - len(used))


@lru_cache(2**16)
def _judge(scheme: int, length: int, *candidates: tuple[int, int, bool]) -> tuple[int, int | None]:
    """The outcome of a prediction at 0:length, and the candidate that it uses up."""
    span = nervaluate_entities.Entity
    gold = [span("same" if same else "other", start, end - 1) for start, end, same in candidates]
    strategy = _STRATEGIES[SCHEMES[scheme]]
    result, indices = strategy.evaluate(gold, [span("same", 0, length - 1)], ["same", "other"])
    outcome = next(i for i, name in enumerate(OUTCOMES) if i != _MISSED and getattr(result, name))
    left = {index for _, index in indices.missed_indices}
    return outcome, next((index for index in range(len(gold)) if index not in left), None)
