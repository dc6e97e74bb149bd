"""What a finished pipeline writes to a Doc."""

import json
import math

import numpy as np
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc, Span

from slpn_spacy.data.records import MEASURES, SCORES
from slpn_spacy.scoring.measures import dirichlet_measures
from slpn_spacy.training.calibrating import untrained

from ..support import QUERY, same_scores, scored


def test_entities_have_plain_scores_that_follow_from_alpha(nlp):
    doc = nlp(QUERY)
    assert [(e.text, e.label_) for e in doc.ents] == [
        ("thai", "Cuisine"),
        ("near the harbour", "Location"),
    ]
    entity = doc.ents[0]
    assert set(entity._.alpha) == set(nlp.get_pipe("slpn_ner").labels)
    measures = dirichlet_measures(np.array([list(entity._.alpha.values())]))
    assert [entity._.get(name) for name in MEASURES] == pytest.approx(
        [measures[m][0] for m in MEASURES]
    )
    assert [type(entity._.get(name)) for name in SCORES] == [float, bool, *[float] * 5, dict]
    assert entity._.confidence <= 1 - entity._.vacuity + 1e-12
    assert type(doc._.uncertainty) is float
    assert [doc[0:2]._.get(name) for name in SCORES] == [None] * len(SCORES)


def test_vacuity_reads_plainly_on_dev(nlp, split):
    docs = nlp.pipe(record.text for record in untrained(nlp, split.dev))
    vacuity = [entity._.vacuity for doc in docs for entity in doc.ents]
    assert np.median(vacuity) == pytest.approx(0.01, abs=0.001)


def test_batch_mates_change_nothing(nlp, texts):
    batch = ["", *texts[:40], " \n", "dumplings " * 300, ""]
    for text, doc in zip(batch, nlp.pipe(batch), strict=True):
        assert scored(doc) == same_scores(scored(nlp(text)))


@pytest.mark.parametrize("joint", [" ", "\n", "\n\n"])
def test_a_sentence_scores_the_same_in_a_long_document(nlp, joint):
    alone = scored(nlp(f"{QUERY} ?"))
    assert scored(nlp(joint.join([f"{QUERY} ?"] * 400))) == same_scores(alone * 400)


def test_lines_of_a_list_are_read_apart(nlp):
    assert scored(nlp(f"{QUERY}\n" * 30)) == same_scores(scored(nlp(QUERY)) * 30)


def test_whitespace_and_invisible_tokens_are_masked(nlp):
    doc = nlp(" find me a\nthai \u200b place\t near the harbour\n")
    assert scored(doc) == same_scores(scored(nlp(QUERY)))


def test_entities_survive_the_cuts_in_an_endless_sentence(nlp):
    doc = nlp(" ".join(["and some dumplings near the harbour"] * 150))
    assert [e.text for e in doc.ents].count("near the harbour") >= 145


def test_an_oversized_token_does_not_harm_what_follows(nlp):
    long, short = (scored(nlp(f"{token} . {QUERY}"))[-2:] for token in ("x7" * 2500, "x"))
    assert long == same_scores(short) and long
    long, short = (nlp(f"{token} {QUERY}")[1:].ents for token in ("x7" * 2500, "x"))
    assert [entity.text for entity in long] == [entity.text for entity in short]


def test_queries_are_scored_and_change_nothing(nlp):
    doc = nlp.make_doc(QUERY)
    doc.spans["slpn_query"] = [doc[0:2], Span(doc, 3, 4, "Dish"), doc[2:2]]
    doc = nlp(doc)
    missed, relabelled, empty = doc.spans["slpn_query"]
    assert scored(doc) == scored(nlp(QUERY))
    assert missed._.vacuity > doc.ents[0]._.vacuity == relabelled._.vacuity
    assert (missed._.confidence, relabelled._.confidence, empty._.alpha) == (None, None, None)


def test_unknown_spans_find_left_out_labels(nlp, split):
    hits = total = 0
    for record, doc in zip(split.test, nlp.pipe(r.text for r in split.test), strict=True):
        hidden = [e for e in record.entities if e.label in ("Price", "Hours")]
        for span in doc.spans["slpn_unknown"]:
            assert span._.confidence is None and 0 < span._.vacuity <= 1
            total += 1
            hits += any(e.start < span.end_char and span.start_char < e.end for e in hidden)
    assert hits > total / 2


def test_punctuation_is_never_an_unknown_span(nlp):
    assert not [span for span in nlp(f"« {QUERY} » ¿ ;").spans["slpn_unknown"] if span[0].is_punct]


def test_target_precision_changes_at_load_time(model, texts):
    def accepted(target):
        nlp = spacy.load(model, config={"components.slpn_ner.target_precision": target})
        return sum(not e._.needs_review for doc in nlp.pipe(texts) for e in doc.ents)

    assert accepted(0.5) > accepted(0.999) == 0


@pytest.mark.parametrize("text", [QUERY, "near the harbour"])
def test_running_twice_gives_the_same_doc(nlp, text):
    once, twice = nlp(text), nlp(nlp(text))
    assert (scored(once), once.user_data) == (scored(twice), twice.user_data)


def test_scores_are_json(nlp):
    doc = nlp(QUERY)
    saved = json.dumps(doc.to_json(underscore=["slpn_scores", "uncertainty"]), allow_nan=False)
    assert scored(Doc(nlp.vocab).from_json(json.loads(saved))) == scored(doc)


def test_scores_follow_their_entities(nlp, texts):
    first, second = nlp(texts[0]), nlp(QUERY)
    joined = Doc.from_docs([first, second])
    assert scored(joined) == scored(first) + scored(second)
    assert joined._.uncertainty == pytest.approx(first._.uncertainty + second._.uncertainty)
    assert scored(joined[len(first) :].as_doc(copy_user_data=True)) == scored(second)
    before = scored(second)
    assert scored(nlp.add_pipe("merge_entities")(second)) == before


@pytest.fixture(scope="module")
def shared_nlp(model):
    return spacy.load(model)


@given(st.lists(st.text() | st.sampled_from(["thai", "near the", ".", "\n"])).map(" ".join))
def test_any_text_gives_valid_offsets_and_finite_scores(shared_nlp, text):
    doc = shared_nlp(text)
    assert math.isfinite(doc._.uncertainty)
    for span in [*doc.ents, *doc.spans["slpn_unknown"]]:
        assert text[span.start_char : span.end_char] == span.text
        assert not span[0].is_space and not span[-1].is_space
        assert all(math.isfinite(span._.get(name)) for name in MEASURES)
    assert all(0 <= entity._.confidence <= 1 for entity in doc.ents)
