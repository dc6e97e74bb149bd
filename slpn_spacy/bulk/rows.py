"""The rows that `slpn annotate` writes."""

import base64
import json
import math
from collections.abc import Collection, Mapping
from typing import Any

_OWN_FIELDS = ("text", "spans", "unknown_spans", "uncertainty", "slpn_row", "slpn_error")
_LINE_SEPARATORS = ("\x85", "\u2028", "\u2029")
_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False, check_circular=False)


def output_names(fields: Collection[str], text_field: str) -> dict[str, str]:
    """Where each input field goes. One that has the name of ours gets the prefix `input_`."""
    names = {}
    for field in fields:
        name = field
        while field != text_field and (name in _OWN_FIELDS or (name != field and name in fields)):
            name = f"input_{name}"
        names[field] = name
    return names


def to_line(row: Mapping[str, Any]) -> bytes:
    """One line of strict JSON."""
    try:
        line = _ENCODER.encode(row)
    except (TypeError, ValueError):
        line = _ENCODER.encode(_plain(row))
    for separator in () if line.isascii() else _LINE_SEPARATORS:
        line = line.replace(separator, f"\\u{ord(separator):04x}")
    return line.encode(errors="backslashreplace") + b"\n"


def _plain(value: Any) -> Any:
    """Parquet has values that JSON lacks."""
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    if value is None or isinstance(value, str | int):
        return value
    return value.isoformat() if hasattr(value, "isoformat") else str(value)
