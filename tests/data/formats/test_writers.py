import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st

from slpn_spacy.data import docbin
from slpn_spacy.data.documents import by_document
from slpn_spacy.data.formats import WRITERS
from slpn_spacy.data.read import read_files
from slpn_spacy.data.records import Entity, Record

TRAPS = ["#", "# text = a", "-DOCSTART-", '"a"', "O", "B-X", "-", "_", "\r\n", " ", "\t", "林", "1"]
TRAPS += ["word", "tag", ",", '{"a":', "\ufeff", "text", "nlu:"]
PART = st.text(min_size=1, max_size=6) | st.sampled_from(TRAPS)
LABEL = st.sampled_from(["", "", "PER", "b-c", "E-MAIL", "two words", "?"])


@st.composite
def record(draw):
    text, entities, unannotated = "", [], []
    for part, label in draw(st.lists(st.tuples(PART, LABEL), min_size=1, max_size=6)):
        edges = len(text), len(text) + len(part)
        if label == "?" and part.isalnum():
            unannotated.append(edges)
        elif label.strip("?") and part == part.strip():
            entities.append(Entity(*edges, label))
        text += part
    return Record(text, entities, unannotated=unannotated)


DOCUMENT = st.lists(record().filter(lambda r: r.text.strip()), min_size=1, max_size=3)


def content(records):
    def unannotated(r):
        return {index for start, end in r.unannotated for index in range(start, end)}

    return [
        [(r.text, [e[:3] for e in r.entities], unannotated(r)) for r in parts]
        for parts in by_document(records)
    ]


@pytest.fixture(scope="module", autouse=True)
def one_tokenizer():
    nlp = spacy.blank("en")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(docbin, "BareLanguage", lambda lang: nlp)
        yield


@pytest.mark.parametrize("suffix", WRITERS)
@settings(max_examples=150)
@given(st.lists(DOCUMENT, min_size=2, max_size=3))
def test_a_round_trip_keeps_texts_spans_and_documents(suffix, tmp_path_factory, documents):
    for number, parts in enumerate(documents):
        for part in parts:
            part.document = str(number)
    records = [part for parts in documents for part in parts]
    path = tmp_path_factory.getbasetemp() / f"round-trip{suffix}"
    path.write_bytes(WRITERS[suffix](records, "en"))
    assert content(read_files([path])) == content(records)


def test_plain_sentences_are_plain_conll():
    records = [Record("to Port Elm", [Entity(3, 11, "LOC")], tokens=["to", "Port", "Elm"])]
    assert WRITERS[".conll"](records, "en") == b"to\tO\nPort\tB-LOC\nElm\tI-LOC\n\n"
