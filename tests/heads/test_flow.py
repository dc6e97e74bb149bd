import pytest
import torch

from slpn_spacy.heads.flow import RadialFlows


def random_flows(width, shifted):
    torch.manual_seed(0)
    flows = RadialFlows(3, width, 4, 0.5 * torch.randn(3, width) if shifted else None).double()
    for weight in flows.parameters():
        torch.nn.init.normal_(weight, std=0.7)
    return flows


@pytest.mark.parametrize("shifted", [False, True])
def test_log_determinant_matches_autograd(shifted):
    flows = random_flows(5, shifted)
    for point in torch.randn(4, 5, dtype=torch.float64):
        jacobians = torch.autograd.functional.jacobian(
            lambda z: flows.transform(z[None])[0][:, 0], point
        )
        torch.testing.assert_close(flows.transform(point[None])[1][:, 0], jacobians.slogdet()[1])


@pytest.mark.parametrize("shifted", [False, True])
def test_density_integrates_to_one(shifted):
    axis = torch.linspace(-12, 12, 601, dtype=torch.float64)
    density = random_flows(2, shifted)(torch.cartesian_prod(axis, axis)).exp()
    assert (density.sum(dim=0) * (axis[1] - axis[0]) ** 2).tolist() == pytest.approx(
        [1] * 3, abs=5e-3
    )
