"""How well a score ranks one class above the other."""

from typing import Any

import numpy as np


def ranking(positive: np.ndarray, scores: np.ndarray) -> dict[str, Any]:
    """AUROC and AUPR (average precision), or None for both with the reason."""
    if np.isnan(scores).any():
        reason = f"{np.isnan(scores).sum()} of {len(scores)} entities have no such score"
    elif positive.all() or not positive.any():
        reason = (
            f"the task has one class: {positive.sum()} of {len(positive)} entities are positive"
        )
    else:
        return _areas(positive, scores)
    return {"auroc": None, "aupr": None, "reason": reason}


def _areas(positive: np.ndarray, scores: np.ndarray) -> dict[str, Any]:
    """As scikit-learn gives them. Importing it would take longer than most evaluations."""
    _, level = np.unique(-scores, return_inverse=True)
    hits, sizes = np.bincount(level, positive), np.bincount(level)
    found, others = np.cumsum(hits), sizes - hits
    return {
        "auroc": float(others @ (found - hits / 2) / (found[-1] * others.sum())),
        "aupr": float(hits @ (found / np.cumsum(sizes)) / found[-1]),
    }


def share(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None


def harmonic_mean(first: float | None, second: float | None) -> float:
    return 2 * first * second / (first + second) if first and second else 0.0
