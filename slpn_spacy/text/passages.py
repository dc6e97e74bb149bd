"""Where a text is cut for a person: into sentences, and a long one into clauses."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from ..data.records import Range, Record
from .sentences import _after_stops

CLAUSE_WORDS, SENTENCE_WORDS = 10, 100
"""The most words in a passage: for the least reading, and for sentences as they stand."""
_SHORT_TEXT = 20
"""A text of no more words is not worth cutting."""
_CONTEXT_WORDS = 10
_LONGEST_WORD = 20
"""On average, in characters. Text without spaces takes as long to read as other text."""
_UNSPACED = "\u3041-\u3096\u30a1-\u30fa\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]{{1,2}}[^\w\s]*|[^\s{_UNSPACED}]+")
_TOKEN = re.compile(r"\w+|\S")
_CLAUSE_MARKS = tuple(",;:)]|–—，、；：،؛")
# How good a place to cut lies between two words.
_IN_ENTITY, _IN_DOUBT, _BY_NAME, _PLAIN, _LINE, _CLAUSE, _SENTENCE = range(7)


class Cut(NamedTuple):
    """A passage's characters, and those of the passage with the nearby words of its sentence."""

    start: int
    end: int
    words: int
    context: Range


def cut(record: Record, most_words: int = CLAUSE_WORDS) -> list[Cut]:
    """Every word is in one passage. No entity is cut, so a passage may pass `most_words`."""
    words = [word.span() for word in _WORD.finditer(record.text)]
    if not words:
        return []

    def passage(first: int, last: int, sentence: Range) -> Cut:
        start, end = words[first][0], words[last - 1][1]
        low = max(sentence[0], first - _CONTEXT_WORDS)
        high = min(sentence[1], last + _CONTEXT_WORDS)
        count = max(last - first, (end - start) // _LONGEST_WORD)
        return Cut(start, end, count, (words[low][0], words[high - 1][1]))

    if len(words) <= _SHORT_TEXT:
        whole = len(record.text)
        return [
            passage(0, len(words), (0, len(words)))._replace(start=0, end=whole, context=(0, whole))
        ]
    gaps = _gaps(record, words)
    stops = [0, *(index for index, gap in enumerate(gaps) if gap == _SENTENCE), len(words)]
    return [
        passage(*clause, sentence)
        for sentence in pairwise(stops)
        for clause in pairwise(_clause_edges(gaps, *sentence, most_words))
    ]


def _gaps(record: Record, words: Sequence[Range]) -> list[int]:
    """How good a cut before each word would be."""
    text = record.text
    texts = [text[start:end] for start, end in words]
    tokens = [[word] if word.isalnum() else _TOKEN.findall(word) for word in texts]
    stops = _after_stops([token for word in tokens for token in word])
    inside = _inside(record)
    gaps = [_IN_ENTITY]
    for index, token in enumerate(accumulate(map(len, tokens[:-1])), 1):
        before, after = texts[index - 1 : index + 1]
        breaks = text.count("\n", words[index - 1][1], words[index][0])
        if (gap := inside[words[index][0]]) != _PLAIN:
            gaps.append(gap)
        elif breaks > 1 or token in stops or (before[-1] in "\"'" and token - 1 in stops):
            gaps.append(_SENTENCE)
        elif before.endswith(_CLAUSE_MARKS):
            gaps.append(_CLAUSE)
        elif breaks:
            gaps.append(_LINE)
        else:
            gaps.append(_BY_NAME if before[0].isupper() or not after[0].islower() else _PLAIN)
    return gaps


def _inside(record: Record) -> bytearray:
    """For each character, whether a cut before it would part an entity or a possible one."""
    inside = bytearray([_PLAIN]) * len(record.text)
    readings = (r for entity in record.entities for r in entity.scores.get("alternatives") or ())
    doubts = [(reading["start"], reading["end"]) for reading in readings]
    doubts += [span.range for span in record.missed or ()]
    for gap, ranges in ((_IN_DOUBT, doubts), (_IN_ENTITY, [e.range for e in record.entities])):
        for start, end in ranges:
            inside[start + 1 : end] = bytes([gap]) * (end - start - 1)
    return inside


def _clause_edges(gaps: Sequence[int], start: int, end: int, most: int) -> Iterator[int]:
    fewest = max(1, most // 3)
    yield start
    while end - start > most:
        even = start + (end - start) / -((start - end) // most)
        places = range(start + fewest, min(start + most, end - fewest) + 1)
        start = max((gaps[place], -abs(place - even), place) for place in places)[2]
        while start < end and gaps[start] == _IN_ENTITY:
            start += 1
        if start < end:
            yield start
    yield end
