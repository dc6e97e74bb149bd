"""The scores of `slpn_plus`: its alpha, its candidates' features and its unknown spans.

The weights here are the same for every corpus. Each signal is standardised on dev.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import softmax

from ..arrays import Floats, Ints
from ..text.spans import Spans
from .calibrator import logit
from .candidates import Candidates, Features
from .lattice import label_scores
from .measures import dirichlet_measures
from .methods import Measures, Method
from .tag_scores import TagScores
from .tags import OUTSIDE

Scales = dict[str, Any]

_MEDIAN_ODDS = float(np.log(0.01 / 0.99))
"""The log odds of vacuity for dev's median entity. They are 0 at dev's 99th percentile."""
_ODDS_BEND = 5.0
_SMALLEST_SPREAD = 1e-2
_UNKNOWN_QUANTILES = (0.9, 0.95)
"""An unknown span is a run of words above the first, with one word above the second."""


@dataclass(frozen=True)
class PlusMethod(Method):
    doubt_weights: Sequence[float] = (1.0, 1.0, 0.5, 0.5)
    """Of the four `_doubt_signals`."""
    strangeness_weights: Sequence[float] = (1.0, 0.4, 1.0)
    """Of a word's label distance, its rarity, and the probability that it is O."""
    remembers = True
    mention_weight = 8.0

    def fit_scales(self, tags: TagScores, spans: Spans) -> Scales:
        if len(spans) < 2:  # No entities to go by: let single words stand in.
            spans = Spans(np.arange(len(tags.scores)), np.arange(len(tags.scores)) + 1)
        scales: Scales = {
            "span_scale": _scale(spans.mean(_doubt_signals(tags))),
            "word_scale": _scale(_strangeness_signals(tags)),
        }
        median, high = np.quantile(_doubts(tags, spans, scales) @ self.doubt_weights, [0.5, 0.99])
        scales["median_doubt"], scales["doubt_range"] = (
            float(median),
            max(float(high - median), 1.0),
        )
        scales["unknown_above"] = np.quantile(self._strangeness(tags, scales), _UNKNOWN_QUANTILES)
        return scales

    def measures(self, tags: TagScores, spans: Spans, scales: Scales | None) -> Measures:
        """alpha = 1 + support · p, over the entity labels alone."""
        if scales is None:
            return Measures(None, {})
        shares = softmax(label_scores(tags.scores, spans), axis=1)
        support = shares.shape[1] * np.exp(
            -self._vacuity_odds(_doubts(tags, spans, scales), scales)
        )
        alpha = 1 + support[:, None] * shares
        return Measures(alpha, dirichlet_measures(alpha))

    def candidates(self, tags: TagScores, spans: Spans, labels: Ints, scales: Scales) -> Candidates:
        """The ceiling is 1 - vacuity, so an entity with no support has no confidence."""
        by_label = np.exp(tags.lattice.span_log_probabilities(spans))
        doubts = _doubts(tags, spans, scales)
        rising = [
            logit(by_label[np.arange(len(spans)), labels]),
            logit(by_label.sum(axis=1)),
            logit(spans.mean(tags.top_probability)),
            logit(_least_sure_neighbour(tags, spans)),
            -doubts,
        ]
        free = [np.log(spans.lengths), np.eye(by_label.shape[1])[labels]]
        ceiling = 1 / (1 + np.exp(self._vacuity_odds(doubts, scales)))
        features = Features(np.column_stack(rising), np.column_stack(free), ceiling)
        return Candidates(spans, labels, features)

    def unknown(self, tags: TagScores, scales: Scales | None) -> Spans:
        if scales is None:
            return Spans.none()
        strangeness, (low, high) = self._strangeness(tags, scales), scales["unknown_above"]
        runs = Spans.from_runs((strangeness > low) & ~tags.explained, tags.breaks)
        return runs[runs.reduce(np.maximum, strangeness) > high]

    def _vacuity_odds(self, doubts: Floats, scales: Scales) -> Floats:
        """Linear in the doubt, then bent so that alpha stays far enough above 1 to rank."""
        position = (doubts @ self.doubt_weights - scales["median_doubt"]) / scales["doubt_range"]
        odds = _MEDIAN_ODDS * (1 - position)
        bounded = odds.clip(-2 * _ODDS_BEND, _ODDS_BEND)
        return bounded + np.arcsinh(odds - bounded)

    def _strangeness(self, tags: TagScores, scales: Scales) -> Floats:
        """High for a rare word that is far from every label, and that the model leaves untagged."""
        mean, spread = scales["word_scale"]
        standard = (_strangeness_signals(tags) - mean) / spread
        signals = np.column_stack([standard, tags.lattice.marginals[:, OUTSIDE]])
        return signals @ self.strangeness_weights


def _doubt_signals(tags: TagScores) -> Floats:
    """Per word, four signs that it is no entity of a known label."""
    assert tags.novelty is not None
    novelty, scores = tags.novelty, tags.scores
    peak = scores[:, 1:].max(axis=1)
    entity_evidence = peak + np.log(np.exp(scores[:, 1:] - peak[:, None]).sum(axis=1))
    signals = [
        scores[:, OUTSIDE] - entity_evidence,
        novelty.label_distance,
        novelty.entity_distance,
        novelty.entity_distance - novelty.outside_distance,
    ]
    return np.column_stack(signals)


def _doubts(tags: TagScores, spans: Spans, scales: Scales) -> Floats:
    mean, spread = scales["span_scale"]
    return (spans.mean(_doubt_signals(tags)) - mean) / spread


def _strangeness_signals(tags: TagScores) -> Floats:
    assert tags.novelty is not None
    return np.column_stack([tags.novelty.label_distance, tags.novelty.rarity]).astype(float)


def _least_sure_neighbour(tags: TagScores, spans: Spans) -> Floats:
    """The lower top probability of the two words beside each entity, within its sentence."""
    top = np.append(tags.top_probability, 1.0)
    edges = np.append(tags.breaks, True)
    before = np.where(edges[spans.starts], 1.0, top[spans.starts - 1])
    return np.minimum(before, np.where(edges[spans.ends], 1.0, top[spans.ends])).clip(max=0.999)


def _scale(values: Floats) -> Floats:
    return np.stack([values.mean(axis=0), values.std(axis=0).clip(min=_SMALLEST_SPREAD)])
