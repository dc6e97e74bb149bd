"""Which files of a folder hold rows."""

from pathlib import Path

from ..errors import SlpnError
from ..progress import say
from .text import plain_suffix

ROW_FORMATS = {".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl", ".parquet": "parquet"}
ROW_FORMATS |= {".csv": "csv", ".tsv": "tsv", ".txt": "text"}
_NAMES_SHOWN = 5


def data_files(folder: Path, *, of_any_type: bool = False) -> list[Path]:
    """The files in a folder and below it. As in Spark, names that start with . or _ are hidden."""
    visible = [
        path
        for path in sorted(folder.rglob("*"))
        if path.is_file() and not any(map(_is_hidden, path.relative_to(folder).parts))
    ]
    files = [path for path in visible if of_any_type or plain_suffix(path) in ROW_FORMATS]
    if not files:
        raise SlpnError(f"{folder} holds no files that end in {', '.join(ROW_FORMATS)}.")
    if skipped := sorted(set(visible) - set(files)):
        names = ", ".join(str(path.relative_to(folder)) for path in skipped[:_NAMES_SHOWN])
        say(f"Note: {len(skipped):,} files of other types in {folder} were skipped: {names}")
    return files


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or (name.startswith("_") and "=" not in name)
