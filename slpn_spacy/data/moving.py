"""Carrying a record's spans over to another text."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from .records import Entity, Range, Record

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
