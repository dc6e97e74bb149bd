"""The CSV of `slpn review`, and any table with a text, a start, an end and a label on each row.

Ours has each passage's text once, in rows of its own, and a row for each span. Every row names
its passage, so the order of the rows means nothing.
"""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest
from typing import Any

from ...errors import SlpnError
from ..annotation_file import AnnotationFile
from ..json_lines import to_line
from ..offsets import QUOTE, document_of, first_of, whole_number
from ..records import Entity, ReadOptions, Record, document_numbers, gaps
from ..sheets import guard_cell, unguard_cell

_COLUMNS = (
    *("passage", "checked", "label", "span", "context", "text", "confidence", "needs_review"),
    *("note", "start", "end", "suggested", "offset", "document", "source", "fields"),
)
_LABEL = ("label", "tag", "labels", "entity_type", "type")
_CHARACTERS_PER_CELL = 15_000
"""Excel keeps 32,767 UTF-16 units of a cell."""
_CONTEXT = 40
_CARRIAGE_RETURN = "\u240d"
"""Stands for one in a text, since spreadsheets change line ends."""
_NO = ("", "no", "n", "0", "false")

Cells = tuple[str, dict[str, str]]


def queue_csv(records: Sequence[Record], fields: Sequence[Mapping[str, Any]] = ()) -> bytes:
    """Each record's entities are suggestions. `fields` holds what else is known of each."""
    output = io.StringIO()
    writer = csv.DictWriter(output, _COLUMNS)
    writer.writeheader()
    passages = zip_longest(records, document_numbers(records), fields)
    for number, (record, document, known) in enumerate(passages, 1):
        text = record.text.replace("\r", _CARRIAGE_RETURN)
        about = {"document": document, "source": guard_cell(record.origin)}
        about["fields"] = to_line(known).decode()[:-1][:_CHARACTERS_PER_CELL] if known else ""
        for offset in range(0, len(text), _CHARACTERS_PER_CELL):
            piece = guard_cell(text[offset : offset + _CHARACTERS_PER_CELL])
            row = {"passage": number, "text": piece, "offset": offset}
            writer.writerow(row if offset else row | about)
        for start, end, label, scores in record.entities:
            around = text[max(start - _CONTEXT, 0) : start], text[end : end + _CONTEXT]
            shown = {"label": label, "suggested": label, "span": text[start:end]}
            shown["context"] = " ".join(f"{around[0]}[{text[start:end]}]{around[1]}".split())
            shown["note"] = scores.get("note") or ""
            writer.writerow(
                {"passage": number, "start": start, "end": end}
                | {name: guard_cell(cell) for name, cell in shown.items()}
                | {name: scores.get(name) for name in ("confidence", "needs_review")}
            )
    return output.getvalue().encode("utf-8-sig")  # Without the mark, Excel misreads UTF-8.


def claims(file: AnnotationFile) -> bool:
    names = set(file.sheet.names)
    placed = names >= {"text", "start", "end"} or names >= {"text", "span"}
    return bool(file.lines) and placed and not names.isdisjoint(_LABEL)


def read(file: AnnotationFile, options: ReadOptions) -> Iterator[Record]:
    rows = [(at, {k: unguard_cell(v) for k, v in row.items()}) for at, row in file.sheet.rows]
    for members in _passages(rows):
        origin, text = members[0][0], _text(members)
        has_checks = "checked" in file.sheet.names
        pieces = [row for _, row in members if row["text"] and not _label(row)]
        is_whole = not has_checks or all(map(_is_checked, pieces or [row for _, row in members]))
        answers = [(at, row) for at, row in members if is_whole or _is_answered(row)]
        entities = [_entity(row, text, at) for at, row in answers if _label(row)]
        record = Record(text, entities, origin)
        record.document = next(filter(None, (document_of(row) for _, row in members)), None)
        if not is_whole:
            cleared = [_entity(row, text, at) for at, row in answers if not _label(row)]
            if not answers:
                options.notes["passages were skipped: put an x in the column `checked`"] += 1
                continue
            options.notes["passages were checked in part, and their rest is unannotated"] += 1
            record.unannotated = gaps(text, [span.range for span in (*entities, *cleared)])
        yield record


def _passages(rows: Sequence[Cells]) -> list[list[Cells]]:
    """By the passage's number, or else by the document and the text, in the numbers' order."""
    groups = defaultdict(list)
    documents = {row["text"].strip(): name for _, row in rows if (name := document_of(row))}
    for origin, row in rows:
        name, text = row.get("passage", "").strip(), ""
        if not name:
            text = row["text"].strip()
            name = document_of(row) or documents.get(text, "")
        number = whole_number(name)
        groups[number or 0, name if number is None else "", text].append((origin, row))
    return [groups[key] for key in sorted(groups, key=lambda key: key[0] or len(rows) + 1)]


def _text(members: Sequence[Cells]) -> str:
    pieces: dict[int, str] = {}
    for origin, row in members:
        if row["text"]:
            offset = whole_number(row.get("offset")) or 0
            if pieces.setdefault(offset, row["text"]).strip() != row["text"].strip():
                raise SlpnError(f"{origin}: another row gives this passage another text.")
    if not pieces:
        raise SlpnError(f"{members[0][0]}: the row has no text, and no passage that has one.")
    if "offset" not in members[0][1]:
        return pieces[0]
    text = ""
    for offset, piece in sorted(pieces.items()):
        if offset - len(text) >= _CHARACTERS_PER_CELL:
            raise SlpnError(f"{members[0][0]}: a row of this passage's text is missing.")
        text = text.ljust(offset) + piece.replace("\r\n", "\n").replace(_CARRIAGE_RETURN, "\r")
    return text


def _label(row: Mapping[str, str]) -> str:
    return (first_of(row, _LABEL) or "").strip()


def _is_checked(row: Mapping[str, str]) -> bool:
    return row["checked"].strip().lower() not in _NO


def _is_answered(row: Mapping[str, str]) -> bool:
    """A span's row that a person marked, changed or added."""
    if not row.get("span") and not row.get("start"):
        return False
    changed = _label(row) != row.get("suggested", _label(row)) or not row.get("start", "").strip()
    return changed or _is_checked(row)


def _entity(row: Mapping[str, str], text: str, origin: str) -> Entity:
    """Offsets decide. The span's cell must agree, unless a spreadsheet made a date of it."""
    typed = row.get("span", "").replace(_CARRIAGE_RETURN, "\r").strip()
    cells = [row.get(name, "").strip() for name in ("start", "end")]
    start, end = map(whole_number, cells)
    if typed and not cells[1]:
        start = _find(typed, text, origin) if not cells[0] else start
        end = None if start is None else start + len(typed)
    if start is None or end is None:
        raise SlpnError(f"{origin}: the row needs a span, or whole numbers for start and end.")
    marked = text[start:end]
    if not typed or _was_converted(marked, typed):
        return Entity(start, end, _label(row))
    if typed.split() != marked.split() and typed in text and "offset" in row:
        raise SlpnError(
            f"{origin}: the span is {typed!r:.60}, but start and end give {marked!r:.60}. To move "
            "a span, clear its start and end."
        )
    return Entity(start, end, _label(row), {QUOTE: typed})


def _find(typed: str, text: str, origin: str) -> int:
    pattern = re.escape(typed)
    found = [m.start() for m in re.finditer(rf"(?<!\w){pattern}(?!\w)", text)]
    found = found or [m.start() for m in re.finditer(pattern, text)]
    if len(found) != 1:
        places = f" It starts at {', '.join(map(str, found[:10]))}." if found else ""
        raise SlpnError(
            f"{origin}: {typed!r:.60} occurs {len(found)} times in the text. Fill in its "
            f"start.{places}"
        )
    return found[0]


def _was_converted(marked: str, cell: str) -> bool:
    """Whether a spreadsheet could have made the cell of the marked text: 5-May of May 5."""
    if cell in ("TRUE", "FALSE") or cell.startswith(("#NAME", "#VALUE", "#REF", "Err:")):
        return cell.lower() == marked.lower() or marked.startswith(("=", "+", "-", "@"))
    is_value = not re.search(r"[^\W\d]{5}", cell) and any(map(str.isdigit, cell))
    is_retyped = cell in marked and any(map(str.isalpha, marked))
    return is_value and any(map(str.isdigit, marked)) and not is_retyped
