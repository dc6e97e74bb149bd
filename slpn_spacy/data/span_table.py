"""A table with one span per row, as a spreadsheet holds it: text, start, end and label."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from ..errors import SlpnError
from .offsets import offset_record
from .records import ReadOptions, Record
from .rows import Row

SPAN_COLUMNS = ("text", "start", "end", "tag")
_FORMULA_STARTS = ("=", "+", "-", "@", "'")


def guard_cell(text: str) -> str:
    """Put an apostrophe before what a spreadsheet would take for a formula, number or date."""
    risky = text[:1].isspace() or text.startswith(_FORMULA_STARTS)
    return f"'{text}" if risky or (text and not any(map(str.isalpha, text))) else text


def unguard_cell(cell: str) -> str:
    return cell[1:] if cell and guard_cell(cell[1:]) == cell else cell


def read_span_table(
    rows: Sequence[Row], header: dict[str, int], source: str, options: ReadOptions
) -> Iterator[Record]:
    """Neighbouring rows with one text are one record. A row with no label adds no span."""

    def cell(row: Row, name: str) -> str:
        column = header.get(name, len(row.cells))
        return unguard_cell(row.cells[column]) if column < len(row.cells) else ""

    filled = (row for row in rows if row.cells)
    for (_, text), group in groupby(filled, lambda r: (cell(r, "document"), cell(r, "text"))):
        members = list(group)
        origin = f"{source}, line {members[0].line}"
        if not text:
            raise SlpnError(f"{origin}: the row has no text.")
        spans = []
        for row in members:
            if not cell(row, "tag").strip():
                continue
            start, end, quoted = cell(row, "start"), cell(row, "end"), cell(row, "span")
            if quoted and not start and not end:
                if text.count(quoted) != 1:
                    raise SlpnError(
                        f"{source}, line {row.line}: {quoted!r} occurs {text.count(quoted)} times "
                        "in the text. Fill in its start and end."
                    )
                start, end = str(text.index(quoted)), str(text.index(quoted) + len(quoted))
            label = cell(row, "tag")
            spans.append({"start": start, "end": end, "label": label, "text": quoted or None})
        yield offset_record(text, spans, origin, options)
