"""Proposed entities beside the other likely readings of their text, and each one's confidence."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..text.spans import Spans
from .calibrator import Calibrator, logit
from .candidates import Candidates, Features, Proposal, among, best_apart
from .methods import Method

_LEAST_PROBABILITY = 0.001
"""In the lattice, of a runner-up. A tuned network is too sure, so this is far below its worth."""
_GLUED_CEILING = 0.45
_MISSED_FROM = 0.1
_MOST_ALTERNATIVES = 5
_KEPT_FROM, _ADDED_FROM, _HEAD_START = 0.25, 0.4, 0.1


@dataclass(frozen=True)
class Contest:
    candidates: Candidates
    """The proposed entities, then the runners-up."""
    proposed: int
    runner_up_features: Features
    rivalled: Bools
    """Which runners-up overlap an entity, with a score or without."""
    unscored: Bools
    """As in the proposal."""

    @classmethod
    def of(cls, method: Method, proposal: Proposal, scales: Any) -> "Contest":
        entities, lattice, count = proposal.spans, proposal.tags.lattice, len(proposal.spans)
        spans, labels = lattice.likely_spans(_LEAST_PROBABILITY)
        new = ~among(spans, labels, entities, proposal.labels)
        runners_up = spans[new]
        spans, labels = entities + runners_up, np.concatenate([proposal.labels, labels[new]])
        candidates = method.candidates(proposal.tags, spans, labels, scales)
        candidates = _doubting_glued(candidates, proposal.words.flags(proposal.words.glued))
        chances = np.exp(lattice.span_log_probabilities(spans)[np.arange(len(spans)), labels])
        n_words, own = len(proposal.unscored), candidates.features[count:]
        left = 1 - _over_rivals(chances[:count], entities, runners_up, n_words)
        inside = proposal.unscored.astype(float)
        inside[entities.words] = 1
        shared = runners_up.mean(inside)
        features = Features.of(
            [
                logit(chances[count:] / left.clip(min=1e-9), 1e-3),
                logit(chances[count:]),
                own.rising,
            ],
            [
                own.free,
                shared,
                among(runners_up, labels[count:] * 0, entities, proposal.labels * 0),
                runners_up.mean(proposal.unscored.astype(float)),
            ],
        )
        features = replace(features, ceiling=own.ceiling)
        return cls(candidates, count, features, shared > 0, proposal.unscored)

    def corrected(self, confidence: Floats) -> Ints:
        """The best candidates. A proposed entity goes only if it is unlikely, or clearly beaten."""
        proposed = np.arange(len(confidence)) < self.proposed
        eligible = confidence >= np.where(proposed, _KEPT_FROM, _ADDED_FROM)
        return best_apart(self.candidates.spans, confidence + _HEAD_START * proposed, eligible)

    def alternatives(self, chosen: Ints, confidence: Floats) -> tuple[Ints, Ints]:
        """Pairs of a position in `chosen` and a candidate that overlaps it, likeliest first."""
        rest, reach = self._beside(chosen)
        entity, other = reach.words, np.repeat(rest, reach.lengths)
        order = np.lexsort((-confidence[other], entity))
        entity, other = entity[order], other[order]
        kept = np.arange(len(entity)) - np.searchsorted(entity, entity) < _MOST_ALTERNATIVES
        return entity[kept], other[kept]

    def missed(self, chosen: Ints, confidence: Floats) -> Ints:
        """The likely candidates that overlap no entity, nor each other."""
        rest, reach = self._beside(chosen)
        spans = self.candidates.spans[rest]
        free = (reach.lengths == 0) & (spans.mean(self.unscored.astype(float)) == 0)
        return rest[best_apart(spans, confidence[rest], free & (confidence[rest] >= _MISSED_FROM))]

    def _beside(self, chosen: Ints) -> tuple[Ints, Spans]:
        """The other candidates, and the range of the chosen ones that each overlaps."""
        rest = np.delete(np.arange(len(self.candidates)), chosen)
        entities, others = self.candidates.spans[chosen], self.candidates.spans[rest]
        first = np.searchsorted(entities.ends, others.starts, side="right")
        return rest, Spans(first, np.searchsorted(entities.starts, others.ends))

    def under_rivals(self, confidence: Floats) -> Features:
        """The features of the runners-up, which can have only what their rivals leave."""
        spans, features = self.candidates.spans, self.runner_up_features
        entities, runners_up = spans[: self.proposed], spans[self.proposed :]
        rival = _over_rivals(confidence, entities, runners_up, len(self.unscored))
        return replace(features, ceiling=np.minimum(features.ceiling, 1 - rival))


@dataclass(frozen=True)
class Calibrators:
    entity: Calibrator
    alternative: Calibrator | None = None
    missed: Calibrator | None = None
    """Without these two, the runners-up have no confidence and are not shown."""

    @classmethod
    def fit(cls, contest: Contest, right: Bools, used: Bools) -> "Calibrators":
        """Both arrays have a value for each candidate."""
        count = contest.proposed
        own = contest.candidates.features[:count]
        entity = Calibrator.fit(own[used[:count]], right[:count][used[:count]])
        features = contest.under_rivals(entity(own))
        kinds = [used[count:] & kind for kind in (contest.rivalled, ~contest.rivalled)]
        return cls(entity, *(Calibrator.fit(features[k], right[count:][k]) for k in kinds))

    def __call__(self, contest: Contest) -> Floats:
        """The confidence of each candidate."""
        confidence = np.zeros(len(contest.candidates))
        own = self.entity(contest.candidates.features[: contest.proposed])
        confidence[: contest.proposed] = own
        if self.alternative is not None and self.missed is not None:
            features = contest.under_rivals(own)
            choices = self.alternative(features), self.missed(features)
            confidence[contest.proposed :] = np.where(contest.rivalled, *choices)
        return confidence


def _doubting_glued(candidates: Candidates, glued: Bools) -> Candidates:
    """A span that starts or ends in a token such as `Smith.[1` has the wrong boundary."""
    spans, features = candidates.spans, candidates.features
    factors = np.where(glued[spans.starts] | glued[spans.ends - 1], _GLUED_CEILING, 1.0)
    return replace(candidates, features=replace(features, ceiling=features.ceiling * factors))


def _over_rivals(values: Floats, entities: Spans, runners_up: Spans, n_words: int) -> Floats:
    """For each runner-up, the highest value of an entity that it overlaps, or 0."""
    by_word = np.zeros(n_words)
    by_word[entities.words] = np.repeat(values, entities.lengths)
    return runners_up.reduce(np.maximum, by_word)
