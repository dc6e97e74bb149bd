"""The queue as files for Label Studio, Prodigy and spreadsheets. `slpn train` reads all back."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import Any
from xml.etree import ElementTree

from ..bulk.rows import to_line
from ..data.records import UNKNOWN_LABEL, Entity, Record
from ..data.span_table import guard_cell
from ..evaluation.overlap import uncovered
from .annotated import Annotated


def suggestions(record: Record) -> list[Entity]:
    """The entities, and the parts of the unknown spans that lie outside them."""
    unknown = uncovered(record.unknown or (), record.entities, record.text)
    return sorted([*record.entities, *unknown], key=lambda span: span.range)


def label_studio_tasks(rows: Sequence[Annotated]) -> str:
    """Offsets count code points, as Label Studio does."""
    tasks = []
    for row in rows:
        record = row.record()
        spans = suggestions(record)
        prediction = {
            "model_version": "slpn",
            "score": 1 / (1 + row.uncertainty),
            "result": [_region(record.text, span, number) for number, span in enumerate(spans)],
        }
        task = {"data": {"text": record.text, **row.metadata}, "predictions": [prediction]}
        tasks.append(to_line(task).decode().rstrip())
    return "[\n" + ",\n".join(tasks) + "\n]\n"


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


def label_studio_config(labels: Iterable[str]) -> str:
    view = ElementTree.Element("View")
    choices = ElementTree.SubElement(view, "Labels", name="label", toName="text")
    for label in [*sorted(labels), UNKNOWN_LABEL]:
        ElementTree.SubElement(choices, "Label", value=label)
    ElementTree.SubElement(view, "Text", name="text", value="$text")
    ElementTree.indent(view)
    return ElementTree.tostring(view, encoding="unicode") + "\n"


def prodigy_tasks(rows: Sequence[Annotated]) -> str:
    """With tokens of their own, so that every span fits them. `token_end` is inclusive."""
    from ..data.docbin import blank_language, to_doc

    nlp = blank_language("xx")
    lines = []
    for row in rows:
        record = Record(row.fields["text"], suggestions(row.record()))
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
        task = {"text": record.text, "tokens": tokens, "spans": spans, "meta": row.metadata}
        lines.append(to_line(task))
    return b"".join(lines).decode()


def spreadsheet(rows: Sequence[Annotated]) -> str:
    """One row per span, or one for a document that has none."""
    output = io.StringIO()
    writer = csv.writer(output)
    scores = ("confidence", "needs_review")
    writer.writerow(
        ["document", "text", "span", "label", "start", "end", *scores, "source", "fields"]
    )
    for number, row in enumerate(rows, 1):
        record = row.record()
        cells: list[list[Any]] = [
            [guard_cell(record.text[s.start : s.end]), guard_cell(s.label), *s.range]
            + [s.scores.get(name) for name in scores]
            for s in suggestions(record)
        ]
        fields = to_line(row.metadata).decode().rstrip()
        for span in cells or [[""] * 6]:
            writer.writerow(
                [number, guard_cell(record.text), *span, guard_cell(row.origin), fields]
            )
    return output.getvalue()
