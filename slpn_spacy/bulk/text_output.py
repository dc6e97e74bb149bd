"""The finished rows as JSONL, CSV, TSV or lines of text, compressed or not."""

import csv
import gzip
import io
import json
import re
import shutil
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any, TextIO

from ..data.json_lines import to_line
from ..data.sheets import FORMULA_STARTS

WITHHELD = "[WITHHELD]"
_NUMBER = re.compile(r"[-+]?\d*\.?\d+")


def write_text_output(
    rows: Path, output: Path, kind: str, text_field: str, *, zipped: bool
) -> None:
    """`rows` is a JSONL file."""
    with ExitStack() as stack:
        stream: Any = stack.enter_context(output.open("wb"))
        if zipped:
            stream = stack.enter_context(gzip.GzipFile("", "wb", 6, stream, mtime=0))
        if kind == "jsonl":
            shutil.copyfileobj(stack.enter_context(rows.open("rb")), stream)
            return
        text = io.TextIOWrapper(stream, "utf-8", "backslashreplace", newline="")
        file = stack.enter_context(text)
        if kind == "text":
            texts = (WITHHELD if "slpn_error" in row else row[text_field] for row in _read(rows))
            file.writelines(f"{text}\n" for text in texts)
        else:
            _write_table(rows, file, "," if kind == "csv" else "\t")


def _read(rows: Path) -> Iterator[dict[str, Any]]:
    with rows.open("rb") as lines:
        yield from map(json.loads, lines)


def _write_table(rows: Path, file: TextIO, delimiter: str) -> None:
    last = ("slpn_row", "slpn_error")
    names = [*{name: None for row in _read(rows) for name in row if name not in last}, *last]
    writer = csv.writer(file, delimiter=delimiter)
    writer.writerow(map(_cell, names))
    writer.writerows([_cell(row.get(name)) for name in names] for row in _read(rows))


def _cell(value: Any) -> str:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    if not isinstance(value, str):
        return "" if value is None else to_line(value).decode()[:-1]
    is_risky = value.startswith(FORMULA_STARTS) and not _NUMBER.fullmatch(value)
    return f"'{value}" if is_risky else value
