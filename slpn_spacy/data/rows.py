"""The cells of a column file, whatever separates them, and the names in its header."""

import csv
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..errors import SlpnError
from .tagged import looks_like_tag

_NAMES = {
    "token": ("token", "tokens", "word", "words", "form", "text"),
    "tag": ("ner", "nertag", "nertags", "ne", "label", "labels", "tag", "tags", "bio", "iob"),
    "sentence": ("sentenceid", "sentence", "sentid", "sent", "sentenceidx", "sentenceno"),
    "document": ("docid", "documentid", "doc", "document"),
    "text": ("text",),
    "start": ("start",),
    "end": ("end",),
    "span": ("span",),
}
_ROWS_ABOVE_HEADER = 10
_QUOTED = re.compile(r'"(?:[^"]|"")+"')


class Row(NamedTuple):
    line: int
    cells: list[str]
    """Empty for a blank row."""


def split_rows(lines: Sequence[str], source: str) -> Iterator[Row]:
    """Split at tabs, commas, semicolons or spaces. Cells keep the spaces around them."""
    delimiter = _delimiter(lines)
    if delimiter is None:
        yield from _split_plain(lines)
        return
    reader = csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            yield Row(line, cells if "".join(cells).strip() else [])
            line = reader.line_num + 1
    except csv.Error as error:
        raise SlpnError(
            f'{source}, line {line}: broken CSV ({error}). Write a quotation mark as """".'
        ) from None


def find_header(rows: Sequence[Row]) -> tuple[int, dict[str, int]] | None:
    """The header's index, and the column of each name in `_NAMES` that it has."""
    for index, row in enumerate(rows[:_ROWS_ABOVE_HEADER]):
        columns = _named_columns(row.cells)
        if columns:
            return index, columns
        if any(looks_like_tag(cell.strip()) for cell in row.cells):
            break
    return None


def _named_columns(cells: Sequence[str]) -> dict[str, int]:
    plain = [re.sub(r"[\W_]", "", cell).lower() for cell in cells]
    columns = {}
    for kind, names in _NAMES.items():
        found = [plain.index(name) for name in names if name in plain]
        if kind == "sentence":
            found += [index for index, name in enumerate(plain) if name.startswith("sentence")]
        if found:
            columns[kind] = found[0]
    return columns if {"token", "tag"} <= columns.keys() else {}


def _delimiter(lines: Sequence[str]) -> str | None:
    """The CSV delimiter that gives a header or the most tags. None if blanks do as well."""
    sample = lines[:200]

    def merit(rows: list[list[str]]) -> tuple[int, int]:
        tags = sum(any(looks_like_tag(cell.strip()) for cell in row) for row in rows if row[1:])
        return max(map(len, map(_named_columns, rows[:_ROWS_ABOVE_HEADER])), default=0), tags

    merits: dict[str | None, tuple[int, int]] = {
        None: merit([row.cells for row in _split_plain(sample)])
    }
    for delimiter in ",;|":
        merits[delimiter] = merit([line.replace('"', "").split(delimiter) for line in sample])
    if merits[None][0] and any("start" in line.lower().split("\t") for line in sample[:1]):
        return "\t"  # A table of spans has quoted texts, which may hold line breaks.
    # In "word, tag" blanks find the tags too, but leave a comma on every word.
    blanks_win_ties = merits[None] == (0, 0) or any("\t" in line for line in sample)
    return max(merits if blanks_win_ties else reversed(merits), key=merits.__getitem__)


def _split_plain(lines: Sequence[str]) -> Iterator[Row]:
    # A spreadsheet wraps every cell that holds a quotation mark. A CoNLL file wraps none.
    quoted = [cell for line in lines if '"' in line for cell in _cells(line) if '"' in cell]
    unquote = bool(quoted) and all(map(_QUOTED.fullmatch, quoted))
    for number, line in enumerate(lines, 1):
        cells = _cells(line)
        if unquote and '"' in line:
            cells = [cell[1:-1].replace('""', '"') if '"' in cell else cell for cell in cells]
        yield Row(number, cells)


def _cells(line: str) -> list[str]:
    if line.isspace():
        return []
    line = line.rstrip(" \t\r\n")
    return line.split("\t") if "\t" in line else [cell for cell in line.split(" ") if cell]
