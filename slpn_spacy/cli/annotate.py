from typing import TYPE_CHECKING

from . import bulk, options

if TYPE_CHECKING:
    from ..bulk.worker import RowWorker


def annotate(
    model: options.Model,
    source: bulk.Input,
    output: bulk.Output,
    input_format: bulk.Format = None,
    text_field: bulk.TextField = "text",
    quoting: bulk.Quoting = "auto",
    overwrite: options.Overwrite = False,
    ray: bulk.Ray = None,
    gpu: options.Gpu = -1,
    encoding: options.Encoding = "utf-8",
) -> None:
    """Label a collection, a row per input, in order. The same command resumes a stopped run.

    The exit status is 3 if the run finished but some rows could not be read.
    """
    from ..bulk.sources import TextSource

    texts = TextSource(source, input_format, text_field, encoding, quoting)
    fate = "could not be annotated, and give the cause as `slpn_error`"
    bulk.run_jobs(
        texts, output, _annotator, model, gpu=gpu, ray=ray, overwrite=overwrite, bad_rows=fate
    )


def _annotator(model: str, gpu: int) -> "RowWorker":
    from ..bulk.annotator import Annotator

    return Annotator(model, gpu)
