"""A BERT-style encoder as an ONNX graph, with int8 or float32 matrix products."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from torch import Tensor

from ..arrays import Floats
from ..graphs import INPUT, MICROSOFT, Graph
from ..text.pieces import CASE_STEP
from .transformer import ROBERTA_TYPES, first_position, middle_layer

_BERT = {
    "layer": "encoder.layer",
    "inputs": ("attention.self.query", "attention.self.key", "attention.self.value"),
    "mix": ("attention.output.dense", "attention.output.LayerNorm"),
    "feed": ("intermediate.dense", "output.dense", "output.LayerNorm"),
}
_DISTILBERT = {
    "layer": "transformer.layer",
    "inputs": ("attention.q_lin", "attention.k_lin", "attention.v_lin"),
    "mix": ("attention.out_lin", "sa_layer_norm"),
    "feed": ("ffn.lin1", "ffn.lin2", "output_layer_norm"),
}
_MOST_DAMPING = 8
_GELU_DEPTH = 0.17
"""GELU is never further below zero."""
_MOST_WEIGHTS = 500_000_000
"""A graph must fit in 2 GB."""


def supports(config: Mapping[str, Any]) -> bool:
    activation = config.get("hidden_act", config.get("activation"))
    if first_position(config) is None or activation != "gelu":
        return False
    width = config.get("hidden_size") or config["dim"]
    return 12 * _n_layers(config) * width**2 < _MOST_WEIGHTS


def _n_layers(config: Mapping[str, Any]) -> int:
    return config.get("num_hidden_layers") or config["n_layers"]


def embed(config: Mapping[str, Any], weights: Mapping[str, Tensor], ids: np.ndarray) -> np.ndarray:
    """The graph's input for `(windows, pieces)` ids. The big word table stays out of it."""
    first = first_position(config)
    vectors = weights["embeddings.word_embeddings.weight"].numpy()[ids % CASE_STEP]
    if (cases := weights.get("case_embeddings.weight")) is not None:
        vectors += cases.numpy()[ids // CASE_STEP]
    vectors += weights["embeddings.position_embeddings.weight"].numpy()[first:][: ids.shape[1]]
    if (types := weights.get("embeddings.token_type_embeddings.weight")) is not None:
        vectors += types.numpy()[0]
    return vectors


def build_graph(config: Mapping[str, Any], weights: Mapping[str, Tensor], int8: bool) -> bytes:
    """A graph from embeddings to the last and the middle layer, for windows of one length."""
    names = _DISTILBERT if config["model_type"] == "distilbert" else _BERT
    n_heads = config.get("num_attention_heads") or config["n_heads"]
    graph = _Layers(weights, config.get("layer_norm_eps", 1e-12), int8)
    damping = _damping(weights) if int8 and config["model_type"] in ROBERTA_TYPES else None
    states = [graph.normalize(INPUT, "embeddings.LayerNorm")]
    for index in range(_n_layers(config)):
        graph.prefix = f"{names['layer']}.{index}."
        mix, mix_norm = names["mix"]
        expand, contract, feed_norm = names["feed"]
        inputs = graph.unbiased(states[-1], *names["inputs"], damping=damping)
        query, key, value = map(graph.bias, names["inputs"])
        # The key's bias adds the same to all of a query's scores, which softmax ignores.
        biases = np.concatenate([query, 0 * key, value])
        attended = graph.node(
            "MultiHeadAttention", *inputs, biases, num_heads=n_heads, domain=MICROSOFT
        )
        mixed = graph.normalize(
            graph.node("Add", states[-1], graph.linear(attended, mix)), mix_norm
        )
        (expanded,) = graph.unbiased(mixed, expand, damping=damping)
        hidden = graph.node("BiasGelu", expanded, graph.bias(expand), domain=MICROSOFT)
        top = graph.node("Max", graph.node("ReduceMax", hidden, [-1]), np.float32(_GELU_DEPTH))
        fed = graph.node("Add", mixed, graph.linear(hidden, contract, largest=top))
        states.append(graph.normalize(fed, feed_norm))
    layers = -1, middle_layer(_n_layers(config))
    return graph.finished(3, [graph.node("Identity", states[layer]) for layer in layers])


def _damping(weights: Mapping[str, Tensor]) -> np.ndarray:
    """A divisor of at least 1 for each hidden dimension.

    A few of RoBERTa's dimensions are tens of times larger than the rest, which then get few of
    int8's levels. The layer norms' biases give the large ones away. As in SmoothQuant (Xiao et
    al., 2023), they are divided before rounding and their weights multiplied by as much.
    """
    biases = [bias.numpy() for name, bias in weights.items() if name.endswith("LayerNorm.bias")]
    sizes = np.abs(biases).mean(axis=0)
    return (sizes / (2 * np.median(sizes) + 1e-12)).clip(1, _MOST_DAMPING)


class _Layers(Graph):
    """Adds the layers that have these `weights`, each named from `prefix` on."""

    def __init__(self, weights: Mapping[str, Tensor], epsilon: float, int8: bool) -> None:
        super().__init__()
        self.prefix = ""
        self._weights, self._epsilon, self._int8 = weights, epsilon, int8

    def weight(self, layer: str) -> Floats:
        return self._weights[f"{self.prefix}{layer}.weight"].numpy()

    def bias(self, layer: str) -> Floats:
        return self._weights[f"{self.prefix}{layer}.bias"].numpy()

    def normalize(self, source: str, layer: str) -> str:
        parameters = self.weight(layer), self.bias(layer)
        return self.node("LayerNormalization", source, *parameters, epsilon=self._epsilon)

    def linear(self, source: str, layer: str, largest: str | None = None) -> str:
        (product,) = self.products(source, self.weight(layer), int8=self._int8, largest=largest)
        return self.node("Add", product, self.bias(layer))

    def unbiased(self, source: str, *layers: str, damping: Floats | None) -> list[str]:
        """Linear layers without their biases, over one input that is rounded once."""
        matrices = [self.weight(layer) for layer in layers]
        if damping is not None:
            source = self.node("Mul", source, 1 / damping)
            matrices = [matrix * damping for matrix in matrices]
        return self.products(source, *matrices, int8=self._int8)
