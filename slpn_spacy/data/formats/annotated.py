"""What `slpn annotate` writes."""

from collections.abc import Iterator

from ..annotated import from_cells, prediction_record
from ..annotation_file import AnnotationFile
from ..records import ReadOptions, Record


def claims(file: AnnotationFile) -> bool:
    """Our fields come last. A tool that took the rows in adds its own after them."""
    if not file.keys >= {"slpn_row", "spans"}:
        return False
    last = {next(reversed(row), "") for _, row in file.rows()}
    return last <= {"slpn_row", "slpn_error"}


def read(file: AnnotationFile, options: ReadOptions) -> Iterator[Record]:
    for origin, row in file.rows():
        if row.get("slpn_error"):
            options.notes["rows that `slpn annotate` could not read were skipped"] += 1
        else:
            yield prediction_record(from_cells(row) if file.sheet.names else row, origin, options)
