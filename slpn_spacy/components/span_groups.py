"""Span groups that stay on their words when a later component merges or splits tokens."""

import struct
from collections.abc import Iterable
from typing import Any

import srsly
from spacy.tokens import Doc, Span, SpanGroup

from ..data.doc_scores import ScoreRecord, add_record, records_at, records_between

_SAVED_SPAN = struct.Struct(">QQQllll")
"""How spaCy saves a span: its id, kb_id and label, its tokens, and its characters."""


class AnchoredSpans(SpanGroup):
    """spaCy's own group keeps token indices, and retokenizing does not tell it.

    This one places its spans again by their characters when the number of tokens has changed. A
    span that lay partly in a merged token grows to hold the token, and keeps its scores.
    """

    def __init__(self, doc: Doc, name: str, spans: Iterable[Span], attrs: Any = None) -> None:
        super().__init__(doc, name=name, attrs=attrs, spans=list(spans))
        self._tokens = len(doc)

    def __getitem__(self, index: int) -> Span:
        self._follow()
        return super().__getitem__(index)

    def to_bytes(self) -> bytes:
        self._follow()
        return super().to_bytes()

    def copy(self, doc: Doc | None = None) -> "AnchoredSpans":
        plain = super().copy(doc)
        for old, new in zip(self, plain, strict=True):  # The Doc's records were copied earlier.
            _carry(records_at(old), new)
        return AnchoredSpans(plain.doc, plain.name, plain, plain.attrs)

    def _follow(self) -> None:
        doc = self.doc
        if len(doc) == self._tokens:
            return
        # A stale span cannot even be looked at, but its saved form can.
        saved = srsly.msgpack_loads(super().to_bytes())["spans"]
        for index, (span_id, kb_id, label, *_, start, end) in enumerate(
            map(_SAVED_SPAN.unpack, saved)
        ):
            span = doc.char_span(start, end, label, kb_id, alignment_mode="expand", span_id=span_id)
            self[index] = span = doc[:0] if span is None else span  # type: ignore[index]
            _carry(records_between(doc, start, end), span)
        self._tokens = len(doc)


def _carry(records: Iterable[ScoreRecord], span: Span) -> None:
    for record in records:
        if record.get("label") == span.label_ and record not in records_at(span):
            add_record(span, record)
