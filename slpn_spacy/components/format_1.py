"""The parts that format 1 saved, converted to today's."""

import math

import numpy as np
import srsly
from scipy.special import bdtr

from ..arrays import Floats, Ints


def upgrade_parts(parts: dict[str, bytes]) -> dict[str, bytes]:
    calibration = parts["fitted"] and _upgrade_calibration(parts["fitted"])
    return {"model": parts["model"], "calibration": calibration, "trained_on": b""}


def _upgrade_calibration(data: bytes) -> bytes:
    saved = srsly.msgpack_loads(data)
    return srsly.msgpack_dumps(
        {name: saved[name] for name in ("int8", "memory", "dev_vacuity")}
        | dict.fromkeys(("scales", "unknown_scales"), saved["readout_state"])
        | dict.fromkeys(("corrected_precision", "cover"))
        | {
            "calibrators": {"entity": saved["calibrator"]},
            "misses": {"weights": np.array([1.0, 0.0])},
            "errors_per_unknown_span": 0.5,
            "precision": _upgrade_curve(**saved["curve"]),
        }
    )


def _upgrade_curve(thresholds: Floats, accepted: Ints, errors: Ints) -> dict[str, Floats]:
    """Format 1 kept counts, and tested them for the target at hand. This tests every target.

    The tests are binomial, in a fallback procedure that shares a risk of 0.1 among the
    thresholds at which the count of accepted entities doubles.
    """
    targets = np.arange(999, 0, -1)[:, None] / 1000
    p_values = bdtr(errors, accepted, 1 - targets)
    doublings = np.floor(np.log2(accepted / np.ceil(math.log(0.1) / np.log(targets))))
    fresh = np.diff(doublings.clip(min=-1), prepend=-1) > 0
    shares = 0.1 * fresh / fresh.sum(axis=1, keepdims=True).clip(min=1)
    best, level = np.full(len(targets), np.inf), np.zeros(len(targets))
    for threshold, p_value, share in zip(thresholds, p_values.T, shares.T, strict=True):
        level = np.where(p_value <= level + share, level + share, 0.0)
        best[level > 0] = threshold
    return {"thresholds": best[best < np.inf], "supported": targets[best < np.inf, 0]}
