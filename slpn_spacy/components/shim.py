"""A PyTorch module inside a Thinc model, saved without pickle."""

from typing import Any

import safetensors.torch
import srsly
import torch
from thinc.api import Optimizer, Shim, get_torch_default_device, torch2xp, xp2torch
from torch import Tensor, nn

from ..threads import building, prepare_process
from .format_1 import upgrade_settings


class ModuleShim(Shim):
    """`cfg` holds what `build` needs. The module is built when it is first asked for."""

    def __init__(self, *, lr_scale: float = 1.0) -> None:
        super().__init__(None)
        prepare_process()
        self.lr_scale = lr_scale
        self.device = get_torch_default_device()
        self._loaded: dict[str, Tensor] = {}

    def build(self) -> nn.Module:
        raise NotImplementedError

    def changed(self) -> None:
        """Called when the weights are replaced or updated."""

    def rate_scale(self, name: str) -> float:
        """A weight's learning rate over the optimizer's."""
        return self.lr_scale

    def reset(self, cfg: dict[str, Any], weights: dict[str, Tensor]) -> None:
        """With no `weights`, the module keeps those that it is built with."""
        self.cfg, self._loaded, self._model = cfg, weights, None
        self.changed()

    @property
    def module(self) -> Any:
        if self._model is None:
            with building(), torch.inference_mode(False):
                if self._model is None:
                    module = self.build()
                    if self._loaded:
                        module.load_state_dict(self._loaded, assign=True)
                    self._model = module.to(self.device).eval()
                    self._loaded = {}
        return self._model

    @property
    def weights(self) -> dict[str, Tensor]:
        return self._loaded or dict(self.module.state_dict())

    def set_training(self, training: bool) -> Any:
        if self.module.training != training:
            self.module.train(training)
        return self.module

    def finish_update(self, optimizer: Optimizer) -> None:
        for name, weight in self.module.named_parameters() if self._model is not None else ():
            if weight.grad is not None:
                values, gradient = torch2xp(weight.data), torch2xp(weight.grad.contiguous())
                scale = self.rate_scale(name)
                updated, _ = optimizer((self.id, name), values, gradient, lr_scale=scale)  # type: ignore[arg-type]
                # Assigning to `weight.data` would keep a new wrapper alive at every step.
                if updated is not values:
                    weight.data.copy_(xp2torch(updated))
                weight.grad = None
                self.changed()

    def to_device(self, device_type: str, device_id: int) -> None:
        self.device = torch.device("cpu" if device_type == "cpu" else f"cuda:{device_id}")
        self.module.to(self.device)

    def to_bytes(self) -> bytes:
        weights = self.weights if self.cfg else {}
        copies = {name: weight.cpu().contiguous().clone() for name, weight in weights.items()}
        return srsly.msgpack_dumps({"cfg": self.cfg, "weights": safetensors.torch.save(copies)})

    def from_bytes(self, data: bytes) -> "ModuleShim":
        message = srsly.msgpack_loads(data)
        del data  # It is as large as the weights.
        self.reset(upgrade_settings(message["cfg"]), safetensors.torch.load(message["weights"]))
        return self
