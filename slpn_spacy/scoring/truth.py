"""The labelled entities of a batch of words, to judge candidates by."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Ints
from ..data.records import Record
from ..text.spans import Spans
from ..text.words import Words
from .bounds import Clusters
from .candidates import among
from .tags import MISSING, OUTSIDE, TagSet


@dataclass(frozen=True)
class Truth:
    words: Words
    spans: Spans
    """The words that each entity touches."""
    label_names: Sequence[str]
    labels: Ints
    """Negative where no candidate can be right: the label is unknown, or an edge cuts a token."""
    blank: Bools
    """The words that nobody annotated."""
    documents: Ints
    """The number of each word's document, which may be several Docs."""

    @classmethod
    def of(cls, words: Words, records: Sequence[Record], labels: Sequence[str]) -> "Truth":
        """Each record has the text of its Doc."""
        numbers = {label: number for number, label in enumerate(labels)}
        rows, names = [], []
        blank, documents = np.zeros(len(words), dtype=bool), np.empty(len(words), dtype=np.intp)
        firsts: dict[int | str, int] = {}
        for index, (doc, record) in enumerate(zip(words.docs, records, strict=True)):
            first, last = words.bounds[index : index + 2]
            documents[first:last] = firsts.setdefault(record.document or index, index)
            tokens = [doc[token] for token in words.tokens[first:last]]
            starts, ends = np.array([(t.idx, t.idx + len(t)) for t in tokens]).reshape(-1, 2).T
            for start, end in record.unannotated:
                low, high = ends.searchsorted(start, "right"), starts.searchsorted(end)
                blank[first + low : first + high] = True
            for start, end, label, _ in record.entities:
                low, high = ends.searchsorted(start, "right"), starts.searchsorted(end)
                if low < high:
                    exact = starts[low] == start and ends[high - 1] == end
                    rows.append(
                        (first + low, first + high, numbers.get(label, -1) if exact else -1)
                    )
                    names.append(label)
        low, high, numbered = np.array(rows, dtype=np.intp).reshape(-1, 3).T
        blank[Spans(low, high).words] = False
        return cls(words, Spans(low, high), names, numbered, blank, documents)

    def tags(self, n_labels: int) -> Ints:
        """Each word's gold tag, or MISSING."""
        tags, tag_set = np.where(self.blank, MISSING, OUTSIDE), TagSet(n_labels)
        for start, end, label in zip(self.spans.starts, self.spans.ends, self.labels, strict=True):
            tags[start:end] = tag_set.encode(label, end - start) if label >= 0 else MISSING
        return tags

    def right(self, spans: Spans, labels: Ints) -> Bools:
        return among(spans, labels, self.spans, self.labels)

    def judges(self, spans: Spans) -> Bools:
        """Which spans lie wholly in annotated text."""
        return spans.mean(self.blank.astype(float)) == 0

    def clusters(self, spans: Spans) -> Clusters:
        """Mentions have one name if they differ only in case, spacing and which digits."""
        texts = (
            "".join(self.words.texts[a:b]) for a, b in zip(spans.starts, spans.ends, strict=True)
        )
        numbers: dict[str, int] = {}
        names = [numbers.setdefault(re.sub(r"\d+", "0", t.casefold()), len(numbers)) for t in texts]
        return Clusters(np.array(names, dtype=np.intp), self.documents[spans.starts])
