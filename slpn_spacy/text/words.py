"""A batch of Docs as one flat list of words."""

import unicodedata
from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc, Span

from ..arrays import Bools, Ints
from .sentences import sentence_ends
from .spans import Spans

SEGMENT_WORDS = 96
_INVISIBLE = frozenset(["Cc", "Cf", "Zl", "Zp", "Zs"])


class Segment(NamedTuple):
    """Words that attend to each other: a sentence, or a part of a long one."""

    start: int
    end: int
    sentence_start: int
    sentence_end: int


class Words:
    """The tokens of `docs` that show something, numbered from 0 across the batch.

    `hidden` names further tokens to pass over, for each Doc.
    """

    def __init__(self, docs: Sequence[Doc], hidden: Sequence[Collection[int]] = ()) -> None:
        self.docs = docs
        self.texts: list[str] = []
        self.tokens: list[int] = []
        """Each word's index in its Doc."""
        self.bounds = [0]
        """The words of `docs[i]` are `bounds[i]:bounds[i + 1]`."""
        self.segments: list[Segment] = []
        self.punctuation: list[int] = []
        self._keys: list[int] = []
        for index, doc in enumerate(docs):
            self._add(doc, hidden[index] if hidden else ())

    def __len__(self) -> int:
        return len(self.texts)

    @cached_property
    def keys(self) -> Ints:
        """The hash of each word in lower case."""
        return np.array(self._keys, dtype=np.uint64).view(np.int64)

    def flags(self, positions: Sequence[int]) -> Bools:
        """True at the words in `positions`."""
        flags = np.zeros(len(self) + 1, dtype=bool)
        flags[positions] = True
        return flags[:-1]

    def locate(self, doc_index: int, span: Span) -> tuple[int, int]:
        """The words in a span of one Doc. The range is empty if the span is all whitespace."""
        low, high = self.bounds[doc_index : doc_index + 2]
        start, end = (bisect_left(self.tokens, i, low, high) for i in (span.start, span.end))
        return start, end

    def places(self, spans: Spans) -> tuple[list[int], list[tuple[int, int]]]:
        """For each span of words, the index of its Doc and its range of tokens there."""
        owners = np.searchsorted(self.bounds, spans.starts, side="right") - 1
        edges = zip(spans.starts.tolist(), spans.ends.tolist(), strict=True)
        return owners.tolist(), [(self.tokens[a], self.tokens[b - 1] + 1) for a, b in edges]

    def blocks(self, size: int) -> Iterator[list[Segment]]:
        """The segments, in runs of about `size` words."""
        block: list[Segment] = []
        for segment in self.segments:
            block.append(segment)
            if segment.end - block[0].start >= size:
                yield block
                block = []
        if block:
            yield block

    def _add(self, doc: Doc, hidden: Collection[int]) -> None:
        first = len(self.texts)
        newlines: dict[int, int] = {}
        for index, token in enumerate(doc):
            text = token.text
            if index not in hidden and (text.isalnum() or _shows(text)):
                if token.is_punct:
                    self.punctuation.append(len(self.texts))
                self.texts.append(text)
                self.tokens.append(index)
                self._keys.append(token.lower)
            elif breaks := text.count("\n"):
                position = len(self.texts) - first
                newlines[position] = newlines.get(position, 0) + breaks
        self.bounds.append(len(self.texts))
        ends = [first + end for end in sentence_ends(self.texts[first:], newlines)]
        for start, end in pairwise([first, *ends]):
            parts = -((start - end) // SEGMENT_WORDS)
            cuts = [start + part * (end - start) // parts for part in range(parts + 1)]
            self.segments += [Segment(*part, start, end) for part in pairwise(cuts)]


def _shows(text: str) -> bool:
    return any(unicodedata.category(character) not in _INVISIBLE for character in text)
