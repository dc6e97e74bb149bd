"""From someone else's model and some labelled text to a finished pipeline."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate

from spacy.language import Language
from spacy.tokens import Doc

from ..components.ner import DEFAULT_ENCODER
from ..components.predict import known_labels
from ..components.scorer import SlpnScorer
from ..components.token_classifier import TokenClassifier
from ..data.records import Record, count_labels
from ..data.split import shuffled
from ..errors import SlpnError
from ..progress import say
from ..scoring.calibration import Outcomes, fit_calibration
from ..scoring.truth import Truth
from .calibrating import check_cover_labels, labelled_docs, promise
from .label_sets import compare_labels
from .probing import cross_fit, cross_fit_memory, frozen_vectors, probe_layers
from .remembering import prepared
from .verdict import source_verdict

_MOST_WORDS = 300_000
"""Bounds the vectors that are held. The probe gains little from more."""
_INT8_CHECK_WORDS = 10_000
_INT8_F1_ALLOWED = 0.015


@dataclass(frozen=True)
class Adoption:
    rename: Mapping[str, str] = field(default_factory=dict)
    correct: bool = False
    target_precision: float = 0.9
    target_recall: float | None = None
    cover_labels: Sequence[str] | None = None
    encoder: str = DEFAULT_ENCODER
    seed: int = 0


def adopt(
    nlp: Language, labelled: Sequence[Record], given: Sequence[Record] | None, settings: Adoption
) -> Outcomes:
    """Add a fitted `slpn_scorer` to `nlp`. `given` holds the predictions, if it makes none."""
    labels = sorted(count_labels(labelled))
    if not labels:
        raise SlpnError("The labelled text has no entities, so there is nothing to learn from.")
    check_cover_labels(settings.cover_labels, labels)
    declared = known_labels(nlp)
    scorer = _add_scorer(nlp, settings)
    scorer.set_labels(labels)
    scorer.probe.reset({"rename": dict(settings.rename), "with_rows": given is not None}, {})
    with nlp.memory_zone():  # Keeps the data's words out of the vocabulary, which gets saved.
        records, docs = _sample(*labelled_docs(nlp, labelled, given), settings.seed)
        for _, pipe in nlp.pipeline:
            if isinstance(pipe, TokenClassifier) and pipe.encoder.can_use_int8:
                _choose_precision(pipe, docs, records, settings.rename)
        words = scorer.words(prepared(nlp, scorer, docs))
        declared |= {entity.label_ for doc in words.docs for entity in doc.ents}
        source, truth = scorer.source_entities(words), Truth.of(words, records, labels)
        compare_labels(source, truth, declared, settings.rename)
        source_labels = sorted(set(source.labels))
        vectors = frozen_vectors(scorer.encoder, words)
        fit = cross_fit(
            truth, vectors, source.hints(words, source_labels), len(labels), settings.seed
        )
        memory, novelty = cross_fit_memory(truth, vectors, fit.folds, len(labels))
        calibration, outcomes = fit_calibration(
            scorer.method,
            source.proposal(words, labels, fit.scores, novelty),
            truth,
            labels=labels,
            cover_labels=settings.cover_labels,
            int8=True,
            memory=memory,
        )
    fitted = {"sizes": fit.sizes, "source_labels": source_labels}
    scorer.probe.reset(scorer.probe.cfg | fitted, dict(fit.probe.state_dict()))
    scorer.trained_on.add(record.text for record in records)
    say(source_verdict(outcomes, correct=settings.correct))
    promise(nlp, scorer, calibration, outcomes)
    nlp.meta["performance"] = nlp.meta.get("performance", {}) | _performance(outcomes, settings)
    return outcomes


def _performance(outcomes: Outcomes, settings: Adoption) -> dict[str, object]:
    outcome = outcomes.of(corrected=settings.correct)
    scores = {"ents_p": outcome.precision, "ents_r": outcome.recall, "ents_f": outcome.f1}
    return {**scores, "ents_per_type": {}}


def _add_scorer(nlp: Language, settings: Adoption) -> SlpnScorer:
    """It goes last, since any component might change entities, but before they are merged."""
    mergers = [n for n in nlp.pipe_names if nlp.get_pipe_meta(n).factory.startswith("merge_")]
    setters = [n for n in nlp.pipe_names if "doc.ents" in nlp.get_pipe_meta(n).assigns]
    last_setter = max(map(nlp.pipe_names.index, setters), default=len(nlp.pipe_names))
    encoder = {"name": settings.encoder, "layers": probe_layers(settings.encoder)}
    config = {
        "correct": settings.correct,
        "target_precision": settings.target_precision,
        "target_recall": settings.target_recall,
        "model": {"tok2vec": encoder},
    }
    before = next((name for name in mergers if nlp.pipe_names.index(name) > last_setter), None)
    scorer = nlp.add_pipe("slpn_scorer", config=config, before=before)
    assert isinstance(scorer, SlpnScorer)
    scorer.encoder.fetch()
    return scorer


def _sample(records: list[Record], docs: list[Doc], seed: int) -> tuple[list[Record], list[Doc]]:
    order = shuffled(range(len(docs)), seed)
    before = accumulate((len(docs[index]) for index in order), initial=0)
    kept = sorted(index for index, size in zip(order, before, strict=False) if size < _MOST_WORDS)
    if len(kept) < len(docs):
        say(f"Using {len(kept):,} of the {len(docs):,} documents, which is enough.")
    return [records[index] for index in kept], [docs[index] for index in kept]


def _choose_precision(
    pipe: TokenClassifier, docs: Sequence[Doc], records: Sequence[Record], rename: Mapping[str, str]
) -> None:
    """It runs in int8 if that costs little F1 on the start of the labelled text."""
    before = accumulate(map(len, docs), initial=0)
    sizes = [_INT8_CHECK_WORDS - size for size in before if size < _INT8_CHECK_WORDS]
    sample = [doc[:size].as_doc() for doc, size in zip(docs, sizes, strict=False)]
    gold = {
        (index, *entity[:3])
        for index, length in enumerate(len(doc.text) for doc in sample)
        for entity in records[index].entities
        if entity.end <= length
    }

    def f1(*, int8: bool) -> float:
        found = [
            (
                index,
                (span := sample[index][start:end]).start_char,
                span.end_char,
                rename.get(label, label),
            )
            for index, entities in enumerate(pipe.predict(sample, int8=int8))
            for start, end, label, _ in entities
        ]
        return 2 * len(gold.intersection(found)) / max(1, len(gold) + len(found))

    pipe.classifier.cfg["int8"] = f1(int8=True) >= f1(int8=False) - _INT8_F1_ALLOWED
