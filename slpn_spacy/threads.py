"""Sharing a model between threads, and fitting PyTorch's own threads to the process."""

import os
from concurrent.futures import ThreadPoolExecutor
from functools import cache, cached_property
from threading import RLock, Thread, local
from typing import Any, TypeVar

import torch

T = TypeVar("T")

_lock = RLock()
_worker = local()


def building() -> RLock:
    """Held to build anything on first use. It is one lock, because the libraries' lazy imports
    and the construction of a Hugging Face model change state that the whole process shares."""
    return _lock


class built_once(cached_property[T]):
    """A cached property that one thread computes while the others wait."""

    def __get__(self, instance: Any, owner: Any = None) -> Any:
        with building():
            return super().__get__(instance, owner)


def cores() -> int:
    """How many ONNX Runtime may use from this thread."""
    return getattr(_worker, "cores", None) or torch.get_num_threads()


def workers(count: int) -> ThreadPoolExecutor:
    """Threads that share the caller's cores. PyTorch keeps to one in each, because its own
    threads spin as they wait, and would take the cores from the others."""
    return ThreadPoolExecutor(count, "slpn", _start_worker, (cores(), count))


def _start_worker(all_cores: int, count: int) -> None:
    _worker.cores = -(-all_cores // count)
    with building():
        usual = torch.get_num_threads()
        torch.set_num_threads(1)
        # That also set the number for threads yet to start. Only another thread can undo it.
        (undo := Thread(target=torch.set_num_threads, args=(usual,))).start()
        undo.join()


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
