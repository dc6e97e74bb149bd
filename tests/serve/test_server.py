import re
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from slpn_spacy.serve import server

from ..support import QUERY
from .support import await_queue, post


@pytest.mark.skipif(sys.platform == "win32", reason="It has no SIGTERM")
def test_the_command_serves_on_loopback_and_finishes_what_it_accepted(model):
    command = [sys.executable, "-m", "slpn_spacy", "serve", model, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+", process.stdout.readline().decode())[0]
            with (
                httpx.Client(base_url=url, timeout=60, trust_env=False) as client,
                ThreadPoolExecutor(2) as pool,
            ):
                assert client.get("/health?name=zqsecret").status_code == 200
                requests = [[f"{QUERY}. " * 2000], [f"{QUERY}. " * 2] * 1000]
                answers = [pool.submit(post, client, *texts) for texts in requests]
                await_queue(client, 2)
                process.terminate()
                for texts, answer in zip(requests, answers, strict=True):
                    rows = answer.result().json()["results"]
                    assert [row["text"] for row in rows if row["spans"]] == texts
            assert process.wait(30) == 0
            assert process.stdout.read() == b""
        finally:
            process.kill()


def test_nothing_listens_while_the_model_loads(slpn, monkeypatch):
    def load(*_):
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection(("127.0.0.1", port), 10)
        sys.exit(7)

    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    monkeypatch.setattr(server, "load_app", load)
    assert slpn("serve", "model", "--port", port)[0] == 7


def test_a_port_in_use_is_one_message_before_the_model_loads(slpn):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        status, printed = slpn("serve", "no-such-model", "--port", port)
    assert (status, printed.count("\n")) == (1, 1)
    assert f"Port {port} of 127.0.0.1 is in use" in printed


def test_a_pipeline_that_needs_given_spans_is_refused(slpn, model, monkeypatch):
    monkeypatch.setattr("slpn_spacy.serve.worker.needs_given_spans", lambda nlp: True)
    status, printed = slpn("serve", model, "--port", 0)
    assert (status, "adopted from a file of predictions" in printed) == (1, True)


@pytest.mark.parametrize("missing", ["uvicorn", "fastapi"])
def test_without_the_extra_the_command_names_it(slpn, monkeypatch, missing):
    monkeypatch.delitem(sys.modules, server.__name__)
    monkeypatch.setitem(sys.modules, missing, None)
    status, printed = slpn("serve", "model")
    assert (status, "slpn-spacy[serve]" in printed) == (1, True)
