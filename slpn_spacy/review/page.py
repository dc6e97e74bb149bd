"""The queue and the groups of unknown spans, as one HTML page."""

from collections.abc import Iterable, Sequence

from ..display.marks import marked
from ..display.pages import fill
from .annotated import Annotated
from .groups import group_unknown_spans


def review_page(queue: Sequence[Annotated], everything: Iterable[Annotated]) -> str:
    groups, total = group_unknown_spans(everything)
    return fill(
        "review.html",
        total=total,
        groups=[
            {**group._asdict(), "examples": list(map(marked, group.examples))} for group in groups
        ],
        documents=[
            {"origin": row.origin, "uncertainty": row.uncertainty, "marks": marked(row.record())}
            for row in queue
        ],
    )
