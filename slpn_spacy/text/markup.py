"""Finding Markdown, HTML and footnote marks in text. Every pattern takes linear time."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from spacy.attrs import IDX
from spacy.tokens import Doc

_ATTRIBUTES = r"""(?:\s+[\w:-]+=(?:"[^"<>]*"|'[^'<>]*'|[^\s<>"']+)){0,20}+\s*/?"""
_BLOCK_TAGS = "p|div|br|hr|li|ul|ol|dl|dt|dd|table|tr|td|th|h[1-6]|title|blockquote|section"
_IN_LINK = r"""[^\s()\[\]"“]"""
_KINDS = {
    "address": r"""https?://[^\s<>|*`"\[\]()]+""",
    "block": rf"""
        </?(?i:{_BLOCK_TAGS}){_ATTRIBUTES}>
        | ^[ ]{{0,12}}(?:[-+*•◦▪]|\#{{1,6}})(?=[ \t])  # a bullet or a heading
        | ^(?:[-=]{{3,}}+|\|?[ :]{{0,2}}-{{3}}[-:| ]*+)(?=\r?$)      # a rule
        | ^[ ]{{0,12}}\|""",
    "number": r"^[ ]{0,12}\d{1,2}[.)](?=[ \t])",
    "bar": r"\|",
    "inline": rf"""
        <sup>[^<>]{{1,8}}</sup>
        | </?(?:[a-z][a-z\d:-]{{0,20}}|[ABIU]|EM|STRONG|SPAN){_ATTRIBUTES}>
        | \[(?:\d{{1,3}}(?:[,–-][ ]?\d{{1,3}}){{0,9}}|[a-z]|citation[ ]needed)\](?!\()
        | \[(?:\^[\w-]{{1,20}}|note[ ]\d{{1,3}})\]
        | \]\((?:{_IN_LINK}|\({_IN_LINK}*+\))*+(?:[ ]"[^"\n]{{0,200}}")?\)  # a link's target
        | \]\[[\w-]{{0,20}}\] | !\[(?=[^\[\]]{{0,200}}\]\() | \[ | \]
        | [*`¹²³⁰⁴-⁹†‡®™\u200b\ufeff]+ | ~~ | &nbsp; | ^>+
        | (?<!\w)_++ | (?<!_)_++(?!\w)""",
    "joint": r"""
        (?<=[\w.])[({<](?=\S) | (?<=\S)[)}>;=](?=[^\W_]|[("“]) | (?<=[\w:,])["“”](?=[^\W_])
        | (?<=[a-z]{2}[.,])\d{1,2}(?![\w.,])  # a footnote's number""",
}
_ANY_KIND = "|".join(f"(?P<{kind}>{pattern}\n)" for kind, pattern in _KINDS.items())
# The first test spares most characters all the others.
_MARK = re.compile(rf"(?:(?![a-gi-zA-Z ])|^)(?:{_ANY_KIND})", re.VERBOSE | re.MULTILINE)
_SIGN = re.compile(
    r"""[<>|\[\]*`¹²³⁰⁴-⁹†‡®™\u200b\ufeff~&_]|[({)};="“”]\S|[.,]\d|^[ ]{0,12}[-+•◦▪#=:\d]""",
    re.MULTILINE,
)
"""Every mark holds one of these, which are far quicker to look for."""


class Mark(NamedTuple):
    start: int
    end: int
    kind: str
    """`block` starts a passage, as a bullet or a table's cell does. `bar` parts two names within
    a sentence. `inline` is read as if it were not there. `joint` is punctuation with no space
    around it, which is read as usual."""


def find_marks(text: str) -> Iterator[Mark]:
    if not _SIGN.search(text):
        return
    row_end, expected = 0, {1}
    for match in _MARK.finditer(text):
        kind, end = match.lastgroup, match.end()
        if kind == "block" and match[0].lstrip() == "|":
            row_end = text.find("\n", end) % (len(text) + 1)
        elif kind == "bar" and end <= row_end:
            kind = "block"
        elif kind == "number":  # Out of a list's order, it ends a wrapped sentence.
            number = int(match[0][:-1])
            kind = "block" if number in expected else None
            expected |= {number + 1} if kind else set()
        if kind and kind != "address":
            yield Mark(end - len(match[0].lstrip(" ")), end, kind)


class MarkedTokens(NamedTuple):
    skipped: set[int]
    """The tokens that are mark-up and nothing else."""
    glued: set[int]
    """Those that hold a mark and part of a word."""
    blocks: list[int]
    bars: list[int]
    """The first token of each mark of these kinds."""


def marked_tokens(doc: Doc) -> MarkedTokens:
    """Where the marks lie among the tokens, whichever tokenizer made them."""
    found, text = MarkedTokens(set(), set(), [], []), doc.text
    marks = list(find_marks(text))
    if not marks:
        return found
    starts = doc.to_array(IDX).tolist()
    rest, touched = list(text), set[int]()
    for start, end, kind in marks:
        tokens = range(bisect_right(starts, start) - 1, bisect_right(starts, end - 1))
        touched.update(tokens)
        rest[start:end] = ("." if kind == "joint" else " ") * (end - start)
        if kind in ("block", "bar"):
            (found.blocks if kind == "block" else found.bars).append(tokens[0])
    for index in touched:
        left = "".join(rest[starts[index] : starts[index] + len(doc[index])])
        if left.isspace():
            found.skipped.add(index)
        elif any(map(str.isalpha, left)):
            found.glued.add(index)
    return found
