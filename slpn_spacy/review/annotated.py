"""Reading what `slpn annotate` wrote."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ..bulk.plan import data_files
from ..data.json_rows import json_values
from ..data.records import Entity, Record
from ..errors import SlpnError

_NOT_METADATA = ("text", "spans", "unknown_spans", "slpn_error")


class Annotated(NamedTuple):
    origin: str
    fields: dict[str, Any]

    @property
    def uncertainty(self) -> float:
        return self.fields["uncertainty"]

    @property
    def metadata(self) -> dict[str, Any]:
        return {key: value for key, value in self.fields.items() if key not in _NOT_METADATA}

    def record(self) -> Record:
        try:
            entities, unknown = (
                [Entity(s["start"], s["end"], s["label"], s) for s in self.fields.get(key) or ()]
                for key in ("spans", "unknown_spans")
            )
        except (KeyError, TypeError):
            raise SlpnError(f"{self.origin}: a span lacks its start, end or label.") from None
        return Record(self.fields["text"], entities, self.origin, unknown=unknown)


def annotated_rows(path: Path) -> Iterator[Annotated]:
    """The rows of a file or folder, less those that could not be annotated."""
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
            yield Annotated(origin.replace(str(file), file.name, 1), row)


def _rows(file: Path) -> Iterator[tuple[str, Any]]:
    if file.suffix != ".parquet":
        return json_values(file, "utf-8")
    from ..bulk.parquet import parquet_rows

    return ((f"{file}, row {n}", row) for n, row in enumerate(parquet_rows(file, "text"), 1))
