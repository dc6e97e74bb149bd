from ..data.summary import summarise
from ..errors import SlpnError
from ..outputs import check_output_file
from . import options


def convert(
    files: options.Files,
    output: options.OutputFile,
    lang: options.Lang = "en",
    encoding: options.Encoding = "utf-8",
    tag_names: options.TagNames = "",
    tag_column: options.TagColumn = None,
    keep_longest: options.KeepLongest = False,
) -> None:
    """Convert annotation files to one DocBin."""
    check_output_file(output, files)
    if output.suffix != ".spacy":
        raise SlpnError(f"spaCy reads a DocBin only if its name ends in .spacy, unlike {output}.")
    records = options.Reader(encoding, tag_names, tag_column, keep_longest)(files)
    from ..data.docbin import blank_language, write_docbin

    write_docbin(records, output, blank_language(lang))
    print(summarise(records))
