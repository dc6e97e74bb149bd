"""Any spaCy pipeline's predictions for gold records."""

from collections.abc import Sequence

from spacy.language import Language
from spacy.tokens import Doc

from ..data.doc_scores import COVER_SCORES, span_scores
from ..data.docbin import to_record, to_span
from ..data.records import Entity, Record
from ..errors import SlpnError
from ..evaluation.alignment import align
from ..progress import track
from .given_spans import check_given, doc_with_spans
from .loading import components
from .scorer import SlpnScorer


def predict_records(
    nlp: Language, gold: Sequence[Record], given: Sequence[Record] | None = None
) -> list[Record]:
    """From raw text. The gold spans go in, unlabelled, as queries, which change nothing.

    `given` holds the predictions to score, for a pipeline that makes none of its own.
    """
    check_given(nlp, given)
    key = next((f"{pipe.spans_prefix}_query" for pipe in components(nlp)), None)

    def prepare(record: Record, guess: Record) -> Doc:
        if len(record.text) > nlp.max_length:
            raise SlpnError(f"{record.origin}: the text passes {nlp.max_length:,} characters.")
        doc = nlp.make_doc(record.text) if given is None else doc_with_spans(nlp, guess)
        if key:
            doc.spans[key] = [to_span(doc, Entity(*e.range, "")) for e in record.entities]
            doc.user_data[COVER_SCORES] = []
        return doc

    records = []
    docs = track(
        nlp.pipe(map(prepare, gold, align(gold, given, "the predictions") if given else gold)),
        "Predicting",
        len(gold),
    )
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
    labels: set[str] = set()
    for pipe in map(nlp.get_pipe, setters):
        rename = pipe.probe.cfg.get("rename", {}) if isinstance(pipe, SlpnScorer) else {}
        labels = {rename.get(label, label) for label in labels}.union(getattr(pipe, "labels", ()))
    return labels
