"""What a user meets: whether the scores find errors, and whether confidence can be believed."""

from collections import Counter
from typing import Any

import numpy as np

from ..data.records import MEASURES
from .ranking import ranking, share
from .verdicts import ERROR_KINDS, Verdicts

_BINS = 10


def reliability(confidence: np.ndarray, correct: np.ndarray) -> np.ndarray:
    """Mean confidence, precision and size, `(3, bins)`. Equal confidences share a bin."""
    edges = np.sort(confidence)[np.arange(1, _BINS) * len(confidence) // _BINS]
    bins = np.searchsorted(edges, confidence, side="right")
    totals = np.array([np.bincount(bins, weights) for weights in (confidence, correct, None)])
    totals = totals[:, totals[2] > 0]
    return np.vstack([totals[:2] / totals[2], totals[2]])


def calibration_error(confidence: np.ndarray, correct: np.ndarray) -> float:
    claimed, observed, sizes = reliability(confidence, correct)
    return float(np.average(np.abs(claimed - observed), weights=sizes))


def precision_by_coverage(
    confidence: np.ndarray, correct: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The share accepted and its precision, at each threshold from the strictest down."""
    order = np.argsort(-confidence, kind="stable")
    accepted = np.flatnonzero(np.diff(confidence[order], append=-1)) + 1
    return accepted / len(order), np.cumsum(correct[order])[accepted - 1] / accepted


def confidence_metrics(
    verdicts: Verdicts, target: float, threshold: float | None
) -> dict[str, Any] | None:
    """Over the predictions that have a confidence. None if there are none.

    Where the model's `threshold` is not known, the lowest confidence that it accepted stands in.
    """
    if "confidence" not in verdicts.scores:
        return None
    confidence, correct = verdicts.scores["confidence"], verdicts.correct
    scored = ~np.isnan(confidence)
    flags = verdicts.scores.get("needs_review")
    wrong_span = np.array([not verdict.shared for verdict in verdicts.predictions])
    if threshold is None:
        threshold = (
            np.inf if flags is None else confidence[scored & (flags == 0)].min(initial=np.inf)
        )

    def subset(chosen: np.ndarray) -> dict[str, Any] | None:
        if not chosen.any():
            return None
        coverage, precision = precision_by_coverage(confidence[chosen], correct[chosen])
        best = float(coverage[precision >= target].max(initial=0))
        ranked = np.sort(confidence[chosen])
        accepted = None if flags is None else correct[chosen & (flags == 0)]
        return {
            "entities": int(chosen.sum()),
            "calibration_error": calibration_error(confidence[chosen], correct[chosen]),
            "best_coverage": best,
            "best_threshold": float(ranked[-round(best * len(ranked))]) if best else None,
            "accepted_share": None if accepted is None else share(len(accepted), chosen.sum()),
            "accepted_precision": None
            if accepted is None
            else share(accepted.sum(), len(accepted)),
        }

    return {
        "threshold": float(threshold) if np.isfinite(threshold) else None,
        "average_precision": ranking(correct[scored], confidence[scored])["aupr"],
        "error": ranking(~correct[scored], -confidence[scored]),
        "wrong_span": ranking(wrong_span[scored], -confidence[scored]),
        "in_domain": subset(scored & verdicts.in_domain),
        "all": subset(scored),
    }


def error_kind_metrics(verdicts: Verdicts) -> dict[str, Any]:
    """For each kind of error, its counts and each score's AUROC against correct predictions."""
    doubts = {
        name: -verdicts.scores[name] if name == "confidence" else verdicts.scores[name]
        for name in ("confidence", *MEASURES)
        if name in verdicts.scores
    }
    kinds = {}
    for kind in ERROR_KINDS:
        positive = verdicts.kinds == kind
        aurocs = {}
        for name, doubt in doubts.items():
            chosen = (positive | verdicts.correct) & ~np.isnan(doubt)
            aurocs[name] = ranking(positive[chosen], doubt[chosen])["auroc"]
        labels = Counter(error.entity.label for error in verdicts.errors if error.kind == kind)
        kinds[kind] = {"count": labels.total(), "labels": dict(labels), "auroc": aurocs}
    return kinds
