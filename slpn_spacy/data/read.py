"""Any supported annotation file to records."""

import gc
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..errors import SlpnError
from .annotation_file import AnnotationFile
from .formats import FORMATS, annotated, choose_format
from .formats.brat import annotation_path
from .gate import CUT_WORDS, checked
from .offsets import is_span
from .records import ReadOptions, Record
from .sheets import parsed_list

_TAG_IN_A_ROW = re.compile(r"^(?!#).*[\s,;=|][BI]-[A-Z]{2}")
_TELLING_CUTS = 5


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Reading makes millions of objects that stay. Collecting them would double its time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@_collector_paused()
def read_files(paths: Iterable[Path], options: ReadOptions | None = None) -> list[Record]:
    """The records of the files, in order. A folder stands for its DocBin and brat files."""
    options, paths = options or ReadOptions(), list(paths)
    given = set(paths)
    records: list[Record] = []
    for path in paths:
        named = annotation_path(path)
        if named != path and named in given:
            continue
        before = len(records)
        inside = (p for p in sorted(path.rglob("*")) if p.suffix in (".spacy", ".ann"))
        for file in inside if path.is_dir() else [named]:
            for part in _parts(file, options):
                records += read_records(part, options)
        if len(records) == before:
            skipped = "".join(f" {count} {note}." for note, count in options.notes.items())
            raise SlpnError(f"{path} holds no sentences.{skipped}")
    if len({record.document for record in records}) == 1 and paths[0].suffix != ".spacy":
        for record in records:
            record.document = None
    return records


def _parts(path: Path, options: ReadOptions) -> Iterable[AnnotationFile]:
    if options.predictions and annotated.is_jsonl_output(path, options.encoding):
        return annotated.parts(path, options.encoding)
    return [AnnotationFile.open(path, options.encoding)]


def read_records(file: AnnotationFile, options: ReadOptions) -> list[Record]:
    """The records of one file, through the gate."""
    name = choose_format(file, options)
    if name is None:
        return []
    cut_before = options.notes[CUT_WORDS]
    try:
        records = [checked(record, options) for record in FORMATS[name].read(file, options)]
    except (AttributeError, LookupError, RecursionError, TypeError) as error:
        raise SlpnError(
            f"{file.name} is not laid out as the format {name} is ({error!r:.80}). If it has "
            "another, name that with --input-format."
        ) from None
    if name != options.input_format and not options.predictions:
        _refuse_other_offsets(records, options.notes[CUT_WORDS] - cut_before, file, name)
    marked = any(record.entities or record.unannotated for record in records)
    if records and not marked and name not in (options.input_format, "annotated", "review-csv"):
        _refuse_unread_annotations(file, name)
    _name_documents(records, file, lone_counts=name in ("docbin", "webanno"))
    return records


def row_prediction(fields: Mapping[str, Any], text_field: str) -> Record:
    """The spans that one row carries, in any format's layout. A CSV has them as text."""
    row = {k: parsed_list(v) if isinstance(v, str) else v for k, v in fields.items()}
    if (text := fields.get(text_field)) is not None:
        row |= {text_field: text, "text": text}
    file = AnnotationFile("the row", objects=[("the row", row)])
    records = read_records(file, ReadOptions(predictions=True))
    if len(records) != 1 or text not in (None, records[0].text):
        raise SlpnError("the row has no list of spans for its text")
    return records[0]


def _refuse_other_offsets(records: list[Record], cut: int, file: AnnotationFile, name: str) -> None:
    """People mark whole words, so where most spans cut one, the offsets mean something else."""
    spans = sum(len(record.entities) for record in records)
    if cut >= _TELLING_CUTS and cut > spans / 2:
        raise SlpnError(
            f"{file.name}: {cut:,} of its {spans:,} spans cut a word. Offsets must count "
            "characters, not tokens or bytes, and a span's end is exclusive. If they are right, "
            f"confirm with --input-format {name}."
        )


def _refuse_unread_annotations(file: AnnotationFile, name: str) -> None:
    places = [origin for origin, row in file.objects if _holds_span(row)]
    places += [
        f"{file.name}, line {number}"
        for number, line in enumerate(file.lines, 1)
        if "-" in line and _TAG_IN_A_ROW.match(line)
    ]
    if places:
        raise SlpnError(
            f"{places[0]} seems to hold annotations, but as {name} the file has no entities. Name "
            "its format with --input-format, or its column of tags with --tag-column."
        )


def _holds_span(row: Any) -> bool:
    waiting = [row]
    while waiting:
        value = waiting.pop()
        if isinstance(value, dict):
            if is_span(value):
                return True
            if value.get("answer", "accept") == "accept":  # Not what a person turned down.
                waiting += [v for k, v in value.items() if k not in ("predictions", "prediction")]
        elif isinstance(value, list):
            if is_span(value) and isinstance(value[2], str):
                return True
            waiting += value
    return False


def _name_documents(records: list[Record], file: AnnotationFile, *, lone_counts: bool) -> None:
    """Make the ids unique to the file. Marks that delimit just one document say nothing."""
    sizes = Counter(record.document for record in records)
    prefix = file.path.resolve() if file.path else file.name
    names = {
        key: f"{prefix}#{key}"
        for key, size in sizes.items()
        if key is not None and size > 1 and (lone_counts or len(sizes) > 1)
    }
    for record in records:
        record.document = names.get(record.document or "")
