"""CSV files with a header, as spreadsheets and pandas save them."""

import ast
import csv
import json
import re
import warnings
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import Any

from ..errors import SlpnError
from .json_lines import Located

MAX_CELL_CHARACTERS = 2**31 - 1
ROWS_ABOVE_HEADER = 10
DELIMITERS = "\t,;|"
FORMULA_STARTS = ("=", "+", "-", "@", "'", "\t", "\r")
_TEXT_COLUMNS = {"text", "tokens", "words", "tokenizedtext", "annotationid", "annotator"}
_ROWS_SAMPLED = 50
_MONTHS = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_CONVERTIBLE = re.compile(rf"(?:[\W\d_]|(?:{_MONTHS})[a-z]*+|[ap]m|e(?=[-+\d]))++|true|false", re.I)
_ITEM = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|-?\d++""")
_JSON_OBJECT = re.compile(r'^\[\s*\{\s*"')
_NUMPY_NUMBER = re.compile(r"(?<=': )np\.\w+\(([-+.\de]+)\)")
_FLAT_LIST = re.compile(rf"\[(?:\s*+(?:{_ITEM.pattern})\s*+,?)*+\s*\]")


def guard_cell(text: str) -> str:
    """Put an apostrophe before what a spreadsheet would take for a formula, number or date."""
    risky = text[:1].isspace() or text.startswith(FORMULA_STARTS) or _CONVERTIBLE.fullmatch(text)
    return f"'{text}" if risky else text


def unguard_cell(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and guard_cell(cell[1:]) == cell else cell


def plain_name(cell: str) -> str:
    """A column's name without its case and punctuation."""
    return re.sub(r"[\W_]", "", cell).lower()


def csv_rows(
    lines: Sequence[str], delimiter: str, source: str, *, padded: bool = True
) -> Iterator[tuple[int, list[str]]]:
    """Each row's line and cells. A blank row has none. If `padded`, spaces may follow a comma."""
    csv.field_size_limit(MAX_CELL_CHARACTERS)
    reader = csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=padded)
    line = 1
    try:
        for cells in reader:
            yield line, cells if "".join(cells).strip() else []
            line = reader.line_num + 1
    except csv.Error as error:
        raise SlpnError(
            f'{source}, line {line}: broken CSV ({error}). Write a quotation mark as """".'
        ) from None


class Sheet:
    """A table whose header names a column of texts or of lists of tokens. It may have no header."""

    def __init__(self, lines: Sequence[str], source: str) -> None:
        self._lines, self._source = lines, source
        self._header_line, self._delimiter = 0, ","
        self.names: list[str] = []
        for number, line in enumerate(lines[:ROWS_ABOVE_HEADER], 1):
            for delimiter in DELIMITERS:
                cells = line[:10_000].replace('"', "").split(delimiter)
                if len(cells) > 1 and not _TEXT_COLUMNS.isdisjoint(map(plain_name, cells)):
                    self._header_line, self._delimiter = number, delimiter
                    self.names = [re.sub(r"\s+", "_", cell.strip().lower()) for cell in cells]
                    return

    @cached_property
    def rows(self) -> list[tuple[str, dict[str, str]]]:
        """The rows that are not blank, and do not repeat the header as joined files do."""
        rows, header = [], None
        padded = any(f"{self._delimiter} " in x for x in self._lines[self._header_line - 1 :][:1])
        for line, cells in csv_rows(self._lines, self._delimiter, self._source, padded=padded):
            if line == self._header_line:
                header = cells
            elif header and cells and cells != header:
                origin = f"{self._source}, line {line}"
                if any(cells[len(header) :]):
                    raise SlpnError(f"{origin}: the row has more cells than the header.")
                cells += [""] * (len(self.names) - len(cells))
                rows.append((origin, dict(zip(self.names, cells, strict=False))))
        return rows

    def objects(self) -> list[Located]:
        """The rows with their lists parsed, if the table is JSON's rows saved as CSV."""
        if "annotation_id" not in self.names and not self._holds_lists():
            return []
        return [
            (origin, {k: v if k == "text" else parsed_list(v) for k, v in row.items() if v})
            for origin, row in self.rows
        ]

    def _holds_lists(self) -> bool:
        csv.field_size_limit(MAX_CELL_CHARACTERS)
        body = islice(self._lines, self._header_line, None)
        reader = csv.reader(body, delimiter=self._delimiter, skipinitialspace=True)
        try:
            rows = [row for row in islice(reader, _ROWS_SAMPLED) if len(row) >= len(self.names)]
        except csv.Error:
            return False
        pairs = zip(self.names, zip(*rows, strict=False), strict=False)
        columns = [list(filter(None, cells)) for name, cells in pairs if name != "text"]
        return any(
            sum(isinstance(parsed_list(cell), list) for cell in cells) > len(cells) / 2
            for cells in columns
        )


def parsed_list(cell: str) -> Any:
    """The list that a cell shows as JSON, Python or NumPy prints one, or else the cell."""
    shown = cell.strip()
    if shown[:1] + shown[-1:] != "[]":
        return cell
    try:
        if not _FLAT_LIST.fullmatch(shown):
            return json.loads(shown) if _JSON_OBJECT.search(shown) else _literal(shown)
        return [_item(item) for item in _ITEM.findall(shown)]
    except (MemoryError, RecursionError, SyntaxError, TypeError, ValueError):
        return cell


def _item(item: str) -> Any:
    if item[0] not in "'\"":
        return int(item)
    if "\\" not in item:
        return item[1:-1]
    return json.loads(item) if item[0] == '"' else _literal(item)


def _literal(shown: str) -> Any:
    with warnings.catch_warnings(action="ignore"):
        return ast.literal_eval(_NUMPY_NUMBER.sub(r"\1", shown))
