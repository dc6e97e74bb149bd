"""The docs' Python blocks and `slpn` commands run, and their tables and links are current."""

import re
import shlex
import shutil

import pytest

from scripts.checks import check_tables
from scripts.documents import filled
from scripts.result_tables import ResultTables
from scripts.speed_tables import speed_tables
from slpn_spacy.components.ner import DEFAULT_ENCODER

from .support import ROOT, SAMPLE

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    for language, block in re.findall(
        r"```(python|sh)\n(.*?)```", page.read_text("utf-8"), re.DOTALL
    ):
        if language == "python":
            yield block
        elif not re.search("spacy train|--ray|slpn serve", block):  # Other tests run these.
            yield from (
                shlex.split(line) for line in block.splitlines() if line.startswith("slpn ")
            )


@pytest.mark.parametrize(
    "page", [p for p in PAGES if list(examples(p))], ids=lambda page: page.name
)
def test_examples_run(page, slpn, model, encoder, texts, write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("my-data.conll", "dev.conll"):
        shutil.copy(SAMPLE, name)
    sentences = [s.splitlines() for s in SAMPLE.read_text().split("\n\n")]
    rows = [{"text": " ".join(line.split()[0] for line in s), "entities": []} for s in sentences]
    write("other-model.jsonl", rows)
    write("texts.txt", "\n".join(texts))
    names = {}
    for example in examples(page):
        if isinstance(example, str):
            exec(example.replace('"en_slpn"', repr(str(model))), names)
            continue
        quick = ["--encoder", encoder, "--steps", 30] if example[1] == "train" else []
        status, printed = slpn(
            *(model if word == "en_slpn" else word for word in example[1:]), *quick
        )
        assert status == 0, printed


def test_tables_match_the_stored_results(monkeypatch):
    monkeypatch.chdir(ROOT)
    tables = ResultTables([0, 1, 2], DEFAULT_ENCODER).all() | check_tables() | speed_tables()
    for page in PAGES:
        text = page.read_text("utf-8")
        assert filled(text, tables) == text, page
        assert "-->\n<!-- end" not in text, page


def test_links_lead_somewhere():
    for page in PAGES:
        for target in re.findall(r"\]\(([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), (page, target)
