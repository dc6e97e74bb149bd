"""From tag scores to the scored spans of each Doc."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from spacy.tokens import Span

from ..arrays import Floats
from ..data.extensions import ENTITY, QUERY, UNKNOWN, ScoreRecord
from ..data.records import UNKNOWN_LABEL
from ..scoring.calibration import Calibration
from ..scoring.methods import Measures, Method
from ..scoring.novelty import pack_signature
from ..scoring.tag_scores import TagScores
from ..scoring.tags import BEGIN, SINGLE
from ..text.spans import Spans
from ..text.words import Words

_ERRORS_PER_UNKNOWN_SPAN = 0.5


class ScoredSpan(NamedTuple):
    start: int
    end: int
    """Tokens of the Doc."""
    record: ScoreRecord


@dataclass
class Annotations:
    """What the component will write to one Doc."""

    spans: list[ScoredSpan] = field(default_factory=list)
    uncertainty: float | None = None


@dataclass(frozen=True)
class SpanScorer:
    component: str
    labels: Sequence[str]
    method: Method
    calibration: Calibration | None
    threshold: float

    def __call__(
        self, words: Words, tags: TagScores | None, queries: Sequence[Sequence[Span]]
    ) -> list[Annotations]:
        """`queries` holds, for each Doc, further spans to score."""
        annotations = [
            Annotations(uncertainty=0.0 if self.calibration else None) for _ in words.docs
        ]
        if tags is None:
            return annotations
        scales = self.calibration and self.calibration.scales
        entities, labels = tags.lattice.best_entities()
        unknown = self.method.unknown(tags, scales)
        asked, asked_words = _locate(words, queries)
        spans = entities + unknown + asked_words
        records = self._records(self.method.measures(tags, spans, scales), len(spans))
        owners, places = words.places(spans)
        places[len(spans) - len(asked) :] = [(span.start, span.end) for span in asked]
        kinds = [(ENTITY, self.labels[label]) for label in labels.tolist()]
        kinds += [(UNKNOWN, UNKNOWN_LABEL)] * len(unknown)
        kinds += [(QUERY, span.label_) for span in asked]
        for owner, place, kind, record in zip(owners, places, kinds, records, strict=True):
            record["role"], record["label"] = kind
            annotations[owner].spans.append(ScoredSpan(*place, record))
        if len(unknown) and tags.novelty is not None:
            signatures = unknown.mean(tags.novelty.signature)
            for record, signature in zip(records[len(entities) :], signatures, strict=False):
                record["signature"] = pack_signature(signature)
        if self.calibration is not None:
            candidates = self.method.candidates(tags, entities, labels, scales)
            confidence = self.calibration.calibrator(candidates.features)
            for record, value in zip(records, confidence.tolist(), strict=False):
                record["confidence"], record["needs_review"] = value, value < self.threshold
            totals = _expected_errors(words, tags, entities, confidence, unknown)
            for annotation, total in zip(annotations, totals, strict=True):
                annotation.uncertainty = total
        return annotations

    def _records(self, measures: Measures, count: int) -> list[ScoreRecord]:
        columns = {name: values.tolist() for name, values in measures.values.items()}
        if measures.alpha is not None:
            keys = [*self.labels, "O"]
            columns["alpha"] = [
                dict(zip(keys, row, strict=False)) for row in measures.alpha.tolist()
            ]
        if self.calibration is not None and len(self.calibration.dev_vacuity):
            ranks = np.searchsorted(self.calibration.dev_vacuity, measures.values["vacuity"])
            columns["vacuity_rank"] = (ranks / len(self.calibration.dev_vacuity)).tolist()
        columns["component"] = [self.component] * count
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _locate(words: Words, queries: Sequence[Sequence[Span]]) -> tuple[list[Span], Spans]:
    """The queries that cover a word, and their words."""
    located = [(span, words.locate(i, span)) for i, spans in enumerate(queries) for span in spans]
    kept = [(span, (start, end)) for span, (start, end) in located if start < end]
    edges = np.array([edges for _, edges in kept], dtype=np.intp).reshape(-1, 2)
    return [span for span, _ in kept], Spans(*edges.T)


def _expected_errors(
    words: Words, tags: TagScores, entities: Spans, confidence: Floats, unknown: Spans
) -> list[float]:
    """Per Doc: wrong entities, entities that start at an untagged word, and unknown spans."""
    roles = tags.lattice.tags.by_role(tags.lattice.marginals)
    errors = (roles[:, BEGIN] + roles[:, SINGLE]).sum(axis=1)
    errors[entities.words] = 0.0
    errors[entities.starts] = 1 - confidence
    errors[unknown.starts] += _ERRORS_PER_UNKNOWN_SPAN
    owners = np.repeat(np.arange(len(words.docs)), np.diff(words.bounds))
    return np.bincount(owners, errors, minlength=len(words.docs)).tolist()
