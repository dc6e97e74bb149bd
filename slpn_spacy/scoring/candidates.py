"""Spans that might be entities, whoever proposed them."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..text.spans import Spans


@dataclass(frozen=True)
class Features:
    """What a calibrator reads. Features should be of about unit scale."""

    rising: Floats
    """`(spans, features)` that may only raise the confidence. The first is a logit."""
    free: Floats
    """`(spans, features)` that may act either way."""
    ceiling: Floats
    """`(spans,)` factors of at most 1."""

    def __getitem__(self, index: Bools) -> "Features":
        return Features(self.rising[index], self.free[index], self.ceiling[index])

    @property
    def matrix(self) -> Floats:
        return np.column_stack([self.rising, self.free, np.ones(len(self.ceiling))])


@dataclass(frozen=True)
class Candidates:
    spans: Spans
    labels: Ints
    features: Features

    def __len__(self) -> int:
        return len(self.spans)

    def __getitem__(self, index: Bools) -> "Candidates":
        return Candidates(self.spans[index], self.labels[index], self.features[index])
