import pytest

from slpn_spacy import SlpnError
from slpn_spacy.data.documents import joined
from slpn_spacy.data.records import Entity, Record, count_labels
from slpn_spacy.data.split import hold_out, labels_to_leave_out, split_records

RECORDS = [Record(f"text {i}", [Entity(0, 4, label)]) for i, label in enumerate("A" * 95 + "BBBBC")]


def test_left_out_labels_reach_only_test():
    split = split_records(RECORDS, ["B", "C"], seed=1)
    assert list(map(len, split)) == [76, 9, 15]
    assert set(count_labels(split.train + split.dev)) == {"A"}
    assert (
        split == split_records(RECORDS, ["B", "C"], seed=1) != split_records(RECORDS, ["B", "C"], 2)
    )


@pytest.mark.parametrize(
    ("choice", "labels"), [("2", ["C", "B"]), ("B, A", ["B", "A"]), ("none", [])]
)
def test_leave_out_choices(choice, labels):
    assert labels_to_leave_out(RECORDS, choice) == labels


def test_bad_choices_are_refused():
    with pytest.raises(SlpnError, match=r"'b'.*A, B, C"):
        labels_to_leave_out(RECORDS, "b")
    with pytest.raises(SlpnError, match="leaves none"):
        labels_to_leave_out(RECORDS, "3")
    with pytest.raises(SlpnError, match="only 1 documents"):
        split_records(RECORDS, ["A", "B"], 0)


@pytest.mark.parametrize("seed", range(5))
def test_hold_out_keeps_labels_in_train_and_copies_together(seed):
    train, dev = hold_out(RECORDS * 2, seed)
    assert (len(train), len(dev)) == (160, 40)
    assert set(count_labels(train)) == set("ABC")
    assert not {record.text for record in train} & {record.text for record in dev}


def articles(count, sentences=7):
    return [
        Record(f"text {i} {j}", [Entity(0, 4, "B" if i == j == 2 else "A")], document=f"d{i}")
        for i in range(count)
        for j in range(sentences)
    ]


@pytest.mark.parametrize("count", [4, 30])
@pytest.mark.parametrize("seed", range(3))
def test_no_document_lands_on_two_sides(count, seed):
    records = articles(count)
    for parts in split_records(records, ["B"], seed), hold_out(records, seed):
        assert all(parts) and sum(map(len, parts)) == len(records)
        assert sum(len({record.document for record in part}) for part in parts) == count


def test_joined_parts_keep_their_spans():
    whole = joined([Record("a b", [Entity(2, 3, "X")]), Record("c", unannotated=[(0, 1)])] * 2)
    assert [whole.text[e.start : e.end] for e in whole.entities] == ["b", "b"]
    assert [whole.text[start:end] for start, end in whole.unannotated] == ["c", "c"]
