"""The confidence above which entities can be accepted, chosen by a valid test."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import bdtr

from ..arrays import Bools, Floats, Ints
from ..errors import SlpnError

RISK = 0.1
"""The chance that the accepted entities miss their target precision."""
_CANDIDATES = 100
_EVEN_ODDS = 0.5
"""A good model can meet its target with no threshold at all. It must still not accept an entity
that is more likely wrong than right, unless the target itself is that low."""


def check_target(precision: float) -> float:
    if not 0 < precision < 1:
        raise SlpnError(f"The target precision must lie between 0 and 1, not at {precision}.")
    return precision


def entities_needed(target: float) -> int:
    """The fewest entities, all of them right, that could support the target."""
    return math.ceil(math.log(RISK) / math.log(target))


@dataclass(frozen=True)
class PrecisionCurve:
    """At each of some falling thresholds, how many dev entities pass and how many are wrong."""

    thresholds: Floats
    accepted: Ints
    errors: Ints

    @classmethod
    def measure(cls, confidence: Floats, correct: Bools) -> "PrecisionCurve":
        """The thresholds depend on the confidences alone, as the test requires."""
        ranked = np.sort(confidence)[::-1]
        ranks = np.linspace(0, len(ranked), _CANDIDATES + 1)[1:] if len(ranked) else np.empty(0)
        thresholds = np.unique(ranked[np.ceil(ranks).astype(int) - 1])[::-1]
        passes = confidence >= thresholds[:, None]
        return cls(thresholds, passes.sum(axis=1), (passes & ~correct).sum(axis=1))

    def threshold(self, target: float) -> float:
        """The lowest threshold shown to reach `target`, or infinity if none is.

        Each threshold gets an exact binomial test of "precision is below the target", from the
        strictest down. In the fallback procedure (Wiens, 2003), a test that succeeds hands its
        share of the risk to the next, and one that fails loses it, so the chance of any false
        claim stays within RISK. Fresh shares enter each time the count of entities doubles,
        so that one early error does not end the search.
        """
        p_values = bdtr(self.errors, self.accepted, 1 - target)
        doublings = np.floor(np.log2(self.accepted / entities_needed(target)))
        fresh = np.diff(doublings.clip(min=-1), prepend=-1) > 0
        best, level = math.inf, 0.0
        for threshold, p_value, gets_share in zip(self.thresholds, p_values, fresh, strict=True):
            level += RISK / fresh.sum() if gets_share else 0.0
            if level and p_value <= level:
                best = float(threshold)
            else:
                level = 0.0
        return max(best, min(_EVEN_ODDS, target))
