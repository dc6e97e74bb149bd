"""Uncertainty transmission: attention over the evidence of a sentence's words."""

from collections import defaultdict
from collections.abc import Iterator

import torch
from torch import Tensor, nn
from torch.nn import functional


class Transmission(nn.Module):
    """softmax(Q Kᵀ / γ) V, averaged over the heads (He et al., 2024, equations 8 and 9).

    Q, K and V are linear in the evidence, and γ is the square root of the key width.
    With `softplus`, V is positive, so transmission can only add evidence.
    With `quiet_start`, V starts near zero and not at random.
    """

    def __init__(
        self,
        n_tags: int,
        *,
        n_heads: int,
        key_width: int,
        softplus: bool,
        quiet_start: bool = False,
    ) -> None:
        super().__init__()
        self.n_heads = n_heads
        self.softplus = softplus
        self.queries = nn.Linear(n_tags, n_heads * key_width)
        self.keys = nn.Linear(n_tags, n_heads * key_width)
        self.values = nn.Linear(n_tags, n_heads * n_tags)
        if quiet_start:
            nn.init.zeros_(self.values.weight)
            nn.init.constant_(self.values.bias, -5.0 if softplus else 0.0)

    def forward(self, evidence: Tensor, lengths: list[int]) -> Tensor:
        """`(words, tags)` to `(words, tags)`. `lengths` divides the words into sentences."""
        if len(lengths) == 1:
            return self._attend(evidence[None], None)[0]
        received = torch.empty_like(evidence)
        for words, real in _padded_groups(lengths, evidence.device):
            received[words[real]] = self._attend(evidence[words], real[:, None, None])[real]
        return received

    def _attend(self, evidence: Tensor, mask: Tensor | None) -> Tensor:
        queries, keys, values = (
            functional.linear(evidence, layer.weight.to(evidence), layer.bias.to(evidence))
            .unflatten(-1, (self.n_heads, -1))
            .transpose(1, 2)
            for layer in (self.queries, self.keys, self.values)
        )
        if self.softplus:
            values = functional.softplus(values)
        return functional.scaled_dot_product_attention(queries, keys, values, mask).mean(dim=1)


def _padded_groups(lengths: list[int], device: torch.device) -> Iterator[tuple[Tensor, Tensor]]:
    """Word indices `(sentences, longest)` and which are real, by groups of similar length."""
    groups = defaultdict(list)
    start = 0
    for length in lengths:
        groups[length.bit_length()].append((start, length))
        start += length
    for group in groups.values():
        starts, sizes = torch.tensor(group, device=device).T[:, :, None]
        positions = torch.arange(max(size for _, size in group), device=device)
        real = positions < sizes
        yield starts + positions * real, real
