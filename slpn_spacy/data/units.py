"""Offsets that a tool counted in other units than Python's characters."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache

from ..errors import SlpnError
from .records import Entity, ReadOptions, Record

CHARACTERS, UTF16, LINE_ENDS_AS_ONE = "characters", "UTF-16 units", "characters with CRLF as one"
BROWSER, GRAPHEMES = "UTF-16 units with CRLF as one", "grapheme clusters"
UNITS = (CHARACTERS, UTF16, LINE_ENDS_AS_ONE, BROWSER, GRAPHEMES)
_CRLF_OR_CHARACTER = re.compile(r"\r\n|.", re.DOTALL)


def _graphemes(text: str) -> list[str]:
    import regex

    return regex.findall(r"\X", text)


@lru_cache(maxsize=len(UNITS))
def _positions(text: str, unit: str) -> list[int | None]:
    """The character at each offset. None in the middle of one."""
    split: Callable[[str], Sequence[str]] = _graphemes if unit == GRAPHEMES else list
    if unit in (LINE_ENDS_AS_ONE, BROWSER):
        split = _CRLF_OR_CHARACTER.findall
    positions: list[int | None] = [0]
    end = 0
    for piece in split(text):
        end += len(piece)
        positions += [None, end] if unit in (UTF16, BROWSER) and piece > "\uffff" else [end]
    return positions


def recounted(entity: Entity, text: str, unit: str) -> Entity | None:
    """The entity in characters, or None if it does not lie in the text."""
    if unit == CHARACTERS:
        return entity if 0 <= entity.start <= entity.end <= len(text) else None
    positions = _positions(text, unit)
    if not 0 <= entity.start <= entity.end < len(positions):
        return None
    start, end = positions[entity.start], positions[entity.end]
    return None if start is None or end is None else entity._replace(start=start, end=end)


def cuts_word(text: str, offset: int) -> bool:
    """Only in scripts with spaces between words, which are mostly those with capitals."""
    pair = text[offset - 1 : offset + 1] if offset > 0 else ""
    return len(pair) == 2 and all(c.isdigit() or c.lower() != c.upper() for c in pair)


def recount(records: Sequence[Record], options: ReadOptions, usual: str | None) -> None:
    """Put spans with no stored text on the words that they fit best.

    A tool may count in several ways, and passes imported offsets through. A tie goes to the unit
    that fits the whole file best, then to the `usual` one. Without that, a tie is refused.
    """
    fits: Counter[str] = Counter()
    doubtful = []
    for record in records:
        if record.entities and (not record.text.isascii() or "\r" in record.text):
            readings = {u: [recounted(e, record.text, u) for e in record.entities] for u in UNITS}
            own = {unit: _fit(record.text, spans) for unit, spans in readings.items()}
            if any(spans != record.entities for spans in readings.values()):
                fits.update(own)
                doubtful.append((record, readings, own))
    for record, readings, own in doubtful:
        ranks = {unit: (own[unit], fits[unit], unit == usual) for unit in UNITS}
        best = [unit for unit in UNITS if ranks[unit] == max(ranks.values())]
        spans = [span for span in readings[best[0]] if span]
        if len(spans) < len(record.entities):
            continue  # The gate names the offset.
        if usual is None and any(readings[unit] != spans for unit in best):
            raise SlpnError(
                f"{record.origin}: the offsets may count {best[0]} or {best[-1]}. Pass "
                "--input-format doccano if Doccano wrote them, or --input-format spans."
            )
        if spans != record.entities:
            record.entities = spans
            note_unit(best[0], len(spans), options)


def note_unit(unit: str, count: int, options: ReadOptions) -> None:
    options.notes[f"spans had offsets in {unit}, which were converted"] += count


def _fit(text: str, spans: Sequence[Entity | None]) -> int:
    """Less one for each sign that the spans are misplaced."""
    faults = 0
    for span in spans:
        if span is None:
            faults += 10
            continue
        first, last = text[span.start : span.start + 1], text[span.end - 1 : span.end]
        faults += 2 * (cuts_word(text, span.start) + cuts_word(text, span.end))
        faults += (not first.isalnum()) + (not last.isalnum())
    return -faults
