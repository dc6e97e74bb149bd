"""The scores of `slpn_plus`: its alpha, its calibration signals and its unknown spans.

The weights here are the same for every corpus. Each signal is standardised on dev.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import softmax

from .calibration import Signals, logit
from .lattice import label_scores
from .measures import dirichlet_measures
from .readouts import Measures, Reading, Readout
from .spans import Spans
from .tags import OUTSIDE, Floats

State = dict[str, Any]

_MEDIAN_ODDS = float(np.log(0.01 / 0.99))
"""The log odds of vacuity for dev's median entity. They are 0 at dev's 99th percentile."""
_ODDS_BEND = 5.0
_SMALLEST_SPREAD = 1e-2
_UNKNOWN_QUANTILES = (0.9, 0.95)
"""An unknown span is a run of words above the first, with one word above the second."""


@dataclass(frozen=True)
class PlusReadout(Readout):
    doubt_weights: Sequence[float] = (1.0, 1.0, 0.5, 0.5)
    """Of the four `_doubt_signals`."""
    strangeness_weights: Sequence[float] = (1.0, 0.4, 1.0)
    """Of a word's label distance, its rarity, and the probability that it is O."""
    remembers = True

    def fit_dev(self, reading: Reading) -> State:
        spans = reading.entities
        if len(spans) < 2:  # No entities to go by: let single words stand in.
            spans = Spans(np.arange(len(reading.scores)), np.arange(len(reading.scores)) + 1)
        state: State = {
            "span_scale": _scale(spans.mean(_doubt_signals(reading))),
            "word_scale": _scale(_strangeness_signals(reading)),
        }
        median, high = np.quantile(_doubts(reading, spans, state) @ self.doubt_weights, [0.5, 0.99])
        state["median_doubt"], state["doubt_range"] = float(median), max(float(high - median), 1.0)
        state["unknown_above"] = np.quantile(self._strangeness(reading, state), _UNKNOWN_QUANTILES)
        return state

    def measures(self, reading: Reading, spans: Spans, state: State | None) -> Measures:
        """alpha = 1 + support · p, over the entity labels alone."""
        if state is None:
            return Measures(None, {})
        shares = softmax(label_scores(reading.scores, spans), axis=1)
        support = shares.shape[1] * np.exp(
            -self._vacuity_odds(_doubts(reading, spans, state), state)
        )
        alpha = 1 + support[:, None] * shares
        return Measures(alpha, dirichlet_measures(alpha))

    def signals(self, reading: Reading, state: State) -> Signals:
        """The ceiling is 1 - vacuity, so an entity with no support has no confidence."""
        spans, labels = reading.entities, reading.labels
        by_label = np.exp(reading.lattice.span_log_probabilities(spans))
        doubts = _doubts(reading, spans, state)
        rising = [
            logit(by_label[np.arange(len(spans)), labels]),
            logit(by_label.sum(axis=1)),
            logit(spans.mean(reading.top_probability)),
            logit(_least_sure_neighbour(reading)),
            -doubts,
        ]
        free = [np.log(spans.lengths), np.eye(by_label.shape[1])[labels]]
        ceiling = 1 / (1 + np.exp(self._vacuity_odds(doubts, state)))
        return Signals(np.column_stack(rising), np.column_stack(free), ceiling)

    def unknown(self, reading: Reading, state: State | None) -> Spans:
        if state is None:
            return reading.entities[:0]
        strangeness, (low, high) = self._strangeness(reading, state), state["unknown_above"]
        runs = Spans.from_runs((strangeness > low) & ~reading.explained, reading.breaks)
        return runs[runs.reduce(np.maximum, strangeness) > high]

    def _vacuity_odds(self, doubts: Floats, state: State) -> Floats:
        """Linear in the doubt, then bent so that alpha stays far enough above 1 to rank."""
        position = (doubts @ self.doubt_weights - state["median_doubt"]) / state["doubt_range"]
        odds = _MEDIAN_ODDS * (1 - position)
        bounded = odds.clip(-2 * _ODDS_BEND, _ODDS_BEND)
        return bounded + np.arcsinh(odds - bounded)

    def _strangeness(self, reading: Reading, state: State) -> Floats:
        """High for a rare word that is far from every label, and that the model leaves untagged."""
        mean, spread = state["word_scale"]
        standard = (_strangeness_signals(reading) - mean) / spread
        signals = np.column_stack([standard, reading.lattice.marginals[:, OUTSIDE]])
        return signals @ self.strangeness_weights


def _doubt_signals(reading: Reading) -> Floats:
    """Per word, four signs that it is no entity of a known label."""
    assert reading.novelty is not None
    novelty, scores = reading.novelty, reading.scores
    peak = scores[:, 1:].max(axis=1)
    entity_evidence = peak + np.log(np.exp(scores[:, 1:] - peak[:, None]).sum(axis=1))
    signals = [
        scores[:, OUTSIDE] - entity_evidence,
        novelty.label_distance,
        novelty.entity_distance,
        novelty.entity_distance - novelty.outside_distance,
    ]
    return np.column_stack(signals)


def _doubts(reading: Reading, spans: Spans, state: State) -> Floats:
    mean, spread = state["span_scale"]
    return (spans.mean(_doubt_signals(reading)) - mean) / spread


def _strangeness_signals(reading: Reading) -> Floats:
    assert reading.novelty is not None
    return np.column_stack([reading.novelty.label_distance, reading.novelty.rarity]).astype(float)


def _least_sure_neighbour(reading: Reading) -> Floats:
    """The lower top probability of the two words beside each entity, within its sentence."""
    spans, top = reading.entities, np.append(reading.top_probability, 1.0)
    edges = np.append(reading.breaks, True)
    before = np.where(edges[spans.starts], 1.0, top[spans.starts - 1])
    return np.minimum(before, np.where(edges[spans.ends], 1.0, top[spans.ends])).clip(max=0.999)


def _scale(values: Floats) -> Floats:
    return np.stack([values.mean(axis=0), values.std(axis=0).clip(min=_SMALLEST_SPREAD)])
