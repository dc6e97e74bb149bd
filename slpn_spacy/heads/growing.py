"""Giving a trained head more labels."""

import torch
from torch import nn

from ..scoring.tags import TagSet


@torch.no_grad()
def carry_over(old: nn.Module, new: nn.Module, before: TagSet, after: TagSet) -> None:
    """Copy `old`'s weights into `new`, whose further labels follow `old`'s.

    An axis that grew holds one or more runs of tags. A weight that changed in another way keeps
    its fresh values, as do the new tags.
    """
    moved = torch.arange(len(before))
    moved[1:] += (after.n_labels - before.n_labels) * ((moved[1:] - 1) // before.n_labels)

    def places(size: int, new_size: int) -> torch.Tensor | None:
        if size == new_size:
            return torch.arange(size)
        if size * len(after) != new_size * len(before) or size % len(before):
            return None
        return torch.cat([moved + run * len(after) for run in range(size // len(before))])

    for weight, target in zip(old.parameters(), new.parameters(), strict=True):
        axes = [axis for axis in map(places, weight.shape, target.shape) if axis is not None]
        if len(axes) == weight.ndim:
            target[torch.meshgrid(*axes, indexing="ij")] = weight
