"""Many spans over one flat array of words."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Bools, Floats, Ints


def starts_of(lengths: Ints) -> Ints:
    """Where each of several consecutive runs starts."""
    return np.cumsum(lengths) - lengths


@dataclass(frozen=True)
class Spans:
    """Non-empty word ranges, `ends` exclusive. They may overlap."""

    starts: Ints
    ends: Ints

    @classmethod
    def from_runs(cls, flags: Bools, breaks: Bools) -> "Spans":
        """The runs of flagged words. A new run starts wherever `breaks` is set."""
        continues = np.zeros(len(flags) + 1, dtype=bool)
        continues[1:-1] = flags[1:] & flags[:-1] & ~breaks[1:]
        starts = np.flatnonzero(flags & ~continues[:-1])
        return cls(starts, np.flatnonzero(flags & ~continues[1:]) + 1)

    @classmethod
    def none(cls) -> "Spans":
        return cls(np.empty(0, dtype=np.intp), np.empty(0, dtype=np.intp))

    def __len__(self) -> int:
        return len(self.starts)

    def __add__(self, other: "Spans") -> "Spans":
        starts = np.concatenate([self.starts, other.starts])
        return Spans(starts, np.concatenate([self.ends, other.ends]))

    def __getitem__(self, index: Bools | Ints | slice) -> "Spans":
        return Spans(self.starts[index], self.ends[index])

    @cached_property
    def lengths(self) -> Ints:
        return self.ends - self.starts

    @cached_property
    def offsets(self) -> Ints:
        """Where each span starts within `words`."""
        return starts_of(self.lengths)

    @cached_property
    def words(self) -> Ints:
        """The words of the first span, then of the second, and so on."""
        shifts = np.repeat(self.starts - self.offsets, self.lengths)
        return np.arange(len(shifts)) + shifts

    def reduce(self, operation: np.ufunc, values: Floats) -> Floats:
        """Reduce `(words, ...)` to `(spans, ...)`."""
        return operation.reduceat(values[self.words], self.offsets, axis=0)

    def mean(self, values: Floats) -> Floats:
        return (self.reduce(np.add, values).T / self.lengths).T
