"""The one schema of the rows that `slpn annotate` writes, and reading them back."""

import csv
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import SlpnError
from .folders import data_files
from .gate import checked
from .json_lines import Located, line_values
from .offsets import document_of, offset_record, parse_spans
from .records import SCORES, Entity, ReadOptions, Record
from .sheets import MAX_CELL_CHARACTERS, parsed_list, unguard_cell
from .text import open_text, plain_suffix

SPAN_LISTS = {
    "spans": ("entities", (*SCORES, "alternatives")),
    "unknown_spans": ("unknown", (*SCORES, "signature")),
    "missed_spans": ("missed", ("confidence",)),
    "cover_spans": ("cover", ()),
}
"""For each field that lists spans: the Record's attribute, and the scores of each span."""
FIELDS = ("text", *SPAN_LISTS, "uncertainty", "slpn_row", "slpn_error")
_NOT_METADATA = ("text", *SPAN_LISTS, "slpn_error")


def annotation_fields(record: Record) -> dict[str, Any]:
    """What a model adds to a row. `cover_spans` is None where no recall promise is in force."""
    fields: dict[str, Any] = {
        field: [_span(span, record.text, scores) for span in getattr(record, attribute) or ()]
        for field, (attribute, scores) in SPAN_LISTS.items()
    }
    if record.cover is None:
        fields["cover_spans"] = None
    return fields | {"uncertainty": record.uncertainty}


def _span(entity: Entity, text: str, names: Collection[str]) -> dict[str, Any]:
    start, end, label, scores = entity
    span = {"start": start, "end": end, "label": label, "text": text[start:end]}
    return span | {name: scores.get(name) for name in names}


def prediction_record(row: Mapping[str, Any], origin: str, options: ReadOptions) -> Record:
    """The inverse of `annotation_fields`. Rows of earlier releases lack some fields."""
    record = offset_record(row.get("text"), row.get("spans") or [], origin, options)
    record.document = document_of(row)
    if options.predictions:
        for field, (attribute, _) in SPAN_LISTS.items():
            if field != "spans" and isinstance(row.get(field), list):
                setattr(record, attribute, parse_spans(row[field], origin, options))
        if isinstance(row.get("uncertainty"), int | float):
            record.uncertainty = row["uncertainty"]
    return record


def from_cells(cells: Mapping[str, Any]) -> dict[str, Any]:
    """A row of CSV output with the types that it had."""
    row = {k: unguard_cell(v) if isinstance(v, str) else v for k, v in cells.items()}
    row |= {k: parsed_list(v) for k in SPAN_LISTS if isinstance(v := row.get(k), str)}
    for field, kind in (("uncertainty", float), ("slpn_row", int)):
        try:
            row[field] = kind(row.get(field) or "")
        except ValueError:
            row[field] = None
    return {"text": "", **row}


class AnnotatedRow(NamedTuple):
    origin: str
    fields: dict[str, Any]

    @property
    def uncertainty(self) -> float:
        """Rows from before `missed_spans` counted half an error for each unknown span."""
        unknown = () if "missed_spans" in self.fields else self.fields.get("unknown_spans") or ()
        return max(self.fields["uncertainty"] - len(unknown) / 2, 0)

    @property
    def metadata(self) -> dict[str, Any]:
        return {key: value for key, value in self.fields.items() if key not in _NOT_METADATA}

    def record(self) -> Record:
        options = ReadOptions(predictions=True)
        record = checked(prediction_record(self.fields, self.origin, options), options)
        record.uncertainty = self.uncertainty
        return record


def annotated_rows(path: Path) -> Iterator[AnnotatedRow]:
    """A stream of the rows of a file or folder, less those that could not be annotated."""
    if not path.exists():
        raise SlpnError(f"{path} does not exist.")
    for file in data_files(path) if path.is_dir() else [path]:
        for origin, row in _rows(file):
            if isinstance(row, dict) and row.get("slpn_error"):
                continue
            if not isinstance(row, dict) or not isinstance(row.get("text"), str):
                raise SlpnError(f"{origin}: not a row that `slpn annotate` wrote.")
            if not isinstance(row.get("uncertainty"), int | float):
                raise SlpnError(
                    f"{origin}: the row has no uncertainty. Write it with `slpn annotate` and a "
                    "pipeline that `slpn train` or `slpn calibrate` finished."
                )
            yield AnnotatedRow(origin.replace(str(file), file.name, 1), row)


def _rows(path: Path) -> Iterator[Located]:
    suffix = plain_suffix(path)
    if suffix == ".parquet":
        from .parquet import parquet_rows

        yield from ((f"{path}, row {n}", row) for n, row in enumerate(parquet_rows(path), 1))
        return
    with open_text(path, "utf-8") as file:
        if suffix not in (".csv", ".tsv"):
            yield from line_values(file, path)
            return
        csv.field_size_limit(MAX_CELL_CHARACTERS)
        rows = csv.DictReader(file, delimiter="," if suffix == ".csv" else "\t", restkey="rest")
        yield from ((f"{path}, row {n}", from_cells(row)) for n, row in enumerate(rows, 1))
