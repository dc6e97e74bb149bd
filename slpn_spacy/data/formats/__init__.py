"""One file per format. Each has `claims`, which says whether a file is its own, and `read`."""

from collections.abc import Callable, Iterable, Sequence
from typing import Protocol

from ...errors import SlpnError
from ..annotation_file import AnnotationFile
from ..records import ReadOptions, Record
from . import (
    annotated,
    brat,
    columns,
    conll,
    conllu,
    dataturks,
    docbin,
    doccano,
    gliner,
    hf_pipeline,
    hipe,
    label_studio,
    label_studio_min,
    ner_annotator,
    presidio,
    prodigy,
    rasa,
    review_csv,
    spans,
    tags,
    webanno,
)


class Format(Protocol):
    def claims(self, file: AnnotationFile) -> bool: ...

    def read(self, file: AnnotationFile, options: ReadOptions) -> Iterable[Record]: ...


_OF_LINES: dict[str, Format] = {
    "columns": columns,
    "conllu": conllu,
    "hipe": hipe,
    "webanno": webanno,
    "brat": brat,
    "review-csv": review_csv,
}
_OF_OBJECTS: dict[str, Format] = {
    "spans": spans,
    "tags": tags,
    "annotated": annotated,
    "label-studio": label_studio,
    "label-studio-min": label_studio_min,
    "doccano": doccano,
    "prodigy": prodigy,
    "hf-pipeline": hf_pipeline,
    "ner-annotator": ner_annotator,
    "dataturks": dataturks,
    "gliner": gliner,
    "presidio": presidio,
}
FORMATS: dict[str, Format] = {**_OF_LINES, **_OF_OBJECTS, "rasa": rasa, "docbin": docbin}
_GENERAL = ("columns", "spans")
"""These yield to any other format that claims the file."""

WRITERS: dict[str, Callable[[Sequence[Record], str], bytes]] = {
    ".spacy": docbin.write,
    ".jsonl": spans.write,
    ".conll": conll.write,
}
"""By suffix. Each takes the records and the tokenizer's language."""


def choose_format(file: AnnotationFile, options: ReadOptions) -> str | None:
    """The format's name, or None for an empty file.

    One --input-format serves all of a command's files. So it is passed over where it cannot
    apply, and in a file of predictions that settles its own format.
    """
    asked = options.input_format
    if asked is not None and asked not in FORMATS:
        raise SlpnError(f"There is no --input-format {asked!r}. Choose from {', '.join(FORMATS)}.")
    if docbin.claims(file):
        return "docbin"
    if not file.objects and not file.first_line and not brat.claims(file):
        return None
    if options.predictions and annotated.claims(file):
        return "annotated"
    claimants = [name for name, format in FORMATS.items() if format.claims(file)]
    claimants = [name for name in claimants if name not in _GENERAL] or claimants
    applies = asked not in ("docbin", *(_OF_LINES if file.objects else _OF_OBJECTS))
    if asked and applies and not (options.predictions and len(claimants) == 1):
        return asked
    if len(claimants) == 1:
        return claimants[0]
    if claimants:
        raise SlpnError(
            f"{file.name} may be {' or '.join(claimants)}. Name it with --input-format."
        )
    found = f" Its rows have {', '.join(sorted(file.keys))[:200]}." if file.keys else ""
    raise SlpnError(
        f"{file.name} is in no known format: it has no list of 'spans' beside a 'text', and no "
        f"'tags' beside 'tokens'.{found} --input-format takes {', '.join(FORMATS)}."
    )
