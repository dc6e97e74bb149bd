"""Parquet output, with the input's own column types."""

import json
from collections.abc import Callable, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ..data.annotated import SPAN_LISTS
from ..data.parquet import ROWS_PER_BATCH, open_parquet
from .fields import output_names

_PLACE = [("start", pa.int64()), ("end", pa.int64()), ("label", pa.string())]
_BOOKKEEPING = [pa.field("slpn_row", pa.int64()), pa.field("slpn_error", pa.string())]

Rows = list[dict[str, Any]]


def _annotation_fields(alpha_keys: Sequence[str]) -> list[pa.Field]:
    """`alpha` is a struct, since Hugging Face's `datasets` cannot load a map."""
    types = {
        "needs_review": pa.bool_(),
        "alpha": pa.struct([(key, pa.float64()) for key in alpha_keys or ["O"]]),
        "signature": pa.string(),
        "alternatives": pa.list_(pa.struct([*_PLACE, ("confidence", pa.float64())])),
    }
    fields = []
    for name, (_, scores) in SPAN_LISTS.items():
        span = [*_PLACE, ("text", pa.string()), *((s, types.get(s, pa.float64())) for s in scores)]
        fields.append(pa.field(name, pa.list_(pa.struct(span))))
    return [*fields, pa.field("uncertainty", pa.float64()), *_BOOKKEEPING]


def write_annotated(
    source: Path, text_field: str, rows: Path, output: Path, alpha_keys: Sequence[str]
) -> None:
    """The source's columns and metadata, and beside them the new columns."""
    with open_parquet(source) as file:
        old = file.schema_arrow
    names = output_names(old.names, text_field)
    text = [] if "text" in names.values() else [pa.field("text", pa.large_string())]
    added = pa.schema([*text, *_annotation_fields(alpha_keys)])
    fields = [*(field.with_name(names[field.name]) for field in old), *added]

    def columns(batch: pa.RecordBatch, results: Rows) -> list[pa.Array]:
        return [*batch.columns, *pa.RecordBatch.from_pylist(results, added).columns]

    _write(source, rows, output, pa.schema(fields, _renamed(old.metadata or {}, names)), columns)


def write_redacted(
    source: Path, text_field: str, rows: Path, output: Path, keep: Sequence[str]
) -> None:
    """Only numbers and times are copied. A dictionary or the metadata could hold an original."""
    with open_parquet(source) as file:
        types = {name: file.schema_arrow.field(name).type for name in (*keep, text_field)}
    copied = {
        name: kind
        for name, kind in types.items()
        if name != text_field and (pa.types.is_primitive(kind) or pa.types.is_decimal(kind))
    }
    fields = [pa.field(name, copied.get(name, pa.large_string())) for name in types]

    def columns(batch: pa.RecordBatch, results: Rows) -> list[pa.Array]:
        shown = pa.array(["slpn_error" not in row for row in results], pa.bool_())
        return [
            pc.if_else(shown, batch[field.name], None)
            if field.name in copied
            else pa.array([_as_text(row.get(field.name)) for row in results], field.type)
            for field in fields
        ] + pa.RecordBatch.from_pylist(results, pa.schema(_BOOKKEEPING)).columns

    _write(source, rows, output, pa.schema([*fields, *_BOOKKEEPING]), columns)


def _as_text(value: Any) -> str | None:
    return value if isinstance(value, str | None) else json.dumps(value, ensure_ascii=False)


def _write(
    source: Path,
    rows: Path,
    output: Path,
    schema: pa.Schema,
    columns: Callable[[pa.RecordBatch, Rows], list[pa.Array]],
) -> None:
    with (
        open_parquet(source) as file,
        rows.open("rb") as lines,
        pq.ParquetWriter(output, schema) as writer,
    ):
        for batch in file.iter_batches(ROWS_PER_BATCH):
            results = [json.loads(line) for line in islice(lines, len(batch))]
            writer.write_batch(pa.record_batch(columns(batch, results), schema))


def _renamed(metadata: Mapping[bytes, bytes], names: Mapping[str, str]) -> dict[bytes, bytes]:
    """Hugging Face's features follow their columns. Its fingerprint was of the old content."""
    try:
        info = json.loads(metadata[b"huggingface"])["info"]
        info["features"] = {names.get(name, name): f for name, f in info["features"].items()}
    except (AttributeError, LookupError, TypeError, ValueError):
        return dict(metadata)
    return {**metadata, b"huggingface": json.dumps({"info": info}).encode()}
