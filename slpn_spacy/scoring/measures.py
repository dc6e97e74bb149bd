"""The paper's five measures (He et al., 2024, equations 14 to 18). Higher is more uncertain."""

import numpy as np
from scipy.special import entr

from ..arrays import Floats

_PAIRS_AT_ONCE = 2**15
"""Of beliefs: few enough to stay in the processor's cache."""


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
    classes, tiny = np.arange(beliefs.shape[1]), np.finfo(beliefs.dtype).tiny
    conflict, step = np.empty_like(beliefs), max(1, _PAIRS_AT_ONCE // len(classes) ** 2)
    for start in range(0, len(beliefs), step):
        own = beliefs[start : start + step, :, None]
        others = own.swapaxes(1, 2)
        halves = np.minimum(own, others)
        halves /= (own + tiny) + others
        halves[:, classes, classes] = 0
        conflict[start : start + step] = 2 * (halves @ own)[:, :, 0]
    rest = beliefs @ (classes[:, None] != classes)
    return (beliefs * conflict / np.maximum(rest, tiny)).sum(axis=1)
