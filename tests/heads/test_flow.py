from functools import partial

import pytest
import torch
from torch.nn.functional import softplus

from slpn_spacy.heads.flow import RadialFlows


def random_flows(width, shifted):
    torch.manual_seed(0)
    flows = RadialFlows(3, width, 4, 0.5 * torch.randn(3, width) if shifted else None).double()
    for weight in flows.parameters():
        torch.nn.init.normal_(weight, std=0.7)
    return flows


def moved(flows, point):
    """The layers as the paper writes them, for every class."""
    alphas = softplus(flows.alphas)
    point = point if flows.shifts is None else point - flows.shifts
    for center, alpha, beta in zip(
        flows.centers, alphas, softplus(flows.betas) - alphas, strict=True
    ):
        offset = point - center
        point = point + beta * offset / (alpha + offset.norm(dim=-1, keepdim=True))
    return point[:, 0]


@pytest.mark.parametrize("shifted", [False, True])
def test_density_matches_the_change_of_variables_by_autograd(shifted):
    flows = random_flows(5, shifted)
    for point in torch.randn(4, 5, dtype=torch.float64):
        jacobians = torch.autograd.functional.jacobian(partial(moved, flows), point)
        base = torch.distributions.Normal(0, 1).log_prob(moved(flows, point)).sum(dim=1)
        torch.testing.assert_close(flows(point[None])[0], base + jacobians.slogdet()[1])


def test_a_point_on_a_centre_has_a_gradient():
    flows = random_flows(5, shifted=False).float()
    flows(flows.centers[0, :, 0].detach()).sum().backward()
    assert all(weight.grad.isfinite().all() for weight in flows.parameters())


@pytest.mark.parametrize("shifted", [False, True])
def test_density_integrates_to_one(shifted):
    axis = torch.linspace(-12, 12, 601, dtype=torch.float64)
    density = random_flows(2, shifted)(torch.cartesian_prod(axis, axis)).exp()
    assert (density.sum(dim=0) * (axis[1] - axis[0]) ** 2).tolist() == pytest.approx(
        [1] * 3, abs=5e-3
    )
