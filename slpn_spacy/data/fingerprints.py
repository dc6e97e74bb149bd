"""Knowing training text again without keeping it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from hashlib import blake2b
from itertools import chain

import numpy as np

from .documents import by_document
from .records import Range, Record

_SENTENCE = re.compile(r"[^.!?。！？\n]+")
_WORD = re.compile(r"[^\W_]+")
_RUN = 6
_SEEN_SHARE = 0.75
"""A sentence with this share of its words in known runs is a copy."""


class Fingerprints:
    """Hashes of texts, of their sentences, and of runs of words that tile those sentences.

    Case, spacing and punctuation do not count. Runs laid end to end cannot be chained to
    rebuild a text a word at a time, as overlapping ones could.
    """

    def __init__(self, data: bytes = b"") -> None:
        self._saved = np.frombuffer(data, dtype="<u8")
        self._added: set[int] = set()

    def __bool__(self) -> bool:
        return bool(len(self._saved) or self._added)

    def to_bytes(self) -> bytes:
        return self._hashes().astype("<u8").tobytes()

    def add(self, texts: Iterable[str]) -> None:
        for text in texts:
            if (whole := _hash(_WORD.findall(text))) in self._added:
                continue
            self._added.add(whole)
            for words in map(_WORD.findall, _SENTENCE.findall(text)):
                starts = [*range(0, len(words) - _RUN, _RUN), max(0, len(words) - _RUN)]
                runs = [words[start : start + _RUN] for start in starts if len(words) >= _RUN]
                self._added.update(map(_hash, [words, *runs]))

    def unseen(self, records: Sequence[Record]) -> list[Record]:
        """The records less the documents that are mostly known.

        In the others, a known sentence becomes unannotated, so that nothing is judged by it.
        """
        known = set(self._hashes().tolist())
        kept: list[Record] = []
        for document in by_document(records):
            seen = [list(_seen(record.text, known)) for record in document]
            size = sum(end - start for start, end in chain(*seen))
            if 2 * size <= sum(len(record.text) for record in document):
                kept += map(_without, document, seen)
        return kept

    def _hashes(self) -> np.ndarray:
        return np.union1d(self._saved, np.fromiter(self._added, dtype=np.uint64))


def _hash(words: Sequence[str]) -> int:
    content = "".join(words).casefold().encode()
    return int.from_bytes(blake2b(content, digest_size=8).digest())


def _seen(text: str, known: set[int]) -> Iterator[Range]:
    if _hash(_WORD.findall(text)) in known:
        yield 0, len(text)
        return
    for sentence in _SENTENCE.finditer(text):
        words = _WORD.findall(sentence[0])
        starts = (i for i in range(len(words) - _RUN + 1) if _hash(words[i : i + _RUN]) in known)
        matched = {start + step for start in starts for step in range(_RUN)}
        # An abbreviation's stops cut off a word or two, which many texts have in common.
        if len(words) > 2 and (_hash(words) in known or len(matched) >= _SEEN_SHARE * len(words)):
            yield sentence.span()


def _without(record: Record, seen: list[Range]) -> Record:
    if not seen:
        return record
    blank = bytearray(len(record.text))
    for start, end in seen:
        blank[start:end] = b"\1" * (end - start)
    lost = [entity.range for entity in record.entities if any(blank[entity.start : entity.end])]
    gone = set(lost)
    entities = [entity for entity in record.entities if entity.range not in gone]
    return replace(record, entities=entities, unannotated=[*record.unannotated, *seen, *lost])
