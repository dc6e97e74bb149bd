"""Parquet in, and Parquet out with the input's own column types."""

import json
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from ..data.records import MEASURES
from ..errors import SlpnError
from ..outputs import staged
from .rows import output_names

_ROWS_PER_BATCH = 1024
_SPANS = pa.list_(
    pa.struct(
        [
            ("start", pa.int64()),
            ("end", pa.int64()),
            ("label", pa.string()),
            ("text", pa.string()),
            ("confidence", pa.float64()),
            ("needs_review", pa.bool_()),
            *((measure, pa.float64()) for measure in MEASURES),
            ("alpha", pa.map_(pa.string(), pa.float64())),
            ("signature", pa.string()),
        ]
    )
)
_ADDED = pa.schema(
    [
        ("text", pa.large_string()),
        ("spans", _SPANS),
        ("unknown_spans", _SPANS),
        ("uncertainty", pa.float64()),
        ("slpn_row", pa.int64()),
        ("slpn_error", pa.string()),
    ]
)


def parquet_rows(path: Path, text_field: str) -> Iterator[dict[str, Any]]:
    try:
        with pq.ParquetFile(path, buffer_size=2**20, pre_buffer=False) as file:
            if text_field not in (names := file.schema_arrow.names):
                raise SlpnError(
                    f"{path} has no column {text_field!r}, only {', '.join(names)}. Name the "
                    "column of texts with --text-field."
                )
            for batch in file.iter_batches(_ROWS_PER_BATCH):
                yield from batch.to_pylist()
    except pa.ArrowException as error:
        raise SlpnError(f"{path} is damaged, or not Parquet: {error}") from None


def write_parquet(source: Path, text_field: str, annotated: Path, output: Path) -> None:
    """The source's columns, and beside them the new ones from its `annotated` JSONL."""
    with pq.ParquetFile(source) as file, annotated.open("rb") as lines, staged(output) as new:
        names = output_names(file.schema_arrow.names, text_field)
        kept = [old for old in names if names[old] != "text"]
        fields = [file.schema_arrow.field(old).with_name(names[old]) for old in kept]
        schema = pa.schema([*fields, *_ADDED])
        with pq.ParquetWriter(new, schema) as writer:
            for batch in file.iter_batches(_ROWS_PER_BATCH):
                rows = [json.loads(line) for line in islice(lines, len(batch))]
                added = pa.RecordBatch.from_pylist(rows, _ADDED).columns
                writer.write_batch(pa.record_batch([*(batch[old] for old in kept), *added], schema))
