"""A record's entities and unknown spans, marked by displaCy."""

import zlib

from markupsafe import Markup, escape
from spacy.displacy import EntityRenderer

from ..data.records import Entity, Record
from ..evaluation.overlap import overlapping, uncovered

_TEMPLATE = (
    '<mark class="entity {kind}" style="background: {bg}" title="{title}">{text}'
    '<span class="slpn-label">{label}</span><span class="slpn-score">{score}</span></mark>'
)
_RARE_VACUITY = 0.95


def marked(record: Record, score: str = "confidence") -> Markup:
    """Of entities that overlap, which displaCy cannot show, the first is marked."""
    unknown = record.unknown or ()
    pairs = zip(record.entities, overlapping(record.entities, unknown), strict=True)
    marks = [_entity_mark(entity, score, strange=bool(near)) for entity, near in pairs]
    marks += [_unknown_mark(part) for part in uncovered(unknown, record.entities, record.text)]
    shown: list[dict] = []
    for mark in sorted(marks, key=lambda mark: mark["start"]):
        if not shown or mark["start"] >= shown[-1]["end"]:
            shown.append(mark)
    renderer = EntityRenderer({"template": _TEMPLATE})
    renderer.direction = "inherit"
    return Markup(renderer.render_ents(record.text, shown, None))


def _entity_mark(entity: Entity, score: str, *, strange: bool) -> dict:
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
    colour = f"hsl({zlib.crc32(entity.label.encode()) % 360} 70% 86%)"
    return _mark(entity, "slpn-doubtful" if flags else "", colour, " ".join([figure, *flags]))


def _unknown_mark(span: Entity) -> dict:
    return _mark(span._replace(label="? unknown"), "slpn-unknown", "#fff", "")


def _mark(entity: Entity, kind: str, colour: str, figure: str) -> dict:
    """displaCy escapes the text alone, so the rest is escaped here."""
    title = ", ".join(f"{k} {v:.3g}" for k, v in entity.scores.items() if isinstance(v, float))
    params = {"label": entity.label, "kind": kind, "bg": colour, "score": figure, "title": title}
    return {
        "start": entity.start,
        "end": entity.end,
        "label": "",
        "params": {name: str(escape(value)) for name, value in params.items()},
    }
