"""Whether annotated text is still like the text that a pipeline was calibrated on.

Each signal is a ratio of two counts, such as capitalised words to words. It shows drift if it
has moved by more than chance allows, with documents as the unit, and by enough to matter.
"""

import re
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count, islice
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from ..arrays import Floats
from ..data.records import Record

FEWEST_WORDS = 300
_FALSE_ALARMS = 0.02
_LEAST_RELATIVE_CHANGE = 0.2
_SIGNALS = {
    # What it says of the text, and the least change in it that matters.
    "words that calibration never saw": 0.04,
    "words among calibration's commonest": 0.04,
    "capitalised words": 0.04,
    "words with digits": 0.03,
    "marks and symbols per word": 0.05,
    "sentence ends per word": 0.02,
    "entities per word": 0.015,
    "expected errors per entity": 0.05,
}
_LEAST_LABEL_CHANGE = 0.1
_BUCKETS, _COMMONEST = 2**19, 20
_WORD, _MARK = re.compile(r"[^\W_]+"), re.compile(r"[^\w\s]")
_SENTENCE = re.compile(r"\w.*?(?:[.!?。！？](?!\w)|$)", re.MULTILINE)


class Change(NamedTuple):
    signal: int
    name: str
    before: float
    now: float
    excess: float
    """The move, as a multiple of the least that counts as drift."""

    def __str__(self) -> str:
        return f"{self.name}: {self.now:.1%}, against {self.before:.1%} in calibration"


@dataclass(frozen=True)
class Profile:
    """A summary of calibration's text and predictions. Words are known by a hash alone."""

    labels: Sequence[str]
    seen: bytes
    """One bit for each bucket of words."""
    commonest: Sequence[int]
    sums: Floats
    """`(5, signals)`: over documents, of a, b, a², ab and b² for each signal's ratio a / b."""

    @classmethod
    def of(cls, documents: Sequence[Record], labels: Sequence[str]) -> "Profile":
        buckets = [_buckets(_WORD.findall(record.text)) for record in documents]
        counts = Counter(bucket for each in buckets for bucket in each)
        spread = Counter(bucket for each in buckets for bucket in set(each))
        commonest = [bucket for bucket, _ in counts.most_common(_COMMONEST)]
        # A word is new to a document if no other has it.
        shared = _Counter(labels, {b for b, n in spread.items() if n > 1}, set(commonest))
        bits = np.zeros(_BUCKETS, dtype=bool)
        bits[list(counts)] = True
        sums = _sums(np.array([shared(record) for record in documents]))
        return cls(list(labels), np.packbits(bits).tobytes(), commonest, sums)

    @cached_property
    def _counter(self) -> "_Counter":
        seen = np.flatnonzero(np.unpackbits(np.frombuffer(self.seen, dtype=np.uint8)))
        return _Counter(self.labels, set(seen.tolist()), set(self.commonest))

    def tally(self, records: Iterable[Record] = ()) -> "Tally":
        sums, stream = np.zeros_like(self.sums), map(self._counter, records)
        while counts := list(islice(stream, 1000)):
            sums += _sums(np.array(counts))
        return Tally(list(self.labels), self.sums.tolist(), sums.tolist())

    def shows(self, changes: Sequence[Change], record: Record) -> float:
        """How plainly one text shows the changes."""
        parts, wholes = self._counter(record)
        return sum(
            (parts[c.signal] - c.before * wholes[c.signal])
            / (c.now - c.before)
            / (wholes[c.signal] + 10)
            for c in changes
        )


@dataclass(frozen=True)
class Tally:
    """The signals of calibration and of annotated text, in plain lists that JSON can hold.

    Its size does not grow with the text, and the tallies of a text's parts add up to the whole's.
    """

    labels: list[str]
    before: list[list[float]]
    now: list[list[float]]

    def __add__(self, other: "Tally") -> "Tally":
        return replace(self, now=np.add(self.now, other.now).tolist())

    @property
    def words(self) -> int:
        return int(self.now[1][0])

    def signals(self) -> list[Change] | None:
        """Every signal, moved or not. None if there is too little text on either side to tell."""
        then, since = np.array(self.before), np.array(self.now)
        if min(self.words, then[1, 0]) < FEWEST_WORDS:
            return None
        (before, old, freedom), (now, new, _) = _ratios(then), _ratios(since)
        # Rows may be parts of documents, and so vary less than the same amount of text does.
        variance = old + np.maximum(new, old * then[1] / since[1].clip(min=1))
        limit = np.sqrt(variance) * stdtrit(freedom.clip(min=1), 1 - _FALSE_ALARMS / (2 * len(now)))
        least = [*_SIGNALS.values(), *[_LEAST_LABEL_CHANGE] * len(self.labels)]
        excess = abs(now - before) / limit.clip(
            min=np.maximum(least, _LEAST_RELATIVE_CHANGE * before)
        )
        excess[0] *= now[0] > before[0]  # Fewer new words make a text more like calibration's.
        excess[(since[1] < 30) | (freedom < 1)] = 0
        names = [*_SIGNALS, *(f"entities labelled {label}" for label in self.labels)]
        return list(map(Change, count(), names, before.tolist(), now.tolist(), excess.tolist()))

    def changes(self) -> list[Change] | None:
        """The signals that show drift, the clearest first."""
        if (signals := self.signals()) is None:
            return None
        return sorted((s for s in signals if s.excess > 1), key=lambda s: -s.excess)


@dataclass(frozen=True)
class _Counter:
    labels: Sequence[str]
    seen: set[int]
    commonest: set[int]

    def __call__(self, record: Record) -> tuple[list[float], list[float]]:
        """Each signal's two counts. Entities that have no confidence do not count."""
        text, words = record.text, _WORD.findall(record.text)
        buckets = _buckets(words)
        entities = [e for e in record.entities if e.scores.get("confidence") is not None]
        labels = Counter(entity.label for entity in entities)
        of_words = [
            len(words) - sum(map(self.seen.__contains__, buckets)),
            sum(map(self.commonest.__contains__, buckets)),
            sum(word[0].isupper() for word in words),
            len(words) - sum(map(str.isalpha, words)),
            len(_MARK.findall(text)),
            len(_SENTENCE.findall(text)),
            len(entities),
        ]
        of_entities = [sum(1 - entity.scores["confidence"] for entity in entities)]
        of_entities += [labels[label] for label in self.labels]
        wholes = [len(words)] * len(of_words) + [len(entities)] * len(of_entities)
        return [*of_words, *of_entities], [*wholes]


def _buckets(words: Iterable[str]) -> list[int]:
    return [zlib.crc32(word.lower().encode()) % _BUCKETS for word in words]


def _sums(counts: Floats) -> Floats:
    a, b = counts.astype(float).swapaxes(0, 1)
    return np.array([a, b, a * a, a * b, b * b]).sum(axis=1)


def _ratios(sums: Floats) -> tuple[Floats, Floats, Floats]:
    """Each ratio, its variance over documents, and the degrees of freedom of that."""
    a, b, aa, ab, bb = sums
    b = b.clip(min=1)
    ratio, freedom = a / b, b * b / bb.clip(min=1) - 1
    variance = (aa - 2 * ratio * ab + ratio * ratio * bb).clip(min=0) / (b * b)
    return ratio, variance * (1 + 1 / freedom.clip(min=1)), freedom
