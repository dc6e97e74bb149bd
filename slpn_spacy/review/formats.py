"""The files of a queue, in the format that the user chose."""

from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from ..errors import SlpnError
from . import exports
from .passages import Passage

_FORMATS = {".html": "html", ".json": "label-studio", ".jsonl": "prodigy", ".csv": "csv"}


def queue_format(output: Path, asked: str | None) -> str:
    """The one that was asked for, or else the one that the name ends in, or else the page."""
    chosen = (asked or _FORMATS.get(output.suffix.lower(), "html")).lower().replace("_", "-")
    if chosen not in _FORMATS.values():
        raise SlpnError(f"Choose a --format from {', '.join(_FORMATS.values())}.")
    return chosen


def queue_files(
    queue: Sequence[Passage],
    labels: Collection[str],
    output: Path,
    chosen: str,
    page: Callable[[], str],
) -> dict[Path, bytes]:
    if chosen == "html":
        return {output: page().encode(errors="replace")}
    if chosen == "csv":
        return {output: exports.spreadsheet(queue)}
    if chosen == "prodigy":
        return {output: exports.prodigy_tasks(queue)}
    config = output.with_name(f"{output.stem}.config.xml")
    return {output: exports.label_studio_tasks(queue), config: exports.label_studio_config(labels)}
