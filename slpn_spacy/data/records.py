"""The plain records that every reader yields and that evaluation scores."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import Any, NamedTuple

MEASURES = ("vacuity", "dissonance", "aleatoric", "epistemic", "entropy")
SCORES = ("confidence", "needs_review", *MEASURES, "alpha")
ALTERNATIVES_READ = 3
"""How many of an entity's alternatives are measured, and shown to a person."""
UNKNOWN_LABEL = "UNKNOWN?"
"""The label of a span that seems to be of a type that the model never learned."""

Range = tuple[int, int]


class Entity(NamedTuple):
    """A labelled range of characters. `end` is exclusive."""

    start: int
    end: int
    label: str
    scores: Mapping[str, Any] = MappingProxyType({})

    @property
    def range(self) -> Range:
        return self.start, self.end

    def overlaps(self, other: "Entity") -> bool:
        return self.start < other.end and other.start < self.end


@dataclass(slots=True)
class Record:
    """A text with its entities, sorted by position."""

    text: str
    entities: Sequence[Entity] = ()
    origin: str = ""
    """The file and line, for messages."""
    tokens: Sequence[str] | None = None
    """The file's own tokens, if it has any. Only whitespace lies between them."""
    unannotated: Sequence[Range] = ()
    """Ranges that are neither an entity nor known to be outside one."""
    unknown: Sequence[Entity] | None = None
    """A model's unknown spans, or None if it does not look for any."""
    queries: Sequence[Entity] = ()
    """Spans that a model scored on request."""
    uncertainty: float | None = None
    missed: Sequence[Entity] | None = None
    """A model's likely entities outside its predictions, or None if it does not look for any."""
    cover: Sequence[Entity] | None = None
    """The stretches that a model's recall promise holds, or None if it makes none."""
    cover_scores: Sequence[tuple[int, int, float]] = ()
    """Each word's start, end and score. A cover is the words whose score passes a threshold."""
    document: str | None = None
    """What the parts of one document share. None if the record is a document by itself."""


@dataclass
class ReadOptions:
    """How to settle what a file leaves open. `notes` counts all that a reader changed."""

    encoding: str = "utf-8"
    tag_names: Sequence[str] = ()
    tag_column: int | None = None
    keep_longest: bool = False
    input_format: str | None = None
    predictions: bool = False
    """A model's output, in which spans may overlap."""
    notes: Counter[str] = field(default_factory=Counter)


def count_labels(records: Iterable[Record]) -> Counter[str]:
    return Counter(entity.label for record in records for entity in record.entities)


def token_ranges(text: str, tokens: Iterable[str]) -> list[Range] | None:
    """Where the tokens lie in the text, or None if more than whitespace is between them."""
    ranges, end = [], 0
    for token in tokens:
        start = text.find(token, end)
        if start < 0 or text[end:start].strip():
            return None
        end = start + len(token)
        ranges.append((start, end))
    return None if text[end:].strip() else ranges


def token_edges(record: Record, tokens: Iterable[Range]) -> list[int]:
    """Where the text is cut, in order. A span that cuts a token splits the token."""
    ranges = (*tokens, *(entity.range for entity in record.entities), *record.unannotated)
    return sorted({0, len(record.text), *(edge for edges in ranges for edge in edges)})


def gaps(text: str, ranges: Iterable[Range]) -> list[Range]:
    """The stretches of text outside the ranges, less the whitespace at their edges."""
    found, done = [], 0
    for start, end in (*sorted(ranges), (len(text), len(text))):
        if stripped := text[done:start].strip():
            first = text.index(stripped[0], done)
            found.append((first, first + len(stripped)))
        done = max(done, end)
    return found


def document_numbers(records: Iterable[Record]) -> list[str | None]:
    """The ids as a file should store them, with no trace of the path that they came from."""
    numbers: dict[str, str] = {}
    return [r.document and numbers.setdefault(r.document, str(len(numbers) + 1)) for r in records]
