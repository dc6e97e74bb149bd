import pickle
import textwrap

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

from slpn_spacy.text.tokenizer import TOKENIZER
from slpn_spacy.text.words import Cutting, Words

OURS, STOCK = spacy.blank("en", config={"nlp": {"tokenizer": TOKENIZER}}), spacy.blank("en")
PROSE = (
    "John Smith founded Acme Widgets in New York with Mary Jones and Peter Brown. The firm moved "
    "to San Francisco Bay when Royal Dutch Shell bought it from the Smith Family Trust."
)


def sentences(doc, **cutting):
    words = Words([OURS(doc) if isinstance(doc, str) else doc], cutting=Cutting(**cutting))
    return [" ".join(words.texts[s.start : s.end]) for s in words.segments]


@pytest.mark.parametrize("name", ["Acme", "the U.S.", "Acme's", "Acme Inc.,"])
@pytest.mark.parametrize(
    "form",
    [
        *(
            "**{}**",
            "*{}*",
            "__{}__",
            "_{}_",
            "`{}`",
            "~~{}~~",
            "***{}***[2]",
            "[[{}]]",
            "{}[1][2]",
        ),
        *("[{}](https://x.org/a_(b))", '[{}](a.html "A title")', "[{}][ref]", "![{}](a.png)"),
        *("<b>{}</b>", '<a href="https://x.org/a b" class=c>{}</a>', "{}<sup>3</sup>", "|{}|"),
        *("{}[^note]", "{}[citation needed]", "{}®", "{}²", "\ufeff{}"),
    ],
)
def test_markup_leaves_the_words_of_plain_text(form, name):
    assert sentences(f"We met {form.format(name)} there.") == sentences(f"We met {name} there.")


@pytest.mark.parametrize(
    "text",
    [
        *("Smith.[1] He", 'Smith("Buyer")', "Smith.12 He", "a|Smith|b", "x;Smith", "(a)Smith"),
        *('said:"Smith"', "name=Smith", "<td>Smith,</td>", "[Smith](url)", "<b>Smith</b>"),
    ],
)
def test_a_glued_name_is_a_token_of_ours_and_is_noticed_in_others(text):
    ours, stock = Words([OURS(text)]), Words([STOCK(text)])
    assert "Smith" in ours.texts and not ours.glued
    assert "Smith" in stock.texts or any("Smith" in stock.texts[i] for i in stock.glued)


@pytest.mark.parametrize("text", ["see https://x.org/a_b_?c=d;e", "snake_case a < b 3.14 <IBM>"])
def test_other_text_keeps_the_stock_tokens(text):
    assert [t.text for t in OURS(text)] == [t.text for t in STOCK(text)]
    assert not Words([STOCK(text)]).glued


@given(st.lists(st.sampled_from([*'a1 \n|*_[]()<>#-."', "<b>", "</p>", "---"])).map("".join))
def test_no_character_or_word_is_lost(text):
    assert OURS(text).text == text
    for nlp in (OURS, STOCK):
        words = Words([nlp(text), nlp(text)])
        assert [i for s in words.segments for i in range(s.start, s.end)] == [*range(len(words))]


def test_a_long_run_stays_one_token_after_loading(tmp_path):
    OURS.to_disk(tmp_path)
    assert [len(nlp("$" * 2000)) for nlp in (OURS, spacy.load(tmp_path))] == [1, 1]


def test_the_tokenizer_survives_pickling():
    assert [t.text for t in pickle.loads(pickle.dumps(OURS))("a[1]b")] == ["a", "[1]", "b"]


@pytest.mark.parametrize("case", [str, str.lower, str.upper])
@pytest.mark.parametrize("width", [40, 55, 72])
def test_wrapping_changes_nothing(width, case):
    text = case(PROSE + " " + "and Paris " * 60 + "too.")
    assert sentences(textwrap.fill(text, width)) == sentences(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Alice Smith\nBob Jones\nParis", ["Alice Smith", "Bob Jones", "Paris"]),
        ("Guests:\nAnn Lee\nBo Chan\nAll came.", ["Guests :", "Ann Lee", "Bo Chan", "All came ."]),
        ("sushi\npizza", ["sushi", "pizza"]),
        (f"Early life\n{textwrap.fill(PROSE)}", ["Early life", *sentences(PROSE)]),
        ("I met John\nSmith there.", ["I met John Smith there ."]),
        ("# Acme\n1. Ann of\n  Acme\n2. Bo.", ["Acme", "Ann of Acme", "Bo ."]),
        ("We flew on Apollo\n11. It rose![3]", ["We flew on Apollo 11 .", "It rose !"]),
        ("| Name | City |\n|---|:--:|\n|Ann|Oslo|", ["Name", "City", "Ann", "Oslo"]),
        ("<h1>Acme</h1><p>Ann<br>Bo</p>", ["Acme", "Ann", "Bo"]),
    ],
)
def test_lists_headings_and_cells_are_read_apart(text, expected):
    assert sentences(text) == expected


def test_boundaries_that_were_set_overrule_ours():
    doc = OURS("one two three . four five . six")
    doc[2].is_sent_start, doc[4].is_sent_start = True, False
    assert sentences(doc) == ["one two", "three . four five .", "six"]
    assert sentences(doc, given_sentences=False) == ["one two three .", "four five .", "six"]
