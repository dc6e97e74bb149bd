"""Files with one token per row: CoNLL and its relatives, TSV and CSV."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..errors import SlpnError
from .records import ReadOptions, Record
from .rows import Row
from .tagged import PREFIXED, UNANNOTATED, TagParser, looks_like_tag

_CHUNK_LABELS = {"NP", "VP", "PP", "ADJP", "ADVP", "SBAR", "PRT", "INTJ", "CONJP", "LST", "UCP"}
_ROWS_SAMPLED = 20_000


@dataclass(frozen=True)
class _Layout:
    token: int
    tag: int
    groups: Sequence[int]
    """Columns whose change of value starts a sentence."""
    width: int | None
    """The cells per row, if no header fixes the columns."""


def read_columns(
    rows: Sequence[Row], header: dict[str, int], source: str, options: ReadOptions
) -> Iterator[Record]:
    for row in rows:
        # Without a header, several tabs in a row only line the columns up.
        row.cells[:] = [cell.strip(" ") for cell in row.cells if header or cell]
    sample = [
        row.cells
        for row in rows[:_ROWS_SAMPLED]
        if row.cells and not _starts_document(row.cells) and not _may_be_comment(row.cells)
    ]
    if not sample:
        return
    layout = _layout(sample, header, source, options)
    rows = [
        row
        for row in rows
        if _starts_document(row.cells) or not _is_comment(row.cells, layout, sample)
    ]
    tags = (row.cells[layout.tag] for row in rows if len(row.cells) > layout.tag)
    parser = TagParser(tags, options)
    document = 0
    for starts_document, sentence in _sentences(rows, layout, source):
        record = parser.record(
            [row.cells[layout.token] for row in sentence],
            [row.cells[layout.tag] for row in sentence],
            source,
            [row.line for row in sentence],
        )
        document += starts_document
        named = "document" in header and sentence[0].cells[header["document"] :][:1]
        record.document = named[0] if named else str(document)
        yield record


def _sentences(
    rows: Sequence[Row], layout: _Layout, source: str
) -> Iterator[tuple[bool, list[Row]]]:
    sentence: list[Row] = []
    current = dict.fromkeys(layout.groups, "")
    starts_document = False
    for row in rows:
        marker = _starts_document(row.cells)
        named = {i: row.cells[i] for i in layout.groups if i < len(row.cells) and row.cells[i]}
        changed = any(current[column] != value for column, value in named.items())
        current.update(named)
        if sentence and (marker or changed or not (row.cells or layout.groups)):
            yield starts_document, sentence
            sentence, starts_document = [], False
        if marker:
            starts_document = True
        elif row.cells:
            _check(row, layout, source)
            sentence.append(row)
    if sentence:
        yield starts_document, sentence


def _check(row: Row, layout: _Layout, source: str) -> None:
    cells = row.cells
    if len(cells) == 1 and layout.width:
        problem = "has no token" if looks_like_tag(cells[0]) else "has no tag"
    elif layout.width and len(cells) > layout.width:
        problem = (
            f"has {len(cells)} columns where the others have {layout.width}. If a token holds a "
            "space, separate the columns with tabs"
        )
    elif len(cells) <= layout.tag or not cells[layout.tag]:
        problem = "has no tag"
    elif len(cells) <= layout.token or not cells[layout.token]:
        problem = "has no token"
    else:
        return
    raise SlpnError(f"{source}, line {row.line}: the row {' '.join(cells)[:80]!r} {problem}.")


def _starts_document(cells: list[str]) -> bool:
    return "-DOCSTART-" in cells or " ".join(cells).startswith("# newdoc")


def _may_be_comment(cells: list[str]) -> bool:
    return cells[0].split(" ")[0] == "#" and not any(map(looks_like_tag, cells))


def _is_comment(cells: list[str], layout: _Layout, sample: Sequence[list[str]]) -> bool:
    """A comment starts with #, but so do hashtags, which have a tag beside them."""
    if not cells or not cells[0].startswith("#"):
        return False
    if len(cells) == 1:
        return not cells[0][1:].isalnum()
    if layout.width and len(cells) != layout.width:
        return not looks_like_tag(cells[-1]) or cells[0] == "#"
    tag = cells[layout.tag] if layout.tag < len(cells) else ""
    if looks_like_tag(tag) or tag == UNANNOTATED:
        return False
    known = (row[layout.tag] for row in sample if row[layout.tag :] and row[0][:1] != "#")
    return cells[0].split(" ")[0] == "#" and tag not in known


def _layout(
    sample: Sequence[list[str]], header: dict[str, int], source: str, options: ReadOptions
) -> _Layout:
    chosen = None if options.tag_column is None else options.tag_column - 1
    if header:
        groups = [header[name] for name in ("document", "sentence") if name in header]
        tag = header["tag"] if chosen is None else chosen
        numbered = "sentence" in header and any(any(c[groups[-1] :][:1]) for c in sample)
        return _Layout(header["token"], tag, groups if numbered else (), None)
    widths = Counter(len(cells) for cells in sample if cells[1:])
    width = max(widths, key=widths.__getitem__, default=2)
    columns = list(zip(*(cells for cells in sample if len(cells) == width), strict=True))
    tag = _tag_column(columns, source) if chosen is None else chosen
    if not 0 <= tag < width:
        raise SlpnError(f"{source} has {width} columns, so --tag-column cannot be {tag + 1}.")
    others = [index for index in range(width) if index != tag]
    numbers = [i for i in others[:-1] if columns and all(map(str.isdecimal, columns[i]))]
    token = next(index for index in others if index not in numbers)
    # A sentence's number repeats from row to row. A token's does not.
    groups = [i for i in numbers if i < token and any(map(str.__eq__, columns[i], columns[i][1:]))]
    return _Layout(token, tag, groups, width)


def _tag_column(columns: Sequence[Sequence[str]], source: str) -> int:
    shares = [sum(map(looks_like_tag, column)) / len(column) for column in columns]
    full = [index for index, share in enumerate(shares) if share > 0.9]
    candidates = [index for index in full if not _holds_chunks(columns[index])] or full
    if len(candidates) > 1 and len(columns) > 2:
        numbers = " and ".join(str(index + 1) for index in candidates)
        raise SlpnError(f"{source}: columns {numbers} hold tags. Choose one with --tag-column.")
    if candidates:
        return candidates[-1]
    if columns and all(map(str.isdecimal, columns[-1])):
        return len(columns) - 1
    if any(shares):
        return max(reversed(range(len(columns))), key=shares.__getitem__)
    raise SlpnError(
        f"{source}: found no column of tags such as O and B-PER. An annotation file has a token "
        "and its tag on each line. If this one does, name the tags' column with --tag-column."
    )


def _holds_chunks(column: Sequence[str]) -> bool:
    labels = {match[2] for match in map(PREFIXED.fullmatch, set(column)) if match}
    return bool(labels) and labels <= _CHUNK_LABELS
