"""Reading the training data once more, for the memory."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
import torch
from spacy.language import Language
from spacy.tokens import Doc

from ..components.base import ScoringPipe
from ..components.gold import gold_tags
from ..components.model import predict_blocks
from ..data.records import Record
from ..data.split import shuffled
from ..errors import SlpnError
from ..progress import track
from ..scoring.memory import Memory
from ..scoring.tags import OUTSIDE, TagSet
from ..text.words import Words
from .examples import to_examples

_WORDS_REMEMBERED = 150_000


def prepared(nlp: Language, pipe: ScoringPipe, docs: Iterable[Doc]) -> list[Doc]:
    """The Docs as the components before `pipe` leave them."""
    return list(nlp.pipe(docs, disable=nlp.pipe_names[nlp.pipe_names.index(pipe.name) :]))


def remember(
    nlp: Language,
    pipe: ScoringPipe,
    train: Sequence[Record],
    *,
    int8: bool,
    fit: Callable[..., Memory] = Memory.fit,
) -> Memory:
    """Call inside `nlp.memory_zone()`, to keep the training words out of the vocabulary."""
    examples = list(to_examples(shuffled(train, 0), nlp))
    every_word = Words([example.predicted for example in examples])
    sample = examples[: int(np.searchsorted(every_word.bounds, _WORDS_REMEMBERED))]
    docs = prepared(nlp, pipe, [example.predicted for example in sample])
    words, blocks = predict_blocks(pipe.model, docs, int8=int8)
    vectors = [block.middle.cpu() for block in track(blocks, "Reading the training data")]
    tags = gold_tags(sample, words, pipe.labels).tags
    if not (tags > OUTSIDE).any():
        raise SlpnError("The training data has no entities. Give the data that the model learned.")
    classes = np.where(tags > OUTSIDE, 1 + TagSet(len(pipe.labels)).labels(tags), tags)
    return fit(torch.cat(vectors), classes, every_word.keys)
