"""Words to windows of word pieces."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from tokenizers import Tokenizer

from .words import Segment

Window = Sequence[int]
"""Word piece ids, with the encoder's special tokens around them.

Each also holds its word's case, as a multiple of CASE_STEP.
"""

CASE_STEP = 2**24
CASES = UNTOLD, LOWER, CAPITALISED, UPPER = range(4)

PIECES_PER_WORD = 16
MARGIN = 16
"""The pieces of context on each side of a cut within a sentence."""
_LONGEST_WORD = 100
_CACHED_WORDS = 2**16


class Windows(NamedTuple):
    ids: list[Window]
    rows: list[int]
    """The pieces of the first word, then of the second, as positions in the joined windows."""
    counts: list[int]
    """The pieces per word, at least one each."""


class WindowCutter:
    """Cuts by pieces, so no word is lost to the encoder's limit, however it is spelt."""

    def __init__(self, tokenizer_json: str, *, unknown_id: int, size: int, cases: bool) -> None:
        self._cases = cases
        tokenizer = Tokenizer.from_str(tokenizer_json)
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True  # "[SEP]" in a user's text is only text.
        probe = tokenizer.encode("a")
        content = [i for i, sequence in enumerate(probe.sequence_ids) if sequence is not None]
        self._opening, self._closing = probe.ids[: content[0]], probe.ids[content[-1] + 1 :]
        self._room = size - len(self._opening) - len(self._closing)

        @lru_cache(_CACHED_WORDS)
        def pieces(word: str, told: bool) -> list[int]:
            # Byte-level vocabularies know a word by the space before it. Others ignore it.
            ids = tokenizer.encode(f" {word}", add_special_tokens=False).ids
            case = CASE_STEP * (_case(word) if told else UNTOLD)
            return [piece + case for piece in ids[:PIECES_PER_WORD] or [unknown_id]]

        self._cached_pieces = pieces

    def pieces(self, words: Sequence[str]) -> list[list[int]]:
        """A token too long to be a word gets one piece, lest it drown its neighbours."""
        known, told = self._cached_pieces, self._cases and _tells_case(words)
        return [
            known(word, told)
            if len(word) <= _LONGEST_WORD
            else known(word[:_LONGEST_WORD], told)[:1]
            for word in words
        ]

    def __call__(self, words: Sequence[str], segments: Iterable[Segment]) -> Windows:
        windows = Windows([], [], [])
        position = 0
        for segment in segments:
            pieces = self.pieces(words[segment.start : segment.end])
            counts = list(map(len, pieces))
            windows.counts.extend(counts)
            for left, core, right in self._cut(words, segment, [*chain.from_iterable(pieces)]):
                first = position + len(self._opening) + len(left)
                windows.rows.extend(range(first, first + len(core)))
                windows.ids.append([*self._opening, *left, *core, *right, *self._closing])
                position += len(windows.ids[-1])
        return windows

    def _cut(
        self, words: Sequence[str], segment: Segment, own: list[int]
    ) -> Iterator[tuple[Window, Window, Window]]:
        """Each window's left context, own pieces and right context."""
        start, end, sentence_start, sentence_end = segment
        if len(own) <= self._room and (start, end) == (sentence_start, sentence_end):
            yield (), own, ()
            return
        before = [*chain(*self.pieces(words[max(sentence_start, start - MARGIN) : start]))]
        after = [*chain(*self.pieces(words[end : min(sentence_end, end + MARGIN)]))]
        ids = before + own + after
        parts = -(-len(own) // (self._room - 2 * MARGIN))
        for part in range(parts):
            low, high = (len(before) + i * len(own) // parts for i in (part, part + 1))
            yield ids[max(0, low - MARGIN) : low], ids[low:high], ids[high : high + MARGIN]


def _tells_case(words: Sequence[str]) -> bool:
    """Capitals say nothing in a sentence that has none, or in which every word has one."""
    return not "".join(words).islower() and any(map(str.islower, words))


def _case(word: str) -> int:
    if word == word.lower():
        return LOWER
    return UPPER if len(word) > 1 and word.isupper() else CAPITALISED
