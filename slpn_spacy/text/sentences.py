"""Where a text is cut for the encoder.

Each sentence is read on its own, so its scores do not depend on the text around it. A wrong
cut costs some context and no entity, because decoding runs across cuts.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

_STOP = re.compile(r"[.!?…。！？؟।]+")
_CLOSERS = frozenset("”’»)]」』")
_ABBREVIATIONS = frozenset(["mr", "mrs", "ms", "dr", "st", "mt", "ft", "jr", "prof", "vs"])
_SHORT_RUN, _LONG_RUN = 12, 100


def sentence_ends(words: Sequence[str], newlines: Mapping[int, int]) -> Iterator[int]:
    """The end of each sentence. `newlines` counts the line breaks before a word.

    A stop mark or a blank line ends a sentence. A lone line break may be wrapped prose or the
    end of an item in a list. It ends a sentence in a run of words that is too long for one,
    or that is not short and has no stop mark to close it.
    """
    stops = _after_stops(words)
    blank_lines = (index for index, count in newlines.items() if count > 1)
    for start, end in pairwise(sorted({0, len(words), *stops, *blank_lines})):
        if newlines and end - start > (_LONG_RUN if end in stops else _SHORT_RUN):
            yield from (index for index in range(start + 1, end) if index in newlines)
        yield end


def _after_stops(words: Sequence[str]) -> set[int]:
    stops: set[int] = set()
    for index, word in enumerate(words):
        if word.isalnum():
            continue
        if index in stops and (word in _CLOSERS or _STOP.fullmatch(word)):
            stops.remove(index)
            stops.add(index + 1)
        elif index and _STOP.fullmatch(word) and not _abbreviates(words[index - 1], word):
            stops.add(index + 1)
    return stops


def _abbreviates(word: str, stop: str) -> bool:
    return stop == "." and (word.lower() in _ABBREVIATIONS or (len(word) == 1 and word.isupper()))
