"""Which lone line breaks end a sentence, as in a list or a heading, and which only wrap one."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import pairwise

_DANGLING = frozenset(["a", "an", "the", "of", "and", "or", ",", "&"])
_CLAUSE_ENDS = frozenset(",;:")
_FULL = 0.8
"""The share of its paragraph's width that a wrapped line fills, with the word that came next."""
_NARROW = 30
"""In characters. Lines of names can look full in a paragraph that is no wider."""
_SHORT_RUN, _LONG_RUN = 12, 100


def by_shape(
    words: Sequence[str], newlines: Mapping[int, int], stops: Collection[int]
) -> Iterator[int]:
    """In prose, a line wraps if it is full, or if it is cased and goes on in lower case."""
    blank_lines = (index for index, count in newlines.items() if count > 1)
    for start, end in pairwise(sorted({0, len(words), *blank_lines})):
        edges = [start, *(index for index in range(start + 1, end) if index in newlines), end]
        lines = [words[low:high] for low, high in pairwise(edges)]
        sizes = [sum(map(len, line)) + sum(word[0].isalnum() for word in line) for line in lines]
        width = max((n for n, line in zip(sizes, lines, strict=True) if len(line) > 1), default=0)
        cased = any(word[0].isupper() for word in lines[0])
        prose = (
            any(index + 1 in stops for index in range(start, end))
            or words[end - 1] in _CLAUSE_ENDS
            or (cased and width > _NARROW and any(line[0].islower() for line in lines[1:]))
        )
        for index, line, size in zip(edges[1:-1], lines, sizes, strict=False):
            running = any(map(str.islower, line))
            full = size + len(words[index]) >= _FULL * width and (width > _NARROW or running)
            wraps = prose and line[-1] != ":" and (full or (cased and words[index].islower()))
            if not wraps and line[-1] not in _DANGLING:
                yield index


def by_length(
    words: Sequence[str], newlines: Mapping[int, int], stops: Collection[int]
) -> Iterator[int]:
    """Every break in a run too long for a sentence, or not short and with no stop to close it."""
    blank_lines = (index for index, count in newlines.items() if count > 1)
    for start, end in pairwise(sorted({0, len(words), *stops, *blank_lines})):
        if end - start > (_LONG_RUN if end in stops else _SHORT_RUN):
            yield from (index for index in range(start + 1, end) if index in newlines)


LINE_RULES = {"by_shape": by_shape, "by_length": by_length}
