"""Telling near-copies apart from new text, in constant time for each."""

import re
import zlib

import numpy as np

_SIMILAR = 0.75
"""The share of their distinct words that two near-copies have in common."""
_BANDS, _ROWS = 12, 3
"""Two sets that are only just similar share a band 998 times in 1,000."""
_HELD_PER_BAND = 4
_MULTIPLIERS = np.random.default_rng(0).integers(2**64, size=_BANDS * _ROWS, dtype=np.uint64) | 1


class NearCopies:
    """Remembers texts by their sets of words, ignoring case, punctuation and which digits.

    A text is compared only with those that share a band of its MinHash, and only with the
    latest few: the texts of one template share the bands that its fixed words make.
    """

    def __init__(self) -> None:
        self._sets: set[frozenset[str]] = set()
        self._bands: dict[bytes, tuple[frozenset[str], ...]] = {}

    def add(self, text: str) -> bool:
        """Remember the text if it is new, and say whether it was."""
        words = frozenset(
            re.findall(r"\w+", re.sub(r"\d+", "0", text.casefold())) or [text.strip()]
        )
        if words in self._sets:
            return False
        hashes = np.array([zlib.crc32(word.encode()) for word in words], dtype=np.uint64)
        lowest = np.outer(hashes, _MULTIPLIERS).min(axis=0)
        bands = [band.tobytes() for band in lowest.reshape(_BANDS, _ROWS)]
        for other in {other for band in bands for other in self._bands.get(band, ())}:
            shared = len(words & other)
            if shared >= _SIMILAR * (len(words) + len(other) - shared):
                return False
        self._sets.add(words)
        for band in bands:
            self._bands[band] = (words, *self._bands.get(band, ()))[:_HELD_PER_BAND]
        return True
