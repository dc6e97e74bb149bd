"""What `annotate` and `redact` share."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from ..errors import SlpnError
from ..progress import say

if TYPE_CHECKING:
    from ..bulk.sources import TextSource
    from ..bulk.worker import RowWorker

SOME_ROWS_FAILED = 3
_ERRORS_SHOWN = 10

Input = Annotated[Path, Argument(metavar="INPUT", help="A file, a folder of files, or -.")]
Output = Annotated[
    Path, Option("--output", "-o", help="A .jsonl, .csv, .tsv or .parquet file, a folder, or -.")
]
Format = Annotated[
    str | None,
    Option("--format", help="The input's: text, jsonl, csv, tsv or parquet; by default, by name."),
]
TextField = Annotated[str, Option(help="The field or column that holds the text.")]
Quoting = Annotated[str, Option(help="In CSV and TSV: auto, csv, or none if quotes are text.")]
Ray = Annotated[
    str | None, Option(metavar="ADDRESS", help="Work on this Ray cluster: HOST:PORT or auto.")
]


def run_jobs(
    source: "TextSource",
    output: Path,
    make_worker: Callable[[str, int], "RowWorker"],
    model: str,
    *,
    gpu: int,
    ray: str | None,
    overwrite: bool,
    bad_rows: str,
) -> None:
    """`bad_rows` says what became of the rows that failed."""
    from ..bulk.drift_report import run_summary
    from ..bulk.plan import plan_jobs

    if ray is not None and not source.path.is_dir():
        raise SlpnError("With --ray, the input is a folder of files.")
    jobs = plan_jobs(source, output, overwrite=overwrite, as_text=source.private)
    if ray is not None:
        from ..bulk.cluster import run_on_ray

        results = run_on_ray(ray, make_worker, model, jobs, gpu)
    else:
        worker = make_worker(model, gpu)
        results = [job.run(worker) for job in jobs]
    report = say if jobs[0].streams else print
    report(f"{output} has all {sum(result.rows for result in results):,} rows.")
    readable = not (jobs[0].streams or source.private)
    report(run_summary([r.drift for r in results], model, str(output) if readable else None))
    if bad := sum(result.bad_rows for result in results):
        say(f"{bad:,} of them {bad_rows}:")
        pairs = zip(jobs, results, strict=True)
        errors = [f"{job.source.path}, {e}" for job, result in pairs for e in result.first_errors]
        for error in errors[:_ERRORS_SHOWN]:
            say(f"  {error}")
        raise Exit(SOME_ROWS_FAILED)
