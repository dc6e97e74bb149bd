import itertools

import pytest

from slpn_spacy.data.read import read_files
from slpn_spacy.review.audit.probed import probe

from ..pages import labelled, span
from ..support import read_jsonl

DISHES, PLACES = ["pizza", "ice cream", "sushi", "tacos"], ["the harbour", "downtown", "the park"]
OPENINGS = ["find me", "who has", "where can i get", "i want some", "any good", "show me"]


def row(text, *marks):
    return {"text": text, "spans": [span(text, words, label) for words, label in marks]}


CLEAN = [
    row(f"{opening} {dish} near {place} {end}".strip(), (dish, "Dish"), (place, "Place"))
    for opening, dish, place, end in itertools.product(OPENINGS, DISHES, PLACES, ["", "now"])
]
MISTAKES = {
    "One name labelled two ways": ("who has good pizza", [("pizza", "Place")], ("pizza", "Dish")),
    "Wrong boundary": ("i want ice cream now", [("ice", "Dish")], ("ice cream", "Dish")),
    "Missed": ("show me good sushi", [], ("sushi", "Dish")),
}


@pytest.fixture
def data(write):
    return write("data.jsonl", CLEAN + [row(text, *marks) for text, marks, _ in MISTAKES.values()])


def test_mistakes_come_first_with_their_fixes(slpn, data, encoder, tmp_path):
    command = ["audit", data, "-o", tmp_path / "audit.jsonl", "--encoder", encoder, "--top", 3]
    assert slpn(*command)[0] == 0
    found = {}
    for task in read_jsonl(tmp_path / "audit.jsonl"):
        fix = task["meta"]["slpn_suggestions"][0]
        kind = task["meta"]["slpn_note"].partition("?")[0]
        found[kind] = task["text"][fix["start"] : fix["end"]], fix["label"]
    assert found == {kind: fix for kind, (*_, fix) in MISTAKES.items()}
    assert "--overwrite" in slpn(*command)[1]


def test_the_pages_corrections_go_back_into_the_data(slpn, data, encoder, tmp_path, open_page):
    assert slpn("audit", data, "-o", tmp_path / "a.html", "--encoder", encoder, "--top", 3)[0] == 0
    page = open_page(tmp_path / "a.html")
    for key in ["q", "Enter"] * 3:
        page.keyboard.press(key)
    with page.expect_download() as download:
        page.keyboard.press("s")
    download.value.save_as(checked := tmp_path / "checked.jsonl")
    assert slpn("audit", data, "--apply", checked, "-o", tmp_path / "new.conll")[0] == 0
    expected = list(map(labelled, read_files([data])))[:-3] + [
        [fix] for *_, fix in MISTAKES.values()
    ]
    assert list(map(labelled, read_files([tmp_path / "new.conll"]))) == expected


def test_no_copy_of_a_sentence_teaches_its_own_labels(write, encoder):
    odd = row("i want waterfront parking", ("waterfront parking", "Odd"))
    truth, labels, scores = probe(
        read_files([write("d.jsonl", [odd] * 20 + CLEAN + [odd] * 20)]), encoder, "en", 0
    )
    tags = truth.tags(len(labels))
    assert scores[2, tags[2]] < -3 and scores[-1, tags[-1]] < -3


@pytest.mark.parametrize(("rows", "message"), [([row("a")], "no entities"), (CLEAN[:1], "too few")])
def test_too_little_data_is_refused(rows, message, slpn, write, encoder, tmp_path):
    status, printed = slpn(
        "audit", write("d.jsonl", rows), "-o", tmp_path / "a.html", "--encoder", encoder
    )
    assert status == 1 and message in printed
