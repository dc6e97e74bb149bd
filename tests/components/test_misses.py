"""Alternatives, likely misses and the cover."""

from itertools import pairwise

import pytest
import spacy
from spacy.tokens import Doc, DocBin

from slpn_spacy.data.documents import joined

from ..support import QUERY


@pytest.fixture(scope="module")
def covering(covering_model):
    return spacy.load(covering_model)


@pytest.fixture(scope="module")
def docs(covering, texts):
    return list(covering.pipe(texts))


def found(doc):
    return {
        "alternatives": [
            [(a["start"], a["end"], a["label"]) for a in e._.alternatives] for e in doc.ents
        ],
        **{
            name: [(s.start_char, s.end_char, s.label_) for s in g] for name, g in doc.spans.items()
        },
    }


def test_alternatives_overlap_their_entity_and_share_its_doubt(docs):
    entities = [entity for doc in docs for entity in doc.ents if entity._.alternatives]
    assert len(entities) > 20
    for entity in entities:
        others = entity._.alternatives
        confidences = [other["confidence"] for other in others]
        assert confidences == sorted(confidences, reverse=True)
        assert 0 < confidences[0] <= 1 - entity._.confidence + 1e-9
        for other in others:
            assert other["start"] < entity.end_char and entity.start_char < other["end"]
            reading = entity.doc.char_span(other["start"], other["end"], other["label"])
            assert reading is not None and reading != entity


def test_a_miss_is_found_and_overlaps_nothing(nlp, monkeypatch):
    from slpn_spacy.scoring.lattice import Lattice

    best = Lattice.best_entities
    monkeypatch.setattr(Lattice, "best_entities", lambda self: [part[1:] for part in best(self)])
    doc = nlp(QUERY)
    (missed,) = doc.spans["slpn_missed"]
    assert (missed.text, missed.label_, missed._.needs_review) == ("thai", "Cuisine", True)
    assert missed._.confidence > 0.5 and doc._.uncertainty > 0.5


def test_the_cover_holds_its_share_and_every_prediction(covering, split):
    known = covering.get_pipe("slpn_ner").labels
    records = [r for r in split.test if all(e.label in known for e in r.entities)]
    whole = joined(records, " .\n")
    doc = covering(whole.text)
    cover = [(span.start_char, span.end_char) for span in doc.spans["slpn_cover"]]

    def held(ranges):
        return sum(any(a <= start and end <= b for a, b in cover) for start, end in ranges)

    assert all(first[1] < second[0] for first, second in pairwise(cover))
    assert held(entity.range for entity in whole.entities) >= 0.8 * len(whole.entities)
    assert held((e.start_char, e.end_char) for e in doc.ents) == len(doc.ents)
    assert sum(end - start for start, end in cover) < 0.7 * len(whole.text)


def test_there_is_no_cover_without_a_promise(nlp, covering):
    assert "slpn_cover" not in nlp(QUERY).spans
    assert "slpn_cover" not in nlp(covering(QUERY)).spans


def test_the_cover_holds_what_a_ruler_set(covering_model):
    nlp = spacy.load(covering_model)
    nlp.add_pipe("entity_ruler", first=True).add_patterns([{"label": "X", "pattern": "find"}])
    doc = nlp(QUERY)
    assert doc.spans["slpn_cover"][0].start == 0


def test_batch_mates_change_nothing(covering, docs):
    assert [found(covering(doc.text)) for doc in docs[:60]] == list(map(found, docs[:60]))


def test_they_follow_a_doc_that_is_stored_or_joined(docs):
    doc = next(doc for doc in docs if any(entity._.alternatives for entity in doc.ents))
    stored = DocBin().from_bytes(DocBin(docs=[doc], store_user_data=True).to_bytes())
    assert found(next(stored.get_docs(doc.vocab))) == found(doc)

    def readings(entities):
        return [e.doc.text[a["start"] : a["end"]] for e in entities for a in e._.alternatives]

    assert readings(Doc.from_docs([docs[0], doc]).ents) == readings([*docs[0].ents, *doc.ents])


def test_correcting_drops_unlikely_entities_and_keeps_the_rest_covered(covering_model, docs, texts):
    nlp = spacy.load(covering_model, config={"components.slpn_ner.correct": True})
    assert min(entity._.confidence for doc in docs for entity in doc.ents) < 0.25
    for doc in nlp.pipe(texts):
        covered = {token.i for span in doc.spans["slpn_cover"] for token in span}
        assert all(e._.confidence >= 0.25 and covered >= {t.i for t in e} for e in doc.ents)
