"""The component among other packages, later components and threads."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest
import spacy
from spacy.tokens import Doc, Span

from slpn_spacy import SharedZone
from slpn_spacy.components.extensions import register_extensions
from slpn_spacy.data.doc_scores import SPAN_SCORES

from ..support import QUERY, same_scores, scored
from .test_saving import python


def test_being_installed_or_imported_has_no_side_effects():
    code = """import json, os, spacy
hooks = []
os.register_at_fork = lambda **hook: hooks.extend(f.__module__ or "" for f in hook.values())
import slpn_spacy.components.ner
spacy.blank("en")
from spacy.tokens import Doc, Span
Span.set_extension("confidence", default=1)
Doc.set_extension("uncertainty", default=1)
print(json.dumps([Span.has_extension("slpn_scores"), [h for h in hooks if "slpn" in h]]))"""
    assert python(code) == [False, []]


@pytest.mark.parametrize("name", SPAN_SCORES)
def test_assigning_a_score_takes_effect_until_the_component_runs_again(name, nlp):
    doc = nlp(QUERY)
    ours = doc.ents[0]._.get(name)
    doc.ents[0]._.set(name, "mine")
    doc._.uncertainty = 7
    assert (doc.ents[0]._.get(name), doc._.uncertainty) == ("mine", 7)
    assert nlp(doc).ents[0]._.get(name) == ours and doc._.uncertainty != 7


def test_an_unpickled_pipeline_registers_the_extensions(nlp):
    copy = pickle.loads(pickle.dumps(nlp))
    for name in ("slpn_scores", "confidence"):
        Span.remove_extension(name)
    try:
        assert copy(QUERY).ents[0]._.confidence > 0
    finally:
        register_extensions()


def test_an_uncalibrated_entity_needs_review(nlp):
    nlp.get_pipe("slpn_ner").calibration = None
    assert [entity._.needs_review for entity in nlp(QUERY).ents] == [True, True]


@pytest.mark.parametrize(
    "through", [lambda doc: doc, Doc.copy, lambda doc: Doc(doc.vocab).from_bytes(doc.to_bytes())]
)
def test_span_groups_stay_on_their_words_when_entities_merge(through, covering_model, texts):
    nlp = spacy.load(covering_model)
    text = " . ".join(texts[:80])

    def run():
        doc = nlp.make_doc(text)
        doc.spans["slpn_query"] = [doc[-2:]]
        return through(nlp(doc))

    before = run()
    nlp.add_pipe("merge_entities")
    after = run()
    assert len(after) < len(before) and before.spans["slpn_unknown"]
    for name, group in before.spans.items():
        for old, new in zip(group, after.spans[name], strict=True):
            expected = after.char_span(old.start_char, old.end_char, alignment_mode="expand")
            assert (new.start, new.end, new.text) == (expected.start, expected.end, expected.text)
            assert name == "slpn_cover" or new._.vacuity == old._.vacuity


def test_threads_in_a_shared_zone_get_right_answers_and_leave_no_words(nlp, monkeypatch):
    monkeypatch.setattr("slpn_spacy.components.shared_zone._USES_PER_ZONE", 10)
    expected, size, zone, sizes = scored(nlp(QUERY)), len(nlp.vocab.strings), SharedZone(nlp), []

    def serve(number):
        with zone:
            doc = nlp(f"{QUERY}\n\nw{number}x")
            with zone:
                sizes.append(len(nlp.vocab.strings))
            return scored(doc)[:2], doc[-1].text

    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(serve, range(200)))
    assert answers == [(same_scores(expected), f"w{number}x") for number in range(200)]
    assert len(nlp.vocab.strings) == size and max(sizes) < size + 60
