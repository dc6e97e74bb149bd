from typing import TYPE_CHECKING, Annotated

from typer import Option

from ..errors import SlpnError
from . import bulk, options

if TYPE_CHECKING:
    from ..bulk.worker import RowWorker


def redact(
    model: options.Model,
    source: bulk.Input,
    output: bulk.Output,
    keep: Annotated[
        list[str] | None,
        Option(help="Other fields to carry, such as id,date. The rest are dropped."),
    ] = None,
    placeholder: Annotated[str, Option(help="What stands for a masked stretch.")] = "[REDACTED]",
    target_recall: Annotated[
        float | None, Option(help="The share of entities to mask whole; by default, the model's.")
    ] = None,
    input_format: bulk.Format = None,
    text_field: bulk.TextField = "text",
    quoting: bulk.Quoting = "auto",
    overwrite: options.Overwrite = False,
    ray: bulk.Ray = None,
    gpu: options.Gpu = -1,
    encoding: options.Encoding = "utf-8",
) -> None:
    """Mask what the recall promise covers, and its other mentions. The same command resumes.

    The exit status is 3 if the run finished but some rows were withheld.
    """
    from ..bulk.sources import TextSource

    kept = list(dict.fromkeys(options.comma_list(",".join(keep or ()))))
    if ours := [name for name in (*kept, text_field) if name.startswith("slpn_")]:
        raise SlpnError(f"The field {ours[0]} is one of slpn's own, and cannot be carried.")

    def redactor(model: str, gpu: int) -> "RowWorker":
        from ..bulk.redactor import Redactor

        return Redactor(model, gpu, keep=kept, placeholder=placeholder, recall=target_recall)

    texts = TextSource(source, input_format, text_field, encoding, quoting, kept, private=True)
    fate = "could not be processed, and were withheld"
    bulk.run_jobs(
        texts, output, redactor, model, gpu=gpu, ray=ray, overwrite=overwrite, bad_rows=fate
    )
