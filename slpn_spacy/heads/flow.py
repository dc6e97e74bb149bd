"""Class-wise radial flows."""

import math

import torch
from torch import Tensor, nn
from torch.nn.functional import pad, softplus

_NEAREST = 1e-4
"""Rounding can make a squared distance negative, and its root has no slope at zero."""
_DENSITIES_AT_ONCE = 2**17
"""With many classes, more would not stay in the processor's cache."""


class RadialFlows(nn.Module):
    """One density per class, each a stack of radial layers over a standard normal.

    A layer (Rezende and Mohamed, 2015) maps z to z + β (z - z₀) / (α + r), with
    r = |z - z₀|. It is invertible because α > 0 and β > -α.

    With `shifts`, `(classes, width)`, each class first moves z by a learned vector that starts
    there. The classes then differ from the first step, where radial layers start out nearly alike.
    """

    def __init__(
        self, n_classes: int, width: int, n_layers: int, shifts: Tensor | None = None
    ) -> None:
        super().__init__()
        bound = 1 / math.sqrt(width)

        def uniform(columns: int) -> nn.Parameter:
            values = torch.empty(n_layers, n_classes, 1, columns)
            return nn.Parameter(values.uniform_(-bound, bound))

        self.centers = uniform(width)
        self.alphas = uniform(1)
        self.betas = uniform(1)
        self.shifts = None if shifts is None else nn.Parameter(shifts[:, None])

    def forward(self, points: Tensor) -> Tensor:
        """log P(z | class): `(n, width)` to `(n, classes)`.

        The density needs only each point's distances to the centres and to the origin. A layer
        moves z to z + t (z - z₀), and by Stewart's theorem its squared distance to any c becomes
        (1 + t) (|z - c|² + t |z - z₀|²) - t |z₀ - c|². So no point is held once for every class.
        """
        rows, width = max(1, _DENSITIES_AT_ONCE // self.centers.shape[1]), points.shape[1]
        if points.is_cpu and len(points) > rows:
            return torch.cat([self(part) for part in points.split(rows)])
        alphas = softplus(self.alphas).flatten(1)
        betas = softplus(self.betas).flatten(1) - alphas
        anchors = pad(self.centers[:, :, 0], (0, 0, 0, 0, 0, 1))  # The origin comes last.
        gaps = (anchors[:, None] - anchors).square().sum(dim=3)
        anchors = (anchors if self.shifts is None else anchors + self.shifts[:, 0]).flatten(0, 1)
        squares = torch.addmm(anchors.square().sum(dim=1), points, anchors.T, alpha=-2)
        squares = (squares + points.square().sum(dim=1, keepdim=True)).unflatten(1, gaps.shape[1:])
        log_density: Tensor | float = -0.5 * width * math.log(2 * math.pi)
        for layer, (alpha, beta) in enumerate(zip(alphas, betas, strict=True)):
            own, rest = squares[:, :1], squares[:, 1:]
            reach = alpha + own.clamp(min=_NEAREST**2).sqrt()
            stretch = beta / reach
            along = (stretch * alpha / reach).log1p()
            log_density = along.add(stretch.log1p(), alpha=width - 1) + log_density
            moved = (1 + stretch) * rest.addcmul(stretch, own)
            squares = moved.addcmul(stretch, gaps[layer, layer + 1 :], value=-1)
        return (log_density - 0.5 * squares)[:, 0]
