"""The Sequential Labeling Posterior Network of He et al. (2024), and its baselines."""

import math

from torch import Tensor, nn

from .base import Head, HeadInput, evidence
from .flow import RadialFlows
from .losses import posterior_loss
from .prior import TokenPrior
from .transmission import Transmission


class FlowEvidence(nn.Module):
    """log(N · P(z | tag) · P(tag | word)), equation 6, with N = (4π)^(d/2)."""

    def __init__(self, width: int, flows: RadialFlows, *, token_prior: bool) -> None:
        super().__init__()
        _, n_tags, _, latent_width = flows.centers.shape
        self.project = nn.Linear(width, latent_width)
        self.flows = flows
        self.prior = TokenPrior(n_tags) if token_prior else None
        self.log_budget = 0.5 * latent_width * math.log(4 * math.pi)

    def forward(self, words: HeadInput) -> Tensor:
        density = self.flows(self.project(words.vectors))
        if self.prior is None:
            return density + (self.log_budget - math.log(density.shape[1]))
        return density + self.log_budget + self.prior(words.keys, words.gold)


class PosteriorHead(Head):
    """alpha = 1 + own evidence + transmitted evidence. The scores are log alpha."""

    def __init__(
        self, own: FlowEvidence, transmission: Transmission | None, *, entropy_weight: float
    ) -> None:
        super().__init__()
        self.own = own
        self.transmission = transmission
        self.entropy_weight = entropy_weight

    def count(self, keys: Tensor, gold: Tensor) -> None:
        if self.own.prior is not None:
            self.own.prior.count(keys, gold)

    def forward(self, words: HeadInput) -> Tensor:
        total = evidence(self.own(words))
        if self.transmission is not None:
            total = total + self.transmission(total, words.lengths)
        # Without softplus the sum can be negative. The floor keeps alpha at 1 or more.
        return total.relu().log1p()

    def word_losses(self, scores: Tensor, gold: Tensor) -> Tensor:
        return posterior_loss(scores.exp(), gold, self.entropy_weight)
