"""Spans as JSON holds them, under any tool's names. The gate checks them against the text."""

import math
import sys
from collections.abc import Iterable, Mapping
from typing import Any

from ..errors import SlpnError
from .records import MEASURES, Entity, ReadOptions, Record

QUOTE = "text"
"""Until the gate, an entity's scores hold under this key the text that its file gave for it."""
START = ("start", "start_offset", "start_char", "start_pos", "start_position", "startOffset")
LABEL = ("label", "labels", "entity_group", "entity_type", "type", "entity", "tag")
_END = ("end", "end_offset", "end_char", "end_pos", "end_position", "endOffset")
_QUOTES = ("text", "entity_value")
_DOCUMENT = ("document", "document_id", "doc_id")
_KEPT_AS_THEY_ARE = {"needs_review": bool, "alpha": dict, "signature": str, "alternatives": list}


def first_of(row: Mapping[str, Any], keys: Iterable[str]) -> Any:
    for key in keys:
        if (value := row.get(key)) is not None:
            return value
    return None


def document_of(row: Mapping[str, Any]) -> str | None:
    value = first_of(row, _DOCUMENT)
    return str(value) if isinstance(value, str | int | float) and value != "" else None


def is_span(value: Any) -> bool:
    """Whether it has a place and a label, as a dict or as a list of start, end and label."""
    if isinstance(value, dict):
        return first_of(value, START) is not None and first_of(value, LABEL) is not None
    return isinstance(value, list | tuple) and len(value) > 2 and type(value[0]) is int


def offset_record(text: Any, spans: Any, origin: str, options: ReadOptions) -> Record:
    if not isinstance(text, str):
        raise SlpnError(f"{origin}: the row has no 'text'.")
    return Record(text, parse_spans(spans, origin, options), origin)


def parse_spans(spans: Any, origin: str, options: ReadOptions) -> list[Entity]:
    if not isinstance(spans, list | tuple):
        raise SlpnError(f"{origin}: the spans should be a list, not {spans!r:.60}.")
    return [entity for span in spans for entity in _entities(span, origin, options)]


def _entities(span: Any, origin: str, options: ReadOptions) -> Iterable[Entity]:
    """One for each of the span's labels."""
    if isinstance(span, list | tuple) and (len(span) == 3 or list(map(type, span[3:])) == [float]):
        span = dict(zip(("start", "end", "label", "score"), span, strict=False))
    if not isinstance(span, dict | Mapping):
        raise SlpnError(f"{origin}: {span!r:.80} is not a span with a start, an end and a label.")
    start, end = whole_number(first_of(span, START)), whole_number(first_of(span, _END))
    labels, quote = first_of(span, LABEL), first_of(span, _QUOTES)
    for label in labels if labels and isinstance(labels, list) else [labels]:
        scored = span
        if isinstance(label, dict):  # Flair keeps the label's confidence beside its value.
            scored, label = label, label.get("value")
        if start is None or end is None or not isinstance(label, str):
            raise SlpnError(
                f"{origin}: the span {span!r:.120} needs whole numbers for start and end, and its "
                "label by name."
            )
        scores = _scores(scored, origin) if options.predictions else {}
        if isinstance(quote, str):
            scores[QUOTE] = quote
        yield Entity(start, end, sys.intern(label.strip()), scores)


def whole_number(value: Any) -> int | None:
    if type(value) is int:
        return value
    try:
        return int(float(value)) if float(value).is_integer() else None
    except (TypeError, ValueError):
        return None


def _scores(span: Mapping[str, Any], origin: str) -> dict[str, Any]:
    scores = {name: span.get(name) for name in MEASURES}
    scores["confidence"] = first_of(span, ("confidence", "score", "confidence_entity"))
    found: dict[str, Any] = {}
    for name, value in scores.items():
        if value is None:
            continue
        try:
            found[name] = float(value)
        except (OverflowError, TypeError, ValueError):
            found[name] = math.nan
        if not math.isfinite(found[name]):
            raise SlpnError(f"{origin}: the {name} {value!r:.60} is not a finite number.")
    if not 0 <= found.get("confidence", 0) <= 1 + 1e-6:
        raise SlpnError(f"{origin}: the confidence {found['confidence']} is not between 0 and 1.")
    for name, kind in _KEPT_AS_THEY_ARE.items():
        if isinstance(span.get(name), kind):
            found[name] = span[name]
    return found
