"""A real cluster of two nodes, on loopback."""

import os
import re
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from ..support import read_jsonl

pytest.importorskip("ray")
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="finds workers through /proc")

START_CLUSTER = """
import pathlib, sys, time
from ray.cluster_utils import Cluster

cluster = Cluster()
node = {"num_cpus": 1, "node_ip_address": "127.0.0.1", "include_dashboard": False}
cluster.add_node(gcs_server_port=int(sys.argv[1]), **node)
cluster.add_node(**node)
pathlib.Path("ready").touch()
time.sleep(900)
"""


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(condition):
    deadline = time.monotonic() + 240
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def our_processes(home):
    """Those that the cluster started, known by its own folder as their working directory."""
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if (folder / "cwd").readlink() == home:
                yield folder


@pytest.fixture(scope="module")
def cluster():
    # Ray's socket paths must be short, which pytest's folders are not.
    with tempfile.TemporaryDirectory(prefix="ray", ignore_cleanup_errors=True) as scratch:
        home = Path(scratch).resolve()
        # Without this file the head asks cloud metadata servers who they are, even with
        # usage statistics and the dashboard off.
        (home / "ray_bootstrap_config.yaml").write_text("{}")
        environment = os.environ | {
            "HOME": str(home),
            "RAY_TMPDIR": str(home),
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_USAGE_STATS_REPORT_URL": "",  # Otherwise the head reports that they are off.
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # Every node's address is then loopback.
        }
        address = f"127.0.0.1:{(port := free_port())}"
        command = [sys.executable, "-c", START_CLUSTER, str(port)]
        with subprocess.Popen(command, env=environment, cwd=home) as keeper:
            try:
                wait_for(lambda: (home / "ready").exists() or keeper.poll() is not None)
                assert keeper.poll() is None
                yield address, environment, home
            finally:
                for process in our_processes(home):
                    with suppress(ProcessLookupError):
                        os.kill(int(process.name), signal.SIGKILL)


def writer(home, output):
    for process in our_processes(home):
        with suppress(OSError):
            if any(
                fd.readlink() == output and output.stat().st_size
                for fd in (process / "fd").iterdir()
            ):
                return int(process.name)
    return None


def test_rows_equal_the_local_run_though_a_worker_is_killed(
    cluster, slpn, model, texts, write, tmp_path
):
    address, environment, home = cluster
    rows = [{"id": i, "text": text} for i, text in enumerate(texts * 40)]
    write("in/a.jsonl", rows)
    write("in/more/b.jsonl", [*rows[:50], {"id": "no text"}])
    pq.write_table(pa.Table.from_pylist(rows[:50]), tmp_path / "in/c.parquet")
    local, remote = tmp_path / "local", tmp_path / "remote"
    status, summary = slpn("annotate", model, tmp_path / "in", "-o", local)
    assert status == 3
    command = [sys.executable, "-m", "slpn_spacy", "annotate", model, tmp_path / "in", "-o", remote]
    with subprocess.Popen(
        [*command, "--ray", address], env=environment, stdout=subprocess.PIPE, text=True
    ) as driver:
        try:
            os.kill(wait_for(lambda: writer(home, remote / "a.jsonl.partial")), signal.SIGKILL)
            assert not (remote / "a.jsonl").exists()
            printed = driver.communicate(timeout=300)[0]
            assert driver.returncode == 3
        finally:
            driver.kill()

    on_drift = re.compile("No drift.*|.* in calibration")
    assert on_drift.findall(printed) == on_drift.findall(summary) != []

    def essence(rows):
        return [(r["id"], [(s["text"], s["label"]) for s in r["spans"]]) for r in rows]

    for name, read in [
        ("a.jsonl", read_jsonl),
        ("more/b.jsonl", read_jsonl),
        ("c.parquet", lambda path: pq.read_table(path).to_pylist()),
    ]:
        ours, theirs = read(local / name), read(remote / name)
        assert essence(ours) == essence(theirs)
        assert [r["uncertainty"] for r in ours] == pytest.approx(
            [r["uncertainty"] for r in theirs], abs=1e-4
        )


def test_a_dead_address_is_refused(slpn, model, write, tmp_path):
    write("in/a.jsonl", [{"text": "a"}])
    status, printed = slpn(
        "annotate",
        model,
        tmp_path / "in",
        "-o",
        tmp_path / "out",
        "--ray",
        f"127.0.0.1:{free_port()}",
    )
    assert status == 1 and "No Ray cluster" in printed
