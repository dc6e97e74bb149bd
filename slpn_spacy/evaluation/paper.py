"""The three-partition protocol of He et al. (2024)."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..data.records import MEASURES, Entity, Record
from .ranking import ranking
from .verdicts import score_column

PARTITIONS = ("shared", "predicted_only", "gold_only")


@dataclass(frozen=True)
class Partitions:
    """Every gold or predicted span once, divided by boundaries alone."""

    entities: list[Entity]
    partition: np.ndarray
    """Each span's index in PARTITIONS."""
    ood: np.ndarray
    right: int
    """Shared spans with the right label, which is not a left-out one."""


def partition(
    gold: Sequence[Record], predicted: Sequence[Record], unknown: Collection[str]
) -> Partitions:
    entities, parts, ood = [], [], []
    right = 0
    for truth, guess in zip(gold, predicted, strict=True):
        labels = {entity.range: entity.label for entity in truth.entities}
        queries = {entity.range: entity for entity in guess.queries}
        for entity in guess.entities:
            label = labels.pop(entity.range, None)
            entities.append(entity)
            parts.append(1 if label is None else 0)
            ood.append(label in unknown)
            right += label == entity.label and label not in unknown
        for (start, end), label in labels.items():
            entities.append(queries.get((start, end)) or Entity(start, end, label))
            parts.append(2)
            ood.append(label in unknown)
    return Partitions(entities, np.array(parts, dtype=int), np.array(ood, dtype=bool), right)


def weighted(ood: float, wrong_span: float, shared: int, predicted_only: int) -> float:
    """Equation 12."""
    return (shared * ood + predicted_only * wrong_span) / (shared + predicted_only)


def paper_metrics(spans: Partitions) -> dict[str, Any]:
    shared, predicted_only, gold_only = sizes = np.bincount(spans.partition, minlength=3).tolist()
    wrong_span = spans.partition == 1
    # F1 ignores the left-out entities, and predictions with exactly their boundaries.
    known_gold = shared + gold_only - spans.ood.sum()
    counted = shared + predicted_only - spans.ood[spans.partition == 0].sum()
    tasks: dict[str, dict[str, Any]] = {"ood": {}, "wrong_span": {}, "weighted": {}}
    for measure in MEASURES:
        scores = score_column(spans.entities, measure)
        if np.isnan(scores).all():
            continue
        first = tasks["ood"][measure] = ranking(spans.ood[~wrong_span], scores[~wrong_span])
        second = tasks["wrong_span"][measure] = ranking(wrong_span, scores)
        tasks["weighted"][measure] = next((t for t in (first, second) if "reason" in t), None) or {
            name: weighted(first[name], second[name], shared, predicted_only) for name in first
        }
    return {
        "f1": float(2 * spans.right / max(1, known_gold + counted)),
        "partitions": dict(zip(PARTITIONS, sizes, strict=True)),
        **tasks,
    }
