"""A passage: the part of a text that a person is asked to check."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ..data.moving import part
from ..data.records import UNKNOWN_LABEL, Entity, Record
from ..evaluation.overlap import uncovered
from ..evaluation.queue import expected_errors, priority
from ..text.passages import Cut, cut

_LEAST_CONFIDENCE = 0.05
_ALTERNATIVES_SHOWN = 3


@dataclass(frozen=True, slots=True)
class Passage:
    source: Record
    cut: Cut
    errors: float
    """How many to expect."""
    metadata: Mapping[str, Any] = field(default_factory=dict)
    notes: Sequence[str] = ()
    """What seems to be wrong, in words."""

    @property
    def text(self) -> str:
        return self.source.text[self.cut.start : self.cut.end]

    @property
    def priority(self) -> float:
        return priority(self.errors, self.cut.words)

    @property
    def context(self) -> tuple[str, str]:
        """The words before and after, within the sentence."""
        start, end = self.cut.context
        return self.source.text[start : self.cut.start], self.source.text[self.cut.end : end]

    def record(self) -> Record:
        """The passage by itself. It names its document, which other passages may share."""
        record = part(self.source, self.cut.start, self.cut.end)
        return replace(record, document=record.document or record.origin)

    def detached(self) -> "Passage":
        """The same passage, holding no more of its source than it shows."""
        low, high = self.cut.context
        place = Cut(self.cut.start - low, self.cut.end - low, self.cut.words, (0, high - low))
        return replace(self, source=part(self.source, low, high), cut=place, metadata={})


def passages(record: Record, metadata: Mapping[str, Any], most_words: int) -> Iterator[Passage]:
    if cuts := cut(record, most_words):
        for place, errors in zip(cuts, expected_errors(record, cuts), strict=True):
            yield Passage(record, place, errors, metadata)


def editable_spans(record: Record) -> list[Entity]:
    """The entities and, outside them, whatever is of unknown type or unannotated."""
    unknown = [*(record.unknown or ()), *(Entity(*r, UNKNOWN_LABEL) for r in record.unannotated)]
    outside = uncovered(sorted(unknown, key=lambda span: span.range), record.entities, record.text)
    return sorted([*record.entities, *outside], key=lambda span: span.range)


def suggestions(record: Record) -> list[dict[str, Any]]:
    """The likelier alternatives and misses, likeliest first. No label means no entity."""
    found = [{**span_fields(span), "missed": True} for span in record.missed or ()]
    for entity in record.entities:
        found += (entity.scores.get("alternatives") or [])[:_ALTERNATIVES_SHOWN]
    distinct = {(s["start"], s["end"], s["label"]): s for s in found}.values()
    likely = [s for s in distinct if s.get("confidence", 1) >= _LEAST_CONFIDENCE]
    return sorted(likely, key=lambda suggestion: -suggestion.get("confidence", 0))


def span_fields(span: Entity) -> dict[str, Any]:
    scores = {name: span.scores.get(name) for name in ("confidence", "needs_review")}
    known = {name: value for name, value in scores.items() if value is not None}
    return {"start": span.start, "end": span.end, "label": span.label, **known}
