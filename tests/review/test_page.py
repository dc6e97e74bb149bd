"""The page in Chromium, from `slpn review` to the file that Save downloads."""

import numpy as np
import pytest

from slpn_spacy.data.read import read_files
from slpn_spacy.scoring.novelty import pack_signature

from ..pages import HOSTILE, annotated_row, fits_a_phone, labelled, span

FAMILY = "👩‍👩‍👧 Zoe\u0308 Smith met Acme in New York"
HEBREW = "אתמול דָּוִד כהן ביקר בחיפה"
ROWS = [
    annotated_row(
        FAMILY,
        span(FAMILY, "Zoe\u0308", "PER", 0.2),
        span(FAMILY, "Acme", "PER", 0.3, alternatives=[span(FAMILY, "Acme", "ORG", 0.6)]),
        missed=[span(FAMILY, "New York", "LOC", 0.4)],
    ),
    annotated_row(HEBREW, span(HEBREW, "דָּוִד", "LOC", 0.3)),
    annotated_row(HOSTILE, span(HOSTILE, "R&D", "ORG", 0.9)),
]
CORRECTED = [("Zoe\u0308 Smith", "PER"), ("Acme", "ORG"), ("New York", "LOC")]


@pytest.fixture
def queue(slpn, write, tmp_path, open_page):
    def queue(rows, *options):
        path = tmp_path / "queue.html"
        assert slpn("review", write("out.jsonl", rows), "-o", path, *options)[0] == 0
        return open_page(path)

    return queue


@pytest.fixture
def save(tmp_path):
    def save(page):
        with page.expect_download() as download:
            page.click("[data-action=save]")
        download.value.save_as(path := tmp_path / download.value.suggested_filename)
        return read_files([path])

    return save


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def word(page, text):
    return page.locator(".word").get_by_text(text, exact=True)


def test_the_keyboard_corrects_and_only_checked_passages_are_saved(queue, save):
    page = queue(ROWS)
    press(page, "Shift+ArrowRight q w Enter")
    press(page, "3 Shift+ArrowLeft ArrowLeft ArrowLeft c . c l")  # Left leads on in Hebrew.
    page.keyboard.type("City")
    press(page, "Enter Enter Delete")
    first, second = save(page)
    assert (first.text, labelled(first)) == (FAMILY, CORRECTED)
    assert labelled(second) == [("דָּוִד כהן", "PER"), ("חיפה", "City")]
    assert page.inner_text("#count") == "2 of 3 checked"
    assert "Left out: 1 edited passage" in page.inner_text("#message")


def test_taps_correct_on_a_phone(queue, save):
    page = queue(ROWS)
    page.click("[aria-label='Move the end on']")
    for first, last, label in (("New", "York", "LOC"), ("met", "met", "ORG")):
        word(page, first).click()
        word(page, last).click()
        page.click(f"#labels >> text={label}")
    page.click("[data-action=remove]")
    page.click(".suggestion >> text=Acme")
    page.click("[data-action=accept]")
    assert [labelled(record) for record in save(page)] == [CORRECTED]
    assert fits_a_phone(page)


def test_dragging_selects_whole_words(queue, save):
    page = queue(ROWS)
    word(page, "Smith").drag_to(word(page, "met"))
    press(page, "1 Enter")
    assert ("Smith met", "LOC") in labelled(save(page)[0])


def test_undo_takes_back_each_step(queue, save):
    page = queue(ROWS)
    press(page, "q Delete Enter 1 Control+z z z Enter")
    assert [labelled(r) for r in save(page)] == [[("Zoe\u0308", "PER"), ("Acme", "ORG")]]


def test_work_survives_a_reload_and_stays_with_its_queue(queue, save):
    page = queue(ROWS)
    press(page, "Shift+ArrowRight q w Enter")
    page.reload()
    assert [labelled(record) for record in save(page)] == [CORRECTED]
    assert "דָּוִד" in page.inner_text(".current")
    assert queue(ROWS[1:], "--overwrite").inner_text("#count") == "0 of 2 checked"


def test_text_stays_text(queue, save):
    page = queue(ROWS[2:])
    assert page.locator(".passage b").count() == 0
    press(page, "Enter")
    assert [record.text for record in save(page)] == [HOSTILE]


def test_a_long_texts_passages_keep_their_document_and_context_is_not_labelled(queue, save):
    text = "Calm words. " * 9
    text += "If it is as they all say it is, Osk will win, and Ann will not be so glad."
    spans = span(text, "Osk", "LOC", 0.1), span(text, "Ann", "PER", 0.6)
    page = queue([annotated_row(text, *spans), ROWS[2]], "--top", 3, "--passage-words", 9)
    press(page, "Enter Enter Enter")
    first, second, other = save(page)
    assert first.text == text[text.index("If") :]
    assert (labelled(first), labelled(second)) == ([("Osk", "LOC")], [("Ann", "PER")])
    unannotated = [first.text[start:end] for start, end in first.unannotated]
    assert unannotated == ["If it is as they all say it is,", "and Ann will not be so glad."]
    assert first.document == second.document != other.document


def test_a_group_is_named_at_once(queue, save):
    def row(text, phrase, *spans):
        signature = pack_signature(np.array([1.0, len(phrase)]))
        return annotated_row(
            text, *spans, unknown=[span(text, phrase, "UNKNOWN?", signature=signature)]
        )

    rows = [
        row("cheap thai", "cheap", span("cheap thai", "cheap", "Dish", 0.1)),
        row("open late and sushi", "late", span("open late and sushi", "sushi", "Dish")),
        row("a costly place", "costly"),
    ]
    page = queue(rows, "--top", 2)
    assert page.locator(".passage:visible").count() == 2
    press(page, "g")
    page.get_by_label("late").uncheck()
    page.fill(".group [name=name]", "Price")
    press(page, "Enter Escape Enter Enter Enter")
    records = save(page)
    expected = [[("cheap", "Price")], [("sushi", "Dish")], [("costly", "Price")]]
    assert [labelled(record) for record in records] == expected
    assert [list(record.unannotated) for record in records] == [[], [(5, 9)], []]


def test_a_models_output_goes_round_to_calibration(
    slpn, model, texts, write, tmp_path, open_page, save
):
    annotated, path = tmp_path / "out.jsonl", tmp_path / "queue.html"
    assert slpn("annotate", model, write("texts.txt", "\n".join(texts)), "-o", annotated)[0] == 0
    assert slpn("review", annotated, "-o", path, "--top", 40)[0] == 0
    page = open_page(path)
    assert page.locator(".group").count() > 1
    press(page, "Delete Enter " * 10 + "Enter " * 30)
    assert len(save(page)) == 40
    status, printed = slpn(
        "calibrate", model, tmp_path / "queue.checked.jsonl", "-o", tmp_path / "new"
    )
    assert status == 0, printed
