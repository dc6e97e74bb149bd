"""Which files a run reads and writes, and in what format."""

from dataclasses import replace
from pathlib import Path

from ..data.folders import ROW_FORMATS, data_files
from ..data.text import plain_suffix
from ..errors import SlpnError
from ..outputs import STANDARD_STREAM, check_output_file
from .job import Job
from .sources import OTHER_FILE_TYPES, TextSource


def plan_jobs(source: TextSource, output: Path, *, overwrite: bool, as_text: bool) -> list[Job]:
    """A folder gives one job per file. `as_text` says that lines of text can be written as such."""
    pairs = [(source, output)]
    if source.path.is_dir():
        folder, target = source.path.resolve(), output.resolve()
        if target.is_relative_to(folder) or target.is_file() or output == STANDARD_STREAM:
            raise SlpnError(f"The output must be a folder outside {source.path}, unlike {output}.")
        files = [
            replace(source, path=p) for p in data_files(folder, of_any_type=bool(source.format))
        ]
        pairs = [(file, target / _name(file, folder, as_text)) for file in files]
        if len({path for _, path in pairs}) < len(pairs):
            raise SlpnError(f"{folder} holds both NAME and NAME.jsonl. Rename one of them.")
    inputs = {file.path.resolve() for file, _ in pairs}
    for file, path in pairs:
        if path != STANDARD_STREAM:
            check_output_file(path, [file.path, *({path.resolve()} & inputs)])
        file.check()
    return [
        Job(file, path, _kind(file, path, as_text), overwrite=overwrite) for file, path in pairs
    ]


def _name(file: TextSource, folder: Path, as_text: bool) -> Path:
    """The input's own name, if the output can have the input's format."""
    name = file.path.relative_to(folder)
    keeps_format = ROW_FORMATS.get(plain_suffix(name)) == file.kind
    is_kept = keeps_format and (as_text or file.kind != "text")
    return name if is_kept else name.with_name(f"{name.name}.jsonl")


def _kind(source: TextSource, output: Path, as_text: bool) -> str:
    suffix = plain_suffix(output)
    kind = ROW_FORMATS.get(suffix, "jsonl")
    if kind == "text" and not as_text:
        return "jsonl"
    if suffix in (*OTHER_FILE_TYPES, ".conll", ".html") or output.name.endswith(".parquet.gz"):
        raise SlpnError(f"Cannot write {output}. Write .jsonl, .csv, .tsv or .parquet.")
    if kind in ("parquet", "text") and source.kind != kind:
        raise SlpnError(f"Only {suffix} input can be written as {suffix}. Write a .jsonl file.")
    return kind
