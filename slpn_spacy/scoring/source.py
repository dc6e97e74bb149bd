"""The entities that another model set, as evidence about each word."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from ..text.spans import Spans
from ..text.words import Words
from .calibrator import logit
from .candidates import Candidates, Features, Proposal, among, mention_means
from .lattice import Lattice
from .novelty import Novelty
from .plus import PlusMethod, Scales
from .tag_scores import TagScores

_RAGGED_CEILING = 0.45


@dataclass(frozen=True)
class SourceEntities:
    spans: Spans
    labels: Sequence[str]
    scores: Floats
    """The source's own, from 0 to 1. NaN where it gives none."""
    places: Sequence[tuple[int, int]]
    """Each one's range of tokens, which may start or end with whitespace or mark-up."""

    @classmethod
    def none(cls) -> "SourceEntities":
        return cls(Spans.none(), [], np.empty(0), [])

    def numbered(self, labels: Sequence[str]) -> Ints:
        """Each one's index in `labels`, or -1."""
        numbers = {label: number for number, label in enumerate(labels)}
        return np.array([numbers.get(label, -1) for label in self.labels], dtype=np.intp)

    def hints(self, words: Words, labels: Sequence[str]) -> Floats:
        """Each word's case and tag, and the means of both over its mentions in its Doc."""
        shapes = np.array(
            [
                (
                    t[0].isupper(),
                    t.islower(),
                    t.isupper() and len(t) > 1,
                    t[0].isdigit(),
                    t.isalnum(),
                )
                for t in words.texts
            ]
        )
        first = words.flags([segment.sentence_start for segment in words.segments])
        by_label = np.zeros((len(words), len(labels) + 1))
        by_label[self.spans.words, np.repeat(self.numbered(labels), self.spans.lengths)] = 1
        opens, closes = (
            words.flags(self.spans.starts.tolist()),
            words.flags((self.spans.ends - 1).tolist()),
        )
        inner = by_label.any(axis=1) & ~opens & ~closes
        roles = [opens & ~closes, inner, closes & ~opens, opens & closes]
        elsewhere = mention_means(words, np.column_stack([by_label, shapes[:, 1]]))
        columns = [shapes, first, first & shapes[:, 0], by_label, *roles, elsewhere]
        return np.column_stack(columns).astype(np.float32)

    def proposal(
        self, words: Words, labels: Sequence[str], scores: Floats, novelty: Novelty | None
    ) -> Proposal:
        """Those of the `labels` are proposed, under a probe's tag scores. The rest get no score."""
        numbers = self.numbered(labels)
        known, count = numbers >= 0, len(words)
        cuts = words.flags([segment.start for segment in words.segments] + words.walls)
        cuts[self.spans.words] &= words.flags(self.spans.starts.tolist())[self.spans.words]
        unscored, own = words.flags(self.spans[~known].words.tolist()), np.zeros(count)
        own[self.spans.words] = np.repeat(np.nan_to_num(logit(self.scores)), self.spans.lengths)
        trimmed = words.places(self.spans)[1]
        ragged = np.array([a != b for a, b in zip(self.places, trimmed, strict=True)], dtype=bool)
        tags = ProbeScores(
            scores=scores,
            passes=None,
            novelty=novelty,
            breaks=words.flags([segment.sentence_start for segment in words.segments]),
            explained=unscored | words.flags(words.punctuation),
            lattice=Lattice(scores, np.diff(np.flatnonzero(cuts), append=count)),
            source_odds=own,
            ragged=self.spans[ragged],
        )
        places = [place for place, kept in zip(self.places, known, strict=True) if kept]
        return Proposal(words, tags, self.spans[known], numbers[known], places, unscored)


@dataclass(frozen=True, kw_only=True)
class ProbeScores(TagScores):
    source_odds: Floats
    """The source's own log odds for the entity that each word is in, or 0."""
    ragged: Spans
    """The source's entities that start or end with whitespace or mark-up, so are wrong as set."""


class ProbeMethod(PlusMethod):
    def candidates(self, tags: TagScores, spans: Spans, labels: Ints, scales: Scales) -> Candidates:
        assert isinstance(tags, ProbeScores)
        own = super().candidates(tags, spans, labels, scales).features
        blank, others = labels * 0, tags.ragged.starts * 0
        ceiling = own.ceiling * np.where(
            among(spans, blank, tags.ragged, others), _RAGGED_CEILING, 1
        )
        free = np.column_stack([own.free, spans.mean(tags.source_odds)])
        return Candidates(spans, labels, Features(own.rising, free, ceiling))
