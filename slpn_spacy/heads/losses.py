"""Losses, with one value per word. `alpha` is `(words, tags)` and `gold` is `(words,)`."""

import torch
from torch import Tensor
from torch.distributions import Dirichlet, kl_divergence


def at(values: Tensor, gold: Tensor) -> Tensor:
    """Each word's value at its gold tag."""
    return values.gather(1, gold[:, None])[:, 0]


def expected_cross_entropy(alpha: Tensor, gold: Tensor) -> Tensor:
    """E[-log p_y] under Dir(alpha), which is ψ(α₀) - ψ(α_y)."""
    return alpha.sum(dim=1).digamma() - at(alpha, gold).digamma()


def posterior_loss(alpha: Tensor, gold: Tensor, entropy_weight: float) -> Tensor:
    """Expected cross-entropy minus λ times the entropy (He et al., 2024, equation 10)."""
    entropy = Dirichlet(alpha, validate_args=False).entropy()
    return expected_cross_entropy(alpha, gold) - entropy_weight * entropy


def ener_loss(alpha: Tensor, gold: Tensor, progress: float) -> Tensor:
    """The loss of E-NER (Zhang et al., 2023), `progress` being the share of training done.

    (1 - e_y / S)(ψ(S) - ψ(α_y)) + λ₁ KL(Dir(α̃) ‖ Dir(1)) - λ₂ [wrong] ln(c / S), where
    S = Σα, e = α - 1, α̃ is α with entry y set to 1, λ₁ = 0.01^(1 - t) and λ₂ = t.
    """
    total = alpha.sum(dim=1)
    importance = 1 - (at(alpha, gold) - 1) / total
    misleading = Dirichlet(alpha.scatter(1, gold[:, None], 1.0), validate_args=False)
    flat = Dirichlet(torch.ones_like(alpha), validate_args=False)
    wrong = alpha.argmax(dim=1) != gold
    return (
        importance * expected_cross_entropy(alpha, gold)
        + 0.01 ** (1 - progress) * kl_divergence(misleading, flat)
        - progress * wrong * (alpha.shape[1] / total).log()
    )


def fold_into_outside(scores: Tensor, labels: Tensor) -> Tensor:
    """Log scores in which O also stands for each word's `labels`, which is `(words, labels)`.

    A loss on them is the same however a word's weight is shared between O and those labels.
    """
    folded = torch.cat([labels.new_zeros(len(labels), 1), labels.repeat(1, 4)], dim=1)
    others = scores.masked_fill(~folded, -torch.inf)[:, 1:]
    outside = torch.cat([scores[:, :1], others], dim=1).logsumexp(dim=1, keepdim=True)
    rest = torch.where(folded, scores.detach().amin(dim=1, keepdim=True), scores)
    return torch.cat([outside, rest[:, 1:]], dim=1)
