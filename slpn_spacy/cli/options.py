"""Options that several commands share."""

import inspect
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from ..data.read import read_files
from ..data.records import ReadOptions, Record
from ..progress import say

_READING = "Reading files"

Files = Annotated[list[Path], Argument(help="Annotation files.", show_default=False)]
Model = Annotated[str, Argument(help="A pipeline's folder or package name.", show_default=False)]
OutputFile = Annotated[Path, Option("--output", "-o", help="The file to write.")]
OutputFolder = Annotated[Path, Option("--output", "-o", help="The folder to write.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace an output that exists.")]
Lang = Annotated[str, Option(help="The language code of spaCy's tokenizer.")]
Seed = Annotated[int, Option(min=0, max=2**32 - 1)]
Gpu = Annotated[int, Option(help="The GPU's number, or -1 for the CPU.")]
TargetPrecision = Annotated[
    float | None,
    Option(help="The precision that accepted entities must reach; 0.9 unless the model sets one."),
]
Encoding = Annotated[str, Option(help="Such as cp1252 or utf-16.", rich_help_panel=_READING)]
TagNames = Annotated[
    str, Option(help="Names for numbered tags, in order: O,B-PER,I-PER", rich_help_panel=_READING)
]
TagColumn = Annotated[
    int | None, Option(min=1, help="The column of tags, from 1.", rich_help_panel=_READING)
]
KeepLongest = Annotated[
    bool,
    Option(
        "--keep-longest", help="Of overlapping spans, keep the longer.", rich_help_panel=_READING
    ),
]


InputFormat = Annotated[
    str | None,
    Option(help="For a file whose content does not settle its format.", rich_help_panel=_READING),
]


def _reading(
    input_format: InputFormat = None,
    encoding: Encoding = "utf-8",
    tag_names: TagNames = "",
    tag_column: TagColumn = None,
    keep_longest: KeepLongest = False,
) -> ReadOptions:
    return ReadOptions(encoding, comma_list(tag_names), tag_column, keep_longest, input_format)


def reads_labels(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the options for reading files. It gets them as its keyword `reading`."""
    flags = inspect.signature(_reading).parameters
    own = [p for p in inspect.signature(command).parameters.values() if p.name != "reading"]
    parameters = [*own, *(flag.replace(kind=flag.KEYWORD_ONLY) for flag in flags.values())]

    @wraps(command)
    def run(*arguments: Any, **keywords: Any) -> None:
        reading = _reading(**{name: keywords.pop(name) for name in flags if name in keywords})
        command(*arguments, **keywords, reading=reading)

    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def read_labels(
    paths: Sequence[Path], reading: ReadOptions, *, predictions: bool = False
) -> list[Record]:
    """Read the files, and say what had to be changed."""
    options = replace(reading, predictions=predictions, notes=Counter())
    records = read_files(paths, options)
    for note, count in options.notes.items():
        say(f"Note: {count:,} {note}.")
    return records


def comma_list(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]
