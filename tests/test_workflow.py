"""`weasel run all` in a copy of the project, installing into a folder of its own."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest
import srsly

from scripts.step import unquoted

from .support import QUERY, ROOT


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a project")
    for name in ("configs", "scripts", "assets/sample"):
        shutil.copytree(ROOT / name, folder / name)
    shutil.copy(ROOT / "project.yml", folder)
    return folder


def run(project, *arguments, **variables):
    site = str(project / "site")
    environment = (
        os.environ | {"PIP_TARGET": site, "PIP_NO_INDEX": "1", "PYTHONPATH": site} | variables
    )
    command = [sys.executable, *arguments]
    return subprocess.run(
        command, cwd=project, env=environment, capture_output=True, text=True, check=False
    )


def weasel(project, step, **variables):
    overrides = [text for name, value in variables.items() for text in (f"--vars.{name}", value)]
    return run(project, "-m", "weasel", "run", step, ".", *overrides, SLPN_DATA=str(project))


def test_runs_then_skips_then_reruns_what_is_stale(project, encoder):
    first = weasel(project, "all", dataset="sample", encoder=encoder)
    assert first.returncode == 0, first.stdout + first.stderr
    metrics = json.loads((project / "metrics/sample/slpn_plus.json").read_text())
    assert min(metrics["models"][0]["paper"]["partitions"].values()) > 0
    code = (
        "import spacy; nlp = spacy.load('en_slpn_demo'); "
        f"print(nlp.meta['left_out_labels'], nlp({QUERY!r}).ents[0]._.vacuity > 0)"
    )
    assert run(project, "-c", code, HF_HUB_OFFLINE="1").stdout == "['Price', 'Hours'] True\n"

    assert weasel(project, "all", dataset="sample", encoder=encoder).stdout.count("Skipping") == 7

    (project / "metrics/sample/slpn_plus-entities.html").unlink()
    assert weasel(project, "all", dataset="sample", encoder=encoder).stdout.count("Skipping") == 6
    assert (project / "metrics/sample/slpn_plus-entities.html").exists()
    assert "Left out of train and dev: Hours" in weasel(project, "split", leave_out="1").stdout


def test_a_corpus_that_cannot_be_had_stops_the_run(project):
    stopped = weasel(project, "all")
    assert stopped.returncode and "SLPN_DATA" in stopped.stderr and "make demo" in stopped.stderr
    assert "Traceback" not in stopped.stderr


def test_a_path_stays_inside_the_project(project):
    path = f"../{project.name}/assets/sample/sample.conll"
    assert not any(weasel(project, step, dataset=path).returncode for step in ("fetch", "convert"))
    assert (project / "corpus/sample_file/all.spacy").exists()


def test_quoted_values_survive_weasels_splitting_on_windows():
    value = r"C:\my data\a b"
    for command in srsly.read_yaml(ROOT / "project.yml")["commands"]:
        for line in command["script"]:
            line = re.sub(r"\$\{vars.(gpu|seed)}", "0", line)
            line = re.sub(r"\$\{vars.\w+}", lambda _: value, line)
            windows = shlex.split(line, posix=False)
            assert windows[2] == "scripts.step"
            assert list(map(unquoted, windows)) == shlex.split(line)
