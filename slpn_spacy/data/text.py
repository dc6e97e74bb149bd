"""Opening text files."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from ..errors import SlpnError


def codec(encoding: str) -> str:
    """The codec for an `--encoding`. UTF-8 may start with a byte order mark."""
    try:
        "".encode(encoding)
    except LookupError:
        raise SlpnError(f"Unknown --encoding {encoding!r}. Try utf-16 or cp1252.") from None
    return "utf-8-sig" if encoding.lower() in ("utf-8", "utf8") else encoding


def wrong_encoding(source: object, encoding: str) -> str:
    return (
        f"{source} is not {encoding.upper()} text. Save it as UTF-8, or name its encoding with "
        "--encoding (Windows often writes cp1252 or utf-16)."
    )


@contextmanager
def open_text(path: Path, encoding: str) -> Iterator[TextIO]:
    """Open a file with its line ends as they are."""
    try:
        with path.open(encoding=codec(encoding), newline="") as file:
            yield file
    except UnicodeError:
        raise SlpnError(wrong_encoding(path, encoding)) from None
