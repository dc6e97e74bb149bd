"""The paper's five measures (He et al., 2024, equations 14 to 18). Higher is more uncertain."""

import numpy as np
from scipy.special import entr

from ..arrays import Floats

_SPANS_AT_ONCE = 1024


def dirichlet_measures(alpha: Floats) -> dict[str, Floats]:
    """Each measure for each row of `alpha`, which is `(spans, classes)`."""
    total = alpha.sum(axis=1)
    return {
        "vacuity": alpha.shape[1] / total,
        "dissonance": dissonance((alpha - 1) / total[:, None]),
        "epistemic": 1 / total,
        **distribution_measures(alpha / total[:, None]),
    }


def distribution_measures(probabilities: Floats) -> dict[str, Floats]:
    """The two measures that need no Dirichlet."""
    return {"aleatoric": 1 / probabilities.max(axis=1), "entropy": entropy(probabilities)}


def sampling_measures(passes: Floats) -> dict[str, Floats]:
    """From `(spans, passes, classes)` distributions. Epistemic is the mutual information."""
    total, aleatoric = entropy(passes.mean(axis=1)), entropy(passes).mean(axis=1)
    return {"aleatoric": aleatoric, "epistemic": (total - aleatoric).clip(min=0), "entropy": total}


def entropy(probabilities: Floats) -> Floats:
    return entr(probabilities).sum(axis=-1)


def dissonance(beliefs: Floats) -> Floats:
    """Σₖ bₖ Σⱼ bⱼ Bal(bⱼ, bₖ) / Σⱼ bⱼ over j ≠ k, with 0/0 as 0.

    Bal(a, b) = 1 - |a - b| / (a + b), which equals 2 min(a, b) / (a + b).
    """
    if len(beliefs) > _SPANS_AT_ONCE:  # Each takes memory quadratic in the classes.
        return np.concatenate([dissonance(half) for half in np.array_split(beliefs, 2)])
    own = beliefs[:, :, None]
    others = beliefs[:, None, :] * (1 - np.eye(beliefs.shape[1]))
    tiny = np.finfo(beliefs.dtype).tiny
    balance = 2 * np.minimum(own, others) / np.maximum(own + others, tiny)
    conflict = (others * balance).sum(axis=2) / np.maximum(others.sum(axis=2), tiny)
    return (beliefs * conflict).sum(axis=1)
