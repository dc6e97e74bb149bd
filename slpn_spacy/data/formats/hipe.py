"""The TSV of the HIPE shared tasks. Its MISC column ends sentences and gives the spacing."""

import re
from collections.abc import Iterator

from ...errors import SlpnError
from ..annotation_file import AnnotationFile
from ..records import ReadOptions, Record
from ..tagged import TagParser

_DOCUMENT = re.compile(r"# *(?:\w+:)?document_id *=")
_TAGS = "NE-COARSE-LIT"


def claims(file: AnnotationFile) -> bool:
    return _header(file)[:2] == ["TOKEN", _TAGS]


def _header(file: AnnotationFile) -> list[str]:
    line = next((line for line in file.lines if line.strip() and line[0] != "#"), "")
    return line.upper().split()


def read(file: AnnotationFile, options: ReadOptions) -> Iterator[Record]:
    header = _header(file)
    column = options.tag_column - 1 if options.tag_column else header.index(_TAGS)
    sentences: list[tuple[int, list[tuple[int, str, str, str]]]] = []
    document, ended = 0, True
    for number, line in enumerate(file.lines, 1):
        cells = line.rstrip("\r\n").split("\t")
        if _DOCUMENT.match(line):
            document, ended = document + 1, True
        elif line.isspace():
            ended = True
        elif (line[0] != "#" or any(cells[1:])) and [c.strip() for c in cells[:2]] != header[:2]:
            if len(cells) <= column:
                raise SlpnError(f"{file.name}, line {number}: the row {cells[0]!r:.60} has no tag.")
            tag = cells[column].strip()
            # Sentences were found by a program, which may have cut an entity.
            if ended and not (tag[:2] == "I-" and sentences and sentences[-1][0] == document):
                sentences.append((document, []))
            misc = cells[-1]
            sentences[-1][1].append((number, cells[0], tag, "" if "NoSpaceAfter" in misc else " "))
            ended = "EndOfSentence" in misc
    parser = TagParser((row[2] for _, rows in sentences for row in rows), options)
    for document, rows in sentences:
        lines, tokens, tags, _ = zip(*rows, strict=True)
        text = "".join(token + space for _, token, _, space in rows).strip()
        record = parser.record(tokens, tags, file.name, lines, text)
        record.document = str(document)
        yield record
