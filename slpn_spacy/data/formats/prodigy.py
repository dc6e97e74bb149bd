"""Prodigy's `db-out`. As in Prodigy, the passes over one input are merged."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from ...errors import SlpnError
from ..annotation_file import AnnotationFile
from ..offsets import document_of, first_of, offset_record, parse_spans
from ..records import UNKNOWN_LABEL, ReadOptions, Record, gaps
from .spans import SPAN_KEYS

_ANSWERS = ("accept", "reject", "ignore")
_YES_OR_NO = ("ner", "spans")
_NO_SPANS = ("classification", "choice", "text", "text_input")


def claims(file: AnnotationFile) -> bool:
    if "_input_hash" in file.keys:
        return True
    return "answer" in file.keys and any(row.get("answer") in _ANSWERS for _, row in file.rows())


def read(file: AnnotationFile, options: ReadOptions) -> Iterator[Record]:
    inputs = defaultdict(list)
    for origin, row in file.rows():
        inputs[row.get("_input_hash", origin), row.get("text")].append((origin, row))
    for passes in inputs.values():
        kept = [
            (origin, row)
            for origin, row in passes
            if row.get("answer", "accept") == "accept" and row.get("_view_id") not in _NO_SPANS
        ]
        if len(kept) < len(passes):
            note = "Prodigy rows were rejected, ignored or about no spans, and were skipped"
            options.notes[note] += len(passes) - len(kept)
        if kept:
            yield _merged(kept, passes, options)


def _merged(
    kept: list[tuple[str, Any]], passes: list[tuple[str, Any]], options: ReadOptions
) -> Record:
    origin, first = kept[0]
    spans = [_span(s, row) for _, row in kept for s in _spans(row) if _answer(s) != "reject"]
    record = offset_record(first.get("text"), spans, origin, options)
    record.entities = list({entity[:3]: entity for entity in record.entities}.values())
    accepted = {entity[:3] for entity in record.entities}
    for where, row in passes:
        if row.get("answer") == "reject" and row.get("_view_id") in _YES_OR_NO:
            refused = parse_spans(row.get("spans") or [], where, options)
            if len(refused) == 1 and refused[0][:3] in accepted:
                raise SlpnError(
                    f"{where}: the span {refused[0][:3]} is rejected here, and accepted in another "
                    "row. Settle it with Prodigy's `review`."
                )
    if all(row.get("_view_id") in _YES_OR_NO for _, row in kept):
        options.notes["of Prodigy's yes-or-no answers leave the rest of a text unannotated"] += 1
        record.unannotated = gaps(record.text, [entity.range for entity in record.entities])
    meta = first.get("meta")
    record.document = document_of({**meta, **first} if isinstance(meta, dict) else first)
    return record


def _spans(row: dict[str, Any]) -> Any:
    """Prodigy leaves the key out when nothing was marked. A row that it never saw has others."""
    if "answer" in row or "_input_hash" in row:
        return row.get("spans") or ()
    return first_of(row, SPAN_KEYS)


def _answer(span: Any) -> str:
    return span.get("answer", "accept") if isinstance(span, dict) else "accept"


def _span(span: Any, row: dict[str, Any]) -> Any:
    if _answer(span) == "ignore":
        return {**span, "label": UNKNOWN_LABEL}
    if "token_start" in span and "tokens" in row and _has_emoji(row["text"]):
        # The page may have counted UTF-16 units, so let the gate check against the tokens.
        tokens = row["tokens"][span["token_start"] : span["token_end"] + 1]
        return {"text": " ".join(token["text"] for token in tokens), **span}
    return span


@lru_cache(maxsize=1)
def _has_emoji(text: str) -> bool:
    return max(text, default="") > "\uffff"
