"""The tag scores of a batch of Docs, with a lattice that avoids the entities that they have."""

from collections.abc import Sequence

import numpy as np
from spacy.tokens import Doc, Span
from thinc.api import Model

from ..arrays import Bools, Floats
from ..data.doc_scores import was_predicted
from ..scoring.lattice import FORBIDDEN, Lattice
from ..scoring.memory import Memory
from ..scoring.mentions import pool_mentions
from ..scoring.novelty import Novelty
from ..scoring.tag_scores import TagScores
from ..scoring.tags import BEGIN, END, INSIDE, OUTSIDE, TagSet
from ..text.words import Words
from .model import head_shim, predict_blocks

_BLOCKED = 3
"""The `ent_iob` that, with no label, rules a token out of any entity."""


def kept_entities(doc: Doc, component: str) -> list[Span]:
    """The entities that others set. The component predicts its own afresh."""
    return [entity for entity in doc.ents if not was_predicted(entity, component)]


def tag_docs(
    model: Model, docs: Sequence[Doc], component: str, memory: Memory | None, *, int8: bool
) -> tuple[Words, TagScores | None]:
    """The scores are None if the Docs have no words."""
    words, blocks = predict_blocks(model, docs, int8=int8)
    if not len(words):
        return words, None
    scores, passes, novelty = [], [], []
    for block in blocks:
        scores.append(block.scores)
        if block.passes is not None:
            passes.append(block.passes)
        if memory is not None:
            novelty.append(memory.novelty(block.middle, words.keys[block.words]))
    joined = np.concatenate(scores)
    if weight := head_shim(model).cfg["mention_weight"]:
        joined = pool_mentions(joined, words, weight)
    breaks = words.flags([segment.sentence_start for segment in words.segments])
    taken = _taken(words, component)
    lattice = _lattice(joined, words, taken)
    return words, TagScores(
        joined,
        np.concatenate(passes) if passes else None,
        Novelty.join(novelty) if novelty else None,
        breaks,
        taken | words.flags(words.punctuation),
        lattice,
    )


def _taken(words: Words, component: str) -> Bools:
    taken = np.zeros(len(words), dtype=bool)
    for index, doc in enumerate(words.docs):
        if doc.has_annotation("ENT_IOB"):
            blocked = [doc[t.i : t.i + 1] for t in doc if t.ent_iob == _BLOCKED and not t.ent_type]
            for span in kept_entities(doc, component) + blocked:
                taken[slice(*words.locate(index, span))] = True
    return taken


def _lattice(scores: Floats, words: Words, taken: Bools) -> Lattice:
    """Segments decode apart, unless the words at a cut suggest that an entity crosses it."""
    if taken.any():
        scores = scores.copy()
        scores[taken] = FORBIDDEN
        scores[taken, OUTSIDE] = 0.0
    starts = np.array([segment.start for segment in words.segments])
    if len(starts) > 1:
        tags = TagSet.of(scores)
        before, after = (tags.roles(scores[at].argmax(axis=1)) for at in (starts - 1, starts))
        crossed = (before == BEGIN) | (before == INSIDE) | (after == INSIDE) | (after == END)
        starts = starts[words.flags(words.bounds)[starts] | ~crossed]
    if words.walls:
        starts = np.flatnonzero(words.flags([*starts.tolist(), *words.walls]))
    return Lattice(scores, np.diff(starts, append=len(scores)))
