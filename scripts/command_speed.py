"""Whole commands, each in a process of its own, on few rows and on many."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from itertools import cycle, islice
from pathlib import Path

from .runs import Run, corpus

_FEW, _MANY, _MOST = 10, 20_000, 1_000_000
_AUDITED = (300, 10_000)
_MAIN = (
    "import atexit; from scripts.probe import peak_megabytes; from slpn_spacy.cli.app import main; "
    "atexit.register(lambda: print(peak_megabytes())); main()"
)


def _time(*arguments: object) -> list[float]:
    """Seconds, and peak megabytes."""
    command, started = [sys.executable, "-c", _MAIN, *map(str, arguments)], time.perf_counter()
    printed = subprocess.run(command, capture_output=True, check=True).stdout
    return [time.perf_counter() - started, float(printed.split()[-1])]


def _repeated(path: Path, lines: Sequence[str], count: int) -> Path:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(f"{line}\n" for line in islice(cycle(lines), count))
    return path


def commands(ours: Run) -> list[list[object]]:
    """Rows of a command, a number of Movie-Simple's queries, and what `_time` gives."""
    truth, model = corpus("mit_movie_simple"), ours.folder()
    labelled = [json.dumps({"text": r.text, "label": [e[:3] for e in r.entities]}) for r in truth]
    rows: list[list[object]] = []
    with tempfile.TemporaryDirectory() as name:
        gold, output, page = (Path(name, file) for file in ("gold.jsonl", "out.jsonl", "out.html"))

        def measure(command: str, count: int, *arguments: object) -> None:
            rows.append([command, count, *_time(command, *arguments, "--overwrite")])

        for count in (_FEW, _MANY):
            texts = _repeated(Path(name, "texts.txt"), [record.text for record in truth], count)
            measure("redact", count, model, texts, "-o", output, "--target-recall", 0.9)
            measure("annotate", count, model, texts, "-o", output)
        annotated = output.read_text(encoding="utf-8").splitlines()[: len(truth)]
        for count in (_FEW, _MOST):
            measure("review", count, _repeated(output, annotated, count), "-o", page)
            measure("evaluate", count, _repeated(gold, labelled, count), "--predictions", output)
        for count in _AUDITED:
            measure("audit", count, _repeated(gold, labelled, count), "-o", page)
    return sorted(rows, key=lambda row: str(row[0]))
