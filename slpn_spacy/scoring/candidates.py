"""Spans that might be entities, whoever proposed them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..text.spans import Spans
from ..text.words import Words
from .tag_scores import TagScores

Index = Bools | Ints | slice


@dataclass(frozen=True)
class Proposal:
    """The entities that a model gives a batch of words, and the tag scores to judge them by."""

    words: Words
    tags: TagScores
    spans: Spans
    labels: Ints
    places: Sequence[tuple[int, int]]
    """Each span's range of tokens in its Doc."""
    unscored: Bools
    """The words of entities that stay without a score."""

    @cached_property
    def owners(self) -> Ints:
        """The index of each word's Doc."""
        return owners_of(self.words)

    @cached_property
    def capitals(self) -> Bools:
        return np.array([text[0].isupper() for text in self.words.texts])

    @cached_property
    def marks(self) -> Bools:
        return self.words.flags(self.words.punctuation)


@dataclass(frozen=True)
class Features:
    """What a calibrator reads. Features should be of about unit scale."""

    rising: Floats
    """`(spans, features)` that may only raise the confidence. The first is a logit."""
    free: Floats
    """`(spans, features)` that may act either way."""
    ceiling: Floats
    """`(spans,)` factors of at most 1."""

    @classmethod
    def of(cls, rising: Sequence[Floats], free: Sequence[Floats | Bools] = ()) -> "Features":
        """From columns, with no ceiling."""
        count = len(rising[0])
        others = np.column_stack([np.empty((count, 0)), *free]).astype(float, copy=False)
        return cls(np.column_stack(rising), others, np.ones(count))

    def __getitem__(self, index: Index) -> "Features":
        return Features(self.rising[index], self.free[index], self.ceiling[index])


@dataclass(frozen=True)
class Candidates:
    spans: Spans
    labels: Ints
    features: Features

    def __len__(self) -> int:
        return len(self.spans)

    def __getitem__(self, index: Index) -> "Candidates":
        return Candidates(self.spans[index], self.labels[index], self.features[index])


def among(spans: Spans, labels: Ints, others: Spans, other_labels: Ints) -> Bools:
    """Which labelled spans are also in the `others`, which are sorted and do not overlap."""
    if not len(others):
        return np.zeros(len(spans), dtype=bool)
    near = np.searchsorted(others.starts, spans.starts).clip(max=len(others) - 1)
    same_words = (others.starts[near] == spans.starts) & (others.ends[near] == spans.ends)
    return same_words & (other_labels[near] == labels)


def best_apart(spans: Spans, merit: Floats, eligible: Bools) -> Ints:
    """Eligible spans that do not overlap, picked best first and returned in the text's order."""
    indices = np.flatnonzero(eligible)
    indices = indices[np.argsort(-merit[indices], kind="stable")]
    taken: set[int] = set()
    picked = np.zeros(len(indices), dtype=bool)
    for rank, words in enumerate(map(range, spans.starts[indices], spans.ends[indices])):
        if taken.isdisjoint(words):
            taken.update(words)
            picked[rank] = True
    return indices[picked][np.argsort(spans.starts[indices[picked]])]


def owners_of(words: Words) -> Ints:
    return np.repeat(np.arange(len(words.docs)), np.diff(words.bounds))


def mention_means(words: Words, values: Floats) -> Floats:
    """`(words, ...)`: the mean over each word's mentions in its Doc, whatever their case."""
    # Adding the Doc's index to a word's hash gives one key to its mentions in that Doc.
    _, word, counts = np.unique(
        words.keys + owners_of(words), return_inverse=True, return_counts=True
    )
    groups = Spans(np.cumsum(counts) - counts, np.cumsum(counts))
    return groups.mean(values[word.argsort(kind="stable")])[word]
