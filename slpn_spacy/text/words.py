"""A batch of Docs as one flat list of words."""

import unicodedata
from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc, Span

from ..arrays import Bools, Ints
from .markup import MarkedTokens, marked_tokens
from .sentences import sentence_ends
from .spans import Spans

SEGMENT_WORDS = 96
_INVISIBLE = frozenset(["Cc", "Cf", "Zl", "Zp", "Zs"])
_UNMARKED = MarkedTokens(set(), set(), [], [])


class Segment(NamedTuple):
    """Words that attend to each other: a sentence, or a part of a long one."""

    start: int
    end: int
    sentence_start: int
    sentence_end: int


class Cutting(NamedTuple):
    """How Docs become words and sentences. A pipeline saves its choices."""

    skip_markup: bool = True
    line_rule: str = "by_shape"
    """A key of `LINE_RULES`."""
    given_sentences: bool = True
    """Whether `Token.is_sent_start` overrules our own cuts, where it is set."""


DEFAULT_CUTTING = Cutting()


class Words:
    """The tokens of `docs` that are neither invisible nor mark-up, numbered across the batch.

    `hidden` names further tokens to pass over, for each Doc.
    """

    def __init__(
        self,
        docs: Sequence[Doc],
        hidden: Sequence[Collection[int]] = (),
        cutting: Cutting = DEFAULT_CUTTING,
    ) -> None:
        self.docs = docs
        self.cutting = cutting
        self.texts: list[str] = []
        self.tokens: list[int] = []
        """Each word's index in its Doc."""
        self.bounds = [0]
        """The words of `docs[i]` are `bounds[i]:bounds[i + 1]`."""
        self.segments: list[Segment] = []
        self.punctuation: list[int] = []
        self.walls: list[int] = []
        """The words that no entity reaches from the left: those after a bullet or a bar."""
        self.glued: list[int] = []
        """The words that the tokenizer left stuck to a mark. A name in one cannot be found."""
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
        tokens = list(doc)
        texts = [token.text for token in tokens]
        marked = self.cutting.skip_markup and not all(map(str.isalnum, texts))
        markup = marked_tokens(doc) if marked else _UNMARKED
        newlines: dict[int, int] = {}
        for index, text in enumerate(texts):
            if index in markup.skipped:
                continue
            if index not in hidden and (text.isalnum() or _shows(text)):
                if tokens[index].is_punct:
                    self.punctuation.append(len(self.texts))
                self.texts.append(text)
                self.tokens.append(index)
                self._keys.append(tokens[index].lower)
            elif breaks := text.count("\n"):
                position = len(self.texts) - first
                newlines[position] = newlines.get(position, 0) + breaks
        last = len(self.texts)
        self.bounds.append(last)

        def words_at(indices: Iterable[int]) -> list[int]:
            return [bisect_left(self.tokens, index, first) for index in indices]

        self.walls += words_at(markup.blocks + markup.bars)
        self.glued += words_at(sorted(markup.glued.difference(markup.skipped, hidden)))
        newlines.update((word - first, 2) for word in words_at(markup.blocks))
        ends = sentence_ends(self.texts[first:], newlines, self.cutting.line_rule)
        ends = {first + end for end in ends}
        if self.cutting.given_sentences and doc.has_annotation("SENT_START"):
            ends = {end for end in ends - {last} if tokens[self.tokens[end]].is_sent_start is None}
            ends.update(words_at(token.i for token in tokens if token.is_sent_start))
        for start, end in pairwise(sorted({first, *ends, last})):
            parts = -((start - end) // SEGMENT_WORDS)
            cuts = [start + part * (end - start) // parts for part in range(parts + 1)]
            self.segments += [Segment(*part, start, end) for part in pairwise(cuts)]


def _shows(text: str) -> bool:
    return any(unicodedata.category(character) not in _INVISIBLE for character in text)
