"""Labelled data as one run of words, and how each phrase is marked wherever it occurs."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator

import numpy as np

from ...data.records import Entity, Range
from ...scoring.truth import Truth

Phrase = tuple[str, ...]
OUTSIDE, PARTLY = "", " "
"""How a mention is marked if not by a label: in no entity, or overlapping one."""
_LONGEST_PHRASE = 12
_FEWEST_WORDS, _NEIGHBOURHOOD = 100, 400
"""A document of fewer words, such as a lone sentence, is pooled with its neighbourhood."""


class Corpus:
    """Spans here count words, across all of the records."""

    def __init__(self, truth: Truth) -> None:
        self._words = truth.words
        self.words = truth.words.texts
        self.owners = np.repeat(
            np.arange(len(truth.words.docs)), np.diff(truth.words.bounds)
        ).tolist()
        """Each word's record."""
        edges = truth.spans.starts.tolist(), truth.spans.ends.tolist()
        self.entities = list(map(Entity, *edges, truth.label_names))
        self._labels = {entity.range: entity.label for entity in self.entities}
        self._marked = truth.words.flags(truth.spans.words.tolist()).tobytes()
        self._blank = truth.blank.tobytes()
        is_short = np.bincount(truth.documents)[truth.documents] < _FEWEST_WORDS
        runs = -1 - np.arange(len(self.words)) // _NEIGHBOURHOOD
        self.documents = np.where(is_short, runs, truth.documents).tolist()

    def is_open(self, start: int, end: int) -> bool:
        """Whether the words lie in one record, and are all annotated."""
        inside = 0 <= start < end <= len(self.words) and self.owners[start] == self.owners[end - 1]
        return inside and not any(self._blank[start:end])

    def characters(self, words: Range) -> Range:
        doc = self._words.docs[self.owners[words[0]]]
        span = doc[self._words.tokens[words[0]] : self._words.tokens[words[1] - 1] + 1]
        return span.start_char, span.end_char

    def phrase(self, span: Entity) -> Phrase:
        return tuple(self.words[span.start : span.end])

    def marking(self, start: int, end: int) -> str:
        return self._labels.get((start, end)) or (
            PARTLY if any(self._marked[start:end]) else OUTSIDE
        )

    def occurrences(self, phrases: Collection[Phrase]) -> Iterator[tuple[Phrase, Range]]:
        short = {phrase for phrase in phrases if len(phrase) <= _LONGEST_PHRASE}
        prefixes = {phrase[:length] for phrase in short for length in range(1, len(phrase) + 1)}
        for start in range(len(self.words)):
            end = start + 1
            while end <= len(self.words) and (phrase := tuple(self.words[start:end])) in prefixes:
                if phrase in short and self.is_open(start, end):
                    yield phrase, (start, end)
                end += 1


class Mentions:
    """How the phrases are marked, in all of the data and in each document."""

    def __init__(self, corpus: Corpus, phrases: Collection[Phrase]) -> None:
        self._corpus = corpus
        self._counts: dict[tuple[Phrase, int | None], Counter[str]] = defaultdict(Counter)
        for phrase, (start, end) in corpus.occurrences(phrases):
            for scope in (None, corpus.documents[start]):
                self._counts[phrase, scope][corpus.marking(start, end)] += 1

    def elsewhere(self, span: Entity, *, in_document: bool = False) -> Counter[str]:
        """The markings of the other mentions of the span's phrase."""
        scope = self._corpus.documents[span.start] if in_document else None
        counts = self._counts.get((self._corpus.phrase(span), scope), Counter())
        return counts - Counter([self._corpus.marking(*span.range)])
