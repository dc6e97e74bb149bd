"""Sharing an encoder between threads, and fitting PyTorch's own threads to the process."""

import os
from functools import cache, cached_property
from threading import RLock
from typing import Any, TypeVar

import torch

T = TypeVar("T")

_lock = RLock()


def building() -> RLock:
    """Held to build anything on first use. It is one lock, because the libraries' lazy imports
    and the construction of a Hugging Face model change state that the whole process shares."""
    return _lock


class built_once(cached_property[T]):
    """A cached property that one thread computes while the others wait."""

    def __get__(self, instance: Any, owner: Any = None) -> Any:
        with building():
            return super().__get__(instance, owner)


@cache
def prepare_process() -> None:
    """Call when a model is made: importing the package changes nothing."""
    from joblib import cpu_count

    # PyTorch counts the machine's cores, whatever share of them a container may use.
    if "OMP_NUM_THREADS" not in os.environ and (allowed := cpu_count()) < torch.get_num_threads():
        torch.set_num_threads(allowed)
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=_after_fork)


def _after_fork() -> None:
    """No other thread survives a fork. A child that waited for one, or for its lock, would hang."""
    global _lock
    _lock = RLock()
    torch.set_num_threads(1)
