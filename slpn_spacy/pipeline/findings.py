"""From a reading to the scored spans of each Doc."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from spacy.tokens import Span

from ..corpus.extensions import ENTITY, QUERY, UNKNOWN, ScoreRecord
from ..corpus.records import UNKNOWN_LABEL
from ..scoring.novelty import pack_signature
from ..scoring.readouts import Measures, Reading, Readout
from ..scoring.spans import Spans
from ..scoring.tags import BEGIN, SINGLE, Floats
from .fitted import Fitted
from .words import Words

_ERRORS_PER_UNKNOWN_SPAN = 0.5


class Found(NamedTuple):
    start: int
    end: int
    """Tokens of the Doc."""
    record: ScoreRecord


@dataclass
class Findings:
    """What the component will write to one Doc."""

    spans: list[Found] = field(default_factory=list)
    uncertainty: float | None = None


@dataclass(frozen=True)
class Scorer:
    component: str
    labels: Sequence[str]
    readout: Readout
    fitted: Fitted | None
    threshold: float

    def __call__(
        self, words: Words, reading: Reading | None, queries: Sequence[Sequence[Span]]
    ) -> list[Findings]:
        """`queries` holds, for each Doc, further spans to score."""
        findings = [Findings(uncertainty=0.0 if self.fitted else None) for _ in words.docs]
        if reading is None:
            return findings
        state = self.fitted and self.fitted.readout_state
        entities, unknown = reading.entities, self.readout.unknown(reading, state)
        asked, asked_words = _locate(words, queries)
        spans = entities + unknown + asked_words
        records = self._records(self.readout.measures(reading, spans, state), len(spans))
        owners, places = words.places(spans)
        places[len(spans) - len(asked) :] = [(span.start, span.end) for span in asked]
        kinds = [(ENTITY, self.labels[label]) for label in reading.labels.tolist()]
        kinds += [(UNKNOWN, UNKNOWN_LABEL)] * len(unknown)
        kinds += [(QUERY, span.label_) for span in asked]
        for owner, place, kind, record in zip(owners, places, kinds, records, strict=True):
            record["role"], record["label"] = kind
            findings[owner].spans.append(Found(*place, record))
        if len(unknown) and reading.novelty is not None:
            signatures = unknown.mean(reading.novelty.signature)
            for record, signature in zip(records[len(entities) :], signatures, strict=False):
                record["signature"] = pack_signature(signature)
        if self.fitted is not None:
            confidence = self.fitted.calibrator(self.readout.signals(reading, state))
            for record, value in zip(records, confidence.tolist(), strict=False):
                record["confidence"], record["needs_review"] = value, value < self.threshold
            totals = _expected_errors(words, reading, confidence, unknown)
            for finding, total in zip(findings, totals, strict=True):
                finding.uncertainty = total
        return findings

    def _records(self, measures: Measures, count: int) -> list[ScoreRecord]:
        columns = {name: values.tolist() for name, values in measures.values.items()}
        if measures.alpha is not None:
            keys = [*self.labels, "O"]
            columns["alpha"] = [
                dict(zip(keys, row, strict=False)) for row in measures.alpha.tolist()
            ]
        if self.fitted is not None and len(self.fitted.dev_vacuity):
            ranks = np.searchsorted(self.fitted.dev_vacuity, measures.values["vacuity"])
            columns["vacuity_rank"] = (ranks / len(self.fitted.dev_vacuity)).tolist()
        columns["component"] = [self.component] * count
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _locate(words: Words, queries: Sequence[Sequence[Span]]) -> tuple[list[Span], Spans]:
    """The queries that cover a word, and their words."""
    located = [(span, words.locate(i, span)) for i, spans in enumerate(queries) for span in spans]
    kept = [(span, (start, end)) for span, (start, end) in located if start < end]
    edges = np.array([edges for _, edges in kept], dtype=np.intp).reshape(-1, 2)
    return [span for span, _ in kept], Spans(*edges.T)


def _expected_errors(
    words: Words, reading: Reading, confidence: Floats, unknown: Spans
) -> list[float]:
    """Per Doc: wrong entities, entities that start at an untagged word, and unknown spans."""
    roles = reading.lattice.tags.by_role(reading.lattice.marginals)
    errors = (roles[:, BEGIN] + roles[:, SINGLE]).sum(axis=1)
    errors[reading.entities.words] = 0.0
    errors[reading.entities.starts] = 1 - confidence
    errors[unknown.starts] += _ERRORS_PER_UNKNOWN_SPAN
    owners = np.repeat(np.arange(len(words.docs)), np.diff(words.bounds))
    return np.bincount(owners, errors, minlength=len(words.docs)).tolist()
