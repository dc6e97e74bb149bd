"""A file of annotations, in each shape that a format may look for."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from ..errors import SlpnError
from .json_lines import Located, json_items, numbered
from .sheets import Sheet
from .text import open_text, plain_suffix, wrong_encoding

LISTS, STRINGS, NUMBERS = "<lists>", "<strings>", "<numbers>"
_JSON_START = re.compile(r'\s*+(\[\s*+)*+(\{\s*"[^"\t\n]*"\s*:|(?<=\[)"[^\t\n]*",\s*\{)')
JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_FIRST_LINES = 100
_SHAPES = {list: LISTS, tuple: LISTS, str: STRINGS, int: NUMBERS}


class AnnotationFile:
    """JSON, Parquet and a CSV of lists have `objects`. Any other text has `lines`."""

    def __init__(
        self,
        name: str,
        lines: Sequence[str] = (),
        objects: Sequence[Located] = (),
        path: Path | None = None,
    ) -> None:
        self.name, self.path = name, path
        self.suffix = plain_suffix(path) if path else ""
        self.class_names: Mapping[str, Sequence[str]] = {}
        """For a column of numbered tags, their names."""
        if self.suffix in JSON_SUFFIXES or _JSON_START.match("".join(lines[:_FIRST_LINES])):
            objects, lines = json_items(lines, name), []
        self.sheet = Sheet(lines, name)
        self.objects = objects or self.sheet.objects()
        self.lines = [] if self.objects else lines

    @classmethod
    def open(cls, path: Path, encoding: str) -> "AnnotationFile":
        if not path.exists():
            raise SlpnError(f"{path} does not exist.")
        suffix = path.suffix.lower()
        if suffix in (".xlsx", ".xls", ".ods"):
            raise SlpnError(f"{path} is a workbook. Save the sheet as CSV UTF-8.")
        if suffix in (".zip", ".tar", ".7z"):
            raise SlpnError(f"{path} is an archive. Unpack it.")
        if suffix == ".spacy":
            return cls(str(path), path=path)
        if suffix == ".parquet":
            from .parquet import class_names, parquet_rows

            file = cls(str(path), objects=numbered(parquet_rows(path), path, "row"), path=path)
            file.class_names = class_names(path)
            return file
        with open_text(path, encoding) as stream:
            lines = stream.readlines()
        start = "".join(lines[:_FIRST_LINES])[:1000]
        if start.count("\0") > len(start) / 10:
            raise SlpnError(wrong_encoding(path, encoding))
        return cls(str(path), lines, path=path)

    @cached_property
    def first_line(self) -> str:
        return next((line.strip() for line in self.lines if line.strip()), "")

    @cached_property
    def keys(self) -> set[str]:
        """Those of all the objects."""
        return set().union(*(row for _, row in self.objects if isinstance(row, dict)))

    @cached_property
    def shapes(self) -> Mapping[str, set[str]]:
        """For each key that holds lists: their items' keys, or LISTS, STRINGS or NUMBERS."""
        shapes = defaultdict[str, set[Any]](set)
        for _, row in self.objects:
            for key, value in row.items() if isinstance(row, dict) else ():
                if type(value) is list and value:
                    item = value[0]
                    shapes[key].update(item if type(item) is dict else [_SHAPES.get(type(item))])
        return dict(shapes)

    def holds(self, key: str, *shapes: str) -> bool:
        return not self.shapes.get(key, set()).isdisjoint(shapes)

    def rows(self) -> Iterator[tuple[str, dict[str, Any]]]:
        for origin, row in self.objects:
            if not isinstance(row, dict):
                raise SlpnError(f"{origin}: expected an object with a text, not {row!r:.60}.")
            yield origin, row
