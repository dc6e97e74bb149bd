"""Parquet files as rows of plain values."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ..errors import SlpnError

ROWS_PER_BATCH = 1024


@contextmanager
def open_parquet(path: Path) -> Iterator[pq.ParquetFile]:
    try:
        with pq.ParquetFile(path, buffer_size=2**20, pre_buffer=False) as file:
            yield file
    except (pa.ArrowException, UnicodeDecodeError) as error:
        raise SlpnError(f"{path} is damaged, or not Parquet: {error}") from None


def parquet_rows(path: Path) -> Iterator[dict[str, Any]]:
    """Dates and times come as ISO strings, since Python's own types cannot hold them all."""
    with open_parquet(path) as file:
        for batch in file.iter_batches(ROWS_PER_BATCH):
            names = batch.schema.names
            values = [_values(column) for column in batch.columns]
            yield from (dict(zip(names, row, strict=True)) for row in zip(*values, strict=True))


def _values(array: pa.Array) -> list[Any]:
    kind = array.type
    if pa.types.is_temporal(kind):
        return _times(array)
    if pa.types.is_dictionary(kind):
        return _values(array.dictionary_decode())
    if pa.types.is_struct(kind):
        names = [field.name for field in kind]
        items = zip(*map(_values, array.flatten()), strict=True)
        whole: list[Any] = [dict(zip(names, item, strict=True)) for item in items]
    elif pa.types.is_map(kind):
        entries = array.cast(pa.list_(pa.struct([kind.key_field, kind.item_field])))
        pairs = ([tuple(entry.values()) for entry in row or ()] for row in _values(entries))
        whole = [row if kind.key_type.num_fields else dict(row) for row in pairs]
    elif hasattr(kind, "value_field"):
        flat = iter(_values(array.flatten()))
        lengths = array.value_lengths().to_pylist()
        whole = [[next(flat) for _ in range(length or 0)] for length in lengths]
    else:
        return array.to_pylist()
    valid = array.is_valid().to_pylist()
    return [value if is_valid else None for value, is_valid in zip(whole, valid, strict=True)]


def _times(array: pa.Array) -> list[str | None]:
    kind = array.type
    if pa.types.is_time(kind):
        return array.cast(pa.string()).to_pylist()
    numbers = array.cast(pa.int32() if kind == pa.date32() else pa.int64()).to_pylist()
    unit: Any = getattr(kind, "unit", "D" if kind == pa.date32() else "ms")
    if pa.types.is_duration(kind):
        return [None if number is None else f"{number} {unit}" for number in numbers]
    zone = "+00:00" if getattr(kind, "tz", None) else ""
    whole_second = "." + "0" * {"ms": 3, "us": 6, "ns": 9}.get(unit, 0)
    return [
        None if n is None else str(np.datetime64(n, unit)).removesuffix(whole_second) + zone
        for n in numbers
    ]


def class_names(path: Path) -> dict[str, list[str]]:
    """For each column that Hugging Face's `datasets` saved as numbers, their names."""
    with open_parquet(path) as file:
        metadata = file.schema_arrow.metadata or {}
    try:
        features = json.loads(metadata[b"huggingface"])["info"]["features"].items()
        items = {k: f[0] if isinstance(f, list) else f.get("feature", f) for k, f in features}
        return {column: item["names"] for column, item in items.items() if "names" in item}
    except (AttributeError, LookupError, TypeError, ValueError):
        return {}
