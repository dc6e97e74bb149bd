"""Where a text is cut for the encoder.

Each sentence is encoded on its own. A wrong cut costs some context and no entity, because
decoding runs across cuts.
"""

import re
from collections.abc import Mapping, Sequence

from .lines import LINE_RULES

_STOP = re.compile(r"[.!?…。！？؟।]+")
_CLOSERS = frozenset("”’»)]」』")
_ABBREVIATIONS = frozenset(["mr", "mrs", "ms", "dr", "st", "mt", "ft", "jr", "prof", "vs"])


def sentence_ends(words: Sequence[str], newlines: Mapping[int, int], line_rule: str) -> set[int]:
    """After a stop mark, at a blank line, and at the lone line breaks that the rule picks.

    `newlines` counts the line breaks before a word.
    """
    stops = _after_stops(words)
    if not newlines:
        return stops
    blank_lines = (index for index, count in newlines.items() if count > 1)
    return {*stops, *blank_lines, *LINE_RULES[line_rule](words, newlines, stops)}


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
