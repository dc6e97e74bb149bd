"""`render`: scored Docs as displaCy HTML."""

from collections.abc import Iterable
from pathlib import Path

from spacy.tokens import Doc

from ..data.docbin import to_record
from ..data.records import MEASURES
from ..errors import SlpnError
from ..outputs import write_text
from .marks import label_colours, marked
from .pages import fill


class Html(str):
    """A string that a notebook shows as HTML."""

    def _repr_html_(self) -> str:
        return str(self)


def render(
    docs: Doc | Iterable[Doc],
    path: str | Path | None = None,
    *,
    score: str = "confidence",
    title: str | None = None,
) -> Html:
    """Each entity with its label and `score`, its review flag and its likeliest alternative.

    Unknown spans, likely misses and the cover are marked too.
    A notebook shows the result inline. With `path`, it is also written there as a page.
    """
    if score not in ("confidence", *MEASURES):
        raise SlpnError(f"Cannot show {score!r}. Choose from confidence, {', '.join(MEASURES)}.")
    records = [to_record(doc) for doc in ([docs] if isinstance(docs, Doc) else docs)]
    colours = label_colours(records)
    texts = [marked(record, colours, score) for record in records]
    fragment = fill("view.html", texts=texts, score=score, title=title)
    if path is not None:
        write_text(Path(path), f"<!doctype html>\n{fragment}")
    return Html(fragment)
