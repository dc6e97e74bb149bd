"""Named entity recognition for spaCy that knows when it is wrong."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import SlpnError

if TYPE_CHECKING:
    from .api import evaluate
    from .components.extensions import register_extensions
    from .components.shared_zone import SharedZone
    from .display.view import render

__all__ = ["SharedZone", "SlpnError", "evaluate", "register_extensions", "render"]
__version__ = "0.1.0"

# Importing spaCy imports PyTorch, which takes seconds, so these load on first use.
_LAZY = {
    "SharedZone": ".components.shared_zone",
    "evaluate": ".api",
    "register_extensions": ".components.extensions",
    "render": ".display.view",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_LAZY[name], __name__), name)
