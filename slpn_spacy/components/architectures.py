"""The methods, each a head and its rules for scoring spans, over a `tok2vec` layer.

In all of them, `lr_scale` is the head's learning rate over the optimizer's.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, Literal

from spacy import registry
from thinc.api import Model

from ..heads.base import EnerHead, Head, SoftmaxHead
from ..heads.flow import RadialFlows
from ..heads.plus import PlusHead, shifted_flows
from ..heads.posterior import FlowEvidence, PosteriorHead
from ..heads.transmission import Transmission
from ..scoring.methods import DirichletMethod, Method, SamplingMethod
from ..scoring.plus import PlusMethod
from .encoder import build_tok2vec
from .model import build_model

registry.architectures("slpn.Encoder.v1")(build_tok2vec)


@registry.architectures("slpn.Plus.v1")
def build_plus(
    tok2vec: Model,
    *,
    latent_width: int = 20,
    flow_layers: int = 2,
    transmission: bool = True,
    sequence_weight: float = 1.0,
    entropy_weight: float = 1e-5,
    lr_scale: float = 15.0,
) -> Model:
    flows = partial(shifted_flows, width=latent_width, n_layers=flow_layers)
    attention = partial(Transmission, n_heads=2, key_width=8, softplus=False, quiet_start=True)
    head = partial(PlusHead, entropy_weight=entropy_weight, sequence_weight=sequence_weight)
    make_head = partial(_flow_head, head, flows, attention if transmission else None, False)
    return build_model(tok2vec, make_head, PlusMethod(), lr_scale)


@registry.architectures("slpn.Posterior.v1")
def build_posterior(
    tok2vec: Model,
    *,
    transmission: Literal["softplus", "linear", "none"] = "softplus",
    prior: Literal["token", "uniform"] = "token",
    latent_width: int = 20,
    flow_layers: int = 10,
    attention_heads: int = 6,
    tags_per_key: int = 8,
    quiet_start: bool = True,
    entropy_weight: float = 1e-3,
    lr_scale: float = 15.0,
) -> Model:
    """The paper's model. The attention's key width is the number of tags // `tags_per_key`."""
    flows = partial(RadialFlows, width=latent_width, n_layers=flow_layers)
    attention = partial(
        _paper_attention,
        tags_per_key,
        n_heads=attention_heads,
        softplus=transmission == "softplus",
        quiet_start=quiet_start,
    )
    head = partial(PosteriorHead, entropy_weight=entropy_weight)
    transmits = transmission != "none"
    make_head = partial(_flow_head, head, flows, attention if transmits else None, prior == "token")
    return build_model(tok2vec, make_head, DirichletMethod(), lr_scale)


# These two are not closures, because `n_process` pickles a pipeline under spawn.
def _paper_attention(tags_per_key: int, n_tags: int, **settings: Any) -> Transmission:
    return Transmission(n_tags, key_width=max(1, n_tags // tags_per_key), **settings)


def _flow_head(
    head: Callable[[FlowEvidence, Transmission | None], Head],
    flows: Callable[[int], RadialFlows],
    attention: Callable[[int], Transmission] | None,
    token_prior: bool,
    width: int,
    n_tags: int,
) -> Head:
    own = FlowEvidence(width, flows(n_tags), token_prior=token_prior)
    return head(own, None if attention is None else attention(n_tags))


@registry.architectures("slpn.Ener.v1")
def build_ener(tok2vec: Model, *, total_steps: int, lr_scale: float = 15.0) -> Model:
    """The loss anneals over `total_steps`."""
    make_head = partial(EnerHead, total_steps=max(1, total_steps))
    return build_model(tok2vec, make_head, DirichletMethod(), lr_scale)


@registry.architectures("slpn.Softmax.v1")
def build_softmax(tok2vec: Model, *, lr_scale: float = 15.0) -> Model:
    return build_model(tok2vec, SoftmaxHead, Method(), lr_scale)


@registry.architectures("slpn.Dropout.v1")
def build_dropout(
    tok2vec: Model, *, passes: int = 10, seed: int = 0, lr_scale: float = 15.0
) -> Model:
    return build_model(tok2vec, SoftmaxHead, SamplingMethod(passes, seed), lr_scale)
