"""Rows of CSV and TSV. Many programs write TSV with no quoting, so a quotation mark may be text."""

import csv
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from ..data.sheets import DELIMITERS, ROWS_ABOVE_HEADER
from ..errors import SlpnError
from .input_rows import MAX_ROW_CHARACTERS, UNREAD_LINE, InputRow, Line

QUOTING = ("auto", "csv", "none")


class CsvRows:
    """`names` is empty if none of the first rows names the column of texts."""

    def __init__(
        self, lines: Iterator[Line], text_field: str, quoting: str, source: object, *, tabs: bool
    ) -> None:
        csv.field_size_limit(MAX_ROW_CHARACTERS)
        self._lines, self._quoting, self._source = lines, quoting, source
        self._waiting: deque[Line] = deque()
        self._used: list[Line] = []
        self.names: list[str] = []
        self.first_row = ""
        for line in islice(lines, ROWS_ABOVE_HEADER):
            self.first_row = self.first_row or line.text.strip()
            for delimiter in DELIMITERS if tabs else sorted(DELIMITERS, key="\t".__eq__):
                if self._read_header(line.text, delimiter, text_field):
                    return

    def _read_header(self, line: str, delimiter: str, text_field: str) -> bool:
        """The text's column may be named in any case."""
        self._delimiter, self._quotes_all = delimiter, '"' in line
        self._dialect: Any = {"delimiter": delimiter, "skipinitialspace": f"{delimiter} " in line}
        names = [name.strip() for name in next(csv.reader([line], **self._dialect), [])]
        if text_field not in names:
            names = [text_field if name.lower() == text_field.lower() else name for name in names]
        if text_field in names:
            self.names = [n if n not in names[:i] else f"{n}_{i + 1}" for i, n in enumerate(names)]
        return bool(self.names)

    def __iter__(self) -> Iterator[InputRow]:
        while True:
            self._used.clear()
            try:
                cells = self._next_cells()
            except csv.Error as error:
                yield self._first_line_alone().unread(f"broken CSV: {error}")
                continue
            if cells is None:
                return
            problem = next((line.error for line in self._used if line.error), None)
            fields = dict(zip(self.names, cells, strict=False))
            if any(cells[len(self.names) :]):
                problem = f"the row has {len(cells)} cells, but the header has {len(self.names)}"
                fields[UNREAD_LINE] = "".join(line.text for line in self._used).rstrip("\r\n")
            if problem or "".join(cells).strip():
                yield InputRow(self._used[0].number, fields, problem)

    def _feed(self) -> Iterator[str]:
        while line := (self._waiting.popleft() if self._waiting else next(self._lines, None)):
            self._used.append(line)
            yield line.text

    def _first_line_alone(self) -> Line:
        """A stray quotation mark swallows the lines after it. Give them back."""
        self._waiting.extendleft(reversed(self._used[1:]))
        del self._used[1:]
        return self._used[0]

    def _split(self, line: Line) -> list[str]:
        return line.text.rstrip("\r\n").split(self._delimiter)

    def _next_cells(self) -> list[str] | None:
        if self._quoting == "none":
            return self._split(self._used[0]) if next(self._feed(), None) else None
        may_be_plain = self._quoting == "auto" and not self._quotes_all
        try:
            cells = next(csv.reader(self._feed(), strict=True, **self._dialect), None)
        except csv.Error:
            if not may_be_plain or self._delimiter != "\t":
                raise
            return self._split(self._first_line_alone())
        if cells and may_be_plain and self._quotes_are_text(cells):
            return self._split(self._first_line_alone())
        return cells

    def _quotes_are_text(self, cells: Sequence[str]) -> bool:
        tabs = self._delimiter == "\t"
        if len(self._used) == 1:  # A writer quotes only the cells that need it.
            needed = any(mark in cell for cell in cells for mark in '",\t')
            return tabs and not needed and '"' in self._used[0].text
        rows = [self._split(line) for line in self._used if line.text.strip()]
        whole = [len(row) == len(self.names) and (tabs or row[0].isdecimal()) for row in rows]
        if tabs and all(whole) and len(self.names) > 1:
            return True
        if whole[0] and (any if tabs else all)(whole[1:]):
            raise SlpnError(
                f"{self._source}, line {self._used[0].number}: a quotation mark joins "
                f"{len(self._used)} lines that look like rows. Pass --quoting csv if they are one "
                "row, or --quoting none if quotation marks are part of the text."
            )
        return False
