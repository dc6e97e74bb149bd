"""What format 1 saved, converted on load to what this release saves."""

import math
from typing import Any

import numpy as np
import safetensors.numpy
import srsly
from scipy.special import bdtr

from ..arrays import Floats, Ints

_SETTINGS = {
    "cutting": {"skip_markup": False, "line_rule": "by_length", "given_sentences": False},
    "cases": False,
    "mention_weight": 0.0,
}
"""The choices that format 1 did not save, because they were the only ones."""


def upgrade_settings(settings: dict[str, Any]) -> dict[str, Any]:
    """Of an encoder or a head. Our encoder may be saved by a component that has no manifest."""
    return _SETTINGS | settings if settings else settings


def upgrade_parts(parts: dict[str, bytes]) -> dict[str, bytes]:
    calibration = parts["fitted"] and _upgrade_calibration(parts["fitted"])
    return {"model": parts["model"], "calibration": calibration, "trained_on": b""}


def _upgrade_calibration(data: bytes) -> bytes:
    saved = srsly.msgpack_loads(data)
    if saved["memory"] is not None:
        tensors = safetensors.numpy.load(saved["memory"])
        saved["memory"] = safetensors.numpy.save(tensors | {"int8": np.array(False)})
    if saved["readout_state"] is not None:  # Only slpn_plus has scales.
        saved["readout_state"] = _upgrade_scales(saved["readout_state"])
        # The two signals of doubt that came later follow its first eight features.
        saved["calibrator"]["weights"] = np.insert(saved["calibrator"]["weights"], 8, [0.0, 0.0])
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


def _upgrade_scales(scales: dict[str, Any]) -> dict[str, Any]:
    """Format 1 had one sum for doubt and one for strangeness, and did not save their weights."""
    label_distance, rarity = scales["word_scale"].T
    run_above, peak_above = scales["unknown_above"]
    as_it_is = np.array([0.0, 1.0])
    return {name: scales[name] for name in ("median_doubt", "doubt_range")} | {
        "span_scale": np.column_stack([scales["span_scale"], as_it_is, as_it_is]),
        "doubt_weights": np.array([[1.0, 1.0, 0.5, 0.5, 0.0, 0.0]]).T,
        "doubt_offsets": np.zeros(1),
        "unknown": {
            "scales": {"label_distance": label_distance, "rarity": rarity, "outside": as_it_is},
            "untagged": {"label_distance": 1.0, "rarity": 0.4, "outside": 1.0},
            "tagged": {},
            "run_above": float(run_above),
            "peak_above": float(peak_above),
            "entity_above": math.inf,
            "runs_avoid_entities": False,
        },
    }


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
