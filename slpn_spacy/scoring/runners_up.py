"""The other likely readings of a text, and how each differs from the entity in its place."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..text.spans import Spans
from .calibrator import logit
from .candidates import Features, Proposal, among

_LEAST_ALONE, _LEAST_BESIDE_ENTITY = 1e-3, 1e-6
"""Probabilities in the lattice. A tuned network is too sure, so they are far below their worth."""
_MOST_PER_ENTITY = 12
_FEW_LABELS = 8
"""With more, the lower floor rises, or the readings above it would be too many to list."""


@dataclass(frozen=True)
class RunnersUp:
    spans: Spans
    labels: Ints
    chances: Floats
    """In the lattice."""
    rivalled: Bools
    """Whether each overlaps an entity, with a score or without."""

    @classmethod
    def of(cls, proposal: Proposal) -> "RunnersUp":
        lattice = proposal.tags.lattice
        floor = _LEAST_BESIDE_ENTITY * max(1, lattice.tags.n_labels / _FEW_LABELS) ** 2
        spans, labels, chances = lattice.likely_spans(min(floor, _LEAST_ALONE))
        rivals = overlapped(spans, proposal.spans)
        kept = (rivals.lengths == 0) & (chances > _LEAST_ALONE)
        beside = np.flatnonzero(
            (rivals.lengths > 0) & ~among(spans, labels, proposal.spans, proposal.labels)
        )
        kept[beside[best_of_each(rivals.starts[beside], chances[beside], _MOST_PER_ENTITY)]] = True
        unscored = spans[kept].mean(proposal.unscored.astype(float)) > 0
        return cls(spans[kept], labels[kept], chances[kept], (rivals.lengths[kept] > 0) | unscored)

    def features(self, proposal: Proposal, own: Features, entity_chances: Floats) -> Features:
        """`own` holds those that the method gives any candidate."""
        spans, entities = self.spans, proposal.spans
        rivals = overlapped(spans, entities)
        # The first entity that each overlaps, or a stand-in that is like nothing.
        rival = np.where(rivals.lengths > 0, rivals.starts, -1)
        start, end, label, chance = (
            np.append(values, nothing)[rival]
            for values, nothing in zip(
                (entities.starts, entities.ends, proposal.labels, entity_chances),
                (-1, -1, -1, 0),
                strict=True,
            )
        )
        same_start, same_end, same_label = (
            spans.starts == start,
            spans.ends == end,
            self.labels == label,
        )
        moved = np.where(
            rival < 0, spans.lengths, abs(spans.starts - start) + abs(spans.ends - end)
        )
        changed = np.where(same_label | (rival < 0), moved, moved + spans.lengths)
        odds = np.log(self.chances)
        free = [
            own.free,
            odds / changed,
            np.log1p(moved),
            same_start & same_end,
            same_label,
            same_start | same_end,
            (spans.starts <= start) & (spans.ends >= end),
            rivals.lengths > 1,
            spans.mean(proposal.unscored.astype(float)),
            *_edges(proposal, spans),
        ]
        rising = [logit(self.chances / (1 - chance).clip(min=1e-9), 1e-3), odds / 3, own.rising]
        features = Features.of(rising, free)
        return Features(features.rising, features.free, own.ceiling)


def overlapped(spans: Spans, entities: Spans) -> Spans:
    """For each span, the range of `entities` that it overlaps. They are sorted, and lie apart."""
    first = np.searchsorted(entities.ends, spans.starts, side="right")
    return Spans(first, np.searchsorted(entities.starts, spans.ends))


def best_of_each(groups: Ints, merit: Floats, count: int) -> Ints:
    """The indices of each group's best few, group by group and best first."""
    order = np.lexsort((-merit, groups))
    return order[np.arange(len(order)) - np.searchsorted(groups[order], groups[order]) < count]


def _edges(proposal: Proposal, spans: Spans) -> list[Bools | Floats]:
    """Whether a span starts or ends with a mark, or within a run of capitalised words."""
    capital, breaks = proposal.capitals, proposal.tags.breaks
    joins = np.append(capital & np.roll(capital & ~breaks, 1) & ~breaks, False)
    first, last = spans.starts, spans.ends - 1
    return [
        proposal.marks[first] | proposal.marks[last],
        capital[first] & capital[last],
        joins[first] | joins[spans.ends],
        spans.mean(capital.astype(float)),
    ]
