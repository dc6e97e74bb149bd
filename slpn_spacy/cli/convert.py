from ..data.formats import WRITERS
from ..data.records import ReadOptions
from ..data.summary import summarise
from ..errors import SlpnError
from ..outputs import check_output_file, write_files
from . import options
from .no_torch import torch_hidden


@options.reads_labels
@torch_hidden()
def convert(
    files: options.Files,
    output: options.OutputFile,
    lang: options.Lang = "en",
    overwrite: options.Overwrite = False,
    *,
    reading: ReadOptions,
) -> None:
    """Convert annotation files to one .spacy, .jsonl or .conll file."""
    check_output_file(output, files)
    if output.suffix not in WRITERS:
        raise SlpnError(f"The output's name must end in {', '.join(WRITERS)}, unlike {output}.")
    records = options.read_labels(files, reading)
    write_files({output: WRITERS[output.suffix](records, lang)}, overwrite=overwrite)
    print(summarise(records))
