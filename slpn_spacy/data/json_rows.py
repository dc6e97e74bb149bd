from collections.abc import Iterator
from pathlib import Path

from .json_lines import Located, line_values
from .text import open_text


def json_values(path: Path, encoding: str) -> Iterator[Located]:
    with open_text(path, encoding) as file:
        yield from line_values(file, path)
