"""The thresholds that keep a target precision or recall, chosen by valid tests.

Thresholds are tested in a fixed order, and the first failure ends the testing. So the chance
of any false claim stays within the risk of one test, whichever target is asked for later.
"""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats
from ..errors import SlpnError
from .bounds import Clusters, growth_needed, lower_bound

_PRECISION_STEPS, _RECALL_STEPS = 50, 100
_EVEN_ODDS = 0.5


def check_target(target: float, name: str = "precision") -> float:
    if not 0 < target < 1:
        raise SlpnError(f"The target {name} must lie between 0 and 1, not at {target}.")
    return target


@dataclass(frozen=True)
class Promise:
    """Thresholds from the safest to the boldest, and the highest target that each supports."""

    thresholds: Floats
    supported: Floats

    @property
    def best(self) -> float:
        """The highest target that any threshold supports, rounded down to a tenth of a percent."""
        return math.floor(1000 * self.supported.max(initial=0)) / 1000

    def threshold(self, target: float) -> float | None:
        passed = self.thresholds[self.supported >= target]
        return float(passed[-1]) if len(passed) else None

    def accepting(self, target: float) -> float:
        """The lowest confidence that keeps a target precision. Infinite if none does.

        A good model can meet its target with no threshold at all. It must still not accept an
        entity that is more likely wrong than right, unless the target itself is that low.
        """
        threshold = self.threshold(target)
        return math.inf if threshold is None else max(threshold, min(_EVEN_ODDS, target))


@dataclass(frozen=True)
class Trials:
    """Thresholds in the order of testing, with the rate that each reached on how much data."""

    thresholds: Floats
    rates: Floats
    sizes: Floats

    def promise(self) -> Promise:
        return Promise(self.thresholds, np.minimum.accumulate(lower_bound(self.rates, self.sizes)))

    def growth_needed(self, target: float) -> float | None:
        """How many times as much data would support the target. None if no amount would."""
        return growth_needed(self.rates, self.sizes, target)


def precision_trials(confidence: Floats, right: Bools, clusters: Clusters) -> Trials:
    """Testing starts where the confidences alone expect the highest bound, and goes down.

    A stricter threshold accepts too few entities to show anything, however right they are.
    """
    thresholds = _quantiles(confidence, _PRECISION_STEPS)[::-1]
    accepted = [confidence >= threshold for threshold in thresholds]
    expected = np.array([confidence[each].mean() for each in accepted])
    hoped = np.array([clusters[a].effective_size(np.zeros(a.sum(), dtype=bool)) for a in accepted])
    start = int(lower_bound(expected, hoped).argmax()) if accepted else 0
    return Trials(
        thresholds[start:],
        np.array([right[each].mean() for each in accepted[start:]]),
        np.array([clusters[each].effective_size(~right[each]) for each in accepted[start:]]),
    )


def recall_trials(scores: Floats, clusters: Clusters) -> Trials:
    """`scores` holds, for each true entity, the highest threshold at which it is covered whole."""
    lowest = np.sort(scores)[:_RECALL_STEPS]
    thresholds = np.union1d(lowest, _quantiles(scores, _RECALL_STEPS))
    return Trials(
        thresholds,
        np.array([(scores >= threshold).mean() for threshold in thresholds]),
        np.array([clusters.effective_size(scores < threshold) for threshold in thresholds]),
    )


def _quantiles(values: Floats, count: int) -> Floats:
    """Distinct values at even steps of rank, from the lowest."""
    ranks = np.arange(count if len(values) else 0) * len(values) // count
    return np.unique(np.sort(values)[ranks])
