"""`python -m scripts.review_speed`: `slpn review` on templated text, and its page in Chromium."""

import json
import random
import string
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from playwright.sync_api import sync_playwright

from slpn_spacy.cli.app import new_app, run
from slpn_spacy.cli.review import review

from .browser import launch
from .documents import markdown, update_documents
from .provenance import RESULTS
from .runs import save_json

_STORED = RESULTS / "review-speed.json"
_SIZES = (10_000, 100_000)
_PASSAGES, _KEYS = 1000, 100
_TEMPLATE = "{} acknowledges the outstanding international shipment to {} via {} {}"
_NEXT_FRAME = "new Promise(requestAnimationFrame)"

app = new_app(__doc__)


def _write_rows(path: Path, count: int) -> None:
    """The rows share their long words, and differ just too much to be near-copies."""
    generator = random.Random(0)
    with path.open("w", encoding="utf-8") as file:
        for _ in range(count):
            names = ("".join(generator.choices(string.ascii_lowercase, k=5)) for _ in range(4))
            doubt = generator.random()
            span = {"start": 0, "end": 5, "label": "ORG", "confidence": 1 - doubt}
            row = {"text": _TEMPLATE.format(*names), "spans": [span], "uncertainty": doubt}
            print(json.dumps(row), file=file)


def _seconds(work: Callable[[], Any]) -> float:
    started = time.monotonic()
    work()
    return time.monotonic() - started


def _time_page(path: Path) -> dict[str, float]:
    with sync_playwright() as playwright:
        page = launch(playwright).new_page()

        def load() -> None:
            page.goto(path.as_uri())
            page.evaluate(_NEXT_FRAME)

        def work() -> None:
            for key in ("1", "Enter") * (_KEYS // 2):
                page.keyboard.press(key)
                page.evaluate(_NEXT_FRAME)

        return {
            f"Open a page of {_PASSAGES:,} passages": _seconds(load),
            "Answer a key on it, and draw": _seconds(work) / _KEYS,
        }


def review_speed_tables() -> dict[str, str]:
    rows = [[name, f"{seconds:.2f}"] for name, seconds in json.loads(_STORED.read_bytes()).items()]
    return {"queue-speed": markdown(["Job", "Seconds"], rows)}


@app.command()
def main() -> None:
    seconds = {}
    with tempfile.TemporaryDirectory() as scratch:
        rows, page = Path(scratch, "rows.jsonl"), Path(scratch, "queue.html")
        for size in _SIZES:
            _write_rows(rows, size)
            for top, output in ((_PASSAGES, page), (size // 4, Path(scratch, "queue.csv"))):
                pick = partial(review, rows, output, top=top, overwrite=True)
                seconds[f"Pick {top:,} of {size:,} rows"] = _seconds(pick)
        seconds |= _time_page(page)
    save_json(_STORED, seconds)
    update_documents(review_speed_tables())


if __name__ == "__main__":
    run(app)
