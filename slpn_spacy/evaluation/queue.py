"""The share of all errors that a reviewer meets in the first documents of a queue."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..data.records import Record
from .matching import OUTCOMES, SCHEMES, Matches

_BUDGETS = (0.1, 0.2)


def queue_metrics(predicted: Sequence[Record], matches: Matches) -> dict[str, Any] | None:
    """An error is a strict match that is incorrect, spurious or missed."""
    uncertainty = np.array([record.uncertainty for record in predicted], dtype=float)
    strict = matches.records[:, SCHEMES.index("strict")]
    errors = strict.sum(axis=1) - strict[:, OUTCOMES.index("correct")]
    if np.isnan(uncertainty).any() or not errors.any():
        return None
    priorities = {
        "uncertainty": uncertainty,
        "random": np.zeros(len(errors)),
        "longest_first": np.array([len(record.text) for record in predicted]),
        "best_possible": errors,
    }
    return {
        f"top_{budget:.0%}": {name: _found(errors, p, budget) for name, p in priorities.items()}
        for budget in _BUDGETS
    }


def _found(errors: np.ndarray, priority: np.ndarray, budget: float) -> float:
    """Documents of equal priority count with their mean, as if shuffled."""
    _, group = np.unique(-priority, return_inverse=True)
    read = np.cumsum([0, *np.bincount(group)]) / len(errors)
    return float(
        np.interp(budget, read, np.cumsum([0, *np.bincount(group, errors)])) / errors.sum()
    )
