"""Streams of input rows. A row that cannot be read carries its cause, and the rest go on."""

import csv
import json
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, islice
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from ..data.text import open_text, wrong_encoding
from ..errors import SlpnError

FORMATS = ("text", "jsonl", "csv", "parquet")
STANDARD_INPUT = Path("-")
MAX_ROW_CHARACTERS = 10_000_000
_SUFFIXES = {".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl", ".parquet": "parquet"}
_SUFFIXES |= {".csv": "csv", ".tsv": "csv"}
_TOO_LONG = f"the row is longer than {MAX_ROW_CHARACTERS:,} characters"
_ROWS_ABOVE_HEADER = 10


class Row(NamedTuple):
    number: int
    """The line where it starts, or for Parquet its position, from 1."""
    fields: dict[str, Any]
    error: str | None = None


@dataclass(frozen=True)
class Source:
    path: Path
    format: str | None = None
    text_field: str = "text"
    encoding: str = "utf-8"

    @property
    def kind(self) -> str:
        return self.format or _SUFFIXES.get(self.path.suffix.lower(), "text")

    def check(self) -> None:
        if self.kind not in FORMATS:
            raise SlpnError(f"There is no format {self.kind!r}. Choose from {', '.join(FORMATS)}.")
        if self.path == STANDARD_INPUT:
            if self.kind == "parquet":
                raise SlpnError("Parquet cannot be read from standard input. Give its path.")
        elif not self.path.exists():
            raise SlpnError(f"{self.path} does not exist.")
        elif self.path.suffix.lower() in (".gz", ".zip", ".xlsx", ".xls", ".spacy", ".pdf"):
            raise SlpnError(f"{self.path} is not text, JSONL, CSV or Parquet. Unpack or export it.")
        elif self.path.is_file():
            next(iter(self), None)

    def __iter__(self) -> Iterator[Row]:
        if self.kind == "parquet":
            from .parquet import parquet_rows

            yield from (Row(*row) for row in enumerate(parquet_rows(self.path, self.text_field), 1))
            return
        with open_text(self.path, self.encoding, "surrogateescape") as file:
            lines = self._lines(file)
            if self.kind == "csv":
                yield from _csv_rows(lines, self)
                return
            for number, line, error in lines:
                if self.kind == "text":
                    if number == 1 and not self.format and line.startswith('{"'):
                        raise SlpnError(
                            f"{self.path} looks like JSONL. Pass --format jsonl or text."
                        )
                    yield Row(number, {self.text_field: line.rstrip("\r\n")}, error)
                elif number == 1 and line.lstrip().startswith("["):
                    raise SlpnError(f"{self.path} is a JSON list. Write one object per line.")
                elif error or line.strip():
                    yield _json_row(number, line, error)

    def _lines(self, file: TextIO) -> Iterator[tuple[int, str, str | None]]:
        for number in count(1):
            line = file.readline(MAX_ROW_CHARACTERS)
            if not line:
                return
            if number == 1 and line.startswith(("\udcff\udcfe", "\udcfe\udcff")):
                raise SlpnError(wrong_encoding(self.path, self.encoding))
            if len(line) == MAX_ROW_CHARACTERS and line[-1] not in "\r\n":
                while (rest := file.readline(MAX_ROW_CHARACTERS)) and rest[-1] not in "\r\n":
                    pass
                yield number, "\n", _TOO_LONG
            elif is_unicode(line):
                yield number, line, None
            else:
                readable = line.encode(errors="surrogateescape").decode(errors="backslashreplace")
                yield number, readable, wrong_encoding("the row", self.encoding)


def is_unicode(text: str) -> bool:
    try:
        text.encode()
    except UnicodeEncodeError:
        return False
    return True


def _json_row(number: int, line: str, error: str | None) -> Row:
    if error is None:
        try:
            fields = json.loads(line, parse_constant=lambda _: None)
            if isinstance(fields, dict):
                return Row(number, fields)
            error = "the line is not a JSON object"
        except (ValueError, RecursionError) as cause:
            error = f"broken JSON: {cause}"
    return Row(number, {"slpn_line": line.rstrip("\r\n")}, error)


def _csv_rows(lines: Iterator[tuple[int, str, str | None]], source: Source) -> Iterator[Row]:
    csv.field_size_limit(MAX_ROW_CHARACTERS)
    header, dialect = _csv_header(lines, source)
    waiting: deque[tuple[int, str, str | None]] = deque()
    used: list[tuple[int, str, str | None]] = []

    def feed() -> Iterator[str]:
        while line := (waiting.popleft() if waiting else next(lines, None)):
            used.append(line)
            yield line[1]

    while True:
        used.clear()
        try:
            cells = next(csv.reader(feed(), strict=True, **dialect), None)
        except csv.Error as error:
            # A stray quotation mark swallows the lines after it. Give them back.
            waiting.extendleft(reversed(used[1:]))
            number, line, _ = used[0]
            yield Row(number, {"slpn_line": line.rstrip("\r\n")}, f"broken CSV: {error}")
            continue
        if cells is None:
            return
        problem = next((error for *_, error in used if error), None)
        fields = dict(zip(header, cells, strict=False))
        if any(cells[len(header) :]):
            problem = f"the row has {len(cells)} cells, but the header has {len(header)}"
            fields["slpn_line"] = "".join(line for _, line, _ in used).rstrip("\r\n")
        if problem or "".join(cells).strip():
            yield Row(used[0][0], fields, problem)


def _csv_header(
    lines: Iterator[tuple[int, str, Any]], source: Source
) -> tuple[list[str], dict[str, Any]]:
    """The first row that names the text column, in any case, and the dialect that shows it."""
    first = ""
    for _, line, _ in islice(lines, _ROWS_ABOVE_HEADER):
        first = first or line.strip()
        for delimiter in "\t,;|" if source.path.suffix.lower() == ".tsv" else ",;\t|":
            dialect: dict[str, Any] = {"delimiter": delimiter}
            dialect["skipinitialspace"] = f"{delimiter} " in line
            names = [name.strip() for name in next(csv.reader([line], **dialect), [])]
            if source.text_field not in names:
                wanted = source.text_field.lower()
                names = [source.text_field if name.lower() == wanted else name for name in names]
            if source.text_field in names:
                return [
                    n if n not in names[:i] else f"{n}_{i + 1}" for i, n in enumerate(names)
                ], dialect
    raise SlpnError(
        f"{source.path} has no column {source.text_field!r}. Its first row is {first[:200]!r}. "
        "Name the column of texts with --text-field."
    )
