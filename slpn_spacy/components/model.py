"""The Thinc model of `slpn_ner`: a PyTorch head over a `tok2vec` layer."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from spacy.tokens import Doc
from thinc.api import Model, xp2torch
from torch import Tensor

from ..arrays import Floats
from ..errors import SlpnError
from ..heads.base import Head, HeadInput
from ..heads.losses import fold_into_outside
from ..scoring.methods import Method
from ..text.words import DEFAULT_CUTTING, Cutting, Segment, Words
from .encoder import BLOCK_WORDS, EncoderShim, own_encoder
from .gold import Gold
from .shim import ModuleShim
from .vectors import WordVectors, word_vectors

MakeHead = Callable[[int, int], Head]
"""From the vectors' width and the number of tags."""
_TEACHER_WEIGHT = 5.0


class HeadShim(ModuleShim):
    def __init__(self, make_head: MakeHead, lr_scale: float) -> None:
        super().__init__(lr_scale=lr_scale)
        self.make_head = make_head

    def build(self) -> Head:
        return self.make_head(self.cfg["width"], self.cfg["n_tags"])


class Block(NamedTuple):
    """The model's output for a run of words."""

    words: slice
    scores: Floats
    """`(words, tags)`"""
    middle: Tensor
    """`(words, width)`"""
    passes: Floats | None
    """`(words, passes, tags)` distributions, from a method that samples."""


def build_model(tok2vec: Model, make_head: MakeHead, method: Method, lr_scale: float) -> Model:
    if method.passes and own_encoder(tok2vec) is None:
        raise SlpnError(
            "The dropout method runs the encoder several times, but a listener gets its output "
            "only once. Use slpn.Encoder.v1 as the model's tok2vec."
        )
    return Model(
        "slpn",
        _forward,
        init=_init,
        layers=[tok2vec],
        refs={"tok2vec": tok2vec},
        dims={"nO": None},
        attrs={"method": method, "dropout_rate": 0.0},
        shims=[HeadShim(make_head, lr_scale)],
    )


def head_shim(model: Model) -> Any:
    return model.shims[0]


def predict_blocks(
    model: Model, docs: Sequence[Doc], *, int8: bool
) -> tuple[Words, Iterator[Block]]:
    """Predict a block at a time, so that a long document's vectors are never all held."""
    if not head_shim(model).cfg:
        raise SlpnError("slpn_ner has no weights. Load a trained pipeline, or call nlp.initialize.")
    with torch.no_grad():
        encoded = _encode(model, docs, int8=int8)
    return encoded.words, (_predict(model, encoded, b) for b in encoded.words.blocks(BLOCK_WORDS))


@torch.inference_mode()
def _predict(model: Model, encoded: WordVectors, segments: list[Segment]) -> Block:
    head = head_shim(model).set_training(False)
    words = slice(segments[0].start, segments[-1].end)
    method, encoder = model.attrs["method"], own_encoder(model.get_ref("tok2vec"))
    if method.passes and encoder is not None:
        samples = encoder.sample(encoded.words, segments, passes=method.passes, seed=method.seed)
        scores = [head(_head_input(sample, encoded.words, segments)) for sample in samples]
        passes = torch.stack(scores, dim=1).double().softmax(dim=2).cpu().numpy()
        return Block(words, np.log(passes.mean(axis=1)), samples[0], passes)
    vectors = encoded.of(segments)
    output = head(_head_input(vectors.last, encoded.words, segments))
    return Block(words, output.double().cpu().numpy(), vectors.middle, None)


@torch.enable_grad()
def learn(
    model: Model,
    docs: Sequence[Doc],
    find_gold: Callable[[Words], Gold],
    teacher: EncoderShim | None = None,
) -> float:
    """Accumulate the gradient of the mean loss per annotated word, and return that loss.

    A `teacher` adds the mean squared distance from its vectors.
    """
    shim = head_shim(model)
    encoded = _encode(model, docs, int8=False)
    gold = find_gold(encoded.words)
    annotated = int((gold.tags >= 0).sum())
    loss = torch.zeros(())
    if annotated:
        head, segments = shim.set_training(True), encoded.words.segments
        tags = torch.from_numpy(gold.tags).to(shim.device)
        last = encoded.of(segments).last
        vectors = torch.dropout(last, model.attrs["dropout_rate"], True)
        scores = head(_head_input(vectors, encoded.words, segments)._replace(gold=tags))
        if gold.unmarked.any():
            scores = fold_into_outside(scores, torch.from_numpy(gold.unmarked).to(shim.device))
        loss = head.loss(scores, tags, gold.lengths) / annotated
        if teacher is not None:
            with torch.no_grad():
                wanted = teacher.encode(encoded.words, segments, int8=True).last
            loss = loss + _TEACHER_WEIGHT * (last - wanted).square().mean() / wanted.var()
        loss.backward()
    encoded.backprop()
    return loss.item()


def _encode(model: Model, docs: Sequence[Doc], *, int8: bool) -> WordVectors:
    shim = head_shim(model)
    cutting = Cutting(**shim.cfg["cutting"])
    return word_vectors(model.get_ref("tok2vec"), docs, shim.device, int8=int8, cutting=cutting)


def _head_input(vectors: Tensor, words: Words, segments: Sequence[Segment]) -> HeadInput:
    keys = torch.from_numpy(words.keys[segments[0].start : segments[-1].end]).to(vectors.device)
    return HeadInput(vectors, keys, [segment.end - segment.start for segment in segments])


def _init(model: Model, X: list[Doc], Y: Any = None) -> None:
    tok2vec = model.get_ref("tok2vec")
    tok2vec.initialize(X=X)
    widths = [node.get_dim("nO") for node in tok2vec.walk() if node.has_dim("nO")]
    if not widths:
        raise SlpnError(
            "slpn_ner listens to a transformer that is not there. Add a `transformer` component "
            "before it, or use slpn.Encoder.v1 as the model's tok2vec."
        )
    sizes = {"width": widths[0], "n_tags": model.get_dim("nO")}
    head_shim(model).reset(sizes | reading_choices(model), {})


def reading_choices(model: Model) -> dict[str, Any]:
    """What a newly trained head saves, so that a later release reads text as it did."""
    mention_weight = model.attrs["method"].mention_weight
    return {"cutting": DEFAULT_CUTTING._asdict(), "mention_weight": mention_weight}


def _forward(model: Model, docs: list[Doc], is_train: bool) -> tuple[list[Floats], Callable]:
    """Each token's tag scores, for Thinc's tools. We use `predict_blocks` and `learn`."""
    shim, outputs = head_shim(model), []
    for doc, vectors in zip(docs, model.get_ref("tok2vec").predict(docs), strict=True):
        keys = torch.from_numpy(doc.to_array("LOWER").view(np.int64)).to(shim.device)
        words = HeadInput(xp2torch(vectors, device=shim.device), keys, [len(doc)])
        outputs.append(shim.set_training(False)(words).detach().cpu().numpy())
    return outputs, lambda _: []
