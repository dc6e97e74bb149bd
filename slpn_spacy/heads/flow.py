"""Class-wise radial flows."""

import math

import torch
from torch import Tensor, nn
from torch.nn.functional import softplus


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

    def transform(self, points: Tensor) -> tuple[Tensor, Tensor]:
        """Map `(n, width)` to `(classes, n, width)`, with log |det J| as `(classes, n)`."""
        alphas = softplus(self.alphas)
        betas = softplus(self.betas) - alphas
        if self.shifts is not None:
            points = points - self.shifts
        stretches, inverses = [], []
        for center, alpha, beta in zip(self.centers, alphas, betas, strict=True):
            offset = points - center
            inverse = (alpha + torch.linalg.vector_norm(offset, dim=-1, keepdim=True)).reciprocal()
            stretch = beta * inverse
            points = torch.addcmul(points, stretch, offset)
            stretches.append(stretch)
            inverses.append(inverse)
        across = torch.stack(stretches)
        along = across * torch.stack(inverses) * alphas
        log_det = (points.shape[-1] - 1) * across.log1p() + along.log1p()
        return points, log_det.sum(dim=0).squeeze(-1)

    def forward(self, points: Tensor) -> Tensor:
        """log P(z | class): `(n, width)` to `(n, classes)`."""
        base, log_det = self.transform(points)
        constant = points.shape[-1] * math.log(2 * math.pi)
        return (log_det - 0.5 * (base.square().sum(dim=-1) + constant)).T
