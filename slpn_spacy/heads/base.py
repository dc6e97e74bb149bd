"""What every head does, and the two heads that are one linear layer."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from .losses import ener_loss

LOG_EVIDENCE_LIMIT = 30.0


class HeadInput(NamedTuple):
    vectors: Tensor
    """`(words, width)`"""
    keys: Tensor
    """`(words,)` hashes of the lower-cased words."""
    lengths: list[int]
    """The words per sentence."""
    gold: Tensor | None = None
    """`(words,)` tags in training, negative where they are missing."""


class Head(nn.Module):
    """`forward` gives `(words, tags)` scores whose softmax is each word's tag distribution."""

    def count(self, keys: Tensor, gold: Tensor) -> None:
        """See every annotated training word once, before training."""

    def loss(self, scores: Tensor, gold: Tensor, lengths: list[int]) -> Tensor:
        """The loss summed over the words that have a gold tag."""
        annotated = gold >= 0
        return self.word_losses(scores[annotated], gold[annotated]).sum()

    def word_losses(self, scores: Tensor, gold: Tensor) -> Tensor:
        raise NotImplementedError


class SoftmaxHead(Head):
    def __init__(self, width: int, n_tags: int) -> None:
        super().__init__()
        self.output = nn.Linear(width, n_tags)

    def forward(self, words: HeadInput) -> Tensor:
        return self.output(words.vectors)

    def word_losses(self, scores: Tensor, gold: Tensor) -> Tensor:
        return functional.cross_entropy(scores, gold, reduction="none")


class EnerHead(Head):
    """E-NER (Zhang et al., 2023): alpha = 1 + exp(logits). The scores are log alpha."""

    step: Tensor

    def __init__(self, width: int, n_tags: int, *, total_steps: int) -> None:
        super().__init__()
        self.output = nn.Linear(width, n_tags)
        self.total_steps = total_steps
        self.register_buffer("step", torch.zeros(1))

    def forward(self, words: HeadInput) -> Tensor:
        return evidence(self.output(words.vectors)).log1p()

    def word_losses(self, scores: Tensor, gold: Tensor) -> Tensor:
        self.step += 1
        return ener_loss(scores.exp(), gold, min(1.0, self.step.item() / self.total_steps))


def evidence(log_evidence: Tensor) -> Tensor:
    """Clamped, and in float64: the Dirichlet's entropy cancels terms as large as alpha."""
    return log_evidence.double().clamp(-LOG_EVIDENCE_LIMIT, LOG_EVIDENCE_LIMIT).exp()
