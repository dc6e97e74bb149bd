"""The scores on `Span._` and `Doc._`, and how a Doc stores them.

All of a span's records sit in one list, `Span._.slpn_scores`. spaCy keys that list by the
span's character offsets, so it follows the span through DocBin, `Doc.from_docs` and
`Span.as_doc`. A record names its component, its role and the label that it was computed for.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any

from spacy.tokens import Doc, Span

from .records import MEASURES, SCORES

STORE = "slpn_scores"
ENTITY, QUERY, UNKNOWN, TEXT = "entity", "query", "unknown", "text"
_LABEL_BLIND = ("alpha", *MEASURES, "vacuity_rank")

ScoreRecord = dict[str, Any]


def _key(name: str, start_char: int | None, end_char: int | None) -> Any:
    """Where spaCy keeps an extension's value in `doc.user_data`."""
    return "._.", name, start_char, end_char


def add_record(doc: Doc, start_char: int, end_char: int, record: ScoreRecord) -> None:
    key = _key(STORE, start_char, end_char)
    doc.user_data[key] = [*doc.user_data.get(key, ()), record]


def records_at(doc: Doc, start_char: int, end_char: int) -> list[ScoreRecord]:
    return doc.user_data.get(_key(STORE, start_char, end_char)) or []


def was_predicted(entity: Span, component: str) -> bool:
    return any(
        (record["component"], record["role"], record.get("label"))
        == (component, ENTITY, entity.label_)
        for record in records_at(entity.doc, entity.start_char, entity.end_char)
    )


def remove_records(doc: Doc, component: str) -> None:
    for key, records in list(_stored(doc)):
        doc.user_data[key] = [record for record in records if record["component"] != component]
        if not doc.user_data[key]:
            del doc.user_data[key]


def span_scores(span: Span) -> ScoreRecord:
    """Every score that applies to the span."""
    records = records_at(span.doc, span.start_char, span.end_char)
    if not records:
        return _foreign_scores(span)
    label = span.label_
    scored = [record for record in records if record["role"] != TEXT]
    for record in scored:
        if record["label"] == label:
            return record
    # Under another label the evidence still holds, but the confidence does not.
    return {name: scored[0].get(name) for name in _LABEL_BLIND} if scored else _foreign_scores(span)


def _foreign_scores(span: Span) -> ScoreRecord:
    """Values that other code assigned to extensions with the same names."""
    data, start, end = span.doc.user_data, span.start_char, span.end_char
    return {name: data[key] for name in SCORES if (key := _key(name, start, end)) in data}


def _stored(doc: Doc) -> Iterator[tuple[Any, list[ScoreRecord]]]:
    for key, value in doc.user_data.items():
        if isinstance(key, tuple) and key[:2] == ("._.", STORE) and value:
            yield key, value


def _score(name: str, span: Span) -> Any:
    value = span_scores(span).get(name)
    return dict(value) if isinstance(value, dict) else value


def _uncertainty(doc: Doc) -> float | None:
    """The sum over the scored texts that lie within the Doc, which may be joined or cut."""
    length = doc[-1].idx + len(doc[-1].text_with_ws) if len(doc) else 0
    parts = [
        record["uncertainty"]
        for (_, _, start, end), records in _stored(doc)
        for record in records
        if record["role"] == TEXT and start >= 0 and end <= length
    ]
    return sum(parts) if parts else doc.user_data.get(_key("uncertainty", None, None))


def register_extensions(*, force: bool) -> None:
    """Without `force`, a name that other code has taken stays theirs."""
    Span.set_extension(STORE, default=None, force=True)
    for name in SCORES:
        if force or not Span.has_extension(name):
            Span.set_extension(name, getter=partial(_score, name), force=True)
    if force or not Doc.has_extension("uncertainty"):
        Doc.set_extension("uncertainty", getter=_uncertainty, force=True)


register_extensions(force=False)
