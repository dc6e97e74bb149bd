"""Fetching a Hugging Face encoder, and building it again from what a pipeline saves."""

import json
from typing import Any

import torch
import transformers
from torch import Tensor, nn

from ..errors import SlpnError
from .dropout import QuickDropout
from .transformer import first_position

_ATTENTION_DROPOUTS = ("attention_probs_dropout_prob", "attention_dropout")
_ATTENTION = "slpn_float32"


def _attend(
    module: nn.Module, query: Tensor, key: Tensor, value: Tensor, *rest: Any, **more: Any
) -> Any:
    """On a CPU, fused attention trains four times as fast in float32 as in bfloat16."""
    if query.is_cpu:
        query, key, value = query.float(), key.float(), value.float()
    with torch.autocast("cpu", enabled=False):
        return transformers.AttentionInterface()["sdpa"](module, query, key, value, *rest, **more)


transformers.AttentionInterface.register(_ATTENTION, _attend)
transformers.AttentionMaskInterface.register(
    _ATTENTION, transformers.AttentionMaskInterface()["sdpa"]
)


def fetch_encoder(name: str, layers: int | None) -> tuple[dict[str, Any], dict[str, Tensor]]:
    """All that a pipeline needs to run the encoder without the network, and its weights."""
    verbosity = transformers.logging.get_verbosity()
    transformers.logging.set_verbosity_error()  # Unused heads in a checkpoint are ordinary.
    transformers.logging.disable_progress_bar()
    try:
        config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
        tokenizer: Any = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        if config.is_encoder_decoder or not hasattr(tokenizer, "backend_tokenizer"):
            raise ValueError("it has a decoder, or no tokenizer for the tokenizers library")
        if layers is not None:
            config.num_hidden_layers = min(layers, config.num_hidden_layers)
        for setting in _ATTENTION_DROPOUTS:
            if hasattr(config, setting):
                setattr(config, setting, 0.0)  # It rules out PyTorch's fused attention on a CPU.
        module = transformers.AutoModel.from_pretrained(
            name, config=config, dtype=torch.float32, trust_remote_code=False
        )
    except (OSError, ValueError) as error:
        raise SlpnError(
            f"Cannot load the encoder {name!r}. Give the name of an encoder on huggingface.co, or "
            f"a folder that holds one. The cause: {str(error).strip().splitlines()[0]}"
        ) from None
    finally:
        transformers.logging.set_verbosity(verbosity)
    settings = json.loads(module.config.to_json_string(use_diff=False))
    settings.pop("_name_or_path", None)
    description = {
        "config": settings,
        "tokenizer": tokenizer.backend_tokenizer.to_str(),
        "unknown_id": tokenizer.unk_token_id or 0,
        "width": config.hidden_size,
        # RoBERTa's positions start at 2.
        "max_pieces": getattr(config, "max_position_embeddings", 512) - 2,
    }
    return description, dict(module.state_dict())


def build_encoder(config: dict[str, Any]) -> nn.Module:
    """The encoder with random weights. Its word embeddings do not train."""
    with torch.random.fork_rng([]):
        module = transformers.AutoModel.from_config(transformers.AutoConfig.for_model(**config))
    if module.config._attn_implementation == "sdpa" and first_position(config) is not None:
        module.set_attn_implementation(_ATTENTION)
    for name, layer in list(module.named_modules()):
        if type(layer) is nn.Dropout:
            module.set_submodule(name, QuickDropout(layer.p))
    module.get_input_embeddings().requires_grad_(False)
    return module
