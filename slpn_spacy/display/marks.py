"""A record's entities and other spans, marked by displaCy."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from markupsafe import Markup, escape
from spacy.displacy import EntityRenderer

from ..data.records import Entity, Record
from ..evaluation.overlap import overlapping, uncovered
from .pages import isolated

_TEMPLATE = (
    '<mark class="entity {kind}" dir="auto" style="--label: {colour}" title="{title}">{text}'
    '<bdi class="slpn-label">{label}</bdi><bdi class="slpn-score">{score}</bdi>'
    '<bdi class="slpn-other">{other}</bdi></mark>'
)
_RARE_VACUITY = 0.95
_WORTH_SHOWING = 0.1
"""The least confidence of an alternative or a likely miss that is shown."""

Mark = tuple[Entity, dict[str, str]]
"""A span, and its values for the template."""


def label_colours(records: Iterable[Record]) -> dict[str, int]:
    """A number for each label, which the style sheet turns into a colour of its own."""
    labels = sorted({entity.label for record in records for entity in record.entities})
    return {label: number for number, label in enumerate(labels)}


def marked(record: Record, colours: Mapping[str, int], score: str = "confidence") -> Markup:
    marks, cover = _marks(record, score), record.cover or ()
    shown = []
    for (span, values), near in zip(marks, overlapping([s for s, _ in marks], cover), strict=True):
        params = {"label": "", "score": "", "other": "", "title": "", **values}
        params["colour"] = str(colours.get(span.label, 0))
        if any(cover[index].start <= span.start and span.end <= cover[index].end for index in near):
            params["kind"] += " slpn-covered"
        # displaCy escapes the text alone.
        escaped = {name: str(escape(value)) for name, value in params.items()}
        shown.append({"start": span.start, "end": span.end, "label": "", "params": escaped})
    renderer = EntityRenderer({"template": _TEMPLATE})
    renderer.direction = "inherit"
    return Markup(renderer.render_ents(record.text, shown, None))


def _marks(record: Record, score: str) -> list[Mark]:
    """displaCy cannot nest marks, so unknown spans and the cover get what the others leave."""
    unknown = record.unknown or ()
    pairs = zip(record.entities, overlapping(record.entities, unknown), strict=True)
    marks = [(e, _entity_values(e, record.text, score, strange=bool(near))) for e, near in pairs]
    for span in record.missed or ():
        if (chance := span.scores.get("confidence") or 0) >= _WORTH_SHOWING:
            figure = f"{chance:.2f} missed?"
            marks.append((span, {"kind": "slpn-missed", "label": span.label, "score": figure}))
    for spans, values in (
        (unknown, {"kind": "slpn-unknown", "label": "? unknown"}),
        (record.cover or (), {"kind": "slpn-plain"}),
    ):
        marks = list(_apart(marks))
        parts = uncovered(spans, [span for span, _ in marks], record.text)
        marks += [(part, values) for part in parts]
    return list(_apart(marks))


def _apart(marks: Sequence[Mark]) -> Iterator[Mark]:
    """In order, with only the first of those that overlap."""
    end = 0
    for span, values in sorted(marks, key=lambda mark: mark[0].start):
        if span.start >= end:
            end = span.end
            yield span, values


def _entity_values(entity: Entity, text: str, score: str, *, strange: bool) -> dict[str, str]:
    scores = entity.scores
    flags = []
    if scores.get("needs_review"):
        flags.append("⚠ review")
    if strange or (scores.get("vacuity_rank") or 0) >= _RARE_VACUITY:
        flags.append("? unfamiliar")
    value = scores.get(score)
    if value is None and score == "confidence" and scores.get("vacuity") is not None:
        figure = f"vacuity {scores['vacuity']:.2g}"
    else:
        figure = "" if value is None else f"{value:.2f}" if value >= 0.005 else f"{value:.0e}"
    others = [
        (other["confidence"], f"or {_reading(other, entity, text)} {other['confidence']:.2f}")
        for other in scores.get("alternatives") or ()
    ]
    figures = [f"{name} {v:.3g}" for name, v in scores.items() if isinstance(v, float)]
    return {
        "kind": "slpn-doubtful" if flags else "",
        "label": entity.label,
        "score": " ".join([figure, *flags]).strip(),
        "other": next((words for chance, words in others if chance >= _WORTH_SHOWING), ""),
        "title": "\n".join([", ".join(figures), *(words for _, words in others)]),
    }


def _reading(other: Mapping, entity: Entity, text: str) -> str:
    """The words are left out where only the label differs."""
    if (other["start"], other["end"]) == entity.range:
        return other["label"]
    return f"“{isolated(text[other['start'] : other['end']])}” {other['label']}"
