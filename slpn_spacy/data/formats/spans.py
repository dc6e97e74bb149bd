"""Rows of a text and a list of spans in characters: ours, spaCy's, Flair's and many more."""

from collections.abc import Iterator, Sequence
from typing import Any

from ...errors import SlpnError
from ..annotated import prediction_record
from ..annotation_file import LISTS, AnnotationFile
from ..json_lines import to_line
from ..offsets import LABEL, START, first_of, parse_spans
from ..records import ReadOptions, Record, document_numbers

TEXT = ("text", "data", "content", "full_text", "sentence")
SPAN_KEYS = ("spans", "entities", "ents", "label", "labels", "annotations")


def claims(file: AnnotationFile) -> bool:
    return not file.keys.isdisjoint(TEXT) and bool(_span_keys(file))


def _span_keys(file: AnnotationFile) -> list[str]:
    """The usual keys that hold spans, or else any that does, or else usual ones that are empty."""
    full = [key for key in file.shapes if file.holds(key, *START) and file.holds(key, *LABEL)]
    full = [key for key in full if key not in ("unknown_spans", "missed_spans", "cover_spans")]
    usual = [key for key in SPAN_KEYS if key in full or file.holds(key, LISTS, *START)]
    lists = {k for _, row in file.rows() for k in SPAN_KEYS if isinstance(row.get(k), list)}
    return usual or [key for key in full if key != "tokens"] or sorted(lists)


def read(file: AnnotationFile, options: ReadOptions) -> Iterator[Record]:
    keys = _span_keys(file)
    for origin, row in file.rows():
        if row.get("slpn_error"):
            options.notes["rows that `slpn annotate` could not read were skipped"] += 1
            continue
        fields = {**row, "text": first_of(row, TEXT), "spans": _spans(row, keys, origin, options)}
        record = prediction_record(fields, origin, options)
        record.unannotated = [(start, end) for start, end in row.get("unannotated") or ()]
        yield record


def _spans(row: dict[str, Any], keys: Sequence[str], origin: str, options: ReadOptions) -> Any:
    full = [key for key in keys if row.get(key)]
    if not full and not any(row.get(key) == [] for key in (*keys, *SPAN_KEYS)):
        raise SlpnError(
            f"{origin}: the row has no list of 'spans', 'entities' or 'label'. For a text without "
            'entities, write "spans": [].'
        )
    if len(full) > 1:
        readings = [{e[:3] for e in parse_spans(row[key], origin, options)} for key in full]
        if any(reading != readings[0] for reading in readings):
            raise SlpnError(
                f"{origin}: {' and '.join(map(repr, full))} hold different spans. Remove one, or "
                "name the tool that wrote the file with --input-format."
            )
    return row[full[0]] if full else []


def write(records: Sequence[Record], lang: str) -> bytes:
    lines = []
    for record, document in zip(records, document_numbers(records), strict=True):
        spans = [
            {"start": start, "end": end, "label": label, "text": record.text[start:end]}
            for start, end, label, _ in record.entities
        ]
        extras = {"unannotated": record.unannotated, "document": document}
        row = {"text": record.text, "spans": spans, **{k: v for k, v in extras.items() if v}}
        lines.append(to_line(row))
    return b"".join(lines)
