"""What a head made of a batch of words."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..text.spans import Spans
from .lattice import Lattice
from .novelty import Novelty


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
    def top_probability(self) -> Floats:
        return 1 / np.exp(self.scores - self.scores.max(axis=1, keepdims=True)).sum(axis=1)
