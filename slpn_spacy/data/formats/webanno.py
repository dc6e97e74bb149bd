"""WebAnno TSV 3, which INCEpTION writes too. A file is one document."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from ...errors import SlpnError
from ..annotation_file import AnnotationFile
from ..records import UNKNOWN_LABEL, Entity, ReadOptions, Record, token_ranges
from ..spacing import spaced

_ROW = re.compile(r"\d+-\d+(\.\d+)?\t(\d{1,12})-(\d{1,12})\t")
_ESCAPED = re.compile(r"\\(->|[][|_;*\\tnr])")
_VALUE = re.compile(r"((?:\\.|[^|\[\\])++)(?:\[(\d+)\])?")
_CONTROLS = {"t": "\t", "n": "\n", "r": "\r"}
_FIRST_FEATURE = 3


@dataclass
class _Sentence:
    line: int
    text: list[str] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)


def claims(file: AnnotationFile) -> bool:
    return file.first_line.startswith("#FORMAT=WebAnno TSV 3")


def read(file: AnnotationFile, options: ReadOptions) -> Iterator[Record]:
    sentences = list(_sentences(file))
    column, default = _label_column(file, sentences, options)
    merged: list[_Sentence] = []
    for sentence in sentences:
        edges = (merged[-1].rows[-1], sentence.rows[0]) if merged else ()
        ids = [{id for _, id in _values(row, column) if id} for row in edges]
        if ids and ids[0] & ids[1]:  # A span goes on into this sentence.
            merged[-1].text += sentence.text
            merged[-1].rows += sentence.rows
        else:
            merged.append(sentence)
    return (_record(sentence, column, default, file.name) for sentence in merged)


def _sentences(file: AnnotationFile) -> Iterator[_Sentence]:
    sentence = _Sentence(1)
    for number, line in enumerate(file.lines, 1):
        line = line.rstrip("\r\n")
        if line.startswith("#Text="):
            if sentence.rows:
                yield sentence
            if sentence.rows or not sentence.text:
                sentence = _Sentence(number)
            sentence.text.append(_unescaped(line.removeprefix("#Text=")))
        elif _ROW.match(line):
            sentence.rows.append(line.split("\t"))
        elif line.strip() and not line.startswith("#"):
            raise SlpnError(
                f"{file.name}, line {number}: {line!r:.80} is not a row of WebAnno TSV."
            )
    if sentence.rows:
        yield sentence


def _label_column(
    file: AnnotationFile, sentences: list[_Sentence], options: ReadOptions
) -> tuple[int, str]:
    """The column, and the label of a span that has no value in it."""
    features = []
    for line in file.lines:
        if line.startswith("#T_SP="):
            layer, *names = line.strip().removeprefix("#T_SP=").split("|")
            features += [(layer, name) for name in names or [""]]
    columns = dict(enumerate(features, _FIRST_FEATURE))
    if options.tag_column:
        chosen = [options.tag_column - 1]
    else:
        usable = [
            index
            for index, (layer, name) in columns.items()
            if (layer.endswith(".NamedEntity") or ".dkpro." not in layer)
            and name != "identifier"
            and any(_values(row, index) for sentence in sentences for row in sentence.rows)
        ]
        named = [i for i in usable if columns[i][1].lower() in ("value", "label", "type")]
        built_in = [i for i in named if columns[i][0].endswith(".NamedEntity")]
        chosen = built_in or (named if len({columns[i][0] for i in usable}) == 1 else []) or usable
    if len(chosen) > 1:
        listed = ", ".join(f"{i + 1} is {'|'.join(columns[i])}" for i in chosen)
        raise SlpnError(f"{file.name} has several layers: {listed}. Choose one with --tag-column.")
    if not chosen:
        if columns and not any(".dkpro." not in c[0] or "NamedE" in c[0] for c in columns.values()):
            raise SlpnError(f"{file.name} has no layer of entities. Choose one with --tag-column.")
        return -1, UNKNOWN_LABEL
    layer, name = columns.get(chosen[0], ("", "value"))
    return chosen[0], UNKNOWN_LABEL if name else layer.rpartition(".")[2]


def _values(row: list[str], column: int) -> list[tuple[str, str]]:
    """Each span's label and id. A span on one token needs no id."""
    cell = row[column].strip() if 0 <= column < len(row) else "_"
    return [] if cell == "_" else _VALUE.findall(cell)


def _record(sentence: _Sentence, column: int, default: str, source: str) -> Record:
    origin = f"{source}, line {sentence.line}"
    tokens = [_unescaped(row[2]).strip() for row in sentence.rows if "." not in row[0]]
    text = "\n".join(sentence.text)
    ranges = token_ranges(text, tokens)
    if ranges is None:
        text, ranges = spaced(tokens)
    places = iter(ranges)
    spans: dict[object, Entity] = {}
    token = (0, 0)
    token_offset = 0
    for number, row in enumerate(sentence.rows):
        offset = int(row[1].partition("-")[0])
        if "." in row[0]:  # A part of the token before it. Offsets count UTF-16 units.
            units = text[token[0] : token[1]].encode("utf-16-le")[: 2 * (offset - token_offset)]
            start = token[0] + len(units.decode("utf-16-le", "ignore"))
            end = start + len(_unescaped(row[2]))
        else:
            start, end = token = next(places)
            token_offset = offset
        for value, id in _values(row, column):
            key = id or (number, value)
            label = default if value == "*" else _unescaped(value)
            spans[key] = Entity(spans[key].start if key in spans else start, end, label)
    return Record(text, list(spans.values()), origin, [t for t in tokens if t], document="1")


def _unescaped(text: str) -> str:
    return _ESCAPED.sub(lambda m: _CONTROLS.get(m[1], m[1]), text) if "\\" in text else text
