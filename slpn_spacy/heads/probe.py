"""A small tagger over frozen word vectors, trained once for each fold of the labelled text."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ..encoders.dropout import QuickDropout
from ..scoring.tags import TagSet

_HIDDEN_WIDTH = 64
_VECTOR_SPREAD = 0.1
"""Against hints of 0 or 2. Small vectors learn slowly, which keeps a few entities from being
learned by heart."""
_BATCH, _EPOCHS, _FEWEST_STEPS, _MOST_STEPS = 256, 6, 200, 1500
_RATE, _WEIGHT_DECAY, _DROPOUT = 0.01, 1.0, 0.2


class ProbeInput(NamedTuple):
    vectors: Tensor
    """`(words, width)`"""
    hints: Tensor
    """`(words, hints)`: what is known of each word besides its meaning."""
    breaks: Tensor
    """`(words,)`: the words that do not see the word before them."""


class Probe(nn.Module):
    """Several members, each a linear map plus one hidden layer over a word and its neighbours.

    A tag's score is the sum of one for its label, one for its BIES role and one of its own.
    """

    center: Tensor
    scale: Tensor
    to_tags: Tensor

    def __init__(self, *, width: int, n_hints: int, n_labels: int, n_members: int) -> None:
        super().__init__()
        self.register_buffer("center", torch.zeros(width))
        self.register_buffer("scale", torch.ones(1))
        self.register_buffer("to_tags", _parts_to_tags(TagSet(n_labels)))
        n_inputs, n_parts = 3 * (width + n_hints), len(self.to_tags)
        hidden = _uniform(n_members, n_inputs, _HIDDEN_WIDTH)
        self.first = nn.Parameter(functional.pad(hidden, (0, n_parts)))
        self.bias = nn.Parameter(torch.zeros(n_members, 1, _HIDDEN_WIDTH + n_parts))
        self.second = nn.Parameter(_uniform(n_members, _HIDDEN_WIDTH, n_parts))
        self.dropout = QuickDropout(_DROPOUT)

    def forward(self, words: ProbeInput, rows: Tensor | None = None) -> Tensor:
        """Log probabilities, `(members, rows, tags)`. `rows` may differ by member."""
        if rows is None:
            rows = torch.arange(len(words.vectors), device=self.center.device)
        after = (rows + 1) % len(words.vectors)
        inputs = [
            self._inputs(words, rows),
            self._inputs(words, rows - 1, 0.5) * ~words.breaks[rows, None],
            self._inputs(words, after, 0.5) * ~words.breaks[after, None],
        ]
        layer = self.dropout(torch.cat(inputs, dim=-1)) @ self.first + self.bias
        hidden = self.dropout(functional.gelu(layer[..., :_HIDDEN_WIDTH]))
        return ((layer[..., _HIDDEN_WIDTH:] + hidden @ self.second) @ self.to_tags).log_softmax(-1)

    def _inputs(self, words: ProbeInput, rows: Tensor, weight: float = 1.0) -> Tensor:
        vectors = (words.vectors[rows] - self.center) * (weight * self.scale)
        return torch.cat([vectors, 2 * words.hints[rows]], dim=-1)

    def steps(self, n_words: int) -> int:
        return int(np.clip(_EPOCHS * n_words // _BATCH, _FEWEST_STEPS, _MOST_STEPS))

    def fit(self, words: ProbeInput, gold: Tensor, folds: Tensor) -> Iterator[None]:
        """Member k learns from the tagged words outside fold k. Yields after each step."""
        self.center = words.vectors.mean(dim=0)
        self.scale[:] = _VECTOR_SPREAD / words.vectors.std(dim=0).mean().clamp(min=1e-6)
        pools = [((gold >= 0) & (folds != k)).nonzero()[:, 0] for k in range(len(self.first))]
        steps = self.steps(len(gold))
        optimizer = torch.optim.AdamW(self.parameters(), weight_decay=_WEIGHT_DECAY, fused=True)
        rates = torch.optim.lr_scheduler.OneCycleLR(optimizer, _RATE, steps, pct_start=0.1)
        self.train()
        for _ in range(steps):
            rows = torch.stack([pool[torch.randint(len(pool), (_BATCH,))] for pool in pools])
            optimizer.zero_grad()
            (-self(words, rows).gather(2, gold[rows, None]).sum() / _BATCH).backward()
            optimizer.step()
            rates.step()
            yield
        self.eval()


def _uniform(n_members: int, n_inputs: int, n_outputs: int) -> Tensor:
    return torch.empty(n_members, n_inputs, n_outputs).uniform_(-1, 1) / math.sqrt(n_inputs)


def _parts_to_tags(tags: TagSet) -> Tensor:
    """`(parts, tags)`: which of O, the roles, the labels and the tags themselves make each tag."""
    entity_tags = np.arange(1, len(tags))
    shared = np.zeros((5 + tags.n_labels, len(tags)), dtype=np.float32)
    shared[0, 0] = 1
    shared[1 + tags.roles(entity_tags), entity_tags] = 1
    shared[5 + tags.labels(entity_tags), entity_tags] = 1
    return torch.cat([torch.from_numpy(shared), 0.5 * torch.eye(len(tags))])
