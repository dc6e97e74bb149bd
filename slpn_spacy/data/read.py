"""Any supported annotation file to records."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from ..errors import SlpnError
from .columns import read_columns
from .json_rows import read_json
from .records import ReadOptions, Record
from .rows import find_header, split_rows
from .span_table import SPAN_COLUMNS, read_span_table
from .text import open_text, wrong_encoding

_JSON_START = re.compile(r'\s*(\[\s*)*\{\s*"[^"\n]*"\s*:')


def read_files(paths: Iterable[Path], options: ReadOptions | None = None) -> list[Record]:
    """The records of the files, in order. A folder stands for the DocBin files in it."""
    options = options or ReadOptions()
    records: list[Record] = []
    for path in paths:
        before = len(records)
        for file in sorted(path.rglob("*.spacy")) if path.is_dir() else [path]:
            records += _with_documents(list(_read_file(file, options)), file)
        if len(records) == before:
            skipped = "".join(f" {count} {note}." for note, count in options.notes.items())
            raise SlpnError(f"{path} holds no sentences.{skipped}")
    return records


def _with_documents(records: list[Record], path: Path) -> list[Record]:
    """Make the file's ids unique to it. Marks that delimit just one document say nothing."""
    ids = {record.document for record in records}
    lone, prefix = len(ids) == 1 and path.suffix != ".spacy", path.resolve()
    names = {id: None if lone or id is None else f"{prefix}#{id}" for id in ids}
    for record in records:
        record.document = names[record.document]
    return records


def read_table(lines: Sequence[str], source: str, options: ReadOptions) -> Iterator[Record]:
    """The records in the lines of a column file or a table of spans."""
    rows = list(split_rows(lines, source))
    index, header = find_header(rows) or (-1, {})
    read = read_span_table if header.keys() >= set(SPAN_COLUMNS) else read_columns
    names = rows[index].cells if header else None  # Joined files repeat their header.
    return read([row for row in rows[index + 1 :] if row.cells != names], header, source, options)


def _read_file(path: Path, options: ReadOptions) -> Iterator[Record]:
    if not path.exists():
        raise SlpnError(f"{path} does not exist.")
    suffix = path.suffix.lower()
    if suffix == ".spacy":
        from .docbin import read_docbin

        return read_docbin(path, options)
    if suffix in (".xlsx", ".xls", ".ods"):
        raise SlpnError(f"{path} is a workbook. Save the sheet as CSV UTF-8.")
    with open_text(path, options.encoding) as file:
        start = file.read(1000)
        if "\0" in start:
            raise SlpnError(wrong_encoding(path, options.encoding))
        if suffix in (".json", ".jsonl", ".ndjson") or _JSON_START.match(start):
            return read_json(path, options)
        file.seek(0)
        return read_table(file.readlines(), str(path), options)
