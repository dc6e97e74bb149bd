"""What `slpn annotate` writes."""

import re
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from ..annotated import from_cells, prediction_record
from ..annotation_file import JSON_SUFFIXES, AnnotationFile
from ..json_lines import line_values
from ..records import ALTERNATIVES_READ, Entity, ReadOptions, Record
from ..text import open_text, plain_suffix

_LAST_FIELD = re.compile(r'"slpn_row": ?\d+\}')
_ROWS_PER_PART = 2000


def claims(file: AnnotationFile) -> bool:
    """Our fields come last. A tool that took the rows in adds its own after them."""
    if not file.keys >= {"slpn_row", "spans"}:
        return False
    last = {next(reversed(row), "") for _, row in file.rows()}
    return last <= {"slpn_row", "slpn_error"}


def is_jsonl_output(path: Path, encoding: str) -> bool:
    if not path.is_file() or plain_suffix(path) not in JSON_SUFFIXES:
        return False
    with open_text(path, encoding) as lines:
        first = lines.readline().rstrip()
    return _LAST_FIELD.fullmatch(first, first.rfind('"slpn_row"')) is not None


def parts(path: Path, encoding: str) -> Iterator[AnnotationFile]:
    """Parsed, a row takes four times the memory of its record, so few are held at once."""
    with open_text(path, encoding) as lines:
        rows = line_values(lines, path)
        while batch := list(islice(rows, _ROWS_PER_PART)):
            yield AnnotationFile(str(path), objects=batch)


def read(file: AnnotationFile, options: ReadOptions) -> Iterator[Record]:
    for origin, row in file.rows():
        if row.get("slpn_error"):
            options.notes["rows that `slpn annotate` could not read were skipped"] += 1
            continue
        record = prediction_record(from_cells(row) if file.sheet.names else row, origin, options)
        for span in (*record.entities, *(record.unknown or ())):
            _lighten(span)
        yield record


def _lighten(span: Entity) -> None:
    """Let go of the scores that nothing measures, and of each row's own copy of the names."""
    if isinstance(scores := span.scores, dict):
        scores.pop("alpha", None)
        scores.pop("signature", None)
        if scores.get("alternatives"):
            scores["alternatives"] = [
                {sys.intern(k): sys.intern(v) if k == "label" else v for k, v in other.items()}
                for other in scores["alternatives"][:ALTERNATIVES_READ]
            ]
