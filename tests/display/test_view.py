import re
from itertools import pairwise

import pytest
from spacy.tokens import Span

from slpn_spacy import render
from slpn_spacy.data.records import Entity, Record
from slpn_spacy.display.marks import label_colours, marked
from slpn_spacy.display.pages import fill

from ..pages import HOSTILE
from ..support import QUERY


def test_view_shows_scores_flags_and_a_legend(nlp, tmp_path, open_page):
    nlp.get_pipe("slpn_ner").target_precision = 0.999
    doc = nlp(f"{QUERY} after midnight until 11 pm")
    assert "thai" in render(doc, tmp_path / "view.html")._repr_html_()
    page = open_page(tmp_path / "view.html")
    first = page.locator(".entities mark").first.text_content()
    assert first.startswith(f"thaiCuisine{doc.ents[0]._.confidence:.2f} ⚠ review")
    assert "?" in page.inner_text(".entities")
    assert "too doubtful" in page.inner_text(".slpn-legend")


def test_text_label_and_title_are_shown_literally(nlp, tmp_path, open_page):
    doc = nlp.make_doc(HOSTILE)
    doc.ents = [Span(doc, 0, 2, HOSTILE)]
    render(doc, tmp_path / "view.html", title=HOSTILE)
    page = open_page(tmp_path / "view.html")
    assert page.inner_text("h2") == page.inner_text(".slpn-label") == HOSTILE
    assert page.locator("b, script").count() == 0


def view(record, write, open_page):
    texts = [marked(record, label_colours([record]))]
    return open_page(
        write("view.html", fill("view.html", texts=texts, score="confidence", title=""))
    )


def test_view_shows_alternatives_misses_and_the_cover(write, open_page):
    other = {"start": 0, "end": 7, "label": "ORG", "confidence": 0.3}
    record = Record(
        "Ann Lee met Bo in Osk",
        [Entity(0, 3, "PER", {"confidence": 0.6, "alternatives": [other]}), Entity(12, 14, "PER")],
        missed=[Entity(18, 21, "LOC", {"confidence": 0.4})],
        cover=[Entity(0, 7, ""), Entity(18, 21, "")],
    )
    page = view(record, write, open_page)
    assert page.locator(".entities .slpn-covered").all_text_contents() == [
        "AnnPER0.60or “Ann Lee” ORG 0.30",
        "Lee",
        "OskLOC0.40 missed?",
    ]
    assert page.locator(".slpn-legend .item").count() == 4
    legend, text = (page.locator(part).bounding_box() for part in (".slpn-legend", ".entities"))
    assert legend["y"] < text["y"]


def test_each_label_has_its_own_colour(write, open_page):
    record = Record("x " * 20, [Entity(2 * n, 2 * n + 1, f"L{n}") for n in range(20)])
    marks = view(record, write, open_page).locator(".entities mark")
    colours = marks.evaluate_all("all => all.map(mark => getComputedStyle(mark).backgroundColor)")
    assert len(set(colours)) == 20


@pytest.mark.parametrize(
    ("text", "left_to_right"),
    [("a אב גד b", "0 2 1 3"), ("אב c d גד", "3 1 2 0"), ("אב גד הו זח", "3 2 1 0")],
)
def test_marks_keep_the_order_of_their_words(text, left_to_right, write, open_page):
    words = enumerate(re.finditer(r"\S+", text))
    record = Record(text, [Entity(*word.span(), str(n), {"confidence": 0.5}) for n, word in words])
    marks = view(record, write, open_page).locator(".entities mark").all()
    boxes = sorted(
        (box["x"], box["x"] + box["width"], n)
        for n, box in enumerate(m.bounding_box() for m in marks)
    )
    assert " ".join(str(n) for *_, n in boxes) == left_to_right
    assert all(first[1] <= second[0] for first, second in pairwise(boxes))
