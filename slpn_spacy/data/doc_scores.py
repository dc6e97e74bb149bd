"""How a Doc stores scores.

All of a span's records sit in one list, `Span._.slpn_scores`. spaCy keys that list by the
span's character offsets, so it follows the span through DocBin, `Doc.from_docs` and
`Span.as_doc`. A record names its component, its role and the label that it was computed for.
A value that other code assigns to one of our extensions sits beside the list, and wins.
"""

from collections.abc import Iterator
from numbers import Real
from typing import Any

from spacy.tokens import Doc, Span

from .records import MEASURES

STORE = "slpn_scores"
COVER_SCORES = "slpn_cover_scores"
"""A list at this key of `user_data` is filled with each word's range and score for the cover."""
ENTITY, MISSED, QUERY, UNKNOWN = "entity", "missed", "query", "unknown"
SOURCE, TEXT = "source", "text"
"""These two hold another model's own score of an entity, and a whole text's uncertainty."""
SPAN_SCORES = ("confidence", "needs_review", *MEASURES, "alpha", "alternatives")
_LABEL_BLIND = ("alpha", *MEASURES, "vacuity_rank")

ScoreRecord = dict[str, Any]


def key(name: str, span: Span | Doc) -> Any:
    """Where spaCy keeps an extension's value in `doc.user_data`."""
    if isinstance(span, Doc):
        return "._.", name, None, None
    return "._.", name, span.start_char, span.end_char


def records_between(doc: Doc, start_char: int, end_char: int) -> list[ScoreRecord]:
    place: Any = "._.", STORE, start_char, end_char
    return doc.user_data.get(place) or []


def records_at(span: Span) -> list[ScoreRecord]:
    return records_between(span.doc, span.start_char, span.end_char)


def add_record(span: Span, record: ScoreRecord) -> None:
    """The first record of a label counts, so the newest go first, and entities' before others."""
    data, place = span.doc.user_data, key(STORE, span)
    if earlier := data.get(place):
        data[place] = sorted([record, *earlier], key=lambda each: each["role"] != ENTITY)
    else:
        data[place] = [record]


def remove_records(doc: Doc, **matching: str) -> None:
    for place, records in list(_stored(doc)):
        doc.user_data[place] = [r for r in records if not matching.items() <= r.items()]
        if not doc.user_data[place]:
            del doc.user_data[place]


def remove_assigned(span: Span) -> None:
    for name in SPAN_SCORES:
        span.doc.user_data.pop(key(name, span), None)


def was_predicted(entity: Span, component: str) -> bool:
    return any(
        (record["component"], record["role"], record.get("label"))
        == (component, ENTITY, entity.label_)
        for record in records_at(entity)
    )


def set_source_score(entity: Span, component: str, score: float) -> None:
    add_record(entity, {"component": component, "role": SOURCE, "score": score})


def source_score(entity: Span, scorer: str) -> float | None:
    """Another model's own score: one that it left for us, or its `confidence` or `score`."""
    data, records = entity.doc.user_data, records_at(entity)
    scores = [record["score"] for record in records if record["role"] == SOURCE]
    scores += [data.get(key(name, entity)) for name in ("confidence", "score")]
    scores += [
        r.get("confidence") for r in records if r["role"] == ENTITY and r["component"] != scorer
    ]
    return next((float(s) for s in scores if isinstance(s, Real) and 0 <= float(s) <= 1), None)


def span_score(name: str, span: Span) -> Any:
    if (place := key(name, span)) in span.doc.user_data:
        return span.doc.user_data[place]
    value = _record(span).get(name)
    if name == "alternatives" and value:
        return _alternatives(span, value)
    return value.copy() if isinstance(value, dict | list) else value


def span_scores(span: Span) -> ScoreRecord:
    """Every score that applies to the span."""
    scores, data = dict(_record(span)), span.doc.user_data
    if scores.get("alternatives"):
        scores["alternatives"] = _alternatives(span, scores["alternatives"])
    scores.update((n, data[place]) for n in SPAN_SCORES if (place := key(n, span)) in data)
    return scores


def doc_uncertainty(doc: Doc) -> float | None:
    """The sum over the scored texts that lie within the Doc, which may be joined or cut."""
    if key("uncertainty", doc) in doc.user_data:
        return doc.user_data[key("uncertainty", doc)]
    length = _length(doc)
    parts = [
        record["uncertainty"]
        for (_, _, start, end), records in _stored(doc)
        for record in records
        if record["role"] == TEXT and start >= 0 and end <= length
    ]
    return sum(parts) if parts else None


def _record(span: Span) -> ScoreRecord:
    scored = [record for record in records_at(span) if record["role"] not in (SOURCE, TEXT)]
    label = span.label_
    for record in scored:
        if record["label"] == label:
            return record
    # Under another label the evidence still holds, but the confidence does not.
    return {name: scored[0].get(name) for name in _LABEL_BLIND} if scored else {}


def _alternatives(span: Span, stored: list[Any]) -> list[dict[str, Any]]:
    """They are stored as offsets from the span's start, so that they move with it."""
    at, length = span.start_char, _length(span.doc)
    return [
        {"start": at + start, "end": at + end, "label": label, "confidence": confidence}
        for start, end, label, confidence in stored
        if at + start >= 0 and at + end <= length
    ]


def _length(doc: Doc) -> int:
    return doc[-1].idx + len(doc[-1].text_with_ws) if len(doc) else 0


def _stored(doc: Doc) -> Iterator[tuple[Any, list[ScoreRecord]]]:
    for place, value in doc.user_data.items():
        if isinstance(place, tuple) and place[:2] == ("._.", STORE) and value:
            yield place, value
