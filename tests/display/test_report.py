import json

import pytest

from ..pages import HOSTILE, fits_a_phone, span

TEXT = f"{HOSTILE} " + "and so on " * 500
LABEL = "<b>R&D"


@pytest.fixture
def report(slpn, write, tmp_path, open_page):
    def rows(*spans):
        return [{"text": TEXT, "spans": [each]} for each in spans]

    name = span(TEXT, "<b>R&D</b>", LABEL)
    gold = write("gold.jsonl", rows(*[name] * 16, span(TEXT, "{x}", "B")))
    guesses = [
        *[name | {"confidence": 0.9, "needs_review": False}] * 3,
        *[name | {"label": "B", "confidence": 0.8, "needs_review": True}] * 12,
        span(TEXT, "{x}", "B", 0.2, needs_review=True),
        span(TEXT, "{x}", "B", 0.7, needs_review=False),
    ]
    scored = write("<i>$a$.jsonl", rows(*guesses))
    outputs = ["--html", tmp_path / "report.html", "-o", tmp_path / "metrics.json"]
    assert slpn("evaluate", gold, "--predictions", scored, "--predictions", gold, *outputs)[0] == 0
    return open_page(tmp_path / "report.html")


def test_the_first_screen_answers_the_reader(report, tmp_path):
    answers = report.locator(".answers").first
    headlines = answers.locator("b").all_inner_texts()
    assert headlines == ["F1 23.5", "B, F1 13.3", "Confidence ≥ 0.7"]
    assert "accepts 24% of its entities, and 100.0% of those are right" in answers.inner_text()
    box = answers.bounding_box()
    assert box["y"] + box["height"] < 800
    metrics = json.loads((tmp_path / "metrics.json").read_bytes())
    assert metrics["models"][0]["confidence"]["threshold"] == 0.7


def test_each_count_leads_to_its_examples(report):
    links = report.locator("td a").all()
    assert [link.inner_text() for link in links[:9]] == [
        "1",
        "1",
        "12",
        "1",
        "13",
        "12",
        "1",
        "1",
        "14",
    ]
    for link in links:
        link.click()
        count = int(link.inner_text())
        assert report.inner_text("output") == f"Showing {min(count, 10)} of {count}."
        assert report.locator(".mistake:visible").count() == min(count, 10)
    links[8].click()
    report.click("text=Show more")
    assert report.locator(".mistake:visible").count() == 14


def test_text_stays_text_and_everything_fits_a_phone(report):
    assert "<i>$a$.jsonl" in report.inner_text("h3")
    assert (report.locator("script").count(), report.locator("i").count()) == (1, 0)
    report.click("summary")
    assert report.evaluate("[...document.images].filter(image => image.naturalWidth).length") == 6
    assert report.locator(".mistake").first.bounding_box()["height"] < 500
    assert fits_a_phone(report)


def test_a_models_own_threshold_is_reported(slpn, model, nlp, split, write, tmp_path):
    rows = [{"text": r.text, "spans": [e[:3] for e in r.entities]} for r in split.dev]
    arguments = ["--model", model, "--target-precision", 0.5, "-o", tmp_path / "metrics.json"]
    assert slpn("evaluate", write("gold.jsonl", rows), *arguments)[0] == 0
    pipe = nlp.get_pipe("slpn_ner")
    pipe.target_precision = 0.5
    entry = json.loads((tmp_path / "metrics.json").read_bytes())["models"][0]
    assert entry["confidence"]["threshold"] == pipe.threshold


@pytest.mark.parametrize("option", ["-o", "--html"])
def test_only_an_earlier_report_is_replaced(option, slpn, write, tmp_path):
    gold = write("gold.jsonl", [{"text": "a", "spans": [[0, 1, "A"]]}])
    command = ["evaluate", gold, "--predictions", gold, option]
    assert [slpn(*command, tmp_path / "report")[0] for _ in range(2)] == [0, 0]
    notes = write("notes", "mine")
    assert (slpn(*command, notes)[0], notes.read_text()) == (1, "mine")
