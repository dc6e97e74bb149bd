"""Records from a text and spans given by character offsets."""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any

from ..errors import SlpnError
from .records import MEASURES, UNKNOWN_LABEL, Entity, ReadOptions, Record

_START = ("start", "start_offset", "start_char", "start_pos")
_END = ("end", "end_offset", "end_char", "end_pos")
_LABEL = ("label", "labels", "entity_group", "type", "entity", "tag")


def first_of(row: Mapping[str, Any], keys: Iterable[str]) -> Any:
    return next((row[key] for key in keys if row.get(key) is not None), None)


def offset_record(text: str, spans: Sequence[Any], origin: str, options: ReadOptions) -> Record:
    """Each span is a dict, or a list of start, end and label."""
    entities = parse_spans(text, spans, origin, options)
    known = [entity for entity in entities if entity.label != UNKNOWN_LABEL]
    undecided = [entity.range for entity in entities if entity.label == UNKNOWN_LABEL]
    if undecided:
        options.notes[f"spans still labelled {UNKNOWN_LABEL} count as unannotated"] += len(
            undecided
        )
    if not options.predictions:
        known = _without_overlaps(text, known, origin, options)
    return Record(text, known, origin, unannotated=undecided)


def parse_spans(text: str, spans: Any, origin: str, options: ReadOptions) -> list[Entity]:
    """Checked, trimmed and sorted. A repeated span counts once, unless a model repeated it."""
    if not isinstance(spans, list | tuple):
        raise SlpnError(f"{origin}: the spans should be a list, not {spans!r:.60}.")
    entities = sorted(
        (_entity(text, span, origin, options) for span in spans),
        key=lambda entity: (*entity[:3], -entity.scores.get("confidence", 0.0)),
    )
    if options.predictions:
        return entities
    distinct = {entity[:3]: entity for entity in entities}
    if len(distinct) < len(entities):
        options.notes["repeated spans were read once"] += len(entities) - len(distinct)
    return list(distinct.values())


def _entity(text: str, span: Any, origin: str, options: ReadOptions) -> Entity:
    if isinstance(span, list | tuple) and len(span) == 3:
        span = dict(zip(("start", "end", "label"), span, strict=True))
    if not isinstance(span, Mapping):
        raise SlpnError(f"{origin}: {span!r:.80} is not a span with a start, an end and a label.")
    start, end = _offset(first_of(span, _START)), _offset(first_of(span, _END))
    label, scores = first_of(span, _LABEL), dict(span)
    if isinstance(label, list) and len(label) == 1:
        label = label[0]
    if isinstance(label, Mapping):  # Flair keeps the label's confidence beside its value.
        scores = dict(label)
        label = scores.get("value")
    if start is None or end is None or not isinstance(label, str) or not label.strip():
        raise SlpnError(
            f"{origin}: the span {span!r:.120} needs whole numbers for start and end, and one "
            "label by name."
        )
    quoted = span.get("text")
    if isinstance(quoted, str):
        start, end = _quoted_range(text, start, end, quoted, origin, options)
    if end > len(text):
        raise SlpnError(
            f"{origin}: offset {end} is past the end of the text, whose length is {len(text)}."
        )
    entity = Entity(start, end, label.strip())
    if options.predictions:
        entity = entity._replace(scores=_scores(scores, origin))
    return trimmed(entity, text, origin, options)


def trimmed(entity: Entity, text: str, origin: str, options: ReadOptions) -> Entity:
    """The entity without whitespace at its edges."""
    start, end = entity.range
    covered = text[start:end]
    if start < 0 or end < start or not covered.strip():
        raise SlpnError(f"{origin}: the span from {start} to {end} covers no text.")
    if covered == covered.strip():
        return entity
    options.notes["spans lost the whitespace at their edges"] += 1
    return entity._replace(start=end - len(covered.lstrip()), end=start + len(covered.rstrip()))


def _offset(value: Any) -> int | None:
    if type(value) is int:
        return value
    try:
        return int(float(value)) if float(value).is_integer() else None
    except (TypeError, ValueError):
        return None


def _quoted_range(
    text: str, start: int, end: int, quoted: str, origin: str, options: ReadOptions
) -> tuple[int, int]:
    """Check offsets against the text that the span quotes. Browsers may count UTF-16 units."""

    def matches(found: str) -> bool:
        return "".join(found.split()) in ("".join(q.split()) for q in (quoted, unescaped))

    unescaped = quoted.replace("\\n", " ")
    if end <= len(text) and matches(text[start:end]):
        return start, end
    units = text.encode("utf-16-le")
    first, last = (len(units[: 2 * i].decode("utf-16-le", "ignore")) for i in (start, end))
    if 2 * end <= len(units) and matches(text[first:last]):
        options.notes["spans had offsets in UTF-16 units, which were converted"] += 1
        return first, last
    if end > len(text):
        return start, end
    raise SlpnError(
        f"{origin}: the span from {start} to {end} quotes {quoted!r:.60}, but the text there is "
        f"{text[start:end]!r:.60}. Offsets count characters, and the end is exclusive."
    )


def _scores(span: Mapping[str, Any], origin: str) -> dict[str, Any]:
    scores = {name: span.get(name) for name in MEASURES}
    scores["confidence"] = first_of(span, ("confidence", "score"))
    found: dict[str, Any] = {}
    for name, value in scores.items():
        if value is None:
            continue
        try:
            found[name] = float(value)
        except (TypeError, ValueError):
            found[name] = math.nan
        if not math.isfinite(found[name]):
            raise SlpnError(f"{origin}: the {name} {value!r} is not a finite number.")
    if not 0 <= found.get("confidence", 0) <= 1 + 1e-6:
        raise SlpnError(f"{origin}: the confidence {found['confidence']} is not between 0 and 1.")
    if isinstance(span.get("needs_review"), bool):
        found["needs_review"] = span["needs_review"]
    return found


def _without_overlaps(
    text: str, entities: list[Entity], origin: str, options: ReadOptions
) -> list[Entity]:
    clash = next(((a, b) for a, b in pairwise(entities) if a.overlaps(b)), None)
    if clash is None:
        return entities
    if not options.keep_longest:
        first, second = (f"{text[e.start : e.end]!r} ({e.start}-{e.end}, {e.label})" for e in clash)
        raise SlpnError(
            f"{origin}: the spans {first} and {second} overlap. Remove one, or keep the longer "
            "with --keep-longest."
        )
    taken = bytearray(len(text))
    kept = []
    for entity in sorted(entities, key=lambda entity: entity.start - entity.end):
        if not any(taken[entity.start : entity.end]):
            taken[entity.start : entity.end] = b"\1" * (entity.end - entity.start)
            kept.append(entity)
    options.notes["overlapping spans were dropped for a longer one"] += len(entities) - len(kept)
    return sorted(kept, key=lambda entity: entity.start)
