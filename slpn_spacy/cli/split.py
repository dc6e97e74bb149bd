from contextlib import ExitStack
from typing import Annotated

from typer import Option

from ..data.split import labels_to_leave_out, split_records
from ..outputs import check_output_file, staged
from . import options


def split(
    files: options.Files,
    output: options.OutputFolder,
    leave_out: Annotated[
        str, Option(help="Labels to keep out of train and dev: A,B or a count of the rarest.")
    ] = "none",
    seed: options.Seed = 0,
    lang: options.Lang = "en",
    encoding: options.Encoding = "utf-8",
    tag_names: options.TagNames = "",
    tag_column: options.TagColumn = None,
    keep_longest: options.KeepLongest = False,
) -> None:
    """Pool the files and cut them into train.spacy, dev.spacy and test.spacy."""
    records = options.Reader(encoding, tag_names, tag_column, keep_longest)(files)
    labels = labels_to_leave_out(records, leave_out)
    parts = split_records(records, labels, seed)._asdict()
    for name in parts:
        check_output_file(output / f"{name}.spacy", files)
    from ..data.docbin import blank_language, write_docbin

    nlp = blank_language(lang)
    with ExitStack() as stack:
        for name, part in parts.items():
            write_docbin(part, stack.enter_context(staged(output / f"{name}.spacy")), nlp)
    print(", ".join(f"{name}: {len(part):,} sentences" for name, part in parts.items()))
    print(f"Left out of train and dev: {', '.join(labels) or 'nothing'}")
