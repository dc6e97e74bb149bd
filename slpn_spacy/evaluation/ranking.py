"""How well a score ranks one class above the other."""

from typing import Any

import numpy as np
from sklearn.metrics import average_precision_score, roc_auc_score


def ranking(positive: np.ndarray, scores: np.ndarray) -> dict[str, Any]:
    """AUROC and AUPR (average precision), or None for both with the reason."""
    if np.isnan(scores).any():
        reason = f"{np.isnan(scores).sum()} of {len(scores)} entities have no such score"
    elif positive.all() or not positive.any():
        reason = (
            f"the task has one class: {positive.sum()} of {len(positive)} entities are positive"
        )
    else:
        return {
            "auroc": float(roc_auc_score(positive, scores)),
            "aupr": float(average_precision_score(positive, scores)),
        }
    return {"auroc": None, "aupr": None, "reason": reason}


def share(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None


def harmonic_mean(first: float | None, second: float | None) -> float:
    return 2 * first * second / (first + second) if first and second else 0.0
