import random
from collections import Counter

import pytest
import spacy

from slpn_spacy.data.records import Entity, Record
from slpn_spacy.training.examples import to_examples
from slpn_spacy.training.variations import batch_varied

RECORDS = [
    Record("We met Ann Lee, maybe", [Entity(7, 14, "PER")], unannotated=[(16, 21)]),
    Record("Bo saw Oslo", [Entity(0, 2, "PER"), Entity(7, 11, "LOC")]),
] * 400


def varied(**shares):
    random.seed(0)
    batcher = batch_varied(size=32, **{"swap": 0, "lower": 0, "join": 0} | shares)
    batches = batcher(to_examples(RECORDS, spacy.blank("en")))
    return [example.reference for batch in batches for example in batch]


def test_every_word_keeps_its_annotation_through_all_variations():
    docs = varied(swap=0.5, lower=0.5, join=0.5)
    entities = Counter((e.text.title(), e.label_) for doc in docs for e in doc.ents)
    assert entities.keys() == {("Ann Lee", "PER"), ("Bo", "PER"), ("Oslo", "LOC")}
    assert entities.total() == 1200
    assert [t.text for doc in docs for t in doc if t.ent_iob == 0] == ["maybe"] * 400


def test_each_variation_takes_its_share():
    assert {doc.text.strip() for doc in varied()} == {record.text for record in RECORDS}
    assert sum("met Bo," in doc.text for doc in varied(swap=0.4)) == pytest.approx(80, abs=25)
    assert sum("oslo" in doc.text for doc in varied(lower=0.2)) == pytest.approx(80, abs=25)
    assert sum(len(doc) <= 6 for doc in varied(join=0.2)) == pytest.approx(660, abs=50)
