"""Doccano's JSONL, of every version. Its page counts UTF-16 units, and a CRLF as one."""

from collections import defaultdict

from ..annotation_file import LISTS, AnnotationFile
from ..gate import agreed
from ..offsets import document_of, first_of, offset_record
from ..records import ReadOptions, Record
from ..units import BROWSER, recount


def claims(file: AnnotationFile) -> bool:
    return "id" in file.keys and bool(file.keys & {"text", "data"}) and _key(file) is not None


def _key(file: AnnotationFile) -> str | None:
    """Where Doccano put its labels. Other fields were imported with the text, and are stale."""
    exported = "Comments" in file.keys
    for key in ("entities", "annotations"):
        if file.holds(key, "start_offset") and (key == "annotations" or "relations" in file.keys):
            return key
    for key in ("label", "labels"):
        if file.holds(key, LISTS) or (exported and key in file.keys and key not in file.shapes):
            return key
    return "entities" if file.holds("entities", "start_offset") else None


def read(file: AnnotationFile, options: ReadOptions) -> list[Record]:
    key = _key(file) or "label"
    rows = []
    for origin, row in file.rows():
        by_user = defaultdict(list)
        for span in row[key]:
            by_user[span.get("user") if isinstance(span, dict) else None].append(span)
        text = first_of(row, ("text", "data"))
        versions = [offset_record(text, s, origin, options) for s in by_user.values() or [[]]]
        versions[0].document = document_of(row)
        rows.append(versions)
    signs = {"Comments", "relations", "annotation_approver", "meta", "data"} & file.keys
    is_export = signs or options.input_format == "doccano" or file.holds(key, "start_offset")
    recount([r for versions in rows for r in versions], options, BROWSER if is_export else None)
    remedy = "Keep one user's labels."
    return [agreed(versions, options, remedy) if versions[1:] else versions[0] for versions in rows]
