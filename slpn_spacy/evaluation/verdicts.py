"""What became of each entity: the table that the uncertainty measures are computed from."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..data.records import MEASURES, Entity, Record
from .overlap import overlapping

CORRECT, MISSED = "correct", "missed"
ERROR_KINDS = ("wrong_type", "wrong_boundary", "spurious", "unknown", MISSED)


class Verdict(NamedTuple):
    document: int
    entity: Entity
    kind: str
    """CORRECT or one of ERROR_KINDS. The entity is a prediction, unless it was MISSED."""
    gold_label: str | None
    """Of the gold entity that it lies on."""
    overlapped: Sequence[Entity] = ()
    """The gold entities that a prediction overlaps."""

    @property
    def shared(self) -> bool:
        """Whether a gold entity has the same boundaries."""
        return any(other.range == self.entity.range for other in self.overlapped)


@dataclass
class Verdicts:
    predictions: list[Verdict]
    missed: list[Verdict]
    in_domain: np.ndarray
    """For each prediction, whether its document is free of unknown entities."""

    @cached_property
    def errors(self) -> list[Verdict]:
        return [verdict for verdict in self.predictions if verdict.kind != CORRECT] + self.missed

    @cached_property
    def kinds(self) -> np.ndarray:
        return np.array([verdict.kind for verdict in self.predictions], dtype=object)

    @cached_property
    def correct(self) -> np.ndarray:
        return self.kinds == CORRECT

    @cached_property
    def scores(self) -> dict[str, np.ndarray]:
        """Each score that some prediction has, with NaN where one lacks it."""
        entities = [verdict.entity for verdict in self.predictions]
        columns = {n: score_column(entities, n) for n in ("confidence", "needs_review", *MEASURES)}
        return {name: column for name, column in columns.items() if not np.isnan(column).all()}


def score_column(entities: Sequence[Entity], name: str) -> np.ndarray:
    return np.array([entity.scores.get(name) for entity in entities], dtype=float)


def judge(
    gold: Sequence[Record], predicted: Sequence[Record], unknown: Collection[str]
) -> Verdicts:
    predictions, missed, in_domain = [], [], []
    for document, (truth, guess) in enumerate(zip(gold, predicted, strict=True)):
        touched, seen = set(), set()
        for entity, near in zip(
            guess.entities, overlapping(guess.entities, truth.entities), strict=True
        ):
            repeated = entity[:3] in seen
            seen.add(entity[:3])
            touched.update(near)
            predictions.append(
                _verdict(
                    document, entity, [] if repeated else [truth.entities[i] for i in near], unknown
                )
            )
        missed += [
            Verdict(document, entity, MISSED, entity.label)
            for index, entity in enumerate(truth.entities)
            if index not in touched
        ]
        in_domain += [all(e.label not in unknown for e in truth.entities)] * len(guess.entities)
    return Verdicts(predictions, missed, np.array(in_domain, dtype=bool))


def _verdict(
    document: int, entity: Entity, near: list[Entity], unknown: Collection[str]
) -> Verdict:
    if not near:
        return Verdict(document, entity, "spurious", None)
    same = next((other for other in near if other.range == entity.range), None)
    other = same or next((other for other in near if other.label in unknown), near[0])
    if same and same.label == entity.label:
        kind = CORRECT
    elif other.label in unknown:
        kind = "unknown"
    else:
        kind = "wrong_type" if same else "wrong_boundary"
    return Verdict(document, entity, kind, other.label, near)
