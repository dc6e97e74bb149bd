"""Finishing a trained pipeline: the memory, the calibrator and the precision curve."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from spacy.language import Language
from spacy.tokens import Doc

from ..components.encoder import own_encoder
from ..components.gold import gold_tags
from ..components.model import predict_blocks
from ..components.ner import SlpnNer
from ..components.tagging import tag_docs
from ..data.records import Entity, Record, count_labels
from ..data.split import shuffled
from ..errors import SlpnError
from ..evaluation.alignment import annotated_only
from ..progress import say, track
from ..scoring.calibration import Calibration
from ..scoring.calibrator import Calibrator, held_out_confidence
from ..scoring.memory import Memory
from ..scoring.precision import PrecisionCurve, entities_needed
from ..scoring.tag_scores import TagScores
from ..scoring.tags import OUTSIDE, TagSet
from ..text.words import Words
from .examples import split_long, to_examples

_INT8_CHANGES_ALLOWED = 0.03
"""The share of dev's entities that int8 may add, drop or change."""
_INT8_CHECK_TEXTS = 1000
_WORDS_REMEMBERED = 150_000


class DevResult(NamedTuple):
    predicted: int
    correct: int
    gold: int

    @property
    def f1(self) -> float:
        return 2 * self.correct / max(1, self.predicted + self.gold)


def needs_training_data(pipe: SlpnNer) -> bool:
    return pipe.calibration is None and pipe.model.attrs["method"].remembers


def calibrate(
    nlp: Language, pipe: SlpnNer, dev: Sequence[Record], train: Sequence[Record] = ()
) -> DevResult:
    """Set `pipe.calibration`. Without `train`, the pipe keeps the memory that it has."""
    labels = count_labels(dev)
    if labels.keys().isdisjoint(pipe.labels):
        raise SlpnError(
            f"The data to calibrate on has none of the model's labels ({', '.join(pipe.labels)})."
        )
    if others := sorted(labels.keys() - set(pipe.labels)):
        say(f"The model never learned {', '.join(others)}. Predictions there count as errors.")
    with nlp.memory_zone():  # Keeps the data's words out of the vocabulary, which gets saved.
        return _calibrate(nlp, pipe, dev, train)


def _calibrate(
    nlp: Language, pipe: SlpnNer, dev: Sequence[Record], train: Sequence[Record]
) -> DevResult:
    method = pipe.model.attrs["method"]
    if any(len(record.text) > nlp.max_length for record in dev):
        dev = split_long(dev, nlp)
    docs = _prepared(nlp, pipe, [nlp.make_doc(record.text) for record in dev])
    if pipe.calibration is not None and not train:
        int8, memory = pipe.calibration.int8, pipe.calibration.memory
    else:
        int8 = _int8_is_faithful(pipe, docs[:_INT8_CHECK_TEXTS])
        memory = _remember(nlp, pipe, train, int8=int8) if method.remembers else None
    words, tag_scores = tag_docs(pipe.model, docs, pipe.name, memory, int8=int8)
    if tag_scores is None:
        raise SlpnError("The data to calibrate on has no words.")
    judged: list[bool] = []
    right: list[bool] = []
    for truth, entities in zip(dev, _entities(pipe, words, tag_scores), strict=True):
        gold = {entity[:3] for entity in truth.entities}
        annotated = {entity[:3] for entity in annotated_only(truth, entities)}
        judged += [entity[:3] in annotated for entity in entities]
        right += [entity[:3] in gold for entity in entities if entity[:3] in annotated]
    spans, labels = tag_scores.lattice.best_entities()
    scales = method.fit_scales(tag_scores, spans)
    features = method.candidates(tag_scores, spans, labels, scales)[
        np.array(judged, dtype=bool)
    ].features
    correct = np.array(right, dtype=bool)
    vacuity = method.measures(tag_scores, spans, scales).values.get("vacuity", ())
    pipe.calibration = Calibration(
        int8,
        memory,
        scales,
        Calibrator.fit(features, correct),
        PrecisionCurve.measure(held_out_confidence(features, correct), correct),
        np.quantile(vacuity, np.linspace(0.005, 0.995, 100)) if len(vacuity) else np.empty(0),
    )
    return DevResult(len(correct), int(correct.sum()), sum(len(r.entities) for r in dev))


def describe(pipe: SlpnNer, result: DevResult) -> str:
    """What the threshold is, or why there is none."""
    assert pipe.calibration is not None
    target, curve = f"{pipe.target_precision * 100:g}%", pipe.calibration.curve
    opening = f"F1 on dev is {100 * result.f1:.1f}."
    if math.isfinite(pipe.threshold):
        accepted = curve.accepted[curve.thresholds >= pipe.threshold].max(initial=0)
        return (
            f"{opening} Entities with a confidence of {pipe.threshold:.3f} or more need no review "
            f"for {target} precision. That is {accepted / result.predicted:.0%} of dev's."
        )
    return (
        f"{opening} Every entity will need review: dev is too small, or the model wrong too often, "
        f"to show {target} precision at any threshold. The model found {result.predicted:,} "
        f"entities there, {result.correct:,} of them right. Even a flawless model needs "
        f"{entities_needed(pipe.target_precision)}, and a real one some hundreds. Run `slpn "
        "calibrate` with more labelled text, or with a lower --target-precision."
    )


def _prepared(nlp: Language, pipe: SlpnNer, docs: Iterable[Doc]) -> list[Doc]:
    """The Docs as the components before `pipe` leave them."""
    return list(nlp.pipe(docs, disable=nlp.pipe_names[nlp.pipe_names.index(pipe.name) :]))


def _entities(pipe: SlpnNer, words: Words, tag_scores: TagScores | None) -> list[list[Entity]]:
    entities: list[list[Entity]] = [[] for _ in words.docs]
    if tag_scores is not None:
        spans, labels = tag_scores.lattice.best_entities()
        owners, places = words.places(spans)
        for owner, (start, end), label in zip(owners, places, labels, strict=True):
            span = words.docs[owner][start:end]
            entities[owner].append(Entity(span.start_char, span.end_char, pipe.labels[label]))
    return entities


def _int8_is_faithful(pipe: SlpnNer, docs: Sequence[Doc]) -> bool:
    encoder = own_encoder(pipe.model.get_ref("tok2vec"))
    if encoder is None or not encoder.can_use_int8 or pipe.model.attrs["method"].passes:
        return False

    def found(int8: bool) -> set[tuple[int, int, int, str]]:
        entities = _entities(pipe, *tag_docs(pipe.model, docs, pipe.name, None, int8=int8))
        return {(index, *entity[:3]) for index, each in enumerate(entities) for entity in each}

    exact, fast = found(False), found(True)
    return len(exact ^ fast) <= _INT8_CHANGES_ALLOWED * (len(exact) + len(fast))


def _remember(nlp: Language, pipe: SlpnNer, train: Sequence[Record], *, int8: bool) -> Memory:
    examples = list(to_examples(shuffled(train, 0), nlp))
    every_word = Words([example.predicted for example in examples])
    sample = examples[: int(np.searchsorted(every_word.bounds, _WORDS_REMEMBERED))]
    docs = _prepared(nlp, pipe, [example.predicted for example in sample])
    words, blocks = predict_blocks(pipe.model, docs, int8=int8)
    vectors = [block.middle.cpu() for block in track(blocks, "Reading the training data")]
    tags = gold_tags(sample, words, pipe.labels).tags
    if not (tags > OUTSIDE).any():
        raise SlpnError("The training data has no entities. Give the data that the model learned.")
    classes = np.where(tags > OUTSIDE, 1 + TagSet(len(pipe.labels)).labels(tags), tags)
    return Memory.fit(torch.cat(vectors), classes, every_word.keys)
