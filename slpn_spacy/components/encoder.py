"""Our transformer encoder: an ordinary `tok2vec` layer that `slpn_ner` can ask more of."""

from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise
from typing import Any, Literal, NamedTuple

import numpy as np
import torch
from spacy.tokens import Doc
from thinc.api import Model, torch2xp, xp2torch
from thinc.types import Floats2d
from torch import Tensor, nn

from ..encoders import transformer
from ..encoders.graph import supports
from ..encoders.runtime import OnnxEncoder
from ..errors import SlpnError
from ..text.pieces import MARGIN, WindowCutter, Windows
from ..text.words import DEFAULT_CUTTING, Cutting, Segment, Words
from ..threads import built_once
from .shim import ModuleShim

Precision = Literal["auto", "int8", "float32"]
BLOCK_WORDS = 8192
"""The words encoded at once in prediction, which bounds its memory."""
_CASE_RATE_SCALE = 5.0
"""The case embeddings start from nothing, where the other weights are pretrained."""


class Vectors(NamedTuple):
    """One row per word."""

    last: Tensor
    middle: Tensor


class EncoderShim(ModuleShim):
    def __init__(self, name: str, layers: int | None, window: int, precision: Precision) -> None:
        super().__init__()
        if window < 4 * MARGIN:
            raise SlpnError(f"The encoder's window must be at least {4 * MARGIN} word pieces.")
        self.name, self.layers, self.window, self.precision = name, layers, window, precision

    def fetch(self) -> None:
        from ..encoders.pretrained import fetch_encoder

        description, weights = fetch_encoder(self.name, self.layers)
        self.reset(description | {"cutting": DEFAULT_CUTTING._asdict()}, weights)

    def reset(self, cfg: dict[str, Any], weights: dict[str, Tensor]) -> None:
        vars(self).pop("cutter", None)
        super().reset(cfg, weights)

    def build(self) -> nn.Module:
        from ..encoders.pretrained import build_encoder

        return build_encoder(self.cfg["config"], cases=self.cfg["cases"])

    def changed(self) -> None:
        vars(self).pop("graphs", None)

    def rate_scale(self, name: str) -> float:
        return _CASE_RATE_SCALE if name.startswith("case_embeddings") else 1.0

    def __getstate__(self) -> dict[str, Any]:
        """Without what another process must build for itself."""
        state = {key: value for key, value in vars(self).items() if key not in ("graphs", "cutter")}
        return state | {"_model": None, "_loaded": self.weights if self.cfg else {}}

    @property
    def has_graph(self) -> bool:
        """Whether it predicts in ONNX Runtime."""
        return bool(self.cfg) and self.device.type == "cpu" and supports(self.cfg["config"])

    @property
    def can_use_int8(self) -> bool:
        return self.has_graph and self.precision != "float32"

    def encode(
        self, words: Words, segments: Sequence[Segment], *, int8: bool, first_piece: bool = False
    ) -> Vectors:
        """With gradients enabled this trains. `int8` counts if the precision is "auto".

        A word's vector is the mean of its pieces', or with `first_piece` that of the first.
        """
        windows = self.cutter(words.texts, segments)
        if first_piece:
            rows = [windows.rows[at] for at in accumulate([0, *windows.counts[:-1]])]
            windows = windows._replace(rows=rows, counts=[1] * len(rows))
        training = torch.is_grad_enabled()
        if self.has_graph and not training:
            rounds = int8 if self.precision == "auto" else self.precision == "int8"
            layers = self.graphs[rounds](windows.ids)
        else:
            layers = transformer.encode(self.set_training(training), windows.ids)
        return Vectors(*_pool(layers, windows))

    def sample(
        self, words: Words, segments: Sequence[Segment], *, passes: int, seed: int
    ) -> list[Tensor]:
        """The last layer of each of several passes with dropout on."""
        windows = self.cutter(words.texts, segments)
        return _pool(transformer.sample(self.module, windows.ids, passes, seed).unbind(), windows)

    @built_once
    def cutter(self) -> WindowCutter:
        size = min(self.window, self.cfg["max_pieces"])
        tokenizer, unknown_id = self.cfg["tokenizer"], self.cfg["unknown_id"]
        return WindowCutter(tokenizer, unknown_id=unknown_id, size=size, cases=self.cfg["cases"])

    @built_once
    def graphs(self) -> dict[bool, OnnxEncoder]:
        """By whether it is int8. Neither is built until it runs."""
        weights = self.weights
        return {int8: OnnxEncoder(self.cfg["config"], weights, int8=int8) for int8 in (False, True)}


def _pool(layers: Sequence[Tensor], windows: Windows) -> list[Tensor]:
    """The mean of each word's pieces."""
    rows, offsets = (
        torch.from_numpy(np.array(indices)).to(layers[0].device)
        for indices in (windows.rows, [0, *accumulate(windows.counts[:-1])])
    )
    return [nn.functional.embedding_bag(rows, layer, offsets, mode="mean") for layer in layers]


def build_tok2vec(
    *, name: str, layers: int | None = None, window: int = 192, precision: Precision = "auto"
) -> Model[list[Doc], list[Floats2d]]:
    """A Hugging Face encoder that reads each sentence on its own.

    name: A model on huggingface.co, or a folder.
    layers: Keep only this many layers, from the bottom.
    window: The most word pieces that the encoder sees at once.
    precision: "auto" uses int8 on a CPU if calibration found that it changes little.
    """
    shim = EncoderShim(name, layers, window, precision)
    return Model("slpn_encoder", _forward, init=_init, dims={"nO": None}, shims=[shim])


def own_encoder(tok2vec: Model) -> EncoderShim | None:
    return next((shim for shim in tok2vec.shims if isinstance(shim, EncoderShim)), None)


def _init(model: Model, X: Any = None, Y: Any = None) -> None:
    shim: Any = model.shims[0]
    shim.fetch()
    model.set_dim("nO", shim.cfg["width"], force=True)


def _forward(model: Model, docs: list[Doc], is_train: bool) -> tuple[list[Floats2d], Callable]:
    """The layer as other components use it: a row per token, with zeros for whitespace."""
    shim: Any = model.shims[0]
    words = Words(docs, cutting=Cutting(**shim.cfg["cutting"])._replace(skip_markup=False))
    with torch.set_grad_enabled(is_train):
        parts = [shim.encode(words, block, int8=False).last for block in words.blocks(BLOCK_WORDS)]
        flat = torch.cat([torch.empty(0, model.get_dim("nO"), device=shim.device), *parts])
    rows: Any = torch2xp(flat.detach())
    outputs = [model.ops.alloc2f(len(doc), model.get_dim("nO")) for doc in docs]
    tokens = [words.tokens[start:end] for start, end in pairwise(words.bounds)]
    for output, indices, start in zip(outputs, tokens, words.bounds, strict=False):
        output[indices] = rows[start : start + len(indices)]

    def backprop(gradients: list[Floats2d]) -> list[Doc]:
        if parts:
            kept = [gradient[indices] for gradient, indices in zip(gradients, tokens, strict=True)]
            flat.backward(xp2torch(model.ops.xp.concatenate(kept), device=shim.device))
        return []

    return outputs, backprop
