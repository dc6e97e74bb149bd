"""Running the int8 graph in ONNX Runtime."""

import os
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import torch
from torch import Tensor

from .int8_graph import build_graph, embed
from .transformer import Window, by_length, gather

_PIECES_PER_RUN = 256
"""Few enough for a layer's activations to stay in the processor's cache."""


class Int8Encoder:
    """Windows of equal length run together, unpadded, and each run takes one thread."""

    def __init__(self, config: Mapping[str, Any], weights: Mapping[str, Tensor]) -> None:
        # ONNX Runtime reports to Microsoft unless this is set before it starts.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # With no threads of its own, a session survives a fork.
        options.enable_mem_pattern = False
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        self._config = config
        self._weights = weights
        self._session = onnxruntime.InferenceSession(
            build_graph(config, weights), options, providers=["CPUExecutionProvider"]
        )

    def __call__(self, windows: Sequence[Window]) -> tuple[Tensor, Tensor]:
        """The last and the middle layer, each `(pieces, width)`, window after window."""
        return gather(windows, list(by_length(windows, _PIECES_PER_RUN, 0)), self._run_all)

    def _run_all(self, batches: list[list[Window]]) -> list[tuple[Tensor, Tensor]]:
        threads = min(torch.get_num_threads(), len(batches))
        if threads == 1:
            return list(map(self._run, batches))
        with ThreadPoolExecutor(threads) as pool:
            return list(pool.map(self._run, batches))

    def _run(self, batch: list[Window]) -> tuple[Tensor, Tensor]:
        inputs = {"embeddings": embed(self._config, self._weights, np.array(batch))}
        last, middle = self._session.run(None, inputs)
        return torch.from_numpy(last).flatten(0, 1), torch.from_numpy(middle).flatten(0, 1)
