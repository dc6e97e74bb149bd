"""Writing CoNLL: a token and its BIO tag on each line. `columns` reads it back."""

import json
import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import Any

from ...errors import SlpnError
from ..cells import looks_quoted
from ..documents import by_document
from ..records import Range, Record, token_edges, token_ranges
from ..spacing import spaced
from ..tagged import UNANNOTATED, is_one_label
from .columns import DOCUMENT_MARK

_WORD = re.compile(r"\S+")


def write(records: Sequence[Record], lang: str) -> bytes:
    @cache
    def tokenizer() -> Any:
        from ..docbin import BareLanguage

        return BareLanguage(lang).tokenizer

    documents = by_document(records)
    mark = f"{DOCUMENT_MARK}\tO\n\n" if len(documents) < len(records) else ""
    parts = []
    for document in documents:
        parts.append(mark)
        for record in filter(lambda record: record.text.strip(), document):
            ranges = token_ranges(record.text, record.tokens) if record.tokens else None
            ranges = ranges or [(t.idx, t.idx + len(t)) for t in tokenizer()(record.text)]
            parts.append(_sentence(record, ranges))
    return "".join(parts).encode()


def _sentence(record: Record, ranges: Sequence[Range]) -> str:
    text, words = record.text, list(_words(record.text, token_edges(record, ranges)))
    tags = ["O"] * len(text)
    for start, end in record.unannotated:
        tags[start:end] = [UNANNOTATED] * (end - start)
    for start, end, label, _ in record.entities:
        if not is_one_label(label):
            raise SlpnError(f"{record.origin}: {label!r} cannot be a tag. Write .jsonl or .spacy.")
        tags[start:end] = [f"B-{label}", *[f"I-{label}"] * (end - start - 1)]
    rows = "".join(f"{text[start:end]}\t{tags[start]}\n" for start, end in words)
    if not text.isprintable() or text != text.strip():
        return f"# text_json = {json.dumps(text)}\n{rows}\n"
    implied, _ = spaced([text[start:end] for start, end in words])
    return f"{rows}\n" if text == implied else f"# text = {text}\n{rows}\n"


def _words(text: str, edges: Sequence[int]) -> Iterator[Range]:
    """A word that a reader would take for something else is cut in two."""
    for edge, next_edge in pairwise(edges):
        for word in _WORD.finditer(text, edge, next_edge):
            start, end = word.span()
            if word[0] == DOCUMENT_MARK or looks_quoted(word[0]):
                yield start, (start := start + 1)
            yield start, end
