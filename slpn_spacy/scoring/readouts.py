"""From a head's scores for words to a method's scores for spans."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import softmax

from .calibration import Signals, logit
from .lattice import Lattice
from .measures import dirichlet_measures, distribution_measures, sampling_measures
from .novelty import Novelty
from .spans import Spans
from .tags import Bools, Floats, Ints, TagSet


@dataclass(frozen=True)
class Reading:
    """What the model made of a batch of words."""

    scores: Floats
    """`(words, tags)`, with a softmax that is each word's tag distribution."""
    passes: Floats | None
    """`(words, passes, tags)` distributions, from a method that samples."""
    novelty: Novelty | None
    """From a method that compares words with its training data."""
    breaks: Bools
    """The words that start a sentence."""
    explained: Bools
    """Never unknown: punctuation, and the words in other components' entities."""
    lattice: Lattice
    entities: Spans
    labels: Ints

    @cached_property
    def top_probability(self) -> Floats:
        return 1 / np.exp(self.scores - self.scores.max(axis=1, keepdims=True)).sum(axis=1)


@dataclass(frozen=True)
class Measures:
    alpha: Floats | None
    """`(spans, labels)`, or `(spans, labels + 1)` with O last."""
    values: dict[str, Floats]


class Readout:
    """A plain tagger's. `state` is whatever `fit_dev` returned, or None before that."""

    passes = 0
    """Above zero, the encoder runs this many times with dropout on."""
    seed = 0
    remembers = False
    """Whether the method compares words with a memory of its training data."""

    def fit_dev(self, reading: Reading) -> Any:
        return None

    def measures(self, reading: Reading, spans: Spans, state: Any) -> Measures:
        by_label = _by_label(softmax(reading.scores, axis=1), np.sum)
        return Measures(None, distribution_measures(spans.mean(by_label)))

    def signals(self, reading: Reading, state: Any) -> Signals:
        """For the predicted entities: the mean top probability, which is what people use."""
        top = reading.entities.mean(reading.top_probability)
        return Signals(logit(top)[:, None], np.empty((len(top), 0)), np.ones(len(top)))

    def unknown(self, reading: Reading, state: Any) -> Spans:
        return reading.entities[:0]


class DirichletReadout(Readout):
    """The paper's: per word, the largest alpha of each label's four tags; then the mean."""

    def measures(self, reading: Reading, spans: Spans, state: Any) -> Measures:
        alpha = spans.mean(_by_label(np.exp(reading.scores), np.max))
        return Measures(alpha, dirichlet_measures(alpha))


class SamplingReadout(Readout):
    def __init__(self, passes: int, seed: int) -> None:
        self.passes, self.seed = passes, seed

    def measures(self, reading: Reading, spans: Spans, state: Any) -> Measures:
        assert reading.passes is not None
        means = [spans.mean(_by_label(p, np.sum)) for p in reading.passes.swapaxes(0, 1)]
        return Measures(None, sampling_measures(np.stack(means, axis=1)))


def _by_label(values: Floats, combine: Callable[..., Floats]) -> Floats:
    """`(words, tags)` to `(words, labels + 1)`, with O last."""
    return np.column_stack([combine(TagSet.of(values).by_role(values), axis=1), values[:, 0]])
