from typing import Annotated

from typer import Option

from ..data.formats import docbin
from ..data.records import ReadOptions
from ..data.split import labels_to_leave_out, split_records
from ..outputs import check_output_file, write_files
from . import options
from .no_torch import torch_hidden


@options.reads_labels
@torch_hidden()
def split(
    files: options.Files,
    output: options.OutputFolder,
    leave_out: Annotated[
        str, Option(help="Labels to keep out of train and dev: A,B or a count of the rarest.")
    ] = "none",
    seed: options.Seed = 0,
    lang: options.Lang = "en",
    overwrite: options.Overwrite = False,
    *,
    reading: ReadOptions,
) -> None:
    """Pool the files and cut them into train.spacy, dev.spacy and test.spacy."""
    records = options.read_labels(files, reading)
    labels = labels_to_leave_out(records, leave_out)
    parts = split_records(records, labels, seed)._asdict()
    for name in parts:
        check_output_file(output / f"{name}.spacy", files)
    contents = {output / f"{name}.spacy": docbin.write(part, lang) for name, part in parts.items()}
    write_files(contents, overwrite=overwrite)
    print(", ".join(f"{name}: {len(part):,} sentences" for name, part in parts.items()))
    print(f"Left out of train and dev: {', '.join(labels) or 'nothing'}")
