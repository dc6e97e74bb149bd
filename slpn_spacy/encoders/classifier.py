"""The layers that a Hugging Face token classifier puts on top of its encoder."""

from typing import Any

import torch
import transformers
from torch import Tensor, nn

from ..errors import SlpnError
from .pretrained import quiet


def fetch_classifier(name: str) -> tuple[list[str], dict[str, Tensor]]:
    """The names of its tags, and the weights of those layers."""
    try:
        with quiet():
            model, report = transformers.AutoModelForTokenClassification.from_pretrained(
                name, dtype=torch.float32, trust_remote_code=False, output_loading_info=True
            )
    except Exception as error:  # Each architecture fails in ways of its own.
        cause = str(error).strip().partition("\n")[0]
        raise SlpnError(
            f"{name} is no file of predictions, no spaCy pipeline that is installed or in a "
            f"folder, and no Hugging Face token classifier. The cause: {cause}"
        ) from None
    if missing := sorted(report["missing_keys"]):
        raise SlpnError(
            f"{name} is not a trained token classifier: it lacks {missing[0]}. To train on an "
            "encoder, use `slpn train --encoder`."
        )
    layers, ids = _top_layers(model.eval()), torch.tensor([[5, 6, 7]])
    with torch.no_grad():
        try:
            ours = layers(model.base_model(input_ids=ids).last_hidden_state)
            same = torch.allclose(ours, model(input_ids=ids).logits, atol=1e-4)
        except (RuntimeError, TypeError, ValueError):
            same = False
    if not same:
        raise SlpnError(
            f"{name} does more than tag its encoder's last layer. Run it yourself, and adopt the "
            "file of its predictions."
        )
    tags = model.config.id2label
    return [tags[number] for number in sorted(tags)], dict(layers.state_dict())


def build_classifier(config: dict[str, Any]) -> nn.Module:
    """With no weights: they are to be assigned."""
    with torch.device("meta"):
        settings = transformers.AutoConfig.for_model(**config)
        return _top_layers(transformers.AutoModelForTokenClassification.from_config(settings))


def _top_layers(model: Any) -> nn.Module:
    return nn.Sequential(*(layer for layer in model.children() if layer is not model.base_model))
