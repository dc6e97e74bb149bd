"""The docs' Python blocks and `slpn` commands run, and their tables and links are current."""

import re
import shlex
import shutil

import pytest
import spacy

from scripts.documents import filled
from scripts.tables import all_tables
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
def test_examples_run(
    page, slpn, model, encoder, split, write, write_records, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    for name in ("my-data.conll", "dev.conll"):
        shutil.copy(SAMPLE, name)
    sentences = [s.splitlines() for s in SAMPLE.read_text().split("\n\n")]
    rows = [{"text": " ".join(line.split()[0] for line in s), "entities": []} for s in sentences]
    write("other-model.jsonl", rows)
    write("texts.txt", "\n".join(record.text for record in split.dev))
    write_records("queue.checked.jsonl", split.test)
    source = spacy.blank("en")
    rules = {"thai": "Cuisine", "blue heron": "PERSON", "uptown": "GPE"}
    source.add_pipe("entity_ruler").add_patterns(
        [{"pattern": pattern, "label": label} for pattern, label in rules.items()]
    )
    source.to_disk("en_core_web_sm")
    names = {}
    for example in examples(page):
        if isinstance(example, str):
            exec(example.replace('"en_slpn"', repr(str(model))), names)
            continue
        quick = ["--steps", 30] if example[1] == "train" else []
        if example[1] in ("train", "adopt", "audit") and "--from" not in example:
            quick += ["--encoder", encoder]
        status, printed = slpn(
            *(model if word == "en_slpn" else word for word in example[1:]), *quick
        )
        assert status == 0, printed


def test_tables_match_the_stored_results(monkeypatch):
    monkeypatch.chdir(ROOT)
    tables = all_tables([0, 1, 2], DEFAULT_ENCODER)
    for page in PAGES:
        text = page.read_text("utf-8")
        assert filled(text, tables) == text, page
        assert "-->\n<!-- end" not in text, page


def test_links_lead_somewhere():
    for page in PAGES:
        for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            path = page.parent / target if target else page
            assert path.exists(), (page, target)
            if anchor:
                titles = re.findall(r"^#+ (.*)", path.read_text("utf-8").lower(), re.MULTILINE)
                slugs = [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]
                assert anchor in slugs, (page, target, anchor)
