"""What `slpn_ner` and `slpn_scorer` share: the promises, writing to Docs, and saving."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from spacy.tokens import Doc, Span
from spacy.vocab import Vocab
from thinc.api import Model

from ..data.doc_scores import (
    COVER_SCORES,
    ENTITY,
    MISSED,
    QUERY,
    STORE,
    TEXT,
    UNKNOWN,
    add_record,
    key,
    remove_assigned,
    remove_records,
)
from ..data.fingerprints import Fingerprints
from ..data.records import UNKNOWN_LABEL
from ..errors import SlpnError
from ..scoring.calibration import Calibration
from ..scoring.candidates import Proposal
from ..scoring.drift import Profile
from ..scoring.memory import Memory
from ..scoring.methods import Method
from ..scoring.promises import check_target
from .annotations import Annotations, ScoredSpan, SpanScorer
from .extensions import register_extensions
from .span_groups import AnchoredSpans
from .storage import StoredPipe
from .streaming import batch_by_words

COVER_LABEL = "COVER"


class ScoringPipe(StoredPipe):
    def __init__(
        self,
        vocab: Vocab,
        model: Model,
        name: str,
        *,
        target_precision: float = 0.9,
        target_recall: float | None = None,
        spans_prefix: str = "slpn",
        correct: bool = False,
    ) -> None:
        super().__init__(vocab, model, name)
        self.spans_prefix = spans_prefix
        self.correct = correct
        self.target_precision = check_target(target_precision)
        self.target_recall = (
            None if target_recall is None else check_target(target_recall, "recall")
        )
        self.calibration: Calibration | None = None
        self.trained_on = Fingerprints()
        for label in (UNKNOWN_LABEL, COVER_LABEL):
            vocab.strings.add(label)
        register_extensions()

    def propose(self, docs: Sequence[Doc], memory: Memory | None, *, int8: bool) -> Proposal | None:
        """None if the Docs have no words."""
        raise NotImplementedError

    def set_entities(self, doc: Doc, scored: list[Span]) -> None:
        """Called before this component's earlier records are removed from the Doc."""
        raise NotImplementedError

    @property
    def method(self) -> Method:
        return self.model.attrs["method"]

    @property
    def threshold(self) -> float:
        """The lowest confidence that needs no review. Infinite if nothing can be accepted."""
        if self.calibration is None:
            return math.inf
        promise = (
            self.calibration.corrected_precision if self.correct else self.calibration.precision
        )
        return promise.accepting(check_target(self.target_precision)) if promise else math.inf

    @property
    def cover_threshold(self) -> float | None:
        """None unless a recall promise is in force. A target that cannot be kept is an error."""
        if self.target_recall is None or self.calibration is None:
            return None
        cover = self.calibration.cover
        target = check_target(self.target_recall, "recall")
        threshold = cover.promise.threshold(target) if cover else None
        if threshold is None:
            best = cover.promise.best if cover else 0
            raise SlpnError(
                f"{self.name} cannot promise a recall of {self.target_recall}: its calibration "
                f"supports {f'at most {best}' if best else 'none'}. Lower target_recall, or run "
                "`slpn calibrate --target-recall` on more labelled documents."
            )
        return threshold

    @property
    def profile(self) -> Profile | None:
        """What the drift check compares text with."""
        calibration = self.calibration
        if calibration is None:
            return None
        return calibration.corrected_profile if self.correct else calibration.profile

    def proposals(self, docs: Iterable[Doc]) -> Iterator[tuple[list[Doc], Proposal | None]]:
        calibration = self.calibration
        memory, int8 = (calibration.memory, calibration.int8) if calibration else (None, False)
        return ((batch, self.propose(batch, memory, int8=int8)) for batch in batch_by_words(docs))

    def predict(self, docs: Iterable[Doc]) -> list[Annotations]:
        thresholds = self.threshold, self.cover_threshold
        score = SpanScorer(
            self.name, self.labels, self.method, self.calibration, *thresholds, self.correct
        )
        annotations = []
        for batch, proposal in self.proposals(docs):
            queries = [doc.spans.get(self.group(QUERY), ()) for doc in batch]
            annotations += score(proposal, queries) if proposal else [Annotations() for _ in batch]
        return annotations

    def group(self, role: str) -> str:
        return f"{self.spans_prefix}_{role}"

    def set_annotations(self, docs: Iterable[Doc], annotations: Sequence[Annotations]) -> None:
        if not Span.has_extension(STORE):  # A pipeline that was unpickled has not been made here.
            register_extensions()
        calibration, roles = self.calibration, [UNKNOWN]
        if calibration and calibration.calibrators.missed:
            roles.append(MISSED)
        covers = self.cover_threshold is not None
        for doc, annotation in zip(docs, annotations, strict=True):
            spans = self._write_records(doc, annotation.spans)
            groups = {self.group(role): spans[role] for role in roles}
            if covers:
                groups[self.group("cover")] = [
                    Span(doc, *at, COVER_LABEL) for at in annotation.cover
                ]
            for name in (self.group(MISSED), self.group("cover")) if doc.spans else ():
                doc.spans.pop(name, None)
            for name, members in groups.items():
                doc.spans[name] = AnchoredSpans(doc, name, members)
            if (asked := doc.spans.get(self.group(QUERY))) is not None:
                doc.spans[self.group(QUERY)] = AnchoredSpans(doc, asked.name, asked, asked.attrs)
            if annotation.cover_scores:
                doc.user_data[COVER_SCORES] = annotation.cover_scores
            if calibration:
                record = {
                    "component": self.name,
                    "role": TEXT,
                    "uncertainty": annotation.uncertainty,
                }
                doc.user_data.pop(key("uncertainty", doc), None)
                add_record(doc[:], record)

    def _write_records(self, doc: Doc, scored: Sequence[ScoredSpan]) -> dict[str, list[Span]]:
        """Returns the spans of each role."""
        by_role: dict[str, list[Span]] = {role: [] for role in (ENTITY, MISSED, QUERY, UNKNOWN)}
        spans = [Span(doc, start, end, record["label"]) for start, end, record in scored]
        for span, (*_, record) in zip(spans, scored, strict=True):
            by_role[record["role"]].append(span)
        self.set_entities(doc, by_role[ENTITY])
        if doc.user_data:
            remove_records(doc, component=self.name)
            for span in by_role[ENTITY]:
                remove_assigned(span)
        for span, (*_, record) in zip(spans, scored, strict=True):
            if record.get("alternatives"):
                record = record | {"alternatives": _from_start(span, record["alternatives"])}
            add_record(span, record)
        return by_role

    def parts(self) -> dict[str, bytes]:
        return super().parts() | {
            "calibration": b"" if self.calibration is None else self.calibration.to_bytes(),
            "trained_on": self.trained_on.to_bytes(),
        }

    def load_parts(self, parts: dict[str, bytes]) -> None:
        super().load_parts(parts)
        saved = parts["calibration"]
        self.calibration = Calibration.from_bytes(saved) if saved else None
        self.trained_on = Fingerprints(parts["trained_on"])
        _ = (
            self.cover_threshold
        )  # A target that cannot be kept fails now, and not at the first text.


def _from_start(entity: Span, alternatives: Iterable[Any]) -> list[list[Any]]:
    """Ranges of tokens to ranges of characters, counted from the entity's start."""
    doc, at = entity.doc, entity.start_char
    return [
        [doc[start].idx - at, (last := doc[end - 1]).idx + len(last) - at, label, confidence]
        for start, end, label, confidence in alternatives
    ]
