"""The scores of `slpn_plus`: its alpha, its candidates' features and its unknown spans.

The weights here are the same for every corpus. Each signal is standardised on dev.
"""

from dataclasses import dataclass, field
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
from .scales import fit_scale, log_sum, standardised
from .tag_scores import TagScores
from .tags import OUTSIDE
from .unknown import TAGGED, UNTAGGED, Weights, find_unknown, fit_detector

Scales = dict[str, Any]

_MEDIAN_ODDS = float(np.log(0.01 / 0.99))
"""The log odds of vacuity for dev's median entity. They are 0 at dev's 99th percentile."""
_ODDS_BEND = 5.0
_DOUBT_SIGNALS = ("margin", "label_distance", "entity_distance", "nearer_outside", "tie", "rarity")
_UNTAGGED_OFFSET = -1.5


@dataclass(frozen=True)
class PlusMethod(Method):
    """An unknown entity either fits no label, or fits one with strange words. Its *doubt* is the
    soft maximum of a sum for each case. The weights go into the scales, and are saved there."""

    untagged_doubt: Weights = field(
        default_factory=lambda: {"margin": 0.4, "nearer_outside": 1.0, "tie": 1.3}
    )
    tagged_doubt: Weights = field(default_factory=lambda: {"label_distance": 1.1, "rarity": 1.0})
    untagged_strangeness: Weights = field(default_factory=UNTAGGED.copy)
    tagged_strangeness: Weights = field(default_factory=TAGGED.copy)
    remembers = True
    mention_weight = 8.0

    def fit_scales(self, tags: TagScores, spans: Spans) -> Scales:
        if len(spans) < 2:  # No entities to go by: let single words stand in.
            spans = Spans(np.arange(len(tags.scores)), np.arange(len(tags.scores)) + 1)
        cases = self.untagged_doubt, self.tagged_doubt
        scales: Scales = {
            "span_scale": fit_scale(_doubt_signals(tags, spans)),
            "doubt_weights": np.array(
                [[c.get(name, 0.0) for c in cases] for name in _DOUBT_SIGNALS]
            ),
            "doubt_offsets": np.array([_UNTAGGED_OFFSET, 0.0]),
            "unknown": fit_detector(tags, self.untagged_strangeness, self.tagged_strangeness),
        }
        median, high = np.quantile(_doubt(_doubts(tags, spans, scales), scales), [0.5, 0.99])
        return scales | {"median_doubt": float(median), "doubt_range": max(float(high - median), 1)}

    def measures(self, tags: TagScores, spans: Spans, scales: Scales | None) -> Measures:
        """alpha = 1 + support · p, over the entity labels alone."""
        if scales is None:
            return Measures(None, {})
        shares = softmax(label_scores(tags.scores, spans), axis=1)
        support = shares.shape[1] * np.exp(-_vacuity_odds(_doubts(tags, spans, scales), scales))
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
        free = [np.log(spans.lengths), labels[:, None] == np.arange(by_label.shape[1])]
        ceiling = 1 / (1 + np.exp(_vacuity_odds(doubts, scales)))
        features = Features(np.column_stack(rising), np.column_stack(free), ceiling)
        return Candidates(spans, labels, features)

    def unknown(self, tags: TagScores, scales: Scales | None) -> Spans:
        return Spans.none() if scales is None else find_unknown(tags, scales["unknown"])


def _doubt_signals(tags: TagScores, spans: Spans) -> Floats:
    """For each span, the `_DOUBT_SIGNALS`: signs that it is no entity of a known label."""
    assert tags.novelty is not None
    novelty, scores = tags.novelty, tags.scores
    of_words = [
        scores[:, OUTSIDE] - tags.entity_weight,
        novelty.label_distance,
        novelty.entity_distance,
        novelty.entity_distance - novelty.outside_distance,
        novelty.rarity,
    ]
    means = spans.mean(np.column_stack(of_words))
    by_label = label_scores(scores, spans)
    by_label.partition(max(0, by_label.shape[1] - 2), axis=1)
    best_two = by_label[:, -2:]
    tie = (best_two[:, 0] - best_two[:, -1]) / spans.lengths
    return np.column_stack([means[:, :-1], tie, means[:, -1]])


def _doubts(tags: TagScores, spans: Spans, scales: Scales) -> Floats:
    return standardised(_doubt_signals(tags, spans), scales["span_scale"])


def _doubt(doubts: Floats, scales: Scales) -> Floats:
    return log_sum(doubts @ scales["doubt_weights"] + scales["doubt_offsets"])


def _vacuity_odds(doubts: Floats, scales: Scales) -> Floats:
    """Linear in the doubt, then bent so that alpha stays far enough above 1 to rank."""
    position = (_doubt(doubts, scales) - scales["median_doubt"]) / scales["doubt_range"]
    odds = _MEDIAN_ODDS * (1 - position)
    bounded = odds.clip(-2 * _ODDS_BEND, _ODDS_BEND)
    return bounded + np.arcsinh(odds - bounded)


def _least_sure_neighbour(tags: TagScores, spans: Spans) -> Floats:
    """The lower top probability of the two words beside each entity, within its sentence."""
    top = np.append(tags.top_probability, 1.0)
    edges = np.append(tags.breaks, True)
    before = np.where(edges[spans.starts], 1.0, top[spans.starts - 1])
    return np.minimum(before, np.where(edges[spans.ends], 1.0, top[spans.ends])).clip(max=0.999)
