"""Which entities overlap which, in one pass."""

from collections.abc import Iterator, Sequence

from ..data.records import Entity


def overlapping(entities: Sequence[Entity], others: Sequence[Entity]) -> Iterator[list[int]]:
    """For each entity, the indices of the `others` that it overlaps. Both are sorted by start."""
    active: list[int] = []
    seen = 0
    for entity in entities:
        while seen < len(others) and others[seen].start < entity.end:
            active.append(seen)
            seen += 1
        active = [index for index in active if others[index].end > entity.start]
        yield [index for index in active if others[index].start < entity.end]


def uncovered(spans: Sequence[Entity], others: Sequence[Entity], text: str) -> Iterator[Entity]:
    """The parts of the spans that lie outside the `others`, without whitespace at their edges."""
    for span, near in zip(spans, overlapping(spans, others), strict=True):
        edges = [span.start, *(edge for index in near for edge in others[index].range), span.end]
        for start, end in zip(edges[::2], edges[1::2], strict=True):
            if words := text[start:end].strip():
                first = text.index(words, start)
                yield span._replace(start=first, end=first + len(words))
