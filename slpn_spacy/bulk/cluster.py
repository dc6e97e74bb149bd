"""Running jobs on a Ray cluster, a file to a task.

A job resumes from its own checkpoint, so a task that Ray runs again after its worker died
loses and doubles nothing.
"""

import logging
import os
import socket
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from ..errors import SlpnError
from ..progress import track
from .checkpoint import Checkpoint
from .job import Job

if TYPE_CHECKING:
    from .worker import RowWorker

MakeWorker = Callable[[str, int], "RowWorker"]
"""Takes the model and the GPU."""

_SECONDS_TO_CONNECT = 5
_SECONDS_FOR_OLD_WORKER = 60


class _Actor:
    """One per Ray actor, so the model is loaded once."""

    def __init__(self, make_worker: MakeWorker, model: str, gpu: int, jobs: Sequence[Job]) -> None:
        self._jobs = jobs
        self._worker: RowWorker | SlpnError
        try:
            self._worker = make_worker(model, gpu)
        except SlpnError as error:  # Raised from here, it would only make Ray start us again.
            self._worker = error

    def __call__(self, row: dict[str, Any]) -> dict[str, Any]:
        job = self._jobs[row["id"]]
        try:
            if isinstance(self._worker, SlpnError):
                raise self._worker
            job.source.check()
            state = job.run(self._worker, wait=_SECONDS_FOR_OLD_WORKER)
        except SlpnError as error:
            return {**row, "error": f"On {socket.gethostname()}: {error}", "state": ""}
        return {**row, "error": "", "state": state.to_json()}


def run_on_ray(
    address: str, make_worker: MakeWorker, model: str, jobs: Sequence[Job], gpu: int
) -> list[Checkpoint]:
    """Every node must see the model, the input and the output at the same paths."""
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    try:
        import ray.data
    except ImportError:
        raise SlpnError('--ray needs the ray extra. In a clone: pip install ".[ray]"') from None
    _check_reachable(address)
    try:
        ray.init(address=address, log_to_driver=False, logging_level=logging.ERROR)
    except (ConnectionError, ValueError) as error:
        raise SlpnError(f"Cannot join the Ray cluster at {address}: {error}") from None
    try:
        context = ray.data.DataContext.get_current()
        context.enable_progress_bars = False
        logging.getLogger("ray.data").setLevel(logging.ERROR)
        resource = "CPU" if gpu < 0 else "GPU"
        workers = min(len(jobs), int(ray.cluster_resources().get(resource, 0)))
        if not workers:
            raise SlpnError(f"The Ray cluster at {address} has no {resource} to work with.")
        location = str(Path(model).resolve()) if Path(model).exists() else model
        indices = ray.data.from_arrow([_block(index) for index in range(len(jobs))])
        results = indices.map(
            _Actor,
            fn_constructor_args=(make_worker, location, min(gpu, 0), jobs),
            compute=ray.data.ActorPoolStrategy(size=workers, max_tasks_in_flight_per_actor=1),
            num_cpus=1,
            num_gpus=int(gpu >= 0),
        )
        states = {}
        for result in track(results.iter_rows(), "Files", len(jobs)):
            if result["error"]:
                raise SlpnError(result["error"])
            states[result["id"]] = Checkpoint.from_json(result["state"])
    finally:
        ray.shutdown()
    return [states[index] for index in range(len(jobs))]


def _block(index: int) -> Any:
    """A ready-made block, so that no task has to wait for a CPU that the actors hold."""
    import pyarrow

    return pyarrow.table({"id": [index]})


def _check_reachable(address: str) -> None:
    """Ray tries a dead address for many minutes, and starts a new cluster for some words."""
    if address == "auto":
        return
    try:
        parts = urlsplit(f"//{address}")
        if not parts.hostname or not parts.port:
            raise ValueError("give HOST:PORT, or auto")
        socket.create_connection((parts.hostname, parts.port), _SECONDS_TO_CONNECT).close()
    except (OSError, ValueError) as error:
        raise SlpnError(
            f"No Ray cluster at {address}: {error}. Start one with `ray start`."
        ) from None
