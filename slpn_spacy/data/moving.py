"""Carrying a record's spans over to another text."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import replace
from operator import itemgetter
from typing import TypeVar

from .records import Entity, Range, Record

Placed = TypeVar("Placed", Entity, Range)
Move = Callable[[int, int], Range | None]
"""Where a range lies in the new text, or None if it has no place there."""


def moved(record: Record, text: str, move: Move) -> Record:
    def span(entity: Entity, place: Range) -> Entity:
        scores = entity.scores
        if scores.get("alternatives"):
            alternatives = [
                {**reading, "start": to[0], "end": to[1]}
                for reading in scores["alternatives"]
                if (to := move(reading["start"], reading["end"]))
            ]
            scores = {**scores, "alternatives": alternatives}
        return Entity(*place, entity.label, scores)

    def spans(entities: Sequence[Entity]) -> list[Entity]:
        return [span(entity, to) for entity in entities if (to := move(entity.start, entity.end))]

    return replace(
        record,
        text=text,
        tokens=None,
        entities=spans(record.entities),
        unannotated=[to for edges in record.unannotated if (to := move(*edges))],
        unknown=record.unknown and spans(record.unknown),
        queries=spans(record.queries),
        missed=record.missed and spans(record.missed),
        cover=record.cover and spans(record.cover),
        cover_scores=[(*to, score) for a, b, score in record.cover_scores if (to := move(a, b))],
    )


def near(spans: Sequence[Placed], start: int, end: int) -> Sequence[Placed]:
    """Of sorted spans, those that start within `start:end`, and the one before them."""
    first, last = (bisect_left(spans, edge, key=itemgetter(0)) for edge in (start, end))
    return spans[max(0, first - 1) : last]


def part(record: Record, start: int, end: int) -> Record:
    """The characters `start:end`, with the spans on them, in time that grows with the part.

    A span is cut short at the part's edge. An alternative or a likely miss is dropped there.
    """

    def clip(low: int, high: int) -> Range:
        return max(low, start), min(high, end)

    def clipped(spans: Sequence[Entity]) -> list[Entity]:
        return [Entity(*clip(*span.range), *span[2:]) for span in near(spans, start, end)]

    def move(low: int, high: int) -> Range | None:
        return (low - start, high - start) if start <= low < high <= end else None

    nearby = Record(
        record.text,
        clipped(record.entities),
        record.origin,
        unannotated=[clip(*edges) for edges in near(record.unannotated, start, end)],
        unknown=record.unknown and clipped(record.unknown),
        missed=record.missed and near(record.missed, start, end),
        document=record.document,
    )
    return moved(nearby, record.text[start:end], move)
