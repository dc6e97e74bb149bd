"""How far words lie from the training data."""

import base64
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Floats


class Novelty(NamedTuple):
    """One row per word. Distances are logs."""

    label_distance: Floats
    """Mahalanobis, to the nearest label's mean."""
    entity_distance: Floats
    """Cosine, to the nearest prototype of entity words."""
    outside_distance: Floats
    """Cosine, to the nearest prototype of O words."""
    rarity: Floats
    """-log(1 + the word's count in training)."""
    signature: Floats
    """A short vector that is close to those of words with a similar meaning."""

    @classmethod
    def join(cls, parts: Sequence["Novelty"]) -> "Novelty":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


def pack_signature(vector: Floats) -> str:
    """The vector's direction, as one signed byte per dimension in base64."""
    levels = np.rint(127 * vector / max(np.abs(vector).max(), 1e-9)).astype(np.int8)
    return base64.b64encode(levels.tobytes()).decode()


def unpack_signature(text: str) -> Floats:
    vector = np.frombuffer(base64.b64decode(text), dtype=np.int8).astype(float)
    return vector / max(float(np.linalg.norm(vector)), 1e-9)
