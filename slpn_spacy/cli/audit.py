from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from typer import Option

from ..data.formats import WRITERS
from ..data.records import ReadOptions, Record
from ..errors import SlpnError
from ..outputs import check_output_file, refuse_existing, write_files
from . import options
from .review import Format


@options.reads_labels
def audit(
    files: options.Files,
    output: options.OutputFile,
    top: Annotated[int, Option(min=1, help="How many passages to pick.")] = 100,
    output_format: Format = None,
    apply: Annotated[
        list[Path] | None,
        Option(help="Checked passages. Write the data with their labels, instead of auditing it."),
    ] = None,
    encoder: Annotated[
        str | None, Option(help="The encoder that reads the text; all-MiniLM-L6-v2 by default.")
    ] = None,
    seed: options.Seed = 0,
    lang: options.Lang = "en",
    overwrite: options.Overwrite = False,
    *,
    reading: ReadOptions,
) -> None:
    """Rank the likeliest mistakes in labelled data, and suggest their fixes."""
    from ..review.formats import queue_files, queue_format
    from ..review.page import review_page

    check_output_file(output, [*files, *(apply or ())])
    if not overwrite:
        refuse_existing(output)
    chosen = queue_format(output, output_format)
    records = options.read_labels(files, reading)
    if apply:
        _apply(records, options.read_labels(apply, ReadOptions()), output, lang)
        return
    from ..components.ner import DEFAULT_ENCODER
    from ..review.audit.findings import one_of_each, suspects
    from ..review.audit.probed import probe

    probed = probe(records, encoder or DEFAULT_ENCODER, lang, seed)
    queue = one_of_each(suspects(records, probed))[:top]
    if not queue:
        print("No label is in doubt, so nothing was written.")
        return
    summary = (
        f"The {len(queue):,} passages of {len(records):,} texts that most likely hold a mistake."
    )

    def page() -> str:
        return review_page(queue, probed.labels, title="Audit", summary=summary, path=output)

    written = queue_files(queue, probed.labels, output, chosen, page)
    write_files(written, overwrite=overwrite)
    print(summary, f"Wrote {' and '.join(map(str, written))}", sep="\n")


def _apply(records: Sequence[Record], checked: Sequence[Record], output: Path, lang: str) -> None:
    from ..review.audit.applying import corrected

    if output.suffix not in WRITERS:
        raise SlpnError(f"The output's name must end in {', '.join(WRITERS)}, unlike {output}.")
    mended, changes = corrected(records, checked)
    write_files({output: WRITERS[output.suffix](mended, lang)}, overwrite=True)
    print(f"Wrote {len(mended):,} texts to {output}, with new labels in {changes:,} passages.")
