"""`python -m scripts.serving`: `slpn serve` beside a plain FastAPI wrapper. Run nothing else."""

import asyncio
import json
import re
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from typer import Option

from slpn_spacy.cli.app import new_app, run

from .documents import markdown, update_documents
from .provenance import RESULTS
from .runs import MIT_CORPORA, Run, save_json
from .small_models import one_layer

_STORED = RESULTS / "serving.json"
_HOST = "127.0.0.1"
_SERVERS = {
    "`slpn serve`": ["-m", "slpn_spacy", "serve"],
    "Plain FastAPI": ["-m", "scripts.plain_server"],
}
_REQUESTS = {1: 500, 32: 3000}
"""By the number of clients."""
_READINGS, _NEW_WORDS = (10_000, 100_000, 250_000, 500_000, 1_000_000), 3
_POST = b"POST /annotate HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"

app = new_app(__doc__)


@contextmanager
def _server(arguments: Sequence[str], model: Path) -> Iterator[tuple[int, int]]:
    """Its port and its process id, once it listens."""
    with socket.create_server((_HOST, 0)) as free:
        port = free.getsockname()[1]
    with subprocess.Popen([sys.executable, *arguments, str(model), "--port", str(port)]) as process:
        try:
            while process.poll() is None and not _listens(port):
                time.sleep(0.2)
            yield port, process.pid
        finally:
            process.terminate()


def _listens(port: int) -> bool:
    with socket.socket() as client:
        return client.connect_ex((_HOST, port)) == 0


async def _send(port: int, texts: Iterator[str], clients: int) -> list[float]:
    """Each request's seconds. An HTTP library would take more of the cores than the server."""
    seconds = []

    async def client() -> None:
        reader, writer = await asyncio.open_connection(_HOST, port)
        for text in texts:
            body, started = json.dumps({"texts": [text]}).encode(), time.perf_counter()
            writer.write(b"%bContent-Length: %d\r\n\r\n%b" % (_POST, len(body), body))
            head = await reader.readuntil(b"\r\n\r\n")
            length = re.match(rb"(?si)HTTP/1.1 200.*content-length: (\d+)", head)
            assert length, head
            await reader.readexactly(int(length[1]))
            seconds.append(time.perf_counter() - started)
        writer.close()

    await asyncio.gather(*(client() for _ in range(clients)))
    return seconds


def load(ours: Run) -> list[list[Any]]:
    texts, rows = cycle(record.text for record in ours.split.test), []
    for name, arguments in _SERVERS.items():
        with _server(arguments, ours.folder()) as (port, _):
            asyncio.run(_send(port, islice(texts, 200), 4))
            for clients, count in _REQUESTS.items():
                started = time.perf_counter()
                seconds = asyncio.run(_send(port, islice(texts, count), clients))
                rate = count / (time.perf_counter() - started)
                rows.append([name, clients, rate, *1000 * np.quantile(seconds, [0.5, 0.99])])
    return rows


def memory(ours: Run) -> dict[int, float]:
    """Megabytes in use, on Linux, along requests that each have words never seen before."""
    readings, done = {}, 0
    with _server(_SERVERS["`slpn serve`"], one_layer(ours)) as (port, pid):
        for count in _READINGS:
            words = ([f"w{n}x{i}" for i in range(_NEW_WORDS)] for n in range(done, count))
            asyncio.run(_send(port, map(" ".join, words), 64))
            status, done = Path(f"/proc/{pid}/status").read_text(), count
            readings[count] = int(re.findall(r"VmRSS:\s+(\d+)", status)[0]) / 1024
    return readings


def serving_tables() -> dict[str, str]:
    stored = json.loads(_STORED.read_bytes())
    loads = (
        [name, str(clients), f"{rate:,.0f}", *(f"{ms:.1f}" for ms in latencies)]
        for name, clients, rate, *latencies in stored.get("load", ())
    )
    sizes = ([f"{int(count):,}", f"{mb:,.0f}"] for count, mb in stored.get("memory", {}).items())
    return {
        "serving-load": markdown(["", "Clients", "Requests/s", "p50, ms", "p99, ms"], loads),
        "serving-memory": markdown(["Requests", "MB in use"], sizes),
    }


@app.command()
def main(
    long: Annotated[bool, Option("--memory", help="Follow its memory instead.")] = False,
) -> None:
    part = memory if long else load
    measured = {part.__name__: part(Run(MIT_CORPORA[0], "slpn_plus"))}
    save_json(_STORED, (json.loads(_STORED.read_bytes()) if _STORED.exists() else {}) | measured)
    update_documents(serving_tables())


if __name__ == "__main__":
    run(app)
