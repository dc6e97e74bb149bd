"""The other places where a text shows what was masked in it."""

import unicodedata
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from itertools import pairwise
from urllib.parse import unquote

import regex

from ..data.records import Range

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]"
_WORD = regex.compile(
    rf"(?V1){_UNSPACED}|\p{{L}}[[\p{{L}}\p{{M}}\p{{Cf}}]--{_UNSPACED}]*+|\p{{N}}++"
)
_ADDRESS = regex.compile(
    r"""(?:://|\bwww\.|\]\()[^\s<>()\[\]"']++|(?<![\w.+-])[\w.+-]*+@[\w.-]*\w|#\w++"""
)
"""A URL, a link's target, an e-mail address, a handle or a hashtag."""
_CAPITALISED = regex.compile(r"\p{Lu}\p{Ll}++|\p{Lu}++(?!\p{Ll})")
_MARKS = regex.compile(r"[\p{M}\p{Cf}]")
_LINKING_WORDS = frozenset(("a", "an", "and", "at", "for", "in", "of", "on", "the", "to"))
_SHORT, _LONG, _LONGEST = 3, 5, 30
"""A word is sought at the start of capitalised words from the first length, and inside any word
from the second. Only its first so many letters are compared."""


@lru_cache(maxsize=10_000)
def _folded(word: str) -> str:
    """Without case, accents or invisible characters."""
    if word.isascii():
        return word.lower()
    return _MARKS.sub("", unicodedata.normalize("NFKD", word)).casefold().replace("ı", "i")


class Mentions:
    """Of the stretches, whole or in part: `Tova Brenk` gives `BRENK`, `Tovas` and `@tbrenk`."""

    def __init__(self, stretches: Iterable[str], stop_words: Collection[str]) -> None:
        self._words: set[str] = set()
        self._pairs: set[tuple[str, str]] = set()
        """These catch initials and linking words beside the rest of a name."""
        for stretch in set(stretches):
            words = _WORD.findall(stretch)
            folded = list(map(_folded, words))
            telling = {
                key
                for word, key in zip(words, folded, strict=True)
                if len(key) > 1 and key not in _LINKING_WORDS and word not in stop_words
            }
            self._words |= telling if len(words) > 1 else {*folded}
            self._pairs |= {
                pair
                for pair in pairwise(folded)
                if not telling or not all(key in stop_words for key in pair)
            }
        parts = {word for word in self._words if word not in stop_words and not word.isdigit()}
        self._parts = {word[:_LONGEST] for word in parts if len(word) >= _SHORT}
        self._lengths = sorted({len(part) for part in self._parts})

    def find(self, text: str, *, short: bool = True) -> Iterator[Range]:
        """Without `short`, a lone small number or letter is let be: it may be part of an id."""
        if not self._words and not self._pairs:
            return
        words = list(_WORD.finditer(text))
        shown = {word for word in {match[0] for match in words} if self._shows(word, short)}
        yield from (match.span() for match in words if match[0] in shown)
        for first, second in pairwise(words):
            if (_folded(first[0]), _folded(second[0])) in self._pairs:
                yield first.start(), second.end()
        for address in _ADDRESS.finditer(text):
            if self._holds(_folded(unquote(address[0])), _SHORT):
                yield address.start() + 2 * address[0].startswith("]("), address.end()

    def _shows(self, word: str, short: bool) -> bool:
        key = _folded(word)
        if key in self._words:
            return short or len(key) >= (_LONG if key.isdigit() else _SHORT)
        starts = map(_folded, _CAPITALISED.findall(word))
        return (
            key.removesuffix("s") in self._parts
            or any(start[:length] in self._parts for start in starts for length in self._lengths)
            or self._holds(key, _LONG)
            or self._is_joined(key)
        )

    def _holds(self, key: str, shortest: int) -> bool:
        return any(
            key[start : start + length] in self._parts
            for length in self._lengths
            if length >= shortest
            for start in range(len(key) - length + 1)
        )

    def _is_joined(self, key: str) -> bool:
        cuts = range(1, len(key)) if _LONG <= len(key) <= _LONGEST else ()
        return any((key[:cut], key[cut:]) in self._pairs for cut in cuts)


def masked(text: str, ranges: Iterable[Range], placeholder: str) -> str:
    """Ranges that touch, or have only spaces between them, get one placeholder."""
    parts: list[str] = []
    done = 0
    for start, end in sorted(ranges):
        if not parts or text[done:start].strip(" "):
            parts += [text[done:start], placeholder]
        done = max(done, end)
    return "".join(parts) + text[done:]
