"""P(tag | word), from counts over the training data."""

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor, nn


class TokenPrior(nn.Module):
    """Add-one smoothed tag frequencies per word, so an unseen word gets the uniform prior.

    Words are known by their hashes alone.
    """

    keys: Tensor
    counts: Tensor

    def __init__(self, n_tags: int) -> None:
        super().__init__()
        self.register_buffer("keys", torch.zeros(1, dtype=torch.int64))
        self.register_buffer("counts", torch.zeros(1, n_tags))
        self.register_load_state_dict_pre_hook(_resize)

    def count(self, keys: Tensor, gold: Tensor) -> None:
        """Replace the counts with those of the words `keys`, tagged `gold`."""
        self.keys, rows = keys.unique(return_inverse=True)
        self.counts = self.counts.new_zeros(len(self.keys), self.counts.shape[1])
        self.counts.index_put_((rows, gold), self.counts.new_ones(()), accumulate=True)

    def forward(self, keys: Tensor, gold: Tensor | None = None) -> Tensor:
        """log P(tag | word), `(words, tags)`.

        In training the counts include each word's own gold tag, which would give the answer
        away. Pass `gold`, negative where it is missing, to leave that one count out.
        """
        rows = torch.searchsorted(self.keys, keys).clamp(max=len(self.keys) - 1)
        counts = self.counts[rows] * (self.keys[rows] == keys)[:, None]
        if gold is not None:
            own = gold[:, None] == torch.arange(counts.shape[1], device=gold.device)
            counts = (counts - own.float()).clamp(min=0)
        return (counts + 1).log().log_softmax(dim=1)


def _resize(prior: TokenPrior, state: Mapping[str, Tensor], prefix: str, *_: Any) -> None:
    prior.keys = torch.empty_like(state[f"{prefix}keys"])
    prior.counts = torch.empty_like(state[f"{prefix}counts"])
