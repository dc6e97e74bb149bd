"""What each column holds, in a file with one token per row."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from ..errors import SlpnError
from .records import ReadOptions
from .tagged import PREFIXED, UNANNOTATED, looks_like_tag

_CHUNK_LABELS = {"NP", "VP", "PP", "ADJP", "ADVP", "SBAR", "PRT", "INTJ", "CONJP", "LST", "UCP"}
_NUMBER = re.compile(r"\d+([-.]\d+)?")

Block = Sequence[list[str]]
"""The rows between two blank lines."""


@dataclass(frozen=True)
class Layout:
    token: int
    tag: int
    groups: Sequence[int] = ()
    """Columns whose change of value starts a sentence."""
    document: int | None = None
    counter: tuple[int, str] | None = None
    """Where no line is blank: a column that numbers the words, and its first number."""
    width: int | None = None
    """The cells per row, if no header fixes the columns."""
    blanks_end_sentences: bool = True


def named_layout(blocks: Sequence[Block], header: dict[str, int], options: ReadOptions) -> Layout:
    def is_filled(name: str) -> bool:
        rows = (cells for block in blocks for cells in block)
        return name in header and any(any(cells[header[name] :][:1]) for cells in rows)

    return Layout(
        header["token"],
        options.tag_column - 1 if options.tag_column else header["tag"],
        [header[name] for name in ("document", "sentence") if is_filled(name)],
        header.get("document"),
        blanks_end_sentences=not is_filled("sentence"),
    )


def found_layout(blocks: Sequence[Block], source: str, options: ReadOptions) -> Layout:
    widths = Counter(len(cells) for block in blocks for cells in block if cells[1:])
    width = max(widths, key=widths.__getitem__, default=2)
    blocks = [[cells for cells in block if len(cells) == width] for block in blocks]
    columns = list(zip(*(cells for block in blocks for cells in block), strict=True))
    tag = options.tag_column - 1 if options.tag_column else _tag_column(columns, source)
    if not 0 <= tag < width:
        raise SlpnError(f"{source} has {width} columns, so --tag-column cannot be {tag + 1}.")
    pairs = [pair for block in blocks for pair in pairwise(block)]
    others = [index for index in range(width) if index != tag]
    groups: list[int] = []
    counters: list[int] = []
    for token in others if columns else ():
        numeric = all(map(_NUMBER.fullmatch, columns[token]))
        # A sentence's number or name repeats from row to row. A word's number does not.
        repeats = sum(a[token] == b[token] for a, b in pairs)
        if token == others[-1] or not (numeric or repeats > max(2, 0.6 * len(pairs))):
            break
        (groups if repeats > 0.2 * len(pairs) else counters).append(token)
    else:
        token = others[0]
    restarts = counters and len(blocks) == 1 and not groups
    counter = (counters[0], columns[counters[0]][0]) if restarts else None
    return Layout(token, tag, groups, groups[0] if groups else None, counter, width)


def _tag_column(columns: Sequence[Sequence[str]], source: str) -> int:
    shares = [sum(map(looks_like_tag, column)) / len(column) for column in columns]
    full = [index for index, share in enumerate(shares) if share > 0.9]
    marking = [index for index in full if set(columns[index]) != {"O"}] or full[-1:]
    candidates = [index for index in marking if not _holds_chunks(columns[index])]
    candidates = candidates or [index for index in full if index not in marking] or marking
    if len(candidates) > 1 and len(columns) > 2:
        numbers = " and ".join(str(index + 1) for index in candidates)
        raise SlpnError(f"{source}: columns {numbers} hold tags. Choose one with --tag-column.")
    if len(columns) == 2 and (shares[1] > 0.9 or _is_sparse(columns[1])):
        return 1
    if candidates:
        return candidates[-1]
    if columns and all(map(str.isdecimal, columns[-1])):
        return len(columns) - 1
    if any(shares):
        return max(reversed(range(len(columns))), key=shares.__getitem__)
    raise SlpnError(
        f"{source}: found no column of tags such as O and B-PER. Name the tags' column with "
        "--tag-column, or the file's format with --input-format."
    )


def _is_sparse(column: Sequence[str]) -> bool:
    """Whether the cells that are no tags all say that a word is unannotated."""
    return all(cell in (UNANNOTATED, "_") or looks_like_tag(cell) for cell in column)


def _holds_chunks(column: Sequence[str]) -> bool:
    labels = {match["label"] for match in map(PREFIXED.fullmatch, set(column)) if match}
    return bool(labels) and labels <= _CHUNK_LABELS
