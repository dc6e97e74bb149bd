"""Whether a model's alternatives and likely misses hold what its entities got wrong."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..data.records import ALTERNATIVES_READ, Entity, Record
from .confidence import calibration_error
from .overlap import overlapping
from .ranking import share
from .verdicts import CORRECT, Verdicts, score_column


def alternative_metrics(verdicts: Verdicts) -> dict[str, Any] | None:
    """Over the wrong entities that overlap a true one. None for a model with no alternatives."""
    if all(v.entity.scores.get("alternatives") is None for v in verdicts.predictions):
        return None
    wrong = [v for v in verdicts.predictions if v.kind != CORRECT and v.overlapped]
    mended = 0
    for verdict in wrong:
        first = (verdict.entity.scores.get("alternatives") or [])[:ALTERNATIVES_READ]
        readings = {(reading["start"], reading["end"], reading["label"]) for reading in first}
        mended += any(truth[:3] in readings for truth in verdict.overlapped)
    return {"wrong_entities": len(wrong), "right_in_first_3": share(mended, len(wrong))}


def missed_metrics(predicted: Sequence[Record], verdicts: Verdicts) -> dict[str, Any] | None:
    """Against the true entities that no prediction overlaps. None if none were looked for."""
    if all(record.missed is None for record in predicted):
        return None
    targets: list[list[Entity]] = [[] for _ in predicted]
    for verdict in verdicts.missed:
        targets[verdict.document].append(verdict.entity)
    spans, exact = [], []
    touching = touched = 0
    for record, truths in zip(predicted, targets, strict=True):
        offered = sorted(record.missed or (), key=lambda span: span.range)
        overlaps = list(overlapping(offered, truths))
        spans += offered
        exact += [
            any(truths[index][:3] == span[:3] for index in near)
            for span, near in zip(offered, overlaps, strict=True)
        ]
        touching += sum(map(bool, overlaps))
        touched += len({index for near in overlaps for index in near})
    confidence = score_column(spans, "confidence")
    scored = len(spans) and not np.isnan(confidence).any()
    return {
        "spans": len(spans),
        "missed_entities": len(verdicts.missed),
        "recall": share(sum(exact), len(verdicts.missed)),
        "precision": share(sum(exact), len(spans)),
        "overlap_recall": share(touched, len(verdicts.missed)),
        "overlap_precision": share(touching, len(spans)),
        "calibration_error": calibration_error(confidence, np.array(exact)) if scored else None,
    }
