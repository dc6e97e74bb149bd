from ..data.records import ReadOptions
from ..data.summary import summarise
from ..errors import SlpnError
from ..outputs import check_output_file, write_files
from . import options


@options.reads_labels
def convert(
    files: options.Files,
    output: options.OutputFile,
    lang: options.Lang = "en",
    overwrite: options.Overwrite = False,
    *,
    reading: ReadOptions,
) -> None:
    """Convert annotation files to one DocBin."""
    check_output_file(output, files)
    if output.suffix != ".spacy":
        raise SlpnError(f"spaCy reads a DocBin only if its name ends in .spacy, unlike {output}.")
    records = options.read_labels(files, reading)
    from ..data.docbin import blank_language, docbin_bytes

    write_files({output: docbin_bytes(records, blank_language(lang))}, overwrite=overwrite)
    print(summarise(records))
