"""From a proposal to the scored spans of each Doc."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from spacy.tokens import Span

from ..arrays import Floats, Ints
from ..data.doc_scores import COVER_SCORES, ENTITY, MISSED, QUERY, UNKNOWN, ScoreRecord
from ..data.records import UNKNOWN_LABEL
from ..scoring.calibration import Calibration
from ..scoring.candidates import Proposal
from ..scoring.contest import Contest
from ..scoring.methods import Measures, Method
from ..scoring.misses import expected_misses
from ..scoring.novelty import pack_signature
from ..text.spans import Spans


class ScoredSpan(NamedTuple):
    start: int
    end: int
    """Tokens of the Doc."""
    record: ScoreRecord


@dataclass
class Annotations:
    """What the component will write to one Doc."""

    spans: list[ScoredSpan] = field(default_factory=list)
    cover: list[tuple[int, int]] = field(default_factory=list)
    cover_scores: list[tuple[int, int, float]] = field(default_factory=list)
    uncertainty: float = 0.0


class _Choice(NamedTuple):
    """The entities and likely misses to show, as yet without their measures."""

    spans: Spans
    entity_labels: Ints
    """Of the entities, which come first."""
    places: list[tuple[int, int]]
    records: list[ScoreRecord]
    errors: Floats
    """The expected number at each word."""


@dataclass(frozen=True)
class SpanScorer:
    component: str
    labels: Sequence[str]
    method: Method
    calibration: Calibration | None
    threshold: float
    cover_threshold: float | None
    correct: bool

    def __call__(self, proposal: Proposal, queries: Sequence[Sequence[Span]]) -> list[Annotations]:
        """`queries` holds, for each Doc, further spans to score."""
        words, tags, calibration = proposal.words, proposal.tags, self.calibration
        choice = self._choose(proposal, calibration) if calibration else self._plain(proposal)
        unknown = self.method.unknown(tags, calibration and calibration.unknown_scales)
        asked, asked_words = _locate(proposal, queries)
        spans = choice.spans + unknown + asked_words
        places = [*choice.places, *words.places(unknown)[1], *((s.start, s.end) for s in asked)]
        records = [*choice.records, *_unknown_records(proposal, unknown)]
        records += [{"role": QUERY, "label": span.label_} for span in asked]
        measures = self.method.measures(tags, spans, calibration and calibration.scales)
        for name, column in self._columns(measures, len(spans)).items():
            for record, value in zip(records, column, strict=True):
                record[name] = value
        if calibration:
            choice.errors[unknown.starts] += calibration.errors_per_unknown_span
        totals = np.bincount(proposal.owners, choice.errors, minlength=len(words.docs))
        annotations = [Annotations(uncertainty=total) for total in totals.tolist()]
        owners = proposal.owners[spans.starts].tolist()
        for owner, place, record in zip(owners, places, records, strict=True):
            annotations[owner].spans.append(ScoredSpan(*place, record))
        asks = any(COVER_SCORES in doc.user_data for doc in words.docs)
        if calibration and calibration.cover and (asks or self.cover_threshold is not None):
            entities = choice.spans[: len(choice.entity_labels)], choice.entity_labels
            self._cover(
                proposal, calibration.cover.scores(proposal, self.labels, *entities), annotations
            )
        return annotations

    def _cover(self, proposal: Proposal, scores: Floats, annotations: list[Annotations]) -> None:
        words = proposal.words
        for doc, annotation, (first, last) in zip(
            words.docs, annotations, pairwise(words.bounds), strict=True
        ):
            if COVER_SCORES in doc.user_data:
                pairs = zip(words.tokens[first:last], scores[first:last].tolist(), strict=True)
                annotation.cover_scores = [
                    (doc[i].idx, doc[i].idx + len(doc[i]), s) for i, s in pairs
                ]
        if self.cover_threshold is not None:
            stretches = Spans.from_runs(scores >= self.cover_threshold, words.flags(words.bounds))
            for owner, place in zip(*words.places(stretches), strict=True):
                annotations[owner].cover.append(place)

    def _plain(self, proposal: Proposal) -> _Choice:
        records = [
            {"role": ENTITY, "label": self.labels[label], "needs_review": True}
            for label in proposal.labels.tolist()
        ]
        return _Choice(
            proposal.spans,
            proposal.labels,
            [*proposal.places],
            records,
            np.zeros(len(proposal.words)),
        )

    def _choose(self, proposal: Proposal, calibration: Calibration) -> _Choice:
        contest = Contest.of(self.method, proposal, calibration.scales)
        candidates, confidence = contest.candidates, calibration.calibrators(contest)
        chosen = contest.corrected(confidence) if self.correct else np.arange(contest.proposed)
        shown = np.concatenate([chosen, contest.missed(chosen, confidence)])
        places = _places(proposal, contest, shown)
        records: list[ScoreRecord] = [
            {
                "role": ENTITY if rank < len(chosen) else MISSED,
                "label": self.labels[label],
                "confidence": value,
                "needs_review": rank >= len(chosen) or value < self.threshold,
            }
            for rank, (label, value) in enumerate(
                zip(candidates.labels[shown].tolist(), confidence[shown].tolist(), strict=True)
            )
        ]
        if calibration.calibrators.alternative is not None:
            for record in records[: len(chosen)]:
                record["alternatives"] = []
            entity, other = contest.alternatives(chosen, confidence)
            labels = [self.labels[label] for label in candidates.labels[other].tolist()]
            rows = zip(
                _places(proposal, contest, other), labels, confidence[other].tolist(), strict=True
            )
            for rank, (place, label, value) in zip(entity.tolist(), rows, strict=True):
                records[rank]["alternatives"].append((*place, label, value))
        entities = candidates.spans[chosen]
        errors = expected_misses(calibration.misses, proposal, entities)
        errors[entities.starts] += 1 - confidence[chosen]
        return _Choice(candidates.spans[shown], candidates.labels[chosen], places, records, errors)

    def _columns(self, measures: Measures, count: int) -> dict[str, list]:
        columns = {name: values.tolist() for name, values in measures.values.items()}
        if measures.alpha is not None:
            keys = [*self.labels, "O"]
            columns["alpha"] = [
                dict(zip(keys, row, strict=False)) for row in measures.alpha.tolist()
            ]
        if self.calibration is not None and len(self.calibration.dev_vacuity):
            ranks = np.searchsorted(self.calibration.dev_vacuity, measures.values["vacuity"])
            columns["vacuity_rank"] = (ranks / len(self.calibration.dev_vacuity)).tolist()
        return columns | {"component": [self.component] * count}


def _places(proposal: Proposal, contest: Contest, indices: Ints) -> list[tuple[int, int]]:
    """The tokens of candidates. A proposed entity keeps its own, whitespace and all."""
    _, places = proposal.words.places(contest.candidates.spans[indices])
    pairs = zip(indices.tolist(), places, strict=True)
    return [proposal.places[i] if i < contest.proposed else place for i, place in pairs]


def _unknown_records(proposal: Proposal, unknown: Spans) -> list[ScoreRecord]:
    if not len(unknown) or proposal.tags.novelty is None:
        return []
    signatures = map(pack_signature, unknown.mean(proposal.tags.novelty.signature))
    return [{"role": UNKNOWN, "label": UNKNOWN_LABEL, "signature": each} for each in signatures]


def _locate(proposal: Proposal, queries: Sequence[Sequence[Span]]) -> tuple[list[Span], Spans]:
    """The queries that cover a word, and their words."""
    locate = proposal.words.locate
    located = [(span, locate(i, span)) for i, spans in enumerate(queries) for span in spans]
    kept = [(span, (start, end)) for span, (start, end) in located if start < end]
    edges = np.array([edges for _, edges in kept], dtype=np.intp).reshape(-1, 2)
    return [span for span, _ in kept], Spans(*edges.T)
