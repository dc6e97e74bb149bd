"""The documents with the most expected errors, without near-duplicates."""

import heapq
import re
from collections import defaultdict
from collections.abc import Callable, Iterable

from .annotated import Annotated

_SIMILAR = 0.75
"""The share of their distinct words that two near-duplicates have in common."""
_CANDIDATES_PER_PLACE = 10


class NearDuplicates:
    """Remembers texts by their sets of words, ignoring case, punctuation and which digits."""

    def __init__(self) -> None:
        self._sets: dict[str, list[frozenset[str]]] = defaultdict(list)

    def add(self, text: str) -> bool:
        """Remember the text if it is new, and say whether it was."""
        words = frozenset(
            re.findall(r"\w+", re.sub(r"\d+", "0", text.casefold())) or [text.strip()]
        )
        # Under any fixed order, similar sets share a word among their first few. Long words
        # are rare, so putting them first keeps the lists short.
        ordered = sorted(words, key=lambda word: (-len(word), word))
        first = ordered[: int((1 - _SIMILAR) * len(words)) + 1]
        for other in {other for word in first for other in self._sets.get(word, ())}:
            shared = len(words & other)
            if shared >= _SIMILAR * (len(words) + len(other) - shared):
                return False
        for word in first:
            self._sets[word].append(words)
        return True


def select(rows: Callable[[], Iterable[Annotated]], top: int) -> list[Annotated]:
    """Holds only the best candidates, and reads again for more if too many are duplicates."""
    chosen: list[Annotated] = []
    seen = NearDuplicates()
    last: tuple[float, int] | None = None
    wanted = max(top * _CANDIDATES_PER_PLACE, 20_000)
    while True:
        ranked = (((-row.uncertainty, index), row) for index, row in enumerate(rows()))
        left = ((rank, row) for rank, row in ranked if last is None or rank > last)
        candidates = heapq.nsmallest(wanted, left)
        for _, row in candidates:
            if len(chosen) < top and row.fields["text"].strip() and seen.add(row.fields["text"]):
                chosen.append(row)
        if len(chosen) == top or len(candidates) < wanted:
            return chosen
        last, wanted = candidates[-1][0], 2 * wanted
