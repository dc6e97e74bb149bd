from spacy.tokens import Span

from slpn_spacy import render

from ..support import QUERY

HOSTILE = "<b>R&D</b> {x} $y$ <script>alert(1)</script>"


def fits_a_phone(page):
    return page.evaluate("document.documentElement.scrollWidth") <= 390


def test_view_shows_scores_flags_and_a_legend(nlp, tmp_path, open_page):
    nlp.get_pipe("slpn_ner").target_precision = 0.999
    doc = nlp(f"{QUERY} after midnight until 11 pm")
    assert "thai" in render(doc, tmp_path / "view.html")._repr_html_()
    page = open_page(tmp_path / "view.html")
    first = page.locator(".entities mark").first.inner_text()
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


def test_report_filters_mistakes_and_shows_text_as_text(slpn, write, tmp_path, open_page):
    def rows(*spans):
        return [
            {
                "text": HOSTILE,
                "spans": [dict(zip(("start", "end", "label", "score"), s, strict=False))],
            }
            for s in spans
        ]

    gold = write("gold.jsonl", rows(*[(0, 10, HOSTILE)] * 3))
    scored = write(
        "<i>$a$.jsonl", rows((0, 10, HOSTILE, 0.9), (0, 10, "B", 0.8), (11, 14, "B", 0.2))
    )
    arguments = ["--predictions", scored, "--predictions", gold, "--html", tmp_path / "report.html"]
    assert slpn("evaluate", gold, *arguments)[0] == 0
    page = open_page(tmp_path / "report.html")
    assert "<i>$a$.jsonl finds 33%" in page.inner_text("p")
    assert page.locator(".mistake:visible").count() == 3
    page.select_option("select[name=kind]", "wrong type")
    assert page.locator(".mistake:visible").count() == 1
    page.select_option("select[name=label]", HOSTILE)
    assert page.locator(".mistake:visible").count() == 0
    assert page.evaluate("[...document.images].filter(image => image.naturalWidth).length") == 5
    assert (page.locator("script").count(), page.locator("i").count()) == (1, 0)
    assert fits_a_phone(page)


def test_review_page_groups_unknown_spans(slpn, model, texts, write, tmp_path, open_page):
    source = write("texts.txt", "\n".join([HOSTILE, *texts]))
    assert slpn("annotate", model, source, "-o", tmp_path / "out.jsonl")[0] == 0
    assert (
        slpn("review", tmp_path / "out.jsonl", "-o", tmp_path / "queue.html", "--top", 12)[0] == 0
    )
    page = open_page(tmp_path / "queue.html")
    assert page.locator(".document").count() == 12
    assert page.locator(".group").count() > 1
    assert page.locator("script").count() == 0
    assert fits_a_phone(page)
