"""A lower confidence bound on a rate of success, when failures come in clusters.

Mentions of one name tend to fail together, and so do those in one document. The bound is
Clopper and Pearson's at an effective sample size, as in Korn and Graubard (1998).
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import betaincinv, chdtri

from ..arrays import Bools, Floats, Ints

RISK = 0.1
"""The chance that a promise is false."""
_LEVEL = 0.07
"""That of each bound. The effective size is an estimate, which uses up the rest of the risk."""
_NAME_PRIOR, _DOCUMENT_PRIOR = 1.0, 0.05
"""The correlation of two mentions' failures, until failures have been seen."""
_PRIOR_FAILURES = 2.0
"""How many failures the priors weigh."""


@dataclass(frozen=True)
class Clusters:
    """For each mention, the number of its name and of its document."""

    names: Ints
    documents: Ints

    def __getitem__(self, index: Bools) -> "Clusters":
        return Clusters(self.names[index], self.documents[index])

    def effective_size(self, failed: Bools) -> float:
        """How many independent mentions these are worth."""
        if len(np.unique(self.documents)) < 2:
            return 0.0
        residuals = failed - failed.mean()
        both = self.documents * (self.names.max() + 1) + self.names
        name, document, overlap = (_peers(g, residuals) for g in (self.names, self.documents, both))
        by_name = _inflation(residuals, name, _NAME_PRIOR)
        by_document = _inflation(residuals, document - overlap, _DOCUMENT_PRIOR)
        # Few documents say little of how documents differ, and so do many if a few dominate.
        # So their variance counts at its upper confidence limit.
        freedom = len(failed) / (document[0] + 1).mean() - 1
        caution = freedom / max(chdtri(freedom, 1 - RISK), 1e-9)
        return float(len(failed) / (1 + by_name + caution * by_document))


def lower_bound(rate: Floats, size: Floats) -> Floats:
    """The true rate of success is at least this, but for a chance of RISK."""
    return np.nan_to_num(betaincinv(rate * size, (1 - rate) * size + 1, _LEVEL))


def growth_needed(rate: Floats, size: Floats, target: float) -> float | None:
    """By what factor the data must grow for one of the bounds to reach `target`, if any can."""
    factors = np.geomspace(1.1, 1000, 150)
    enough = (lower_bound(rate, factors[:, None] * size) >= target).any(axis=1)
    return float(factors[enough.argmax()]) if enough.any() else None


def _peers(groups: Ints, residuals: Floats) -> Floats:
    """For each mention, how many others share its group, and the sum of their residuals."""
    _, group, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    return np.stack([sizes[group] - 1, np.bincount(group, residuals)[group] - residuals])


def _inflation(residuals: Floats, around: Floats, prior: float) -> float:
    """What peers add to the variance: their mean number, times their correlation.

    Each mention weighs the same in the correlation, so one large cluster's luck cannot set it.
    """
    peers, sums = around
    own, others = residuals[peers > 0], sums[peers > 0] / peers[peers > 0]
    correlation = (max(float(own @ others), 0) + _PRIOR_FAILURES * prior) / (
        own @ own + _PRIOR_FAILURES
    )
    return float(peers.mean() * min(correlation, 1))
