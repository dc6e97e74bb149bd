"""The data sets of presidio-research. An analyzer's results beside their text are `spans`."""

from collections.abc import Iterator

from ..annotation_file import AnnotationFile
from ..offsets import offset_record
from ..records import ReadOptions, Record


def claims(file: AnnotationFile) -> bool:
    return file.keys >= {"full_text", "spans"}


def read(file: AnnotationFile, options: ReadOptions) -> Iterator[Record]:
    for origin, row in file.rows():
        yield offset_record(row["full_text"], row["spans"] or [], origin, options)
