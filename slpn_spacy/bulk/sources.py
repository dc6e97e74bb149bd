"""Streams of input rows. A row that cannot be read carries its cause, and the rest go on."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..data.folders import ROW_FORMATS
from ..data.text import open_text, plain_suffix
from ..errors import SlpnError
from ..outputs import STANDARD_STREAM
from .csv_input import QUOTING, CsvRows
from .input_rows import InputRow, Line, read_lines

FORMATS = ("text", "jsonl", "csv", "tsv", "parquet")
OTHER_FILE_TYPES = (
    *(".zip", ".tar", ".tgz", ".bz2", ".xz", ".zst"),
    *(".xlsx", ".xls", ".ods", ".docx", ".pdf", ".spacy"),
)
_DEEPEST_JSON = 100


@dataclass(frozen=True)
class TextSource:
    """A file of texts, or standard input."""

    path: Path
    format: str | None = None
    text_field: str = "text"
    encoding: str = "utf-8"
    quoting: str = "auto"
    required: Sequence[str] = ()
    """Further columns that a table must have."""
    private: bool = False
    """Whether messages must not quote the file."""

    @property
    def kind(self) -> str:
        return self.format or ROW_FORMATS.get(plain_suffix(self.path), "text")

    def check(self) -> None:
        if self.kind not in FORMATS:
            raise SlpnError(f"There is no format {self.kind!r}. Choose from {', '.join(FORMATS)}.")
        if self.quoting not in QUOTING:
            raise SlpnError(f"--quoting takes {', '.join(QUOTING)}, not {self.quoting!r}.")
        if self.path == STANDARD_STREAM:
            if self.kind == "parquet":
                raise SlpnError("Parquet cannot be read from standard input. Give its path.")
        elif not self.path.exists():
            raise SlpnError(f"{self.path} does not exist.")
        elif plain_suffix(self.path) in OTHER_FILE_TYPES:
            raise SlpnError(f"{self.path} is not text, JSONL, CSV or Parquet. Unpack or export it.")
        elif self.path.is_file():
            next(iter(self), None)

    def fingerprint(self) -> str:
        content = ""
        if self.path.is_file():
            with self.path.open("rb") as file:
                content = hashlib.file_digest(file, "sha256").hexdigest()
        return f"{self.kind} {self.text_field} {self.encoding} {content}"

    def __iter__(self) -> Iterator[InputRow]:
        if self.kind == "parquet":
            from ..data.parquet import open_parquet, parquet_rows

            with open_parquet(self.path) as table:
                self._check_columns(names := table.schema_arrow.names, ", ".join(names))
            yield from (InputRow(*row) for row in enumerate(parquet_rows(self.path), 1))
            return
        with open_text(self.path, self.encoding, "surrogateescape") as file:
            lines = read_lines(file, self.path, self.encoding)
            if self.kind in ("csv", "tsv"):
                tabs = self.kind == "tsv" or plain_suffix(self.path) == ".tsv"
                rows = CsvRows(lines, self.text_field, self.quoting, self.path, tabs=tabs)
                self._check_columns(rows.names, rows.first_row)
                yield from rows
            elif self.kind == "text":
                yield from map(self._text_row, lines)
            else:
                yield from (self._json_row(x) for x in lines if x.error or x.text.strip())

    def _check_columns(self, names: Sequence[str], header: str) -> None:
        shown = "" if self.private else f" Its header is {header[:200]!r}."
        if self.text_field not in names:
            raise SlpnError(
                f"{self.path} has no column {self.text_field!r}.{shown} Name the column of texts "
                "with --text-field."
            )
        if missing := [name for name in self.required if name not in names]:
            raise SlpnError(f"{self.path} has no column {missing[0]!r}.{shown}")

    def _text_row(self, line: Line) -> InputRow:
        if line.number == 1 and not self.format and line.text.startswith('{"'):
            raise SlpnError(f"{self.path} looks like JSONL. Pass --format jsonl or text.")
        return InputRow(line.number, {self.text_field: line.text.rstrip("\r\n")}, line.error)

    def _json_row(self, line: Line) -> InputRow:
        if line.number == 1 and (line.text.lstrip().startswith("[") or line.text.strip() == "{"):
            raise SlpnError(f"{self.path} is JSON, and not JSONL. Write one object per line.")
        if line.error:
            return line.unread(line.error)
        too_deep = f"the row is nested more than {_DEEPEST_JSON} deep"
        try:
            fields = json.loads(line.text, parse_constant=lambda _: None)
        except RecursionError:
            return line.unread(too_deep)
        except ValueError as cause:
            return line.unread(f"broken JSON: {cause}")
        if not isinstance(fields, dict):
            return line.unread("the line is not a JSON object")
        if line.text.count("[") + line.text.count("{") > _DEEPEST_JSON and _is_deep(fields):
            return line.unread(too_deep)
        return InputRow(line.number, fields)


def _is_deep(fields: dict[str, Any]) -> bool:
    level: list[Any] = [fields]
    for _ in range(_DEEPEST_JSON):
        inner = (value.values() if isinstance(value, dict) else value for value in level)
        level = [item for items in inner for item in items if isinstance(item, dict | list)]
    return bool(level)
