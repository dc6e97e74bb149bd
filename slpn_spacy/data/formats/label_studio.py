"""Label Studio's JSON export, its older one with `completions`, and its files in cloud storage."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from ...errors import SlpnError
from ..annotation_file import AnnotationFile
from ..gate import agreed
from ..offsets import document_of, first_of, offset_record
from ..records import UNKNOWN_LABEL, ReadOptions, Record

_ADDRESS = re.compile(r"(?:[a-z][\w-]*://|/data/)[^\n]*")
_OTHER_REGIONS = ("hypertextlabels", "htmllabels", "paragraphlabels")

Regions = list[dict[str, Any]]
Task = tuple[str, Mapping[str, Any], list[Regions]]
"""Where it stands, its data, and the regions of each finished annotation."""


def claims(file: AnnotationFile) -> bool:
    if file.keys >= {"task", "result"}:
        return True
    return "data" in file.keys and any(isinstance(r.get("data"), dict) for _, r in file.rows())


def read(file: AnnotationFile, options: ReadOptions) -> Iterator[Record]:
    tasks: list[Task] = []
    names: set[str] = set()
    for origin, row in file.rows():
        task = {**row["task"], "annotations": [row]} if "result" in row else row
        results = [item.get("result") or [] for item in _finished(task, options)]
        names.update(part.get("to_name") for result in results for part in result)
        versions = [
            [{**part["value"], "score": part.get("score")} for part in result if "value" in part]
            for result in results
        ]
        tasks.append((origin, task["data"], versions))
    return task_records(tasks, names, options)


def _finished(task: Mapping[str, Any], options: ReadOptions) -> list[dict[str, Any]]:
    """The people's annotations. Predictions are read only where predictions are asked for."""
    done = first_of(task, ("annotations", "completions")) or []
    done = [item for item in done if not item.get("was_cancelled") and not item.get("skipped")]
    if options.predictions:
        done = [item for item in task.get("predictions") or () if isinstance(item, dict)] or done
    return [item for item in done if item.get("ground_truth")] or done


def task_records(
    tasks: Sequence[Task], names: Iterable[str], options: ReadOptions
) -> Iterator[Record]:
    """`names` are likely keys of the text in the tasks' data."""
    key = None
    for origin, data, versions in tasks:
        if not versions:
            options.notes["Label Studio tasks with no finished annotation were skipped"] += 1
            continue
        key = key or _text_key(tasks, {*names})
        text = data.get(key)
        spans = [[s for r in regions if (s := _span(r, origin))] for regions in versions]
        if isinstance(text, str) and _ADDRESS.fullmatch(text) and not _is_quoted(text, spans):
            raise SlpnError(
                f"{origin}: the task holds the address {text!r:.80} and not the text, so its "
                "offsets cannot be placed. Put each file's text in the task's data."
            )
        records = (offset_record(text, version, origin, options) for version in spans)
        record = agreed(records, options, "In Label Studio, keep one or mark the ground truth.")
        record.document = document_of(data)
        yield record


def _is_quoted(text: str, versions: Sequence[Regions]) -> bool:
    quotes = [span.get("text") for spans in versions for span in spans]
    return all(quote and quote in text for quote in quotes) if quotes else " " in text


def _span(region: dict[str, Any], origin: str) -> dict[str, Any] | None:
    """None for a choice or a comment, of the whole text or of a region."""
    if any(kind in region for kind in _OTHER_REGIONS) or "startOffset" in region:
        raise SlpnError(
            f"{origin}: the labels are on HyperText or Paragraphs, whose offsets do not count the "
            "task's text. Label plain text with the Text tag."
        )
    if "start" in region and "labels" in region:
        return {**region, "labels": region["labels"] or UNKNOWN_LABEL}
    if "start" in region and "taxonomy" in region:
        return {**region, "labels": [path[-1] for path in region["taxonomy"]]}
    return None


def _text_key(tasks: Sequence[Task], names: set[str]) -> str:
    """The field that holds the most of what the regions quote."""
    votes: Counter[str] = Counter()
    for _, data, versions in tasks:
        regions = [r for regions in versions for r in regions if isinstance(r.get("text"), str)][:3]
        for key, value in data.items():
            for region in regions if isinstance(value, str) else ():
                start = value.find(region["text"])
                votes[key] += (start >= 0) + (start == region.get("start"))
            votes[key] += 0 if isinstance(value, str) else -bool(value)
    ranks = {key: (n, key in names, key == "text") for key, n in votes.items() if n >= 0}
    best = [key for key, rank in ranks.items() if rank == max(ranks.values())]
    if len(best) > 1:
        raise SlpnError(f"{tasks[0][0]}: the text may be {' or '.join(best)}. Rename it to 'text'.")
    return best[0] if best else "text"
