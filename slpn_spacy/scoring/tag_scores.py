"""What a head made of a batch of words."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..text.spans import Spans
from .lattice import Lattice
from .novelty import Novelty
from .scales import log_sum
from .tags import OUTSIDE


@dataclass(frozen=True)
class TagScores:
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

    @cached_property
    def entities(self) -> tuple[Spans, Ints]:
        """The spans of the best valid tagging, and their labels."""
        return self.lattice.best_entities()

    @cached_property
    def entity_weight(self) -> Floats:
        """Each word's log Σ exp over all the tags but O."""
        return log_sum(self.scores[:, 1:])

    @cached_property
    def total_weight(self) -> Floats:
        return np.logaddexp(self.scores[:, OUTSIDE], self.entity_weight)

    @cached_property
    def top_probability(self) -> Floats:
        return np.exp(self.scores.max(axis=1) - self.total_weight)
