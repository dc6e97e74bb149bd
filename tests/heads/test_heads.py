import math

import pytest
import torch

from slpn_spacy.heads.base import HeadInput
from slpn_spacy.heads.flow import RadialFlows
from slpn_spacy.heads.posterior import FlowEvidence, PosteriorHead
from slpn_spacy.heads.prior import TokenPrior
from slpn_spacy.heads.transmission import Transmission


def test_transmission_follows_equations_8_and_9_within_each_sentence():
    torch.manual_seed(0)
    layer = Transmission(5, n_heads=3, key_width=2, softplus=True).double()
    lengths = [1, 7, 4, 5, 20]
    evidence = torch.rand(sum(lengths), 5, dtype=torch.float64)
    expected = []
    for sentence in evidence.split(lengths):
        parts = (f(sentence).chunk(3, dim=1) for f in (layer.queries, layer.keys, layer.values))
        heads = [
            (q @ k.T / math.sqrt(2)).softmax(1) @ v.exp().log1p()
            for q, k, v in zip(*parts, strict=True)
        ]
        expected.append(sum(heads) / 3)
    torch.testing.assert_close(layer(evidence, lengths), torch.cat(expected))


@pytest.mark.parametrize("softplus", [False, True])
def test_a_quiet_start_transmits_next_to_nothing(softplus):
    layer = Transmission(5, n_heads=3, key_width=2, softplus=softplus, quiet_start=True)
    assert layer(1e4 * torch.rand(9, 5), [4, 5]).abs().max() < 0.01


def test_token_prior_is_smoothed_and_leaves_the_gold_count_out():
    prior = TokenPrior(3)
    prior.count(torch.tensor([7, 7, 7, -4]), torch.tensor([0, 0, 1, 2]))
    seen, unseen = prior(torch.tensor([7, 99])).exp().tolist()
    assert seen == pytest.approx([3 / 6, 2 / 6, 1 / 6])
    assert unseen == pytest.approx([1 / 3] * 3)
    assert prior(torch.tensor([-4]), torch.tensor([2])).exp()[0].tolist() == pytest.approx(
        [1 / 3] * 3
    )


def test_alpha_stays_valid_when_transmission_is_negative():
    transmission = Transmission(5, n_heads=1, key_width=1, softplus=False)
    torch.nn.init.constant_(transmission.values.bias, -1e6)
    own = FlowEvidence(4, RadialFlows(5, 2, 1), token_prior=False)
    head = PosteriorHead(own, transmission, entropy_weight=0)
    assert head(HeadInput(torch.randn(3, 4), torch.zeros(3), [3])).exp().eq(1).all()


def test_evidence_is_budget_times_density_times_prior():
    own = FlowEvidence(4, RadialFlows(5, 2, 1), token_prior=False)
    vectors = torch.randn(3, 4)
    expected = 4 * math.pi * own.flows(own.project(vectors)).exp() / 5
    torch.testing.assert_close(own(HeadInput(vectors, torch.zeros(3), [3])).exp(), expected)
