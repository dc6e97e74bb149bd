"""Label Studio's JSON-MIN and CSV: a row per annotation, with regions under their tag's name."""

from collections.abc import Iterator
from typing import Any

from ..annotation_file import AnnotationFile
from ..records import ReadOptions, Record
from .label_studio import Task, task_records

_OWN_FIELDS = ("id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time")
_REGIONS = ("labels", "taxonomy", "hypertextlabels", "htmllabels", "paragraphlabels")


def claims(file: AnnotationFile) -> bool:
    if "annotation_id" in file.keys or {"annotation_id", "annotator"} <= {*file.sheet.names}:
        return bool(file.objects) and bool(file.keys & {"annotator", "lead_time"} or _tags(file))
    return "id" in file.keys and bool(_tags(file))


def _tags(file: AnnotationFile) -> list[str]:
    """JSON-MIN puts a task's own data, which may hold older spans, before its id."""
    tags = [key for key in file.shapes if file.holds(key, "start") and file.holds(key, *_REGIONS)]
    if len(tags) < 2 or file.sheet.names:
        return tags
    late = {key for _, row in file.rows() if "id" in row for key in [*row][[*row].index("id") :]}
    return [key for key in tags if key in late] or tags


def read(file: AnnotationFile, options: ReadOptions) -> Iterator[Record]:
    tags, tracked = _tags(file), "annotation_id" in (*file.keys, *file.sheet.names)
    tasks: dict[Any, Task] = {}
    for origin, row in file.rows():
        data = {key: value for key, value in row.items() if key not in (*_OWN_FIELDS, *tags)}
        texts = [value for value in data.values() if isinstance(value, str)]
        key = (row.get("id", origin), max(texts, key=len, default=""))
        _, _, versions = tasks.setdefault(key, (origin, data, []))
        if not tracked or row.get("annotation_id") not in (None, ""):
            versions.append([{**region} for tag in tags for region in row.get(tag) or ()])
    return task_records(list(tasks.values()), (), options)
