"""The process: its socket, its start and its end."""

import errno
import signal
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn
from fastapi import FastAPI

from ..errors import SlpnError
from ..progress import say
from .app import make_app
from .batching import Batcher
from .limits import Limits
from .logs import private_logs
from .worker import ServingAnnotator

_SWITCH_SECONDS = 0.0002
"""A query gives up the GIL hundreds of times, and beside a long text waits this long for each."""


def run_server(model: str, host: str, port: int, limits: Limits, gpu: int) -> None:
    """Until SIGTERM or SIGINT, which uvicorn raises again once it has answered every request."""
    with _explained(host, port):
        listener = _bind(host, port)
    with listener:
        app = load_app(model, limits, gpu)
        with _explained(host, port):
            listener.listen()
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
        sys.setswitchinterval(_SWITCH_SECONDS)
        url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        say(f"Serving {model} at {url} (try it at {url}/docs)")
        with private_logs():
            make_server(app).run([listener])


def load_app(model: str, limits: Limits, gpu: int = -1) -> FastAPI:
    short = ServingAnnotator(model, gpu)
    long = ServingAnnotator(model, gpu, short.metrics)
    return make_app(Batcher(short.lines, long.lines, limits.queue), short.metrics, limits)


def make_server(app: FastAPI) -> uvicorn.Server:
    """An access log would hold paths and query strings, which clients choose."""
    config = uvicorn.Config(
        app, http="h11", ws="none", lifespan="off", log_config=None, access_log=False
    )
    return uvicorn.Server(config)


def _bind(host: str, port: int) -> socket.socket:
    """It does not listen yet: a taken port fails at once, and no client waits on a cold model."""
    family, kind, protocol, _, address = min(
        socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    )
    listener = socket.socket(family, kind, protocol)
    try:
        if sys.platform != "win32":  # There it would allow two servers on one port.
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(address)
    except OSError:
        listener.close()
        raise
    return listener


@contextmanager
def _explained(host: str, port: int) -> Iterator[None]:
    try:
        yield
    except (OSError, UnicodeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            message = f"Port {port} of {host} is in use. Stop what uses it, or give another --port."
        else:
            message = f"Cannot listen on port {port} of {host!r}: {error}. Check --host and --port."
        raise SlpnError(message) from None
