"""JSON and JSONL, in and out."""

import base64
import json
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from ..errors import SlpnError

_LINE_SEPARATORS = ("\x85", "\u2028", "\u2029")
_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False, check_circular=False)

Located = tuple[str, Any]
"""A value, after the file and line where it stands."""


def line_values(lines: Iterable[str], source: object) -> Iterator[Located]:
    for number, line in enumerate(lines, 1):
        if line.strip():
            yield f"{source}, line {number}", _loads(line.rstrip(), source, number)


def json_items(lines: Sequence[str], source: str) -> list[Located]:
    """Each line of a JSONL file, or each item of a JSON list."""
    filled = [line for line in lines if not line.isspace()]
    first = filled[0].strip() if filled else ""
    if len(filled) > 1 and not first.startswith("[{") and not first.endswith(("[", "{", ",")):
        return list(line_values(lines, source))
    if len(filled) == 1:
        ((origin, whole),) = line_values(lines, source)
    else:
        origin, whole = source, _loads("".join(lines), source, 1) if filled else []
    if not isinstance(whole, list) or (whole and isinstance(whole[0], str)):
        return [(origin, whole)]
    return numbered(whole, source)


def numbered(items: Iterable[Any], source: object, unit: str = "item") -> list[Located]:
    return [(f"{source}, {unit} {number}", item) for number, item in enumerate(items, 1)]


def _loads(text: str, source: object, line: int) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        where = f"{source}, line {line + error.lineno - 1}"
        raise SlpnError(f"{where}: broken JSON at column {error.colno}: {error.msg}.") from None
    except RecursionError:
        raise SlpnError(f"{source}, line {line}: the JSON is nested too deeply.") from None
    except ValueError:
        raise SlpnError(f"{source}, line {line}: a number has too many digits.") from None


def to_line(value: Any) -> bytes:
    """One line of strict JSON."""
    try:
        line = _ENCODER.encode(value)
    except (TypeError, ValueError):
        line = _ENCODER.encode(plain(value))
    for separator in () if line.isascii() else _LINE_SEPARATORS:
        line = line.replace(separator, f"\\u{ord(separator):04x}")
    return line.encode(errors="backslashreplace") + b"\n"


def plain(value: Any) -> Any:
    """The value in JSON's types. Parquet has more."""
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    if value is None or isinstance(value, str | int):
        return value
    return value.isoformat() if hasattr(value, "isoformat") else str(value)
