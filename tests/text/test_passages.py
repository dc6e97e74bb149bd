from hypothesis import given
from hypothesis import strategies as st

from slpn_spacy.data.records import Entity, Record
from slpn_spacy.text.passages import cut

PIECES = st.sampled_from(["and ", "Osk ", "it, ", "end. ", "\n", "\n\n", "東京", "。", "😀", " "])


def texts_of(record, *most_words):
    return [record.text[passage.start : passage.end] for passage in cut(record, *most_words)]


@given(st.lists(PIECES, min_size=30, max_size=120), st.integers(3, 14), st.randoms())
def test_each_word_and_each_entity_is_in_one_passage(pieces, most_words, generator):
    text = "".join(pieces)
    shown = [index for index, character in enumerate(text) if not character.isspace()]
    edges = sorted(generator.sample(shown, min(8, len(shown))))
    entities = [Entity(a, b + 1, "A") for a, b in zip(edges[::2], edges[1::2], strict=False)]
    record = Record(text, entities)
    assert "".join("".join(texts_of(record, most_words)).split()) == "".join(text.split())
    for entity in entities:
        assert any(p.start <= entity.start and entity.end <= p.end for p in cut(record, most_words))


def test_sentences_then_clauses():
    passages = [
        'Mr. Lee said "no."',
        "When the long war was over at last,",
        "they all went home to the hills again.",
        "A heading",
    ]
    assert texts_of(Record(" ".join(passages[:3]) + "\n\n" + passages[3])) == passages


def test_a_short_text_stays_as_it_is():
    assert texts_of(Record(" Hi. Bye.\n")) == [" Hi. Bye.\n"]


def test_text_without_spaces_is_cut_too():
    assert texts_of(Record("東京は日本の首都です。" * 20)) == ["東京は日本の首都です。"] * 20
