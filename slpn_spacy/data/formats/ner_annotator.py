"""Pairs of a text and its `entities`, as spaCy 2 trained on and NER Annotator exports."""

from ..annotation_file import LISTS, AnnotationFile
from ..json_lines import numbered
from ..offsets import offset_record
from ..records import ReadOptions, Record
from ..units import UTF16, recount


def claims(file: AnnotationFile) -> bool:
    if file.keys:
        return "annotations" in file.keys and "text" not in file.keys and _is_export(file)
    return any(_is_pair(row) for _, row in file.objects)


def _is_export(file: AnnotationFile) -> bool:
    return "classes" in file.keys or file.holds("annotations", LISTS)


def _is_pair(row: object) -> bool:
    return isinstance(row, list) and list(map(type, row)) == [str, dict]


def read(file: AnnotationFile, options: ReadOptions) -> list[Record]:
    pairs = file.objects
    if file.keys:
        pairs = numbered((p for _, row in file.rows() for p in row["annotations"]), file.name)
    records = [
        offset_record(pair[0], pair[1]["entities"], origin, options)
        for origin, pair in pairs
        if pair and (pair[0].strip() or not file.keys)
    ]
    if len(records) < len(pairs):
        options.notes["lines were skipped in NER Annotator, or blank"] += len(pairs) - len(records)
    if file.keys:
        recount(records, options, UTF16)
    return records
