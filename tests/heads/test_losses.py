import math

import pytest
import torch
from scipy.stats import dirichlet

from slpn_spacy.heads.losses import ener_loss, expected_cross_entropy, posterior_loss
from slpn_spacy.heads.plus import sequence_loss

from ..scoring.test_lattice import valid_taggings

ALPHA = torch.tensor([[2.0, 3.0, 1.0]], dtype=torch.float64)
FIRST, SECOND = torch.tensor([0]), torch.tensor([1])


def test_expected_cross_entropy_matches_sampling():
    torch.manual_seed(0)
    samples = torch.distributions.Dirichlet(ALPHA[0]).sample((200_000,))
    assert expected_cross_entropy(ALPHA, SECOND).item() == pytest.approx(
        -samples[:, 1].log().mean().item(), abs=0.01
    )


def test_posterior_loss_worked_value():
    # ψ(6) - ψ(3) = 1/3 + 1/4 + 1/5
    expected = 47 / 60 - 0.1 * dirichlet(ALPHA[0].numpy()).entropy()
    assert posterior_loss(ALPHA, SECOND, 0.1).item() == pytest.approx(expected)


def test_ener_loss_worked_values():
    # KL(Dir(a, 1, 1) ‖ Dir(1)) = ln(Γ(a + 2) / (2 Γ(a))) + (a - 1)(ψ(a) - ψ(a + 2))
    right = (1 - 2 / 6) * 47 / 60 + 0.1 * (math.log(3) - (1 / 2 + 1 / 3))
    wrong = (
        (1 - 1 / 6) * 77 / 60 + 0.1 * (math.log(6) - 2 * (1 / 3 + 1 / 4)) - 0.5 * math.log(3 / 6)
    )
    assert ener_loss(ALPHA, SECOND, 0.5).item() == pytest.approx(right)
    assert ener_loss(ALPHA, FIRST, 0.5).item() == pytest.approx(wrong)


@pytest.mark.parametrize("gold", [[1, 5, 0], [-1, -1, 7]])
def test_sequence_loss_and_gradient_match_enumeration(gold):
    torch.manual_seed(0)
    scores = torch.randn(3, 9, dtype=torch.float64, requires_grad=True)
    taggings = torch.tensor(valid_taggings(3, 2))
    totals = scores[torch.arange(3), taggings].sum(dim=1)
    gold = torch.tensor(gold)
    fits = ((taggings == gold) | (gold < 0)).all(dim=1)
    expected, loss = (
        totals.logsumexp(0) - totals[fits].logsumexp(0),
        sequence_loss(scores, gold, [3]),
    )
    torch.testing.assert_close(loss, expected)
    torch.testing.assert_close(*(torch.autograd.grad(value, scores) for value in (loss, expected)))
