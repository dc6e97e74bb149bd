"""A row of input, and the lines that it is read from."""

from collections.abc import Iterator
from itertools import count
from typing import Any, NamedTuple, TextIO

from ..data.text import is_unicode, wrong_encoding
from ..errors import SlpnError

MAX_ROW_CHARACTERS = 10_000_000
UNREAD_LINE = "slpn_line"


class InputRow(NamedTuple):
    number: int
    """The line where it starts, or for Parquet its position, from 1."""
    fields: dict[str, Any]
    error: str | None = None
    """Why it could not be read. It never quotes the row."""


class Line(NamedTuple):
    number: int
    text: str
    error: str | None = None

    def unread(self, error: str | None) -> InputRow:
        return InputRow(self.number, {UNREAD_LINE: self.text.rstrip("\r\n")}, error)


def read_lines(file: TextIO, source: object, encoding: str) -> Iterator[Line]:
    """The file must have been opened with `surrogateescape`."""
    for number in count(1):
        line = file.readline(MAX_ROW_CHARACTERS)
        if not line:
            return
        if number == 1 and (line.startswith(("\udcff\udcfe", "\udcfe\udcff")) or "\0" in line[:8]):
            raise SlpnError(wrong_encoding(source, encoding))
        if len(line) == MAX_ROW_CHARACTERS and line[-1] not in "\r\n":
            while (rest := file.readline(MAX_ROW_CHARACTERS)) and rest[-1] not in "\r\n":
                pass
            yield Line(number, "\n", f"the row is longer than {MAX_ROW_CHARACTERS:,} characters")
        elif line.isascii() or is_unicode(line):
            yield Line(number, line)
        else:
            readable = line.encode(errors="surrogateescape").decode(errors="backslashreplace")
            yield Line(number, readable, wrong_encoding("the row", encoding))
