"""The queue as files for Label Studio, Prodigy and spreadsheets. `slpn train` reads all back."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any
from xml.etree import ElementTree

from ..data.formats.review_csv import queue_csv
from ..data.json_lines import to_line
from ..data.records import UNKNOWN_LABEL, Entity, Record
from .passages import Passage, editable_spans


def _fields(passage: Passage) -> dict[str, Any]:
    """The row's own fields, where the passage lies in its text, and what else a reader needs."""
    before, after = passage.context
    ours = {
        "slpn_before": before,
        "slpn_after": after,
        "slpn_note": " ".join(finding.note for finding in passage.findings),
        "slpn_suggestions": passage.suggestions() if passage.findings else None,
    }
    present = {name: value for name, value in ours.items() if value}
    return {
        "slpn_source": passage.source.origin,
        **passage.metadata,
        "slpn_start": passage.cut.start,
        **present,
    }


def label_studio_tasks(queue: Sequence[Passage]) -> bytes:
    """Offsets count code points, as Label Studio does."""
    tasks = []
    for passage in queue:
        record = passage.record()
        spans = editable_spans(record)
        prediction = {
            "model_version": "slpn",
            "score": 1 / (1 + passage.errors),
            "result": [_region(record.text, span, number) for number, span in enumerate(spans)],
        }
        data = {"text": record.text, "document": record.document, **_fields(passage)}
        tasks.append(to_line({"data": data, "predictions": [prediction]}).rstrip())
    return b"[\n" + b",\n".join(tasks) + b"\n]\n"


def _region(text: str, span: Entity, number: int) -> dict[str, Any]:
    start, end, label, scores = span
    region = {
        "id": f"span{number}",
        "from_name": "label",
        "to_name": "text",
        "type": "labels",
        "value": {"start": start, "end": end, "text": text[start:end], "labels": [label]},
    }
    confidence = scores.get("confidence")
    return region if confidence is None else {**region, "score": confidence}


def label_studio_config(labels: Iterable[str]) -> bytes:
    view = ElementTree.Element("View")
    choices = ElementTree.SubElement(view, "Labels", name="label", toName="text")
    for label in [*sorted(labels), UNKNOWN_LABEL]:
        ElementTree.SubElement(choices, "Label", value=label)
    ElementTree.SubElement(view, "Text", name="text", value="$text")
    ElementTree.indent(view)
    return ElementTree.tostring(view, encoding="utf-8") + b"\n"


def prodigy_tasks(queue: Sequence[Passage]) -> bytes:
    """With tokens of their own, so that every span fits them. `token_end` is inclusive."""
    from ..data.docbin import BareLanguage, to_doc

    nlp = BareLanguage("xx")
    lines = []
    for passage in queue:
        whole = passage.record()
        record = Record(whole.text, editable_spans(whole))
        doc = to_doc(record, nlp)
        tokens = [
            {
                "text": t.text,
                "start": t.idx,
                "end": t.idx + len(t),
                "id": t.i,
                "ws": bool(t.whitespace_),
            }
            for t in doc
        ]
        spans = [
            {"start": start, "end": end, "label": label, "score": scores.get("confidence")}
            | {"token_start": span.start, "token_end": span.end - 1}
            for (start, end, label, scores), span in zip(record.entities, doc.ents, strict=True)
        ]
        task = {"text": record.text, "tokens": tokens, "spans": spans}
        lines.append(to_line(task | {"document": whole.document, "meta": _fields(passage)}))
    return b"".join(lines)


def spreadsheet(queue: Sequence[Passage]) -> bytes:
    records = (passage.record() for passage in queue)
    editable = [replace(record, entities=editable_spans(record)) for record in records]
    return queue_csv(editable, list(map(_fields, queue)))
