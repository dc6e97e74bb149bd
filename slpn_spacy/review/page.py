"""The queue as one HTML page, on which it can be corrected."""

import hashlib
import json
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

from ..display.pages import fill
from .groups import Phrase, phrase_text
from .passages import Passage, editable_spans, span_fields

_PHRASES_SHOWN = 20
"""Of a group, besides those in the queue. Each comes with an example to check."""


def review_page(
    queue: Sequence[Passage],
    labels: Collection[str],
    groups: Sequence[Sequence[Phrase]] = (),
    *,
    title: str,
    summary: str,
    path: Path,
) -> str:
    """The file that Save makes is named after the page's `path`."""
    records = [passage.record() for passage in queue]
    queued = {phrase_text(record, span) for record in records for span in record.unknown or ()}
    shown = [
        [
            phrase
            for rank, phrase in enumerate(group)
            if rank < _PHRASES_SHOWN or phrase.text in queued
        ]
        for group in groups
    ]
    phrases = [phrase for group in shown for phrase in group]
    numbers = {phrase.text: number for number, phrase in enumerate(phrases)}
    examples = {
        (p.example.source.origin, p.example.text): p.example
        for p in phrases
        if p.text not in queued
    }
    data: dict[str, Any] = {
        "labels": sorted(labels),
        "length": len(queue),
        "passages": [_passage(passage, numbers) for passage in (*queue, *examples.values())],
    }
    # The browser keeps the work under this name, so that it never meets another queue's offsets.
    data["id"] = hashlib.sha256(json.dumps(data).encode()).hexdigest()[:16]
    return fill(
        "review.html",
        title=title,
        summary=summary,
        scored=any(record.unknown is not None for record in records),
        queue={**data, "download": f"{path.stem}.checked.jsonl"},
        numbers=numbers,
        groups=[
            {"size": sum(phrase.count for phrase in group), "phrases": members}
            for group, members in zip(groups, shown, strict=True)
        ],
    )


def _passage(passage: Passage, phrases: Mapping[str, int]) -> dict[str, Any]:
    record = passage.record()
    before, after = passage.context

    def placed(span: Mapping[str, Any]) -> dict[str, Any]:
        return {**span, "start": span["start"] + len(before), "end": span["end"] + len(before)}

    return {
        "text": before + record.text + after,
        "focus": placed({"start": 0, "end": len(record.text)}),
        "origin": record.origin,
        "document": record.document,
        "notes": [finding.note for finding in passage.findings],
        "spans": [placed(span_fields(span)) for span in editable_spans(record)],
        "suggestions": list(map(placed, passage.suggestions())),
        "unknown": [
            placed({"start": span.start, "end": span.end, "phrase": phrases[text]})
            for span in record.unknown or ()
            if (text := phrase_text(record, span)) in phrases
        ],
    }
