"""Dropout that is cheap on a CPU, where PyTorch draws one random number for each element."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import torch
from torch import Tensor, nn

_LEVELS = 2**16
_sampler: ContextVar[torch.Generator | None] = ContextVar("sampler", default=None)


@contextmanager
def sampling(seed: int) -> Iterator[None]:
    """Turn dropout on for this thread alone, with random numbers of its own."""
    token = _sampler.set(torch.Generator().manual_seed(seed))
    try:
        yield
    finally:
        _sampler.reset(token)


class QuickDropout(nn.Dropout):
    """Each 64-bit draw decides four elements."""

    def forward(self, values: Tensor) -> Tensor:
        generator = _sampler.get()
        if not (0 < self.p < 1 and (generator is not None or (self.training and values.is_cpu))):
            return super().forward(values)
        draws = torch.empty(-(-values.numel() // 4), dtype=torch.int64)
        draws.random_(-(2**63), None, generator=generator)
        levels = draws.view(torch.int16)[: values.numel()].view(values.shape)
        kept = levels >= int((self.p - 0.5) * _LEVELS)
        return values * kept.view(torch.uint8).to(values) / (1 - self.p)
