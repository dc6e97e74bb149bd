"""Opening text files, which may be compressed with gzip."""

import gzip
import io
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from ..errors import SlpnError
from ..outputs import STANDARD_STREAM


def plain_suffix(path: Path) -> str:
    """The suffix in lower case, less any `.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def wrong_encoding(source: object, encoding: str) -> str:
    return (
        f"{source} is not {encoding.upper()} text. Save it as UTF-8, or name its encoding with "
        "--encoding (Windows often writes cp1252 or utf-16)."
    )


def is_unicode(text: str) -> bool:
    """False if it holds half of a surrogate pair."""
    try:
        text.encode()
    except UnicodeEncodeError:
        return False
    return True


@contextmanager
def open_text(path: Path, encoding: str, errors: str = "strict") -> Iterator[TextIO]:
    """Open a file, or `-` for standard input, with its line ends as they are."""
    try:
        "".encode(encoding)
    except LookupError:
        raise SlpnError(f"Unknown --encoding {encoding!r}. Try utf-16 or cp1252.") from None
    codec = "utf-8-sig" if encoding.lower() in ("utf-8", "utf8") else encoding
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    stream = sys.stdin.buffer if path == STANDARD_STREAM else opener(path, "rb")
    try:
        with io.TextIOWrapper(stream, codec, errors, newline="") as file:
            yield file
    except UnicodeError:
        raise SlpnError(wrong_encoding(path, encoding)) from None
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise SlpnError(f"{path} is damaged, or not gzip: {error}.") from None
