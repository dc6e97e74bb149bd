"""`python -m scripts.pictures`: the docs' screenshots, from Restaurant's seed-0 pipelines.

The texts shown are the bundled sample's. It needs the `dev` extra, and Chromium on PATH.
"""

import tempfile
from contextlib import chdir
from dataclasses import replace
from pathlib import Path

from playwright.sync_api import sync_playwright

from slpn_spacy import render
from slpn_spacy.cli.annotate import annotate
from slpn_spacy.cli.app import new_app, run
from slpn_spacy.cli.audit import audit
from slpn_spacy.cli.evaluate import evaluate
from slpn_spacy.cli.review import review
from slpn_spacy.data.formats import docbin
from slpn_spacy.data.read import read_files

from .browser import launch
from .runs import MIT_CORPORA, Run
from .workflow import SAMPLE

_QUERIES = ("cheap thai food near the harbour", "who serves dumplings after midnight around here")
_WIDTH = 900
_PICTURES = {
    # The page, then the first and the last element in the picture.
    "view": ("view.html", ".slpn-legend", ".entities >> nth=1"),
    "groups": ("queue.html", "#groups", ".group >> nth=3"),
    "queue": ("queue.html", "#passages", "#passages > * >> nth=3"),
    "audit": ("audit.html", "#passages", "#passages > * >> nth=2"),
    "report": ("report.html", "h1", ".answers >> nth=1"),
}
_MARGIN = 8
_SLIP_EVERY = 40
"""For the audit, one sentence in so many loses its first entity."""

app = new_app(__doc__)


def _write_pages(scratch: Path) -> None:
    runs = [Run(MIT_CORPORA[0], method) for method in ("slpn_plus", "softmax")]
    for each in runs:
        (scratch / each.method).symlink_to(each.folder().resolve())
    nlp = runs[0].pipeline()
    render(nlp.pipe(_QUERIES), scratch / "view.html")
    sample = read_files([SAMPLE])
    texts = "\n".join(record.text for record in sample)
    (scratch / "texts.txt").write_text(texts, encoding="utf-8")
    (scratch / "test.spacy").write_bytes(docbin.write(runs[0].split.test, "en"))
    slips = [replace(r, entities=r.entities[n % _SLIP_EVERY == 0 :]) for n, r in enumerate(sample)]
    (scratch / "slips.spacy").write_bytes(docbin.write(slips, "en"))
    with chdir(scratch):
        audit([Path("slips.spacy")], Path("audit.html"))
        annotate("slpn_plus", Path("texts.txt"), Path("annotated.jsonl"))
        review(Path("annotated.jsonl"), Path("queue.html"), top=50)
        evaluate(Path("test.spacy"), [each.method for each in runs], html=Path("report.html"))


@app.command()
def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        page = launch(playwright).new_page(viewport={"width": _WIDTH, "height": 1600})
        _write_pages(Path(scratch))
        for name, (file, *ends) in _PICTURES.items():
            page.goto((Path(scratch) / file).as_uri())
            if name == "groups":
                page.keyboard.press("g")
            page.evaluate("scrollTo(0, 0)")
            first, last = (page.locator(end).first.bounding_box() for end in ends)
            assert first and last
            top, bottom = max(0, first["y"] - _MARGIN), last["y"] + last["height"] + _MARGIN
            page.screenshot(
                path=f"docs/images/{name}.png",
                full_page=True,
                clip={"x": 0, "y": top, "width": _WIDTH, "height": bottom - top},
            )


if __name__ == "__main__":
    run(app)
