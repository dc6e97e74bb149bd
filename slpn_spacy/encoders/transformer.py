"""Running a Hugging Face encoder in PyTorch over windows of word pieces."""

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from itertools import chain
from typing import Any

import torch
from torch import Tensor, nn

from ..text.pieces import CASE_STEP, Window
from .dropout import sampling

ROBERTA_TYPES = ("roberta", "xlm-roberta", "camembert")
_FLOAT32_ONLY = ("deberta",)
"""Its attention mask overflows bfloat16."""
_PIECES_PER_RUN, _PIECES_PER_GPU_RUN = 2048, 16_384
_PADDING_ALLOWED = 128
_PIECES_PER_ROW = 64
_LAYER = re.compile(r"\.(\d+)\.")


def first_position(config: Mapping[str, Any]) -> int | None:
    """The position of a window's first piece in a BERT-style encoder. None for other kinds."""
    if config.get("position_embedding_type", "absolute") != "absolute" or config.get("is_decoder"):
        return None
    if config["model_type"] in ROBERTA_TYPES:
        return config["pad_token_id"] + 1
    return 0 if config["model_type"] in ("bert", "distilbert") else None


def middle_layer(n_layers: int) -> int:
    """The layer at two thirds of the depth, counted from 1."""
    return max(1, round(2 * n_layers / 3))


def layer_of(weight_name: str) -> int | None:
    """Counted from 0. None for a weight outside the layers, such as an embedding."""
    return int(found[1]) if (found := _LAYER.search(weight_name)) else None


@cache
def cpu_has_bfloat16() -> bool:
    """Without these instructions, bfloat16 is many times slower than float32."""
    if not hasattr(torch.cpu, "get_capabilities"):  # As in PyTorch 2.7.
        return torch.cpu._is_avx512_bf16_supported()
    found = torch.cpu.get_capabilities()
    return bool(found.get("amx_bf16") or found.get("avx512_bf16"))


def encode(module: Any, windows: Sequence[Window]) -> tuple[Tensor, Tensor]:
    """The last and the middle layer, each `(pieces, width)`, window after window."""
    first = first_position(vars(module.config) | {"model_type": module.config.model_type})
    padding = _PADDING_ALLOWED if first is None else math.inf
    size = _PIECES_PER_RUN if module.device.type == "cpu" else _PIECES_PER_GPU_RUN
    groups = list(by_length(windows, size, padding))
    return gather(windows, groups, lambda batches: [_run(module, b, first) for b in batches])


def _run(module: Any, windows: list[Window], first: int | None) -> tuple[Tensor, Tensor]:
    """If the positions are known, short windows share rows, so that little is padding."""
    device = module.device
    sizes = [len(window) for window in windows]
    starts, rows, width = _lay_out(sizes, share=first is not None)
    owners = torch.repeat_interleave(torch.tensor(sizes))
    positions = torch.tensor([position for size in sizes for position in range(size)])
    cells = torch.tensor(starts)[owners] + positions

    def grid(values: Tensor, blank: int) -> Tensor:
        return (
            torch.full((rows * width,), blank)
            .index_copy(0, cells, values)
            .view(rows, -1)
            .to(device)
        )

    owner = grid(owners, -1)
    inputs = _inputs(module, grid(torch.tensor([*chain(*windows)]), windows[0][-1]))
    if first is None:
        inputs["attention_mask"] = (owner >= 0).long()
    else:
        inputs["attention_mask"] = (owner[:, :, None] == owner[:, None, :])[:, None]
        inputs["position_ids"] = grid(positions, 0) + first
        if hasattr(module.embeddings, "token_type_embeddings"):
            inputs["token_type_ids"] = torch.zeros_like(owner)
    half = _half_precision(device, module.config.model_type)
    with torch.autocast(device.type, half, enabled=half is not None):
        output = module(**inputs, output_hidden_states=True)
    middle = output.hidden_states[middle_layer(len(output.hidden_states) - 1)].detach()
    last, middle = (
        layer.flatten(0, 1).index_select(0, cells.to(device)).float()
        for layer in (output.last_hidden_state, middle)
    )
    return last, middle


def _half_precision(device: torch.device, model_type: str) -> torch.dtype | None:
    """Gradients need the range of bfloat16. A GPU predicts in float16, which has more digits."""
    if model_type in _FLOAT32_ONLY:
        return None
    if not torch.is_grad_enabled():
        return None if device.type == "cpu" else torch.float16
    able = cpu_has_bfloat16() if device.type == "cpu" else torch.cuda.is_bf16_supported(False)
    return torch.bfloat16 if able else None


def _inputs(module: Any, ids: Tensor) -> dict[str, Tensor]:
    if not hasattr(module, "case_embeddings"):
        return {"input_ids": ids}
    pieces = module.get_input_embeddings()(ids % CASE_STEP)
    return {"inputs_embeds": pieces + module.case_embeddings(ids // CASE_STEP)}


def _lay_out(sizes: list[int], *, share: bool) -> tuple[list[int], int, int]:
    """Each window's first cell in a grid, and the grid's rows and width. `sizes` rise."""
    n_rows = -(-sum(sizes) // max(_PIECES_PER_ROW, 2 * sizes[-1])) if share else len(sizes)
    used = [0] * n_rows
    places = []
    for size in reversed(sizes):
        row = used.index(min(used))
        places.append((row, used[row]))
        used[row] += size
    return [row * max(used) + column for row, column in reversed(places)], n_rows, max(used)


def sample(module: nn.Module, windows: Sequence[Window], passes: int, seed: int) -> Tensor:
    """The last layer with dropout on, `(passes, pieces, width)`.

    Each window runs alone from the same seed, so its result does not depend on the others.
    """
    device = next(module.parameters()).device
    outputs = []
    for window in windows:
        with sampling(seed):
            ids = torch.tensor([window] * passes, device=device)
            outputs.append(module(**_inputs(module, ids)).last_hidden_state)
    return torch.cat(outputs, dim=1)


def by_length(windows: Sequence[Window], size: int, padding: float) -> Iterator[list[int]]:
    """Groups of window indices, shortest first, within `size` pieces and `padding` pads."""
    group: list[int] = []
    used = 0
    for index in sorted(range(len(windows)), key=lambda index: len(windows[index])):
        length = len(windows[index])
        if group and (used + length > size or length * len(group) - used > padding):
            yield group
            group, used = [], 0
        group.append(index)
        used += length
    if group:
        yield group


def gather(
    windows: Sequence[Window],
    groups: list[list[int]],
    run_all: Callable[[list[list[Window]]], list[tuple[Tensor, Tensor]]],
) -> tuple[Tensor, Tensor]:
    """Run the groups, and put their pieces back in the order of the windows."""
    outputs = run_all([[windows[index] for index in group] for group in groups])
    if len(windows) == 1:
        return outputs[0]
    order = torch.tensor([index for group in groups for index in group])
    owner = order.repeat_interleave(torch.tensor([len(window) for window in windows])[order])
    last, middle = (torch.cat(layer) for layer in zip(*outputs, strict=True))
    rows = owner.argsort(stable=True).to(last.device)
    return last.index_select(0, rows), middle.index_select(0, rows)
