"""`evaluate`, for annotations held in Python."""

import io
import operator
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from .data.annotation_file import AnnotationFile
from .data.gate import checked
from .data.offsets import offset_record
from .data.read import read_files, read_records
from .data.records import Entity, ReadOptions, Record, token_ranges
from .data.tagged import TagParser
from .errors import SlpnError
from .evaluation.comparison import compare

Annotations = Path | str | Iterable[Any]
_MAY_OVERLAP = ReadOptions(predictions=True)


def evaluate(
    gold: Annotations,
    predictions: Annotations | Mapping[str, Annotations],
    *,
    unknown_labels: Collection[str] = (),
    target_precision: float = 0.9,
    inclusive_end: bool = False,
) -> dict[str, Any]:
    """The metrics that `slpn evaluate` writes, for one model or a dict of them by name.

    Each side is a list of span dicts per document, a list of tags per document, CoNLL text,
    spaCy Docs, or the `Path` of a file. A span dict has `start`, `end`, `label` and perhaps
    scores. **`end` is exclusive**, as in spaCy. For nervaluate's spans, pass
    `inclusive_end=True`. Span dicts count tokens beside tag lists and CoNLL text, and
    characters beside Docs and files. When both sides are span dicts, any one unit will do.
    """
    named = predictions if isinstance(predictions, Mapping) else {"model": predictions}
    sides = [_Side("gold", gold, ReadOptions())]
    sides += [_Side(name, value, ReadOptions(predictions=True)) for name, value in named.items()]
    forms = {side.form for side in sides}
    if "tags" in forms or {"spans", "conll"} <= forms:
        for side in sides:
            side.count_tokens()
    texts = next(([r.text for r in side.records] for side in sides if side.form != "spans"), None)
    if texts is None:
        texts = _blank_texts(sides)
    for side in sides:
        side.place_spans(texts, inclusive_end)
    return compare(
        sides[0].records,
        {side.name: side.records for side in sides[1:]},
        unknown_labels=unknown_labels,
        target_precision=target_precision,
    ).metrics


class _Side:
    """One argument. A form that has no text gets a text of one "x" per unit."""

    def __init__(self, name: str, value: Annotations, options: ReadOptions) -> None:
        self.name, self._options = name, options
        self.documents: list[Any] = []
        self.records: list[Record] = []
        if isinstance(value, Path):
            self.form, self.records = "file", read_files([value], options)
        elif isinstance(value, str):
            file = AnnotationFile(name, io.StringIO(value, newline="").readlines())
            self.form, self.records = "conll", read_records(file, options)
        else:
            self._read_documents(list(value))

    def _read_documents(self, documents: list[Any]) -> None:
        if documents and all(hasattr(document, "ents") for document in documents):
            from .data.docbin import annotated_record

            self.form = "docs"
            self.records = [
                checked(annotated_record(doc, self.name, self._options), self._options)
                for doc in documents
            ]
        elif not all(isinstance(document, list | tuple) for document in documents):
            raise SlpnError(
                f"{self.name}: give one Doc, list of tags or list of spans per document."
            )
        elif any(isinstance(item, str) for document in documents for item in document):
            self.form = "tags"
            tags = [list(map(str, document)) for document in documents]
            parser = TagParser((tag for row in tags for tag in row), self._options, trusted=True)
            self.records = [
                parser.record(["x"] * len(row), row, f"{self.name}, document {number}")
                for number, row in enumerate(tags, 1)
            ]
        else:
            self.form, self.documents = "spans", documents

    def count_tokens(self) -> None:
        self.records = [_by_token(record, self.name) for record in self.records]

    def place_spans(self, texts: Sequence[str], inclusive_end: bool) -> None:
        for index, spans in enumerate(self.documents):
            placed = [
                {**span, "end": _end(span, self.name) + inclusive_end, "text": None}
                for span in spans
            ]
            text = texts[index] if index < len(texts) else "x" * _longest(spans, self.name)
            origin = f"{self.name}, document {index + 1}"
            self.records.append(
                checked(offset_record(text, placed, origin, _MAY_OVERLAP), _MAY_OVERLAP)
            )


def _end(span: Any, name: str) -> int:
    try:
        return operator.index(span["end"])
    except (KeyError, TypeError):
        raise SlpnError(f"{name}: {span!r:.80} is not a dict with start, end and label.") from None


def _longest(spans: Iterable[Any], name: str) -> int:
    return max((_end(span, name) + 1 for span in spans), default=0)


def _blank_texts(sides: Sequence[_Side]) -> list[str]:
    rows = zip(*([_longest(spans, s.name) for spans in s.documents] for s in sides), strict=False)
    return ["x" * max(lengths) for lengths in rows]


def _by_token(record: Record, name: str) -> Record:
    ranges = None if record.tokens is None else token_ranges(record.text, record.tokens)
    if ranges is None:
        raise SlpnError(f"{name} has no tokens, so it cannot be compared with lists of tags.")
    starts = {start: index for index, (start, _) in enumerate(ranges)}
    ends = {end: index + 1 for index, (_, end) in enumerate(ranges)}
    entities = [Entity(starts[e.start], ends[e.end], e.label, e.scores) for e in record.entities]
    unannotated = [(starts[start], ends[end]) for start, end in record.unannotated]
    return Record("x" * len(ranges), entities, record.origin, unannotated=unannotated)
