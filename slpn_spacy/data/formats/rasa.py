"""Rasa's NLU training data, as JSON, YAML or Markdown. An entity's `value` may be a synonym."""

import json
import re
from collections.abc import Iterator
from typing import Any

from ...errors import SlpnError
from ..annotation_file import AnnotationFile
from ..json_lines import numbered
from ..offsets import offset_record
from ..records import ReadOptions, Record

_MARKED = re.compile(
    r"\[([^\[\]]++)\](?:\(([^():]++)(?::[^()]*+)?\)|(\{[^{}]*+\}|\[\{[^\[\]]*+\]))"
)
_LIST_ITEM = re.compile(r"\s*[-*+]\s+(.*)")
_COMMENT = re.compile(r"<!--(?:(?!<!--|-->).)*+-->", re.DOTALL)
_SECTIONS = ("common_examples", "entity_examples")


def claims(file: AnnotationFile) -> bool:
    return "rasa_nlu_data" in file.keys or _is_yaml(file) or _is_markdown(file)


def _is_yaml(file: AnnotationFile) -> bool:
    return any(line.startswith("nlu:") and line.split()[1:2] in ([], ["#"]) for line in file.lines)


def _is_markdown(file: AnnotationFile) -> bool:
    return any(line.startswith("## intent:") for line in file.lines)


def read(file: AnnotationFile, options: ReadOptions) -> Iterator[Record]:
    if file.objects:
        sections = (row["rasa_nlu_data"].get(s) or () for _, row in file.rows() for s in _SECTIONS)
        for origin, row in numbered((r for rows in sections for r in rows), file.name, "example"):
            yield offset_record(row["text"], row.get("entities") or [], origin, options)
        return
    examples = _markdown_examples(file) if _is_markdown(file) else _yaml_examples(file)
    for origin, example in numbered(examples, file.name, "example"):
        yield offset_record(*_unmarked(example.strip(), origin), origin, options)


def _markdown_examples(file: AnnotationFile) -> Iterator[str]:
    in_intent = False
    for line in _COMMENT.sub("", "".join(file.lines)).splitlines():
        if line.startswith("##"):
            in_intent = line.startswith("## intent:")
        elif in_intent and (item := _LIST_ITEM.match(line)):
            yield item[1]


def _yaml_examples(file: AnnotationFile) -> Iterator[str]:
    import srsly

    try:
        data: Any = srsly.yaml_loads("".join(file.lines))
    except ValueError as error:
        raise SlpnError(f"{file.name}: {' '.join(str(error).split())[:300]}") from None
    for section in data["nlu"] or ():
        examples = section.get("examples") or [] if "intent" in section else []
        if isinstance(examples, str):
            yield from (item[1] for item in map(_LIST_ITEM.match, examples.split("\n")) if item)
        else:
            yield from (example["text"] for example in examples)


def _unmarked(example: str, origin: str) -> tuple[str, list[Any]]:
    """The text and spans of `[Osk](city)` or `[Osk]{"entity": "city"}`."""
    spans, removed = [], 0
    for mark in _MARKED.finditer(example):
        try:
            details = json.loads(mark[3]) if mark[3] else {"entity": mark[2]}
        except ValueError:
            raise SlpnError(f"{origin}: broken JSON in {mark[0]!r:.80}.") from None
        start = mark.start() - removed
        for detail in details if isinstance(details, list) else [details]:
            spans.append([start, start + len(mark[1]), detail["entity"]])
        removed += len(mark[0]) - len(mark[1])
    return _MARKED.sub(r"\1", example), spans
