"""A passage: the part of a text that a person is asked to check."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from ..data.moving import part
from ..data.records import ALTERNATIVES_READ, UNKNOWN_LABEL, Entity, Record
from ..evaluation.overlap import uncovered
from ..evaluation.queue import expected_errors, priority
from ..text.passages import Cut, cut

_LEAST_CONFIDENCE = 0.05


class Finding(NamedTuple):
    """A likely mistake in a person's labels, as the span of the source that should stand there."""

    start: int
    end: int
    label: str | None
    """None if no entity should."""
    confidence: float
    note: str


@dataclass(frozen=True, slots=True)
class Passage:
    source: Record
    cut: Cut
    errors: float
    """How many to expect."""
    metadata: Mapping[str, Any] = field(default_factory=dict)
    findings: Sequence[Finding] = ()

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

    def suggestions(self) -> list[dict[str, Any]]:
        """Its findings, or its likelier alternatives and misses. The likeliest comes first."""
        at = self.cut.start
        if self.findings:
            return [
                {"start": start - at, "end": end - at, "label": label, "confidence": confidence}
                for start, end, label, confidence, _ in self.findings
            ]
        record = self.record()
        found = [span_fields(span) for span in record.missed or ()]
        for entity in record.entities:
            found += (entity.scores.get("alternatives") or [])[:ALTERNATIVES_READ]
        distinct = {(s["start"], s["end"], s["label"]): s for s in found}.values()
        likely = [s for s in distinct if s.get("confidence", 0) >= _LEAST_CONFIDENCE]
        return sorted(likely, key=lambda suggestion: -suggestion["confidence"])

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


def span_fields(span: Entity) -> dict[str, Any]:
    scores = {name: span.scores.get(name) for name in ("confidence", "needs_review")}
    known = {name: value for name, value in scores.items() if value is not None}
    return {"start": span.start, "end": span.end, "label": span.label, **known}
