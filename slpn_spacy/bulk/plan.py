"""Which files an annotation run reads and writes."""

from dataclasses import replace
from pathlib import Path

from ..errors import SlpnError
from ..outputs import check_output_file
from .job import Job
from .sources import Source


def data_files(folder: Path) -> list[Path]:
    """The JSONL and Parquet files in a folder and below it, less the hidden ones."""
    files = [
        path
        for path in sorted(folder.rglob("*"))
        if path.suffix in (".jsonl", ".ndjson", ".parquet")
        and path.is_file()
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    ]
    if not files:
        raise SlpnError(f"{folder} holds no .jsonl or .parquet files.")
    return files


def plan_jobs(source: Source, output: Path) -> list[Job]:
    """A folder gives one job per file, and each output has its input's name and format."""
    if not source.path.is_dir():
        if output.suffix == ".parquet" and source.kind != "parquet":
            raise SlpnError("Only Parquet input can be written as Parquet. Write a .jsonl file.")
        jobs = [Job(source, output)]
    else:
        folder, target = source.path.resolve(), output.resolve()
        if target.is_relative_to(folder) or target.is_file():
            raise SlpnError(f"The output must be a folder outside {source.path}, unlike {output}.")
        paths = data_files(folder)
        jobs = [
            Job(replace(source, path=path), target / path.relative_to(folder)) for path in paths
        ]
    for job in jobs:
        check_output_file(job.output, [job.source.path])
        job.source.check()
    return jobs
