"""Dataturks' JSON lines. A span's end is inclusive."""

from collections.abc import Iterator

from ..annotation_file import AnnotationFile
from ..offsets import offset_record
from ..records import UNKNOWN_LABEL, ReadOptions, Record


def claims(file: AnnotationFile) -> bool:
    return file.keys >= {"content", "annotation"}


def read(file: AnnotationFile, options: ReadOptions) -> Iterator[Record]:
    for origin, row in file.rows():
        if row.get("annotation") is None:
            options.notes["Dataturks rows that nobody annotated were skipped"] += 1
            continue
        spans = [
            {**point, "end": point["end"] + 1, "label": item["label"] or UNKNOWN_LABEL}
            for item in row["annotation"]
            for point in item["points"]
        ]
        yield offset_record(row["content"], spans, origin, options)
