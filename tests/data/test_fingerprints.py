import pytest

from slpn_spacy.data.fingerprints import Fingerprints
from slpn_spacy.data.records import Entity, Record

LONG = "The ferry from Osk does n't call at Elm Quay in the winter months ."
NEW = "Nobody in Alvik remembers when the old lighthouse on the point was last painted red."


@pytest.fixture
def known():
    fingerprints = Fingerprints()
    fingerprints.add([LONG, "Ferries of Osk", "thai food"])
    return Fingerprints(fingerprints.to_bytes())


@pytest.mark.parametrize(
    "text",
    [
        "THAI  food!",
        "The ferry from Osk doesn't call at Elm Quay in the winter months.",
        f"Ferries of Osk {LONG}",
        f"Ferries of Osk\n\n{LONG} It is late.",
    ],
)
def test_training_text_is_known_however_it_is_spaced_or_joined(known, text):
    assert known.unseen([Record(text)]) == []


@pytest.mark.parametrize("text", [NEW, "cheap thai food", "The ferry from Osk does well on cod."])
def test_other_text_is_kept_as_it_is(known, text):
    assert known.unseen([Record(text)]) == [Record(text)]


def test_a_known_sentence_in_a_long_text_counts_for_nothing(known):
    text = f"{NEW} {LONG} {NEW}"
    old, new = (Entity(text.index(n), text.index(n) + len(n), "LOC") for n in ("Osk", "Alvik"))
    (kept,) = known.unseen([Record(text, [new, old])])
    assert kept.entities == [new]
    assert text[slice(*kept.unannotated[0])].split() == LONG.split()[:-1]


def test_the_rest_of_a_mostly_known_document_goes_too(known):
    assert known.unseen([Record(LONG, document="a"), Record("It is late.", document="a")]) == []


def test_no_text_is_saved(known):
    assert b"ferry" not in known.to_bytes().lower()
