"""Files with one token per row: CoNLL and its relatives, TSV and CSV."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from ...errors import SlpnError
from ..annotation_file import AnnotationFile
from ..cells import NumberedCells, find_header, split_rows
from ..layout import Layout, found_layout, named_layout
from ..records import ReadOptions, Record
from ..tagged import PREFIXED, UNANNOTATED, TagParser, looks_like_tag

DOCUMENT_MARK = "-DOCSTART-"
_NEW_DOCUMENT = re.compile(r"# ?(newdoc\b|(doc|document)[_ ]?id ?[=:]|begin document)")
_COMMENT = re.compile(r"# ?[\w.:-]+( id)? ?= |#(id|text)=")
_LABEL_STUDIO_FILLERS = ["-X-", "_"]
_ROWS_SAMPLED = 20_000


@dataclass(slots=True)
class _Sentence:
    document: str
    text: str | None
    lines: list[int] = field(default_factory=list)
    tokens: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)


def claims(file: AnnotationFile) -> bool:
    return bool(file.lines)


def read(file: AnnotationFile, options: ReadOptions) -> Iterator[Record]:
    rows = split_rows(file.lines, file.name)
    index, header = find_header(rows)
    names = rows[index][1] if header else None  # Joined files repeat their header.
    rows = [
        # Without a header, several tabs in a row only line the columns up.
        (line, [cell.strip(" ") for cell in cells if header or cell])
        for line, cells in rows[index + 1 :]
        if cells != names
    ]
    sample = (cells for line, cells in rows[:_ROWS_SAMPLED] if not _is_mark(cells, file, line))
    blocks = [list(block) for filled, block in groupby(sample, bool) if filled]
    if not blocks:
        return
    if header:
        layout = named_layout(blocks, header, options)
    else:
        layout = found_layout(blocks, file.name, options)
    tags = (c[layout.tag :][:1] for block in blocks for c in block if c[0][:1] != "#")
    sentences = list(_sentences(rows, layout, file, {tag[0] for tag in tags if tag}))
    parser = TagParser((tag for sentence in sentences for tag in sentence.tags), options)
    for s in sentences:
        record = parser.record(s.tokens, s.tags, file.name, s.lines, s.text)
        record.document = s.document
        if record.text:
            yield record


def _is_mark(cells: list[str], file: AnnotationFile, line: int) -> bool:
    """Whether the row is surely no token's, before the columns are known."""
    if not cells or cells[0][:1] != "#":
        return DOCUMENT_MARK in cells
    if _COMMENT.match(file.lines[line - 1]) and "\t" not in file.lines[line - 1].rstrip():
        return True
    tagged = any(cell == UNANNOTATED or looks_like_tag(cell) for cell in cells[1:])
    return cells[0].split(" ")[0] == "#" and not tagged


def _is_comment(cells: list[str], layout: Layout, line: str, known_tags: set[str]) -> bool:
    """A comment starts with #, but so do hashtags, which have a tag beside them."""
    if _COMMENT.match(line) and "\t" not in line.rstrip():
        return True
    if len(cells) == 1:
        return not cells[0][1:].isalnum()
    if layout.width and len(cells) != layout.width:
        return not looks_like_tag(cells[-1]) or cells[0] == "#"
    tag = cells[layout.tag] if layout.tag < len(cells) else ""
    is_tag = looks_like_tag(tag) or tag == UNANNOTATED or tag in known_tags
    return cells[0].split(" ")[0] == "#" and not is_tag


def _sentences(
    rows: Sequence[NumberedCells], layout: Layout, file: AnnotationFile, known_tags: set[str]
) -> Iterator[_Sentence]:
    sentence: _Sentence | None = None
    current = dict.fromkeys(layout.groups, "")
    marks, text, width = 0, None, layout.width
    counter, first_number = layout.counter or (None, None)
    for line, cells in rows:
        if not cells:
            sentence = None if layout.blanks_end_sentences else sentence
            continue
        if cells[0][:1] == "#" and _is_comment(cells, layout, file.lines[line - 1], known_tags):
            if _NEW_DOCUMENT.match(file.lines[line - 1]):
                marks, sentence = marks + 1, None
            text = _stated_text(file.lines[line - 1]) or text
            continue
        if DOCUMENT_MARK in cells:
            marks, sentence = marks + 1, None
            continue
        if len(cells) != width:
            cells = _completed(cells, layout, file, line)
        for column in layout.groups:
            if cells[column:][:1] not in ([], [""], [current[column]]):
                current[column], sentence = cells[column], None
        if sentence is None or (counter is not None and cells[counter] == first_number):
            named = "" if layout.document is None else current.get(layout.document, "")
            yield (sentence := _Sentence(f"{marks} {named}", text))
            text = None
        sentence.lines.append(line)
        sentence.tokens.append(cells[layout.token])
        sentence.tags.append(cells[layout.tag])


def _stated_text(comment: str) -> str | None:
    """Our own files write a text as JSON if it would not survive as it is."""
    name, _, value = comment.partition("=")
    if name[1:].strip() == "text_json":
        try:
            return str(json.loads(value))
        except (RecursionError, ValueError):
            return None
    return value.strip() if name[1:].strip() == "text" else None


def _completed(cells: list[str], layout: Layout, file: AnnotationFile, number: int) -> list[str]:
    """The cells of a row that is shorter or longer than the others.

    A blank token gets an empty cell. With tabs, notes may follow a tag, such as an entity's link.
    """
    width, line = layout.width, file.lines[number - 1].rstrip("\r\n")
    if width and len(cells) > width and layout.token < layout.tag == width - 1:
        if "\t" in line and PREFIXED.fullmatch(cells[layout.tag]):
            if not any(map(looks_like_tag, cells[width:])):
                return cells
        elif cells[1 : layout.tag] == _LABEL_STUDIO_FILLERS:  # Its labels may hold spaces.
            return [*cells[: layout.tag], " ".join(cells[layout.tag :])]
    if width and len(cells) == width - 1:
        filled = [*cells[: layout.token], "", *cells[layout.token :]]
        gap = line[0] if layout.token == 0 else line[-1] if layout.token == width - 1 else "\t"
        if gap in " \t,;" and looks_like_tag(filled[layout.tag]):
            return filled
    if len(cells) == 1 and width:
        problem = "has no token" if looks_like_tag(cells[0]) else "has no tag"
    elif width and len(cells) > width:
        problem = (
            f"has {len(cells)} columns where the others have {width}. If a token holds a space, "
            "separate the columns with tabs"
        )
    elif len(cells) <= layout.tag or not cells[layout.tag]:
        problem = "has no tag"
    elif len(cells) <= layout.token:
        problem = "has no token"
    else:
        return cells
    raise SlpnError(f"{file.name}, line {number}: the row {' '.join(cells)[:80]!r} {problem}.")
