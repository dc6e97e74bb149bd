"""Which files of a folder hold rows."""

import os
from itertools import filterfalse
from pathlib import Path

from ..errors import SlpnError
from ..progress import say
from .text import plain_suffix

ROW_FORMATS = {".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl", ".parquet": "parquet"}
ROW_FORMATS |= {".csv": "csv", ".tsv": "tsv", ".txt": "text"}
_NAMES_SHOWN = 5


def data_files(folder: Path, *, of_any_type: bool = False) -> list[Path]:
    """The files in a folder and below it. As in Spark, names that start with . or _ are hidden."""
    visible: list[Path] = []
    for parent, folders, names in os.walk(folder, onerror=_fail, followlinks=True):
        folders[:] = filterfalse(_is_hidden, folders)
        visible += [Path(parent, name) for name in filterfalse(_is_hidden, names)]
    visible.sort()
    files = [path for path in visible if of_any_type or plain_suffix(path) in ROW_FORMATS]
    if not files:
        raise SlpnError(f"{folder} holds no files that end in {', '.join(ROW_FORMATS)}.")
    if skipped := sorted(set(visible) - set(files)):
        shown = ", ".join(str(path.relative_to(folder)) for path in skipped[:_NAMES_SHOWN])
        say(f"Note: {len(skipped):,} files of other types in {folder} were skipped: {shown}")
    return files


def _fail(error: OSError) -> None:
    raise error


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or (name.startswith("_") and "=" not in name)
