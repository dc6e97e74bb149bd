"""Proposed entities beside the other likely readings of their text, and each one's confidence."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..text.spans import Spans
from .calibrator import Calibrator
from .candidates import Candidates, Features, Proposal, best_apart
from .methods import Method
from .runners_up import RunnersUp, best_of_each, overlapped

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
        entities, count, others = proposal.spans, len(proposal.spans), RunnersUp.of(proposal)
        labels = np.concatenate([proposal.labels, others.labels])
        candidates = method.candidates(proposal.tags, entities + others.spans, labels, scales)
        candidates = _doubting_glued(candidates, proposal.words.flags(proposal.words.glued))
        by_label = proposal.tags.lattice.span_log_probabilities(entities)
        chances = np.exp(by_label[np.arange(count), proposal.labels])
        features = others.features(proposal, candidates.features[count:], chances)
        return cls(candidates, count, features, others.rivalled, proposal.unscored)

    def corrected(self, confidence: Floats) -> Ints:
        """The best candidates. A proposed entity goes only if it is unlikely, or clearly beaten."""
        proposed = np.arange(len(confidence)) < self.proposed
        eligible = confidence >= np.where(proposed, _KEPT_FROM, _ADDED_FROM)
        return best_apart(self.candidates.spans, confidence + _HEAD_START * proposed, eligible)

    def alternatives(self, chosen: Ints, confidence: Floats) -> tuple[Ints, Ints]:
        """Pairs of a position in `chosen` and a candidate that overlaps it, likeliest first."""
        rest, reach = self._beside(chosen)
        entity, other = reach.words, np.repeat(rest, reach.lengths)
        kept = best_of_each(entity, confidence[other], _MOST_ALTERNATIVES)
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
        return rest, overlapped(self.candidates.spans[rest], self.candidates.spans[chosen])

    def under_rivals(self, confidence: Floats) -> Features:
        """The features of the runners-up, which can have only what their rivals leave."""
        spans, features = self.candidates.spans, self.runner_up_features
        entities, runners_up = spans[: self.proposed], spans[self.proposed :]
        by_word = np.zeros(len(self.unscored))
        by_word[entities.words] = np.repeat(confidence, entities.lengths)
        rival = runners_up.reduce(np.maximum, by_word)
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
