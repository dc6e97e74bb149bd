"""The checks that every record passes, whatever format it came from."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise
from operator import itemgetter
from typing import Any

from ..errors import SlpnError
from .offsets import QUOTE
from .records import UNKNOWN_LABEL, Entity, ReadOptions, Record
from .text import is_unicode
from .units import CHARACTERS, UNITS, cuts_word, note_unit, recounted

CUT_WORDS = "spans cut a word: offsets count characters, and ends are exclusive"
_ALTERNATIVE = itemgetter("start", "end", "label", "confidence")
_LONGEST_LABEL = 80
_TAG_OR_MARKUP = re.compile(r"^[BI]-[A-Z]{2}|[|\[\]{}\t\r\n]")


def checked(record: Record, options: ReadOptions) -> Record:
    """The record with its spans placed, trimmed and sorted, or an error that names the fault."""
    if not record.text.isascii() and not is_unicode(record.text):
        raise SlpnError(f"{record.origin}: the text holds half of a surrogate pair.")
    for start, end in record.unannotated:
        _check_range(Entity(start, end, ""), record)
    for name in ("unknown", "missed", "cover"):
        if spans := getattr(record, name):
            setattr(record, name, _placed(spans, record, options))
    if not record.entities:
        return record
    entities = []
    for entity in _placed(record.entities, record, options):
        if entity.label == UNKNOWN_LABEL:
            options.notes[f"spans with no label or {UNKNOWN_LABEL} count as unannotated"] += 1
            record.unannotated = [*record.unannotated, entity.range]
        elif entity.label == "O":
            options.notes["spans labelled O were dropped"] += 1
        elif _is_label(entity.label):
            entities.append(entity)
        else:
            raise SlpnError(
                f"{record.origin}: {entity.label!r:.100} does not look like a label. A span's "
                "label is one short name with a letter in it and no prefix, such as PER."
            )
    record.entities = entities if options.predictions else _disjoint(entities, record, options)
    return record


@lru_cache(maxsize=1024)
def _is_label(label: str) -> bool:
    short = len(label) <= _LONGEST_LABEL and is_unicode(label)
    return short and any(map(str.isalpha, label)) and not _TAG_OR_MARKUP.search(label)


def _placed(spans: Iterable[Entity], record: Record, options: ReadOptions) -> list[Entity]:
    text, placed = record.text, []
    for span in spans:
        if QUOTE in span.scores:
            span = _at_its_quote(span, record, options)
        elif record.tokens is None and (cuts_word(text, span.start) or cuts_word(text, span.end)):
            options.notes[CUT_WORDS] += 1
        _check_range(span, record)
        for other in span.scores.get("alternatives") or ():
            _check_alternative(other, record)
        covered = text[span.start : span.end]
        if covered[0].isspace() or covered[-1].isspace():
            if covered.isspace():
                raise _no_text(span, record)
            options.notes["spans lost the whitespace at their edges"] += 1
            start, end = span.end - len(covered.lstrip()), span.start + len(covered.rstrip())
            span = span._replace(start=start, end=end)
        placed.append(span)
    if len(placed) < 2:
        return placed
    return sorted(placed, key=lambda span: (*span[:3], -(span.scores.get("confidence") or 0.0)))


def _check_range(span: Entity, record: Record) -> None:
    if span.end > len(record.text):
        raise SlpnError(
            f"{record.origin}: offset {span.end} is past the end of the text, whose length is "
            f"{len(record.text)}."
        )
    if not 0 <= span.start < span.end:
        raise _no_text(span, record)


def _check_alternative(other: Any, record: Record) -> None:
    try:
        start, end, label, confidence = _ALTERNATIVE(other)
        if type(start) is type(end) is int and type(label) is str and confidence >= 0:
            if not 0 <= start < end <= len(record.text):
                _check_range(Entity(start, end, label), record)
            return
    except (KeyError, TypeError):
        pass
    raise SlpnError(
        f"{record.origin}: the alternative {other!r:.80} needs start, end, label, confidence."
    )


def _no_text(span: Entity, record: Record) -> SlpnError:
    return SlpnError(f"{record.origin}: the span from {span.start} to {span.end} covers no text.")


def _at_its_quote(span: Entity, record: Record, options: ReadOptions) -> Entity:
    """The offsets must give the quoted text, in one of the units that tools count."""
    text, scores = record.text, dict(span.scores)
    quote = scores.pop(QUOTE)
    span = Entity(span.start, span.end, span.label, scores)
    if text[span.start : span.end] == quote and span.end <= len(text):
        return span
    wanted = ["".join(q.split()) for q in (quote, quote.replace("\\n", " "))]
    for unit in UNITS:
        moved = recounted(span, text, unit)
        if moved and "".join(text[moved.start : moved.end].split()) in wanted:
            if unit != CHARACTERS:
                note_unit(unit, 1, options)
            return moved
    _check_range(span, record)
    raise SlpnError(
        f"{record.origin}: the span from {span.start} to {span.end} quotes {quote!r:.60}, but the "
        f"text there is {text[span.start : span.end]!r:.60}. Offsets count characters, and the "
        "end is exclusive."
    )


def _disjoint(entities: list[Entity], record: Record, options: ReadOptions) -> list[Entity]:
    if not any(a.end > b.start for a, b in pairwise(entities)):
        return entities
    distinct = list({entity[:3]: entity for entity in entities}.values())
    if len(distinct) < len(entities):
        options.notes["repeated spans were read once"] += len(entities) - len(distinct)
    clash = next(((a, b) for a, b in pairwise(distinct) if a.overlaps(b)), None)
    if clash is None:
        return distinct
    text = record.text
    if not options.keep_longest:
        first, second = (
            f"{text[e.start : e.end]!r:.60} ({e.start}-{e.end}, {e.label})" for e in clash
        )
        raise SlpnError(
            f"{record.origin}: the spans {first} and {second} overlap. Remove one, or keep the "
            "longer with --keep-longest."
        )
    taken = bytearray(len(text))
    kept = []
    for entity in sorted(distinct, key=lambda entity: entity.start - entity.end):
        if not taken[entity.start] and not taken[entity.end - 1]:
            taken[entity.start : entity.end] = b"\1" * (entity.end - entity.start)
            kept.append(entity)
    options.notes["overlapping spans were dropped for a longer one"] += len(distinct) - len(kept)
    return sorted(kept, key=lambda entity: entity.start)


def agreed(versions: Iterable[Record], options: ReadOptions, remedy: str) -> Record:
    """The one reading that several people gave a text."""
    first, *others = (checked(version, options) for version in versions)
    for other in others:
        if [e[:3] for e in other.entities] != [e[:3] for e in first.entities]:
            raise SlpnError(
                f"{other.origin}: the text has {len(others) + 1} annotations that differ. {remedy}"
            )
    return first
