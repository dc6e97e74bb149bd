"""Running an encoder's graph on the processor's cores."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..graphs import Runner
from ..text.pieces import Window
from ..threads import cores
from .graph import build_graph, embed
from .transformer import by_length, gather

_PIECES_PER_RUN = 384
"""Few enough for a layer's activations to stay in the processor's cache."""
_THREADS_PER_RUN = 4


class OnnxEncoder:
    """Windows of equal length run together, unpadded.

    Several runs take a thread each. A lone run, such as one query, takes a few.
    """

    def __init__(
        self, config: Mapping[str, Any], weights: Mapping[str, Tensor], *, int8: bool
    ) -> None:
        self._embed = partial(embed, config, weights)
        self._runner = Runner(partial(build_graph, config, weights, int8))

    def __call__(self, windows: Sequence[Window]) -> tuple[Tensor, Tensor]:
        """The last and the middle layer, each `(pieces, width)`, window after window."""
        return gather(windows, list(by_length(windows, _PIECES_PER_RUN, 0)), self._run_all)

    def _run_all(self, batches: list[list[Window]]) -> list[tuple[Tensor, Tensor]]:
        threads = cores()
        if threads == 1 or len(batches) == 1:
            return [self._run(batch, min(threads, _THREADS_PER_RUN)) for batch in batches]
        with ThreadPoolExecutor(min(threads, len(batches))) as pool:
            return list(pool.map(self._run, batches))

    def _run(self, batch: list[Window], threads: int = 1) -> tuple[Tensor, Tensor]:
        layers = self._runner(self._embed(np.array(batch)), threads)
        last, middle = (torch.from_numpy(layer.reshape(-1, layer.shape[2])) for layer in layers)
        return last, middle
