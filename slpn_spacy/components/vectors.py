"""The encoder contract: word vectors from our encoder, or from any `tok2vec` layer."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import torch
from spacy.tokens import Doc
from thinc.api import Model, torch2xp, xp2torch
from torch import Tensor

from ..errors import SlpnError
from ..text.words import DEFAULT_CUTTING, Cutting, Segment, Words
from .encoder import Vectors, own_encoder


class WordVectors(NamedTuple):
    words: Words
    of: Callable[[Sequence[Segment]], Vectors]
    """The vectors of consecutive segments."""
    backprop: Callable[[], None]
    """Call after `backward`, to pass the gradient on."""


def word_vectors(
    tok2vec: Model,
    docs: Sequence[Doc],
    device: torch.device,
    *,
    int8: bool,
    cutting: Cutting = DEFAULT_CUTTING,
) -> WordVectors:
    """It trains if PyTorch's gradients are enabled."""
    encoder = own_encoder(tok2vec)
    if encoder is None:
        return _layer_vectors(tok2vec, docs, device, cutting)
    words = Words(docs, cutting=cutting)
    return WordVectors(
        words, lambda segments: encoder.encode(words, segments, int8=int8), lambda: None
    )


def _layer_vectors(
    tok2vec: Model, docs: Sequence[Doc], device: torch.device, cutting: Cutting
) -> WordVectors:
    """Another layer has no middle layer to give, so its output stands in for that."""
    training = torch.is_grad_enabled()
    words = Words(docs, cutting=cutting)
    if not len(words):  # The stock listener fails on a batch with nothing in it.
        return WordVectors(words, lambda _: Vectors(torch.empty(0), torch.empty(0)), lambda: None)
    # In training, a listener must get the very batch that its upstream component saw.
    chosen = [i for i in range(len(docs)) if training or words.bounds[i] < words.bounds[i + 1]]
    outputs, backprop = tok2vec([docs[index] for index in chosen], training)
    arrays = dict(zip(chosen, outputs, strict=True))
    hidden = [_unread(doc, arrays[i]) if i in arrays else () for i, doc in enumerate(docs)]
    words = Words(docs, hidden, cutting)
    tokens = [words.tokens[start:end] for start, end in pairwise(words.bounds)]
    xp = tok2vec.ops.xp
    rows = [arrays[index][tokens[index]] for index in chosen if tokens[index]]
    flat: Tensor = xp2torch(xp.concatenate(rows), device=device) if rows else torch.empty(0)
    flat.requires_grad_(training)

    def vectors(segments: Sequence[Segment]) -> Vectors:
        part = flat[segments[0].start : segments[-1].end]
        return Vectors(part, part)

    def pass_on() -> None:
        gradients = [xp.zeros_like(output) for output in outputs]
        for gradient, indices, start in zip(gradients, tokens, words.bounds, strict=False):
            if indices and flat.grad is not None:
                gradient[indices] = torch2xp(flat.grad[start : start + len(indices)])
        backprop(gradients)

    return WordVectors(words, vectors, pass_on)


def _unread(doc: Doc, vectors: Any) -> set[int]:
    """The tokens with a zero vector. Marks that a tokenizer strips may have one; words not."""
    zeros = (~vectors.any(axis=1)).nonzero()[0].tolist() if len(vectors) else range(len(doc))
    lost = [index for index in zeros if any(map(str.isalnum, doc[index].text))]
    if lost and len(zeros) == len(doc):
        raise SlpnError(
            "slpn_ner got only zero vectors, so its encoder has not run. Put the transformer or "
            "tok2vec component before it in the pipeline, and do not disable or exclude it."
        )
    if lost:
        raise SlpnError(
            f"The encoder gave no vector to {len(lost)} tokens, starting at "
            f"{doc[lost[0]].text[:40]!r}. Its span getter cuts by tokens, and drops what passes "
            "the model's limit of word pieces. Lower `window` and `stride` in the transformer's "
            "`get_spans`, or train with the slpn.Encoder.v1 architecture, which cuts by pieces."
        )
    return set(zeros)
