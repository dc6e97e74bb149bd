"""The part of a long text around a span."""

from collections.abc import Sequence

from ..data.records import Entity, Record

_CONTEXT = 150


def excerpt(record: Record, focus: Entity) -> Record:
    start, end = max(0, focus.start - _CONTEXT), min(len(record.text), focus.end + _CONTEXT)
    opening, closing = "…" * (start > 0), "…" * (end < len(record.text))
    shift = len(opening) - start

    def inside(spans: Sequence[Entity]) -> list[Entity]:
        return [
            span._replace(start=max(span.start, start) + shift, end=min(span.end, end) + shift)
            for span in spans
            if span.start < end and span.end > start
        ]

    text = opening + record.text[start:end] + closing
    return Record(text, inside(record.entities), unknown=inside(record.unknown or ()))
