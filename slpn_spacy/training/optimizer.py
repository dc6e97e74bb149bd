"""AdamW through PyTorch's fused kernel, behind Thinc's optimizer interface."""

from collections.abc import Iterator
from itertools import repeat
from typing import Any

import torch
from spacy import registry
from thinc.api import Optimizer, warmup_linear, xp2torch
from thinc.optimizers import FloatOrSeq
from torch.optim.adamw import adamw


class FusedAdamW(Optimizer):
    """It makes one pass over each weight, where Thinc's Adam makes several."""

    def __call__(
        self, key: tuple[int, str], weights: Any, gradient: Any, *, lr_scale: float = 1.0
    ) -> tuple[Any, Any]:
        if len(gradient) < 1:
            return weights, gradient
        values, slope = xp2torch(weights), xp2torch(gradient)
        first: dict[Any, Any] = self.mom1
        second: dict[Any, Any] = self.mom2
        if key not in first:
            first[key], second[key] = torch.zeros_like(values), torch.zeros_like(values)
        excess = (slope.norm() / self.grad_clip).clamp(min=1.0) if self.grad_clip else None
        adamw(
            [values],
            [slope],
            [first[key]],
            [second[key]],
            [],
            [torch.full((), float(self.nr_update[key]), device=values.device)],
            fused=True,
            grad_scale=excess,
            amsgrad=False,
            beta1=self.b1,
            beta2=self.b2,
            lr=self.learn_rate * lr_scale,
            weight_decay=self.L2,
            eps=self.eps,
            maximize=False,
        )
        self.nr_update[key] += 1
        slope.zero_()
        return weights, gradient


@registry.optimizers("slpn.AdamW.v1")
def build_adamw(
    *, learn_rate: FloatOrSeq, weight_decay: float = 0.01, grad_clip: float = 1.0
) -> Optimizer:
    """`grad_clip` bounds the norm of each weight's gradient, as in Thinc."""
    return FusedAdamW(learn_rate, L2=weight_decay, grad_clip=grad_clip, use_averages=False)


@registry.schedules("slpn.warm_up_and_decay.v1")
def warm_up_and_decay(*, peak: float, total_steps: int | str) -> Iterator[float]:
    """Rise from a tenth of the peak for a tenth of the steps, then fall to zero.

    `nlp.initialize` and `nlp.resume_training` pass a variable such as ${training.max_steps}
    unresolved. A loop written by hand has no set length, so it keeps the starting rate.
    """
    if isinstance(total_steps, str):
        return repeat(peak / 10)
    rates = warmup_linear(peak, total_steps // 10, total_steps)
    return (max(rate, peak / 10) if 10 * i < total_steps else rate for i, rate in enumerate(rates))
