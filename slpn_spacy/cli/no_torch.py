"""spaCy imports PyTorch if it can, which takes seconds. Commands that run no model hide it."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.abc import MetaPathFinder
from typing import Any


class _NoTorch(MetaPathFinder):
    def find_spec(self, name: str, *_: Any) -> None:
        if name == "torch":
            raise ModuleNotFoundError("This command runs without PyTorch.", name=name)


@contextmanager
def torch_hidden() -> Iterator[None]:
    """If spaCy is first imported within this, the process can run no model afterwards."""
    sys.meta_path.insert(0, finder := _NoTorch())
    try:
        yield
    finally:
        sys.meta_path.remove(finder)
