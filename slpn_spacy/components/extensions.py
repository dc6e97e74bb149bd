"""The scores on `Span._` and `Doc._`."""

from functools import partial
from typing import Any

from spacy.tokens import Doc, Span

from ..data.doc_scores import SPAN_SCORES, STORE, doc_uncertainty, key, span_score


def register_extensions() -> None:
    """Make the scores of stored Docs readable. Loading a pipeline of ours does this too."""
    Span.set_extension(STORE, default=None, force=True)
    for name in SPAN_SCORES:
        getter, setter = partial(span_score, name), partial(_assign, name)
        Span.set_extension(name, getter=getter, setter=setter, force=True)
    setter = partial(_assign, "uncertainty")
    Doc.set_extension("uncertainty", getter=doc_uncertainty, setter=setter, force=True)


def _assign(name: str, owner: Span | Doc, value: Any) -> None:
    owner.doc.user_data[key(name, owner)] = value
