"""Building ONNX graphs from float weights, and running them in ONNX Runtime.

A graph is built when it is first used, so it is never stale and nothing machine-specific is
saved. Two choices keep the results of its int8 products stable:

- Each row of activations gets its own scale. ONNX Runtime's dynamic quantization uses one scale
  per batch, which makes a text's result depend on its batch mates.
- Weights use seven bits. Without VNNI, x86 adds pairs of products in 16 bits, and eight-bit
  weights would overflow them.
"""

import os
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .arrays import Floats
from .threads import building

MICROSOFT = "com.microsoft"
INPUT = "input"
_WEIGHT_LEVELS = 63


class Graph:
    """Each method adds to the graph, and returns the name of its result."""

    def __init__(self) -> None:
        import onnx

        self._onnx = onnx
        self._model = onnx.helper.make_model(
            onnx.helper.make_graph([], "slpn", [], []),
            opset_imports=[onnx.helper.make_opsetid(*v) for v in (("", 18), (MICROSOFT, 1))],
            ir_version=9,
        )

    def node(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        """An input is a name, or the value of a constant."""
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        nodes = self._model.graph.node
        name = f"node{len(nodes)}"
        nodes.append(self._onnx.helper.make_node(operator, names, [name], **attributes))
        return name

    def products(
        self, source: str, *matrices: Floats, int8: bool, largest: str | None = None
    ) -> list[str]:
        """`source` times each `(outputs, inputs)` matrix's transpose.

        `largest` is each row's largest size, where there is a quicker way to know it.
        """
        if not int8:
            return [self.node("MatMul", source, matrix.T) for matrix in matrices]
        step, zero = np.float32(1 / 127), np.uint8(128)
        largest = largest or self.node("ReduceMax", self.node("Abs", source), [-1])
        peak = self.node("Add", largest, np.float32(1e-12))
        scaled = self.node("Mul", source, self.node("Reciprocal", peak))
        levels = self.node("QuantizeLinear", scaled, step, zero)
        outputs = []
        for matrix in matrices:
            scales = np.abs(matrix).max(axis=1).clip(min=1e-12) / _WEIGHT_LEVELS
            rounded = np.rint(matrix / scales[:, None]).astype(np.int8).T
            inputs = (levels, rounded, step, scales, zero)
            product = self.node("MatMulIntegerToFloat", *inputs, domain=MICROSOFT)
            outputs.append(self.node("Mul", product, peak))
        return outputs

    def finished(self, rank: int, outputs: Sequence[str]) -> bytes:
        """The input and each output have this many dimensions."""
        graph, onnx = self._model.graph, self._onnx
        source, *results = (
            onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [None] * rank)
            for name in (INPUT, *outputs)
        )
        graph.input.append(source)
        graph.output.extend(results)
        return self._model.SerializeToString()

    def _constant(self, value: Any) -> str:
        constants = self._model.graph.initializer
        name = f"constant{len(constants)}"
        constants.append(self._onnx.numpy_helper.from_array(np.asarray(value), name))
        return name


class Runner:
    """Runs the graph that `build` gives. Any number of threads may share it."""

    def __init__(self, build: Callable[[], bytes]) -> None:
        self._build = build
        self._sessions: dict[tuple[int, int], Any] = {}

    def __call__(self, values: Floats, threads: int = 1) -> list[Floats]:
        key = (os.getpid(), threads)  # A session's threads do not survive a fork.
        if key not in self._sessions:
            with building():
                if key not in self._sessions:
                    self._sessions[key] = self._start(threads)
        return self._sessions[key].run(None, {INPUT: values})

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_sessions": {}}

    def _start(self, threads: int) -> Any:
        # ONNX Runtime reports to Microsoft unless this is set before it starts.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.add_session_config_entry("session.force_spinning_stop", "1")
        options.enable_mem_pattern = False
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        return onnxruntime.InferenceSession(self._build(), options, ["CPUExecutionProvider"])
