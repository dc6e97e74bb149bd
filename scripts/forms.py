"""A labelled document in the forms that real ones take."""

import random
import re
import textwrap
from bisect import bisect_right
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import accumulate

from slpn_spacy.data.records import Entity, Record

_SPARE_SPACE = re.compile(r" (?=[.,:;!?)%]|'s\b|n't\b)|(?<=[(#@$]) ")
_MARKS = (
    *(("**", "**"), ("*", "*"), ("_", "_"), ("`", "`"), ("[", "](https://example.org/a_b)")),
    *(("<b>", "</b>"), ('<a href="page.html">', "</a>"), ("", "[12]"), ("[[", "]]")),
)
_WIDTH = 72


def typed(record: Record) -> Record:
    """With punctuation closed up, where a corpus has spaces around every token."""
    spare = [match.start() for match in _SPARE_SPACE.finditer(record.text)]

    def moved(at: int) -> int:
        return at - bisect_right(spare, at - 1)

    entities = [Entity(moved(e.start), moved(e.end), e.label) for e in record.entities]
    return Record(_SPARE_SPACE.sub("", record.text), entities, document=record.document)


def marked_up(record: Record) -> Record:
    """Every entity gets emphasis, a link or a footnote mark."""
    generator, parts, at = random.Random(0), [], 0
    for start, end, *_ in record.entities:
        before, after = generator.choice(_MARKS)
        parts += [record.text[at:start] + before, record.text[start:end], after]
        at = end
    ends = list(accumulate(map(len, parts)))
    labels: Iterable[str] = (entity.label for entity in record.entities)
    entities = list(map(Entity, ends[::3], ends[1::3], labels))
    return Record("".join(parts) + record.text[at:], entities)


def wrapped(record: Record) -> Record:
    wrap = textwrap.TextWrapper(_WIDTH, break_long_words=False, break_on_hyphens=False)
    text = "\n".join(map(wrap.fill, record.text.split("\n")))
    assert len(text) == len(record.text)
    return replace(record, text=text)


def _recased(change: Callable[[str], str]) -> Callable[[Record], Record]:
    """A letter stays if its other case is longer, so that offsets hold."""
    return lambda record: replace(
        record, text="".join(new if len(new := change(c)) == 1 else c for c in record.text)
    )


FORMS: dict[str, Callable[[Record], Record]] = {
    "As typed": lambda record: record,
    "Every name marked up": marked_up,
    f"Wrapped at {_WIDTH} columns": wrapped,
    "Upper case": _recased(str.upper),
    "Lower case": _recased(str.lower),
}
