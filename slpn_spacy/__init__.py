"""Named entity recognition for spaCy that knows when it is wrong."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import SlpnError

if TYPE_CHECKING:
    from .api import evaluate
    from .display.view import render

__all__ = ["SlpnError", "evaluate", "render"]
__version__ = "0.1.0"

# Importing spaCy imports PyTorch, which takes seconds, so these load on first use.
_LAZY = {"evaluate": ".api", "render": ".display.view"}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_LAZY[name], __name__), name)
