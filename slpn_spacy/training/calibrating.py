"""Finishing a trained pipeline: its memory, its confidence and its promises."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from spacy.language import Language
from spacy.tokens import Doc

from ..components.base import ScoringPipe
from ..components.encoder import own_encoder
from ..components.given_spans import check_given, doc_with_spans
from ..components.loading import components, set_target_recall
from ..components.ner import SlpnNer
from ..data.documents import whole_documents
from ..data.records import Record, count_labels
from ..errors import SlpnError
from ..evaluation.alignment import align
from ..progress import say
from ..scoring.calibration import Calibration, Outcomes, fit_calibration
from ..scoring.truth import Truth
from .examples import split_long
from .remembering import prepared, remember
from .verdict import precision_verdict, recall_verdict

_INT8_CHANGES_ALLOWED = 0.03
"""The share of dev's entities that int8 may add, drop or change."""
_INT8_CHECK_TEXTS = 1000


def needs_training_data(pipe: ScoringPipe) -> bool:
    return pipe.calibration is None and pipe.method.remembers


def calibrate(
    nlp: Language,
    pipe: ScoringPipe,
    dev: Sequence[Record],
    train: Sequence[Record] = (),
    *,
    cover_labels: Sequence[str] | None = None,
    given: Sequence[Record] | None = None,
) -> Outcomes:
    """Calibrate the pipe, and say what it can promise. Without `train`, it keeps its memory."""
    pipe.trained_on.add(record.text for record in train)
    check_given(nlp, given)
    labels = count_labels(dev)
    check_cover_labels(cover_labels, labels)
    if labels.keys().isdisjoint(pipe.labels):
        raise SlpnError(
            f"The data to calibrate on has none of the model's labels ({', '.join(pipe.labels)})."
        )
    if others := sorted(labels.keys() - set(pipe.labels)):
        say(f"The model never learned {', '.join(others)}. Predictions there count as errors.")
    with nlp.memory_zone():  # Keeps the data's words out of the vocabulary, which gets saved.
        dev, docs = labelled_docs(nlp, dev, given)
        docs = prepared(nlp, pipe, docs)
        earlier = pipe.calibration
        if earlier is not None and not (train and isinstance(pipe, SlpnNer)):
            int8, memory = earlier.int8, earlier.memory
        else:
            int8 = _suits_int8(pipe, docs[:_INT8_CHECK_TEXTS])
            memory = remember(nlp, pipe, train, int8=int8) if pipe.method.remembers else None
        proposal = pipe.propose(docs, memory, int8=int8)
        if proposal is None:
            raise SlpnError("The data to calibrate on has no words.")
        calibration, outcomes = fit_calibration(
            pipe.method,
            proposal,
            Truth.of(proposal.words, dev, pipe.labels),
            labels=pipe.labels,
            cover_labels=cover_labels,
            int8=int8,
            memory=memory,
            earlier=earlier,
        )
    say(f"F1 on dev is {100 * outcomes.of(corrected=pipe.correct).f1:.1f}.")
    promise(nlp, pipe, calibration, outcomes)
    return outcomes


def promise(nlp: Language, pipe: ScoringPipe, calibration: Calibration, outcomes: Outcomes) -> None:
    """Put a calibration in force. A target recall that it cannot keep is dropped."""
    pipe.calibration = calibration
    say(precision_verdict(outcomes.of(corrected=pipe.correct), pipe.target_precision))
    if pipe.target_recall is not None:
        say(recall_verdict(outcomes.recall, pipe.target_recall))
        if outcomes.recall.trials.promise().threshold(pipe.target_recall) is None:
            set_target_recall(nlp, pipe, None)


def check_cover_labels(chosen: Sequence[str] | None, labels: Iterable[str]) -> None:
    if strays := set(chosen or ()).difference(labels):
        present = ", ".join(sorted(labels))
        raise SlpnError(f"--labels names {min(strays)!r}, but the labelled text has {present}.")


def untrained(nlp: Language, records: Sequence[Record]) -> Sequence[Record]:
    """The records, less all that a component of ours has trained on."""
    kept = records
    for pipe in components(nlp):
        kept = pipe.trained_on.unseen(kept)
    before, after = count_labels(records).total(), count_labels(kept).total()
    if before and not after:
        raise SlpnError(
            "The model trained on this text, and would look better on it than it is. Calibrate on "
            "other labelled text."
        )
    if after < before:
        say(f"Passing over {before - after:,} of {before:,} entities, in text that was trained on.")
    return kept


def labelled_docs(
    nlp: Language, records: Sequence[Record], given: Sequence[Record] | None
) -> tuple[list[Record], list[Doc]]:
    """The whole documents that were not trained on, and their Docs, with any `given` spans."""
    limit = nlp.max_length
    kept = untrained(nlp, records)
    if given is None:
        parts = [p for r in kept for p in (split_long([r], nlp) if len(r.text) > limit else [r])]
        wholes = whole_documents(parts, limit)
        return wholes, [nlp.make_doc(record.text) for record in wholes]
    guesses = {
        (truth.origin, truth.text): replace(guess, document=truth.document)
        for truth, guess in zip(records, align(records, given, "the predictions"), strict=True)
    }
    paired = whole_documents([guesses[record.origin, record.text] for record in kept], limit)
    return whole_documents(kept, limit), [doc_with_spans(nlp, guess) for guess in paired]


def _suits_int8(pipe: ScoringPipe, docs: Sequence[Doc]) -> bool:
    encoder = own_encoder(pipe.model.get_ref("tok2vec"))
    if encoder is None or not encoder.can_use_int8 or pipe.method.passes:
        return False

    def found(int8: bool) -> set[tuple[int, int, int]]:
        proposal = pipe.propose(docs, None, int8=int8)
        if proposal is None:
            return set()
        return set(zip(proposal.spans.starts, proposal.spans.ends, proposal.labels, strict=True))

    exact, fast = found(False), found(True)
    return len(exact ^ fast) <= _INT8_CHANGES_ALLOWED * (len(exact) + len(fast))
