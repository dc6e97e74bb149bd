"""Every measure, for one model or several."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from ..data.records import Record
from ..errors import SlpnError
from ..scoring.promises import check_target
from .alignment import align
from .bootstrap import intervals, resampled_f1
from .confidence import confidence_metrics, error_kind_metrics
from .discovery import discovery_metrics
from .hiding import hiding_metrics
from .matching import match, scheme_scores
from .misses import alternative_metrics, missed_metrics
from .paper import Partitions, paper_metrics, partition
from .queue import queue_metrics
from .verdicts import Verdicts, judge


@dataclass(frozen=True)
class Judged:
    """The detail behind one model's metrics, which the report draws on."""

    name: str
    records: Sequence[Record]
    verdicts: Verdicts
    partitions: Partitions


@dataclass(frozen=True)
class Comparison:
    gold: Sequence[Record]
    models: list[Judged]
    metrics: dict[str, Any]
    """Ready for JSON."""


def compare(
    gold: Sequence[Record],
    predictions: Mapping[str, Sequence[Record]],
    *,
    unknown_labels: Collection[str] = (),
    target_precision: float = 0.9,
    thresholds: Mapping[str, float] | None = None,
) -> Comparison:
    """`unknown_labels` are the gold labels that the models never learned.

    `thresholds` holds the lowest confidence that a model accepts, for those that say.
    """
    if not gold or not predictions:
        raise SlpnError("There is nothing to evaluate: give gold documents and a model's output.")
    check_target(target_precision)
    unknown = frozenset(unknown_labels)
    documents = _document_numbers(gold)
    models, matches = [], []
    entries: list[dict[str, Any]] = []
    for name, unaligned in predictions.items():
        records = align(gold, unaligned, name)
        model = Judged(
            name, records, judge(gold, records, unknown), partition(gold, records, unknown)
        )
        models.append(model)
        matches.append(match(gold, records))
        entries.append(
            {
                "name": name,
                "schemes": scheme_scores(matches[-1].records.sum(axis=0)),
                "labels": {label: scheme_scores(c) for label, c in matches[-1].labels.items()},
                "paper": paper_metrics(model.partitions),
                "confidence": confidence_metrics(
                    model.verdicts, target_precision, (thresholds or {}).get(name)
                ),
                "error_kinds": error_kind_metrics(model.verdicts),
                "alternatives": alternative_metrics(model.verdicts),
                "missed": missed_metrics(records, model.verdicts),
                "hiding": hiding_metrics(gold, records, documents),
                "discovery": discovery_metrics(gold, records, unknown),
                "review": queue_metrics(records, model.verdicts.errors),
            }
        )
    resamples = resampled_f1(matches, documents)
    for entry, f1 in zip(entries, resamples, strict=True):
        entry["f1_intervals"] = intervals(f1)
    differences = [
        {
            "first": entries[first]["name"],
            "second": entries[second]["name"],
            "f1": {
                scheme: scores["f1"] - entries[second]["schemes"][scheme]["f1"]
                for scheme, scores in entries[first]["schemes"].items()
            },
            "f1_intervals": intervals(resamples[first] - resamples[second]),
        }
        for first, second in combinations(range(len(entries)), 2)
    ]
    metrics = {
        "documents": len(gold),
        "unknown_labels": sorted(unknown),
        "target_precision": target_precision,
        "models": entries,
        "differences": differences,
    }
    return Comparison(gold, models, metrics)


def _document_numbers(records: Sequence[Record]) -> np.ndarray:
    numbers: dict[int | str, int] = {}
    keys = (index if r.document is None else r.document for index, r in enumerate(records))
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys])
