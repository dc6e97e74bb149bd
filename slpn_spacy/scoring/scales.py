"""Putting signals on one scale."""

import numpy as np

from ..arrays import Floats

_SMALLEST_SPREAD = 1e-2


def fit_scale(values: Floats) -> Floats:
    """The mean and the spread of the rows."""
    return np.stack([values.mean(axis=0), values.std(axis=0).clip(min=_SMALLEST_SPREAD)])


def standardised(values: Floats, scale: Floats) -> Floats:
    return (values - scale[0]) / scale[1]


def log_sum(scores: Floats) -> Floats:
    """Each row's log Σ exp. SciPy's has a fixed cost that a short text would feel."""
    peak = scores.max(axis=1)
    below = scores - peak[:, None]
    return peak + np.log(np.exp(below, out=below).sum(axis=1))
