"""Any spaCy pipeline's predictions for gold records."""

from collections.abc import Sequence

from spacy.language import Language
from spacy.tokens import Doc

from ..data.doc_scores import COVER_SCORES, span_scores
from ..data.docbin import to_record, to_span
from ..data.records import Entity, Record
from ..errors import SlpnError
from ..progress import track
from .loading import components


def predict_records(nlp: Language, gold: Sequence[Record]) -> list[Record]:
    """From raw text. The gold spans go in, unlabelled, as queries, which change nothing."""
    key = next((f"{pipe.spans_prefix}_query" for pipe in components(nlp)), None)

    def prepare(record: Record) -> Doc:
        if len(record.text) > nlp.max_length:
            raise SlpnError(f"{record.origin}: the text passes {nlp.max_length:,} characters.")
        doc = nlp.make_doc(record.text)
        if key:
            doc.spans[key] = [to_span(doc, Entity(*e.range, "")) for e in record.entities]
            doc.user_data[COVER_SCORES] = []
        return doc

    records = []
    docs = track(nlp.pipe(map(prepare, gold)), "Predicting", len(gold))
    for truth, doc in zip(gold, docs, strict=True):
        records.append(to_record(doc))
        if key:
            spans = zip(truth.entities, doc.spans[key], strict=True)
            records[-1].queries = [e._replace(scores=span_scores(span)) for e, span in spans]
            records[-1].cover_scores = doc.user_data[COVER_SCORES]
    return records


def known_labels(nlp: Language) -> set[str]:
    """The labels of the components that set entities. Empty if they do not say."""
    setters = [name for name in nlp.pipe_names if "doc.ents" in nlp.get_pipe_meta(name).assigns]
    return {label for name in setters for label in getattr(nlp.get_pipe(name), "labels", ())}
