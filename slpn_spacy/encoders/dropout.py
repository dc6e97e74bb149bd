"""Dropout that is cheap on a CPU, where PyTorch draws one random number for each element."""

import torch
from torch import Tensor, nn

_LEVELS = 2**16


class QuickDropout(nn.Dropout):
    """Each 64-bit draw decides four elements."""

    def forward(self, values: Tensor) -> Tensor:
        if not (self.training and values.is_cpu and 0 < self.p < 1):
            return super().forward(values)
        draws = torch.empty(-(-values.numel() // 4), dtype=torch.int64).random_(-(2**63), None)
        levels = draws.view(torch.int16)[: values.numel()].view(values.shape)
        kept = levels >= int((self.p - 0.5) * _LEVELS)
        return values * kept.view(torch.uint8).to(values.dtype) / (1 - self.p)
