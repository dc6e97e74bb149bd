from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from ..errors import SlpnError
from ..progress import say
from . import options

SOME_ROWS_FAILED = 3


def annotate(
    model: options.Model,
    source: Annotated[
        Path, Argument(metavar="INPUT", help="A file, a folder of JSONL or Parquet files, or -.")
    ],
    output: Annotated[Path, Option("--output", "-o", help="A JSONL file; a folder for a folder.")],
    input_format: Annotated[
        str | None, Option("--format", help="text, jsonl, csv or parquet; by default, by its name.")
    ] = None,
    text_field: Annotated[str, Option(help="The field or column that holds the text.")] = "text",
    overwrite: Annotated[bool, Option("--overwrite", help="Start again, not resume.")] = False,
    ray: Annotated[
        str | None, Option(metavar="ADDRESS", help="Work on this Ray cluster: HOST:PORT or auto.")
    ] = None,
    gpu: options.Gpu = -1,
    encoding: options.Encoding = "utf-8",
) -> None:
    """Label a collection, a row per input, in order. The same command resumes a stopped run.

    The exit status is 3 if the run finished but some rows could not be read.
    """
    from ..bulk.plan import plan_jobs
    from ..bulk.sources import Source

    if ray is not None and not source.is_dir():
        raise SlpnError("With --ray, the input is a folder of JSONL or Parquet files.")
    jobs = plan_jobs(Source(source, input_format, text_field, encoding), output)
    for job in jobs if overwrite else ():
        job.restart()
    if ray is not None:
        from ..bulk.cluster import run_on_ray

        results = run_on_ray(ray, model, jobs, gpu)
    else:
        from ..bulk.annotator import Annotator

        annotator = Annotator(model, gpu)
        results = [job.run(annotator) for job in jobs]
    print(f"{output} has all {sum(result.rows for result in results):,} rows.")
    if bad := sum(result.bad_rows for result in results):
        say(f"{bad:,} of them could not be annotated, and give the cause as `slpn_error`:")
        errors = [
            f"{j.source.path}, {e}"
            for j, r in zip(jobs, results, strict=True)
            for e in r.first_errors
        ]
        for error in errors[:10]:
            say(f"  {error}")
        raise Exit(SOME_ROWS_FAILED)
