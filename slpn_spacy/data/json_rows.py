"""JSON and JSONL: tokens and tags, Prodigy, Doccano, Label Studio and our own output."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ..errors import SlpnError
from .offsets import first_of, offset_record, parse_spans
from .records import ReadOptions, Record
from .tagged import TagParser
from .text import open_text

_TOKENS = ("tokens", "words")
_TAGS = ("ner_tags", "tags", "ner", "labels")
_SPANS = ("spans", "entities", "ents", "label", "labels")


def read_json(path: Path, options: ReadOptions) -> Iterator[Record]:
    parser = None
    for origin, row in json_values(path, options.encoding):
        if isinstance(row, list) and len(row) == 2 and isinstance(row[1], dict):
            row = {"text": row[0], **row[1]}  # spaCy's (text, {"entities": ...}) pairs
        if not isinstance(row, dict):
            raise SlpnError(f"{origin}: expected an object with a text or tokens, not {row!r:.60}.")
        tags = _tags(row)
        if row.get("answer") in ("reject", "ignore"):
            options.notes["rows that Prodigy marks as rejected or ignored were skipped"] += 1
        elif tags is not None:
            if parser is None:
                rows = (row for _, row in json_values(path, options.encoding))
                parser = TagParser((tag for row in rows for tag in _tags(row) or ()), options)
            yield _tagged(row, tags, parser, origin)
        elif isinstance(row.get("data"), dict):
            yield from _label_studio(row, origin, options)
        else:
            yield from _with_offsets(row, origin, options)


def json_values(path: Path, encoding: str) -> Iterator[tuple[str, Any]]:
    """Each line of a JSONL file, or each item of a JSON list, with where it stands."""
    with open_text(path, encoding) as file:
        first = next((line.strip() for line in file if line.strip()), "")
        file.seek(0)
        if first == "{" or (first.startswith("[") and not first.startswith('["')):
            whole = _loads(file.read(), path, 1)
            for number, item in enumerate(whole if isinstance(whole, list) else [whole], 1):
                yield f"{path}, item {number}", item
            return
        for number, line in enumerate(file, 1):
            if line.strip():
                yield f"{path}, line {number}", _loads(line.rstrip(), path, number)


def _loads(text: str, path: Path, line: int) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        where = f"{path}, line {line + error.lineno - 1}"
        raise SlpnError(f"{where}: broken JSON at column {error.colno}: {error.msg}.") from None


def _tags(row: Any) -> list[str] | None:
    if not isinstance(row, dict) or not isinstance(first_of(row, _TOKENS), list):
        return None
    tags = first_of(row, _TAGS)
    if not isinstance(tags, list) or any(isinstance(tag, list | dict) for tag in tags):
        return None
    if not tags and "text" in row:
        return None
    return ["-" if tag is None else str(tag).strip() for tag in tags]


def _tagged(row: Mapping[str, Any], tags: list[str], parser: TagParser, origin: str) -> Record:
    tokens = first_of(row, _TOKENS)
    if not all(isinstance(token, str) and token for token in tokens):
        raise SlpnError(f"{origin}: every token must be a string, and not an empty one.")
    _check_text("".join(tokens), origin)
    text = row.get("text")
    return parser.record(tokens, tags, origin, text=text if isinstance(text, str) else None)


def _check_text(text: Any, origin: str) -> str:
    if not isinstance(text, str):
        raise SlpnError(f"{origin}: the row has neither a 'text' nor 'tokens' with their 'tags'.")
    try:
        text.encode()
    except UnicodeEncodeError:
        raise SlpnError(f"{origin}: the text holds half of a surrogate pair.") from None
    return text


def _with_offsets(row: Mapping[str, Any], origin: str, options: ReadOptions) -> Iterator[Record]:
    if row.get("slpn_error"):
        options.notes["rows that `slpn annotate` could not read were skipped"] += 1
        return
    text = _check_text(first_of(row, ("text", "data")), origin)
    lists = [row[key] for key in _SPANS if isinstance(row.get(key), list)]
    if not lists and "annotation_id" in row:  # JSON-MIN names the list after the project's tag.
        lists = [
            v for v in row.values() if isinstance(v, list) and all(isinstance(s, dict) for s in v)
        ]
    # Prodigy and Label Studio's JSON-MIN leave the key out when nothing was marked.
    if not lists and "answer" not in row and "annotation_id" not in row:
        raise SlpnError(
            f"{origin}: the row has no list of 'spans', 'entities' or 'label'. For a text without "
            'entities, write "spans": [].'
        )
    record = offset_record(text, lists[0] if lists else [], origin, options)
    if row.get("_view_id") == "ner":
        options.notes[
            "of Prodigy's yes-or-no answers leave the rest of their text unannotated"
        ] += 1
        record.unannotated = [(0, len(text))] if text else []
    if options.predictions and row.get("unknown_spans") is not None:
        record.unknown = parse_spans(text, row["unknown_spans"], origin, options)
    if options.predictions and isinstance(row.get("uncertainty"), int | float):
        record.uncertainty = row["uncertainty"]
    yield record


def _label_studio(task: Mapping[str, Any], origin: str, options: ReadOptions) -> Iterator[Record]:
    texts = [value for value in task["data"].values() if isinstance(value, str)]
    text = _check_text(task["data"].get("text", texts[0] if len(texts) == 1 else None), origin)
    try:
        done = [item for item in task.get("annotations") or () if not item.get("was_cancelled")]
        if options.predictions:
            done = task.get("predictions") or done
        versions = [
            [
                {**part["value"], "score": part.get("score")}
                for part in item["result"]
                if _is_span(part)
            ]
            for item in [item for item in done if item.get("ground_truth")] or done
        ]
    except (AttributeError, KeyError, TypeError):
        raise SlpnError(f"{origin}: not a task as Label Studio's JSON export writes it.") from None
    records = [offset_record(text, spans, origin, options) for spans in versions]
    if any(record != records[0] for record in records):
        raise SlpnError(
            f"{origin}: the task has {len(records)} annotations that differ. In Label Studio, "
            "keep one or mark it as the ground truth."
        )
    if not records:
        options.notes["Label Studio tasks with no finished annotation were skipped"] += 1
    yield from records[:1]


def _is_span(part: Mapping[str, Any]) -> bool:
    return part.get("type", "labels") == "labels" and "value" in part
