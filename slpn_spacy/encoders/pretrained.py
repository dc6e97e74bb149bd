"""Fetching a Hugging Face encoder, and building it again from what a pipeline saves."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
import transformers
from torch import Tensor, nn

from ..errors import SlpnError
from ..text.pieces import CASES, UNTOLD
from .dropout import QuickDropout
from .transformer import encode, first_position

_ATTENTION_DROPOUTS = ("attention_probs_dropout_prob", "attention_dropout")
_ATTENTION = "slpn_float32"
_PER_LAYER_SETTINGS = ("layer_types", "attention_window")
_UNLIMITED_PIECES = 512


def _attend(
    module: nn.Module, query: Tensor, key: Tensor, value: Tensor, *rest: Any, **more: Any
) -> Any:
    """Attention is quicker in float32. In half precision a CPU trains it four times as slowly,
    and a GPU may give it to cuDNN, which makes a plan for every new shape of batch."""
    query, key, value = query.float(), key.float(), value.float()
    with torch.autocast(query.device.type, enabled=False):
        return transformers.AttentionInterface()["sdpa"](module, query, key, value, *rest, **more)


def fetch_encoder(name: str, layers: int | None) -> tuple[dict[str, Any], dict[str, Tensor]]:
    """All that a pipeline needs to run the encoder without the network, and its weights."""
    try:
        with quiet():
            config = load_config(name, layers)
            tokenizer = _load_tokenizer(name, config.vocab_size)
            module = _load_module(name, config)
    except Exception as error:  # Each architecture fails in ways of its own.
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise SlpnError(
            f"Cannot use the encoder {name!r}. Give the name of an encoder on huggingface.co, or "
            f"a folder that holds one with its tokenizer. The cause: {cause}"
        ) from None
    settings = _settings(module.config)
    positions = getattr(config, "max_position_embeddings", -1)
    cases = first_position(settings) is not None
    description = {
        "config": settings,
        "tokenizer": tokenizer.backend_tokenizer.to_str(),
        "unknown_id": tokenizer.unk_token_id or 0,
        "width": config.hidden_size,
        # RoBERTa's positions start at 2.
        "max_pieces": (positions if positions > 0 else _UNLIMITED_PIECES) - 2,
        "cases": cases,
    }
    weights = dict(module.state_dict())
    if cases:
        weights["case_embeddings.weight"] = torch.zeros(len(CASES), config.hidden_size)
    return description, weights


@contextmanager
def quiet() -> Iterator[None]:
    """Unused heads in a checkpoint are ordinary."""
    logging = transformers.logging
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()


def load_config(name: str, layers: int | None) -> Any:
    config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
    if config.is_encoder_decoder:
        raise ValueError("it has a decoder")
    if layers is not None and layers < config.num_hidden_layers:
        _keep_layers(config, layers)
    for setting in _ATTENTION_DROPOUTS:
        if hasattr(config, setting):
            setattr(config, setting, 0.0)  # It rules out PyTorch's fused attention on a CPU.
    return config


def with_layers(settings: dict[str, Any], layers: int) -> dict[str, Any]:
    """A saved encoder's config, for its lowest layers."""
    config = transformers.AutoConfig.for_model(**settings)
    _keep_layers(config, layers)
    return _settings(config)


def _keep_layers(config: Any, layers: int) -> None:
    for setting in _PER_LAYER_SETTINGS:
        if isinstance(values := getattr(config, setting, None), list):
            setattr(config, setting, values[:layers])
    config.num_hidden_layers = layers


def _settings(config: Any) -> dict[str, Any]:
    settings = json.loads(config.to_json_string(use_diff=False))
    settings.pop("_name_or_path", None)
    return settings


def _load_tokenizer(name: str, vocabulary_size: int) -> Any:
    tokenizer: Any = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    if not hasattr(tokenizer, "backend_tokenizer"):
        raise ValueError("it has no tokenizer for the tokenizers library")
    ids = set(tokenizer.get_vocab().values()) - set(tokenizer.all_special_ids)
    if len(ids) <= 1:  # Without its files, a tokenizer is made up of little but special tokens.
        raise ValueError("its tokenizer files are missing, so every word would be unknown")
    if max(ids) >= vocabulary_size:
        raise ValueError("its tokenizer has more word pieces than its weights, so is another's")
    return tokenizer


def _load_module(name: str, config: Any) -> Any:
    """The library fills in at random whatever weights it does not find."""
    module, report = transformers.AutoModel.from_pretrained(
        name,
        config=config,
        dtype=torch.float32,
        trust_remote_code=False,
        ignore_mismatched_sizes=True,
        output_loading_info=True,
    )
    absent = [*report["missing_keys"], *(key for key, *_ in report["mismatched_keys"])]
    if absent := sorted(key for key in absent if not key.startswith("pooler.")):
        raise ValueError(
            f"its weights do not match its config, so {len(absent)} of them would be random, "
            f"starting with {absent[0]}"
        )
    try:
        with torch.enable_grad():
            encode(module, [[0] * 3, [0] * 5])
    except Exception as error:
        raise ValueError(f"a {config.model_type} model does not run as ours do: {error}") from None
    return module


def build_encoder(config: dict[str, Any], *, cases: bool = False) -> nn.Module:
    """The encoder with random weights. Its word embeddings do not train.

    With `cases`, a learned vector for each word's case is added to its pieces' embeddings.
    """
    with torch.random.fork_rng([]):
        module = transformers.AutoModel.from_config(transformers.AutoConfig.for_model(**config))
        if cases:
            module.case_embeddings = nn.Embedding(len(CASES), module.config.hidden_size, UNTOLD)
    if module.config._attn_implementation == "sdpa" and first_position(config) is not None:
        masks = transformers.AttentionMaskInterface
        transformers.AttentionInterface.register(_ATTENTION, _attend)
        masks.register(_ATTENTION, masks()["sdpa"])
        module.set_attn_implementation(_ATTENTION)
    for name, layer in list(module.named_modules()):
        if type(layer) is nn.Dropout:
            module.set_submodule(name, QuickDropout(layer.p))
    module.get_input_embeddings().requires_grad_(False)
    return module
