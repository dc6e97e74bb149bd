"""The report's examples of errors, and the table of which label was taken for which."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from markupsafe import Markup

from ..data.moving import part
from ..data.records import Record
from ..evaluation.comparison import Judged
from ..evaluation.verdicts import MISSED, Verdict
from .marks import marked
from .model_tables import kind_name
from .tables import Count, Table

_EXAMPLES = 1000
"""More are kept only where it takes more to give every count one."""
_CONTEXT, _LONGEST_SPAN = 80, 200
_NOTHING = "(nothing)"


def filters(error: Verdict) -> dict[str, str]:
    """What a count in a table picks an error by."""
    return {
        "label": error.entity.label,
        "kind": error.kind,
        "gold": error.gold_label or _NOTHING,
        "predicted": _NOTHING if error.kind == MISSED else error.entity.label,
    }


def error_counts(model: Judged) -> list[dict[str, Any]]:
    """How many errors there are of each combination of the filters."""
    counts = Counter(tuple(filters(error).items()) for error in model.verdicts.errors)
    return [{**dict(cell), "count": count} for cell, count in counts.items()]


def confusions_table(model: Judged) -> Table:
    counts = Counter((f["gold"], f["predicted"]) for f in map(filters, model.verdicts.errors))
    gold, predicted = (
        sorted({pair[side] for pair in counts}, key=lambda label: (label == _NOTHING, label))
        for side in (0, 1)
    )
    return Table(
        "Label confusions",
        "The same errors. Rows are gold labels, and columns the predictions' labels. Where the two "
        "agree, the boundaries are wrong.",
        ["", *predicted],
        [[row, *(Count(counts[row, c], gold=row, predicted=c) for c in predicted)] for row in gold],
    )


def examples(
    model: Judged, gold: Sequence[Record], colours: Mapping[str, int]
) -> list[dict[str, Any]]:
    """The most confident errors first. If not all fit, the combinations of filters take turns."""
    errors = sorted(model.verdicts.errors, key=lambda error: -(_confidence(error) or 0))
    seen: Counter[tuple[str, ...]] = Counter()
    turns = []
    for index, error in enumerate(errors):
        seen[cell := tuple(filters(error).values())] += 1
        turns.append((seen[cell], index))
    kept = sorted(index for _, index in sorted(turns)[: max(_EXAMPLES, len(seen))])
    return [
        {
            "filters": filters(error),
            "kind": kind_name(error.kind),
            "text": gold[error.document].text[error.entity.start : error.entity.end],
            "confidence": _confidence(error),
            "number": error.document + 1,
            "gold": _excerpt(gold[error.document], error, colours),
            "predicted": _excerpt(model.records[error.document], error, colours),
        }
        for error in (errors[index] for index in kept)
    ]


def _confidence(error: Verdict) -> float | None:
    return None if error.kind == MISSED else error.entity.scores.get("confidence")


def _excerpt(record: Record, error: Verdict, colours: Mapping[str, int]) -> Markup:
    """Around the error, from space to space where there is one."""
    text, (first, last) = record.text, error.entity.range
    last = min(last, first + _LONGEST_SPAN)
    start, end = max(0, first - _CONTEXT), min(len(text), last + _CONTEXT)
    if start > 0:
        start = max(start, text.find(" ", start, first) + 1)
    if end < len(text) and (space := text.rfind(" ", last, end)) >= 0:
        end = space
    shown = part(record, start, end)
    shown.text += " …" * (end < len(text))
    return marked(shown, colours)
