"""The cells of a file with one token per row, whatever separates them, and its header."""

import re
from collections.abc import Iterator, Sequence

from .sheets import ROWS_ABOVE_HEADER, csv_rows, plain_name
from .tagged import looks_like_tag

_NAMES = {
    "token": ("token", "tokens", "word", "words", "form", "text", "char", "character"),
    "tag": ("ner", "nertag", "nertags", "ne", "label", "labels", "tag", "tags", "bio", "iob"),
    "sentence": ("sentenceid", "sentence", "sentid", "sent", "sentenceidx", "sentenceno"),
    "document": ("docid", "documentid", "doc", "document"),
}
_QUOTED = re.compile(r'"(?:[^"]|"")*"')
_LINES_SAMPLED = 200

NumberedCells = tuple[int, list[str]]
"""A row's line, and its cells. A blank row has none."""


def split_rows(lines: Sequence[str], source: str) -> list[NumberedCells]:
    """Split at tabs, commas, semicolons or spaces. Cells keep the spaces around them."""
    delimiter = _delimiter(lines)
    return list(split_plain(lines) if delimiter is None else csv_rows(lines, delimiter, source))


def looks_quoted(cell: str) -> bool:
    return _QUOTED.fullmatch(cell) is not None


def find_header(rows: Sequence[NumberedCells]) -> tuple[int, dict[str, int]]:
    """The header's index or -1, and the column of each name in `_NAMES` that it has."""
    for index, (_, cells) in enumerate(rows[:ROWS_ABOVE_HEADER]):
        if columns := _named_columns(cells):
            return index, columns
        if any(looks_like_tag(cell.strip()) for cell in cells[1:]):
            break
    return -1, {}


def _named_columns(cells: Sequence[str]) -> dict[str, int]:
    if "=" in cells[:3]:  # A comment such as "# text = tag".
        return {}
    plain = [plain_name(cell) for cell in cells]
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
    sample = [line for line in lines[:_LINES_SAMPLED] if not line.startswith("# text")]
    if 2 * sum("\t" in line for line in sample) > sum(not line.isspace() for line in sample):
        return None

    def merit(rows: list[list[str]]) -> tuple[int, int]:
        tags = sum(any(looks_like_tag(cell.strip()) for cell in row) for row in rows if row[1:])
        return max(map(len, map(_named_columns, rows[:ROWS_ABOVE_HEADER])), default=0), tags

    merits: dict[str | None, tuple[int, int]] = {None: merit([_cells(line) for line in sample])}
    for delimiter in ",;|":
        merits[delimiter] = merit([line.replace('"', "").split(delimiter) for line in sample])
    # In "word, tag" blanks find the tags too, but leave a comma on every word.
    blanks_win_ties = merits[None] == (0, 0) or any("\t" in line for line in sample)
    return max(merits if blanks_win_ties else reversed(merits), key=merits.__getitem__)


def split_plain(lines: Sequence[str]) -> Iterator[NumberedCells]:
    # A spreadsheet wraps every cell that holds a quotation mark. A CoNLL file wraps none.
    quoted = [cell for line in lines if '"' in line for cell in _cells(line) if '"' in cell]
    unquote = bool({*quoted} - {'""'}) and all(map(looks_quoted, quoted))
    for number, line in enumerate(lines, 1):
        cells = _cells(line)
        if unquote and '"' in line:
            cells = [cell[1:-1].replace('""', '"') if '"' in cell else cell for cell in cells]
        yield number, cells


def _cells(line: str) -> list[str]:
    if line.isspace():
        return []
    line = line.rstrip(" \t\r\n")
    return line.split("\t") if "\t" in line else [cell for cell in line.split(" ") if cell]
