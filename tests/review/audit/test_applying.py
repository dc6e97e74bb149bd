import pytest

from slpn_spacy import SlpnError
from slpn_spacy.data.records import Entity, Record
from slpn_spacy.review.audit.applying import corrected

from ...pages import labelled

SENTENCE = "Ann met Bo in Osk."
ANN, BO, OSK = Entity(0, 3, "PER"), Entity(8, 10, "PER"), Entity(14, 17, "LOC")


def test_each_copy_is_corrected_and_the_rest_is_left_as_it_is():
    before = "It was a calm day there. " * 4
    long = Record(
        before + SENTENCE, [Entity(9, 13, "MISC"), Entity(100, 103, "ORG")], unannotated=[(0, 2)]
    )
    other = Record("Ann left.", [ANN._replace(label="ORG")])
    mended, changes = corrected([long, Record(SENTENCE), other], [Record(SENTENCE, [ANN, OSK])])
    assert list(map(labelled, mended)) == [
        [("calm", "MISC"), ("Ann", "PER"), ("Osk", "LOC")],
        [("Ann", "PER"), ("Osk", "LOC")],
        [("Ann", "ORG")],
    ]
    assert (mended[0].unannotated, changes) == ([(0, 2)], 2)


def test_what_was_not_checked_keeps_its_labels():
    answer = Record(SENTENCE, [OSK], unannotated=[(0, 7)])
    assert corrected([Record(SENTENCE, [ANN, BO])], [answer])[0][0].entities == [ANN, OSK]


@pytest.mark.parametrize(
    ("checked", "message"),
    [
        ([Record("Other")], "has no passage"),
        ([Record(SENTENCE), Record(SENTENCE, [BO])], "two ways"),
    ],
)
def test_corrections_that_do_not_fit_are_refused(checked, message):
    with pytest.raises(SlpnError, match=message):
        corrected([Record(SENTENCE)], checked)
