import pytest

from scripts.forms import FORMS, typed
from slpn_spacy.data.records import Entity, Record


@pytest.mark.parametrize("name", FORMS)
def test_entities_keep_their_words(name):
    text = "a " * 32 + "( Ann Lee ) , of Oslo 's Straße ."
    entities = [Entity(at := text.index(word), at + len(word), "X") for word in ("Ann Lee", "Oslo")]
    plain = typed(Record(text, entities))
    assert plain.text.endswith("(Ann Lee), of Oslo's Straße.")
    record = FORMS[name](plain)
    names = [record.text[e.start : e.end].title().split() for e in record.entities]
    assert names == [["Ann", "Lee"], ["Oslo"]]
