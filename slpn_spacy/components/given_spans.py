"""Docs for a pipeline that was adopted from a file of predictions, and proposes no entities."""

from itertools import pairwise

from spacy.language import Language
from spacy.tokens import Doc

from ..data.doc_scores import SOURCE, set_source_score
from ..data.docbin import to_doc, to_span
from ..data.records import Record
from ..errors import SlpnError
from .scorer import SlpnScorer


def needs_given_spans(nlp: Language) -> bool:
    return any(
        isinstance(pipe, SlpnScorer) and pipe.probe.cfg.get("with_rows") for _, pipe in nlp.pipeline
    )


def check_given(nlp: Language, given: object) -> None:
    if needs_given_spans(nlp) and given is None:
        raise SlpnError(
            "This pipeline scores another model's spans, and finds none itself. Give that model's "
            "output for the same texts as --predictions."
        )
    if given is not None and not needs_given_spans(nlp):
        raise SlpnError("This pipeline finds its own entities, so it has no use for --predictions.")


def doc_with_spans(nlp: Language, record: Record) -> Doc:
    """The record's entities as `doc.ents`, with their own scores. Repeats count once."""
    entities = sorted({e[:3]: e for e in reversed(record.entities)}.values(), key=lambda e: e[:3])
    for first, second in pairwise(entities):
        if first.overlaps(second):
            raise SlpnError(
                f"{record.origin}: the predicted spans {first.start}-{first.end} and "
                f"{second.start}-{second.end} overlap. Only spans that lie apart can be scored."
            )
    doc = to_doc(Record(record.text, entities), nlp, own_tokens=False)
    for entity in entities:
        if (score := entity.scores.get("confidence")) is not None:
            set_source_score(to_span(doc, entity), SOURCE, score)
    return doc
