"""Running the int8 graph in ONNX Runtime."""

import os
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..text.pieces import Window
from .int8_graph import build_graph, embed
from .threads import building
from .transformer import by_length, gather

_PIECES_PER_RUN = 384
"""Few enough for a layer's activations to stay in the processor's cache."""
_THREADS_PER_RUN = 4


class Int8Encoder:
    """Windows of equal length run together, unpadded.

    Several runs take a thread each. A lone run, such as one query, takes a few.
    """

    def __init__(self, config: Mapping[str, Any], weights: Mapping[str, Tensor]) -> None:
        self._config = config
        self._weights = weights
        self._graph = build_graph(config, weights)
        self._sessions: dict[tuple[int, int], Any] = {}

    def __call__(self, windows: Sequence[Window]) -> tuple[Tensor, Tensor]:
        """The last and the middle layer, each `(pieces, width)`, window after window."""
        return gather(windows, list(by_length(windows, _PIECES_PER_RUN, 0)), self._run_all)

    def _run_all(self, batches: list[list[Window]]) -> list[tuple[Tensor, Tensor]]:
        threads = torch.get_num_threads()
        if threads == 1 or len(batches) == 1:
            session = self._session(min(threads, _THREADS_PER_RUN))
            return [self._run(session, batch) for batch in batches]
        with ThreadPoolExecutor(min(threads, len(batches))) as pool:
            return list(pool.map(partial(self._run, self._session(1)), batches))

    def _run(self, session: Any, batch: list[Window]) -> tuple[Tensor, Tensor]:
        inputs = {"embeddings": embed(self._config, self._weights, np.array(batch))}
        last, middle = (layer.reshape(-1, layer.shape[2]) for layer in session.run(None, inputs))
        return torch.from_numpy(last), torch.from_numpy(middle)

    def _session(self, threads: int) -> Any:
        key = (os.getpid(), threads)  # A session's threads do not survive a fork.
        if key not in self._sessions:
            with building():
                if key not in self._sessions:
                    self._sessions[key] = self._start(threads)
        return self._sessions[key]

    def _start(self, threads: int) -> Any:
        # ONNX Runtime reports to Microsoft unless this is set before it starts.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.add_session_config_entry("session.force_spinning_stop", "1")
        options.enable_mem_pattern = False
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        return onnxruntime.InferenceSession(self._graph, options, ["CPUExecutionProvider"])
