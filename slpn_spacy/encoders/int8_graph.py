"""A BERT-style encoder as an ONNX graph with int8 matrix products.

The graph is built from the float weights whenever a pipeline is first used, so it is never
stale and nothing machine-specific is saved. Two choices keep its results stable:

- Each word piece's activations get their own scale. ONNX Runtime's dynamic quantization
  uses one scale per batch, which makes a text's result depend on its batch mates.
- Weights use seven bits. Without VNNI, x86 adds pairs of products in 16 bits, and eight-bit
  weights would overflow them.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor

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
_MICROSOFT = "com.microsoft"
_WEIGHT_LEVELS = 63
_MOST_DAMPING = 8


def supports(config: Mapping[str, Any]) -> bool:
    activation = config.get("hidden_act", config.get("activation"))
    return first_position(config) is not None and activation == "gelu"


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


def build_graph(config: Mapping[str, Any], weights: Mapping[str, Tensor]) -> bytes:
    """A graph from embeddings to the last and the middle layer, for windows of one length."""
    names = _DISTILBERT if config["model_type"] == "distilbert" else _BERT
    n_layers = config.get("num_hidden_layers") or config["n_layers"]
    n_heads = config.get("num_attention_heads") or config["n_heads"]
    graph = _Graph(weights, config.get("layer_norm_eps", 1e-12))
    damping = _damping(weights) if config["model_type"] in ROBERTA_TYPES else None
    states = [graph.normalize("embeddings", "embeddings.LayerNorm")]
    for index in range(n_layers):
        graph.prefix = f"{names['layer']}.{index}."
        mix, mix_norm = names["mix"]
        expand, contract, feed_norm = names["feed"]
        query, key, value = graph.products(states[-1], *names["inputs"], damping=damping)
        # The key's bias adds the same to all of a query's scores, which softmax ignores.
        query_layer, _, value_layer = names["inputs"]
        query, value = graph.biased(query, query_layer), graph.biased(value, value_layer)
        attended = graph.node(
            "MultiHeadAttention", query, key, value, num_heads=n_heads, domain=_MICROSOFT
        )
        mixed = graph.normalize(
            graph.node("Add", states[-1], graph.linear(attended, mix)), mix_norm
        )
        hidden = graph.node("Gelu", graph.linear(mixed, expand, damping), domain=_MICROSOFT)
        fed = graph.node("Add", mixed, graph.linear(hidden, contract))
        states.append(graph.normalize(fed, feed_norm))
    outputs = [graph.node("Identity", states[layer]) for layer in (-1, middle_layer(n_layers))]
    return graph.serialize("embeddings", outputs)


def _damping(weights: Mapping[str, Tensor]) -> np.ndarray:
    """A divisor of at least 1 for each hidden dimension.

    A few of RoBERTa's dimensions are tens of times larger than the rest, which then get few of
    int8's levels. The layer norms' biases give the large ones away. As in SmoothQuant (Xiao et
    al., 2023), they are divided before rounding and their weights multiplied by as much.
    """
    biases = [bias.numpy() for name, bias in weights.items() if name.endswith("LayerNorm.bias")]
    sizes = np.abs(biases).mean(axis=0)
    return (sizes / (2 * np.median(sizes) + 1e-12)).clip(1, _MOST_DAMPING)


class _Graph:
    def __init__(self, weights: Mapping[str, Tensor], epsilon: float) -> None:
        self.prefix = ""
        self._weights = weights
        self._epsilon = epsilon
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"node{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name

    def constant(self, value: Any) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name

    def normalize(self, source: str, layer: str) -> str:
        scale, bias = map(self.constant, self._parameters(layer))
        return self.node("LayerNormalization", source, scale, bias, epsilon=self._epsilon)

    def linear(self, source: str, layer: str, damping: np.ndarray | None = None) -> str:
        return self.biased(self.products(source, layer, damping=damping)[0], layer)

    def biased(self, product: str, layer: str) -> str:
        return self.node("Add", product, self.constant(self._parameters(layer)[1]))

    def products(self, source: str, *layers: str, damping: np.ndarray | None) -> list[str]:
        """Linear layers without their biases, over one input that is quantized once."""
        matrices = [self._parameters(layer)[0] for layer in layers]
        if damping is not None:
            source = self.node("Mul", source, self.constant(1 / damping))
            matrices = [matrix * damping for matrix in matrices]
        step, zero = self.constant(np.float32(1 / 127)), self.constant(np.uint8(128))
        largest = self.node("ReduceMax", self.node("Abs", source), self.constant([-1]))
        peak = self.node("Add", largest, self.constant(np.float32(1e-12)))
        scaled = self.node("Mul", source, self.node("Reciprocal", peak))
        levels = self.node("QuantizeLinear", scaled, step, zero)
        outputs = []
        for weight in matrices:
            scales = np.abs(weight).max(axis=1).clip(min=1e-12) / _WEIGHT_LEVELS
            rounded = self.constant(np.rint(weight / scales[:, None]).astype(np.int8).T)
            inputs = (levels, rounded, step, self.constant(scales), zero)
            product = self.node("MatMulIntegerToFloat", *inputs, domain=_MICROSOFT)
            outputs.append(self.node("Mul", product, peak))
        return outputs

    def serialize(self, source: str, outputs: list[str]) -> bytes:
        inputs, *results = (
            helper.make_tensor_value_info(name, TensorProto.FLOAT, ["windows", "pieces", None])
            for name in (source, *outputs)
        )
        graph = helper.make_graph(self._nodes, "encoder", [inputs], results, self._constants)
        versions = [helper.make_opsetid("", 18), helper.make_opsetid(_MICROSOFT, 1)]
        return helper.make_model(graph, opset_imports=versions, ir_version=9).SerializeToString()

    def _parameters(self, layer: str) -> tuple[np.ndarray, np.ndarray]:
        name = self.prefix + layer
        return self._weights[f"{name}.weight"].numpy(), self._weights[f"{name}.bias"].numpy()
