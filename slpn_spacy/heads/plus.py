"""The head of `slpn_plus`."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ..scoring.lattice import FORBIDDEN, Lattice
from ..scoring.tags import TagSet
from .base import HeadInput, evidence
from .flow import RadialFlows
from .losses import at, posterior_loss
from .posterior import FlowEvidence, PosteriorHead
from .transmission import Transmission

_LOG_EVIDENCE_SCALE = 5.0
"""A typical log evidence. Training holds the gold tag's above it."""
_FLOOR_WEIGHT = 0.05


def shifted_flows(n_tags: int, *, width: int, n_layers: int) -> RadialFlows:
    """A tag's flow starts at the sum of a vector for its label and one for its BIES role.

    Tags that share either start close, so a small corpus need not teach each tag separately.
    """
    tags, entity_tags = TagSet.of_size(n_tags), np.arange(1, n_tags)
    outside = 0.5 * torch.randn(1, width)
    labels, roles = 0.42 * torch.randn(tags.n_labels, width), 0.3 * torch.randn(4, width)
    shifts = roles[tags.roles(entity_tags)] + labels[tags.labels(entity_tags)]
    return RadialFlows(n_tags, width, n_layers, torch.cat([outside, shifts]))


class PlusHead(PosteriorHead):
    """SLPN in log space. The scores are unclamped log evidence.

    Transmission reads log(1 + evidence) and its result is added to the log evidence, so a
    sentence can lower a word's evidence as well as raise it.
    """

    def __init__(
        self,
        own: FlowEvidence,
        transmission: Transmission | None,
        *,
        entropy_weight: float,
        sequence_weight: float,
    ) -> None:
        super().__init__(own, transmission, entropy_weight=entropy_weight)
        self.sequence_weight = sequence_weight

    def forward(self, words: HeadInput) -> Tensor:
        own = self.own(words)
        if self.transmission is None:
            return own
        tamed = functional.softplus(own) / _LOG_EVIDENCE_SCALE
        return own + self.transmission(tamed, words.lengths)

    def word_losses(self, scores: Tensor, gold: Tensor) -> Tensor:
        """The paper's loss has no gradient once evidence is far below 1. The rest has."""
        return (
            posterior_loss(1 + evidence(scores), gold, self.entropy_weight)
            + (1 - self.sequence_weight / 2)
            * functional.cross_entropy(scores, gold, reduction="none")
            + _FLOOR_WEIGHT * (_LOG_EVIDENCE_SCALE - at(scores, gold)).relu()
        )

    def loss(self, scores: Tensor, gold: Tensor, lengths: list[int]) -> Tensor:
        loss = super().loss(scores, gold, lengths)
        if self.sequence_weight:
            loss = loss + self.sequence_weight * sequence_loss(scores, gold, lengths)
        return loss


def sequence_loss(scores: Tensor, gold: Tensor, lengths: list[int]) -> Tensor:
    """-log P(the gold tags) among valid taggings, summing over the tags that are missing.

    No entity may cross from one of the `lengths` to the next.
    """
    tags = torch.arange(scores.shape[1], device=gold.device)
    allowed = (gold[:, None] == tags) | (gold[:, None] < 0)
    both = torch.cat([scores, scores.masked_fill(~allowed, FORBIDDEN)])
    lattice = Lattice(both.detach().cpu().numpy(), np.array(lengths * 2))
    free, fixed = lattice.log_partition.reshape(2, -1).sum(axis=1)
    # The gradient of a log partition is the marginals, so this term has the loss's gradient.
    expected, observed = torch.from_numpy(lattice.marginals).to(scores).chunk(2)
    linear = ((expected - observed) * scores).sum()
    return linear - linear.detach() + float(free - fixed)
