"""The TSV of the HIPE shared tasks. Its MISC column ends sentences and gives the spacing."""

import re
from collections.abc import Iterator

from ...errors import SlpnError
from ..annotation_file import AnnotationFile
from ..cells import split_plain
from ..records import ReadOptions, Record
from ..tagged import TagParser

_DOCUMENT = re.compile(r'"?# *(?:\w+:)?document_id *=')
_TOKEN, _TAGS = "TOKEN", "NE-COARSE-LIT"


def claims(file: AnnotationFile) -> bool:
    return {_TOKEN, _TAGS} <= {*_header(file)}


def _header(file: AnnotationFile) -> list[str]:
    rows = (line for line in file.lines if line.strip())
    line = next((line for line in rows if line[0] != "#" or "global.columns" in line), "")
    return re.findall(r"[\w-]+", line.upper().rpartition("=")[2])


def read(file: AnnotationFile, options: ReadOptions) -> Iterator[Record]:
    header = _header(file)
    token = header.index(_TOKEN) if _TOKEN in header else 0
    column = options.tag_column - 1 if options.tag_column else header.index(_TAGS)
    sentences: list[tuple[int, list[tuple[int, str, str, str]]]] = []
    document, ended = 0, True
    for (number, cells), line in zip(split_plain(file.lines), file.lines, strict=True):
        if _DOCUMENT.match(line):
            document, ended = document + 1, True
        elif not any(cells):
            ended = True
        elif cells[0][:1] != "#" or ("\t" in line and any(cells[1:])):
            if len(cells) <= max(column, token):
                raise SlpnError(f"{file.name}, line {number}: the row {cells[0]!r:.60} has no tag.")
            tag = cells[column].strip()
            if tag.upper() == header[column]:
                continue
            # Sentences were found by a program, which may have cut an entity.
            if ended and not (tag[:2] == "I-" and sentences and sentences[-1][0] == document):
                sentences.append((document, []))
            space = "" if "NoSpaceAfter" in line else " "
            sentences[-1][1].append((number, cells[token], tag, space))
            ended = "EndOfSentence" in line
    parser = TagParser((row[2] for _, rows in sentences for row in rows), options)
    for document, rows in sentences:
        lines, tokens, tags, _ = zip(*rows, strict=True)
        text = "".join(token + space for _, token, _, space in rows).strip()
        record = parser.record(tokens, tags, file.name, lines, text)
        record.document = str(document)
        yield record
