"""Single changes to labelled data, and the evidence that each mends a mistake."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from ...data.records import Entity, Range
from ...evaluation.overlap import overlapping
from ...scoring.lattice import Lattice, label_scores
from ...scoring.tags import OUTSIDE
from ...text.spans import Spans
from .mentions import Corpus, Mentions

KINDS = ("wrong_label", "wrong_boundary", "missed", "spurious")
_MOVES = [(start, end) for step in (-2, -1, 1, 2) for start, end in ((step, 0), (0, step))]
_LEAST_GAIN = -6.0
"""A fix that the probe finds less likely than this, in log odds, is not considered."""


class Fix(NamedTuple):
    """`new` takes the place of the `old` entities. Spans count the words of a Corpus."""

    old: Sequence[Entity]
    new: Entity | None
    gain: float
    """The probe's log odds for the labels with the fix, against those without it."""

    @property
    def kind(self) -> str:
        if self.new is None or not self.old:
            return "missed" if self.new else "spurious"
        return "wrong_label" if self.old[0].range == self.new.range else "wrong_boundary"

    @property
    def steps(self) -> int:
        """How many slips it would take: one for a label, a join, or a word at a boundary."""
        if self.new is None or not self.old:
            return 1
        moves = abs(self.old[0].start - self.new.start) + abs(self.old[-1].end - self.new.end)
        return moves + len(self.old) - 1 + all(old.label != self.new.label for old in self.old)

    @property
    def spans(self) -> list[Entity]:
        return [*self.old, self.new] if self.new else list(self.old)

    @property
    def range(self) -> Range:
        return min(span.start for span in self.spans), max(span.end for span in self.spans)


def mentions_of(corpus: Corpus, fixes: Sequence[Fix]) -> Mentions:
    return Mentions(corpus, {corpus.phrase(span) for fix in fixes for span in fix.spans})


def propose(corpus: Corpus, scores: Floats, labels: Sequence[str]) -> list[Fix]:
    """`scores` are each word's log probabilities of the tags, from a probe that never saw it."""
    given, columns = corpus.entities, {label: column for column, label in enumerate(labels)}
    against_outside = scores - scores[:, OUTSIDE, None]

    def values(spans: Sequence[Entity]) -> Floats:
        """The log odds of each span with its label, against no entity there."""
        edges = np.array([span.range for span in spans], dtype=np.intp).reshape(-1, 2)
        each = label_scores(against_outside, Spans(*edges.T))
        return each[np.arange(len(spans)), [columns[span.label] for span in spans]]

    lengths = np.bincount(corpus.owners)
    best, best_labels = Lattice(scores, lengths[lengths > 0]).best_entities()
    readings = set(
        zip(best.starts.tolist(), best.ends.tolist(), (labels[n] for n in best_labels), strict=True)
    )
    names = defaultdict(set)
    for entity in given:
        start, end, label, _ = entity
        names[corpus.phrase(entity)].add(label)
        readings.update((start, end, other) for other in labels)
        readings.update((start + left, end + right, label) for left, right in _MOVES)
    for phrase, (start, end) in corpus.occurrences(names):
        readings.update((start, end, label) for label in names[phrase])
    readings -= {entity[:3] for entity in given}
    news = [Entity(*reading) for reading in sorted(readings) if corpus.is_open(*reading[:2])]
    held = values(given).tolist()
    fixes = [Fix([entity], None, -value) for entity, value in zip(given, held, strict=True)]
    for new, value, near in zip(news, values(news).tolist(), overlapping(news, given), strict=True):
        fixes.append(Fix([given[i] for i in near], new, value - sum(held[i] for i in near)))
    return [fix for fix in fixes if fix.gain > _LEAST_GAIN]
