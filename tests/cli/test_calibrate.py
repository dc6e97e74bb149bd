from dataclasses import replace

import pytest
import spacy

from slpn_spacy import SlpnError
from slpn_spacy.data.documents import joined
from slpn_spacy.data.records import Entity, Record

from ..support import QUERY


@pytest.fixture
def calibrate(slpn, model, write_records, tmp_path):
    """Returns the new pipeline, or None if the command failed, and what it printed."""

    def calibrate(records, *options, source=model):
        path, output = write_records("labelled.jsonl", records), tmp_path / "new"
        status, printed = slpn("calibrate", source, path, "-o", output, *options)
        return None if status else spacy.load(output), printed

    return calibrate


def test_the_targets_are_saved_and_no_text_is(calibrate, split):
    nlp, printed = calibrate(split.dev, "--target-precision", 0.8, "--target-recall", 0.8)
    pipe = nlp.get_pipe("slpn_ner")
    assert (pipe.target_precision, pipe.target_recall) == (0.8, 0.8) and pipe.threshold < 1
    assert "at least 80% of true entities" in printed and nlp(QUERY).spans["slpn_cover"]
    assert "brindlewick" not in nlp.vocab.strings


@pytest.mark.parametrize("form", ["as it was", "upper case", "joined"])
def test_training_text_is_refused(form, calibrate, split):
    records = {
        "as it was": split.train,
        "upper case": [replace(record, text=record.text.upper()) for record in split.train],
        "joined": [joined(split.train[i : i + 40], " .\n") for i in range(0, 400, 40)],
    }[form]
    nlp, printed = calibrate(records)
    assert nlp is None and "trained on this text" in printed


def test_training_text_among_other_text_changes_nothing(calibrate, split, nlp):
    mixed, printed = calibrate([*split.dev, *split.train[:30]])
    assert "Passing over" in printed
    assert mixed.get_pipe("slpn_ner").threshold == pytest.approx(nlp.get_pipe("slpn_ner").threshold)


def test_near_copies_promise_nothing(calibrate):
    copies = [Record(f"thai food for table {n}", [Entity(0, 4, "Cuisine")]) for n in range(60)]
    nlp, printed = calibrate(copies, "--target-recall", 0.9)
    assert "Every entity will need review" in printed and "There will be no cover" in printed
    doc = nlp(QUERY)
    assert all(entity._.needs_review for entity in doc.ents) and "slpn_cover" not in doc.spans


def test_targets_out_of_reach_name_those_that_are_not(calibrate, split):
    _, printed = calibrate(split.dev, "--target-precision", 0.995, "--target-recall", 0.995)
    words = printed.replace(",", " ").replace(". ", " ").split()
    offered = [
        [name, words[words.index(name) + 1]] for name in ("--target-precision", "--target-recall")
    ]
    assert "more labelled entities" in printed
    nlp, _ = calibrate(split.dev, *offered[0], *offered[1])
    assert nlp.get_pipe("slpn_ner").threshold < 1 and "slpn_cover" in nlp(QUERY).spans


def test_served_text_with_an_unknown_type_does_not_blunt_unknown_spans(
    calibrate, split, nlp, texts
):
    known = nlp.get_pipe("slpn_ner").labels
    served = [replace(r, entities=[e for e in r.entities if e.label in known]) for r in split.test]

    def unknown(pipeline):
        return [span.text for doc in pipeline.pipe(texts) for span in doc.spans["slpn_unknown"]]

    assert unknown(calibrate(served)[0]) == unknown(nlp) != []


def test_labels_limit_the_cover_and_last_through_calibrating_again(calibrate, split, tmp_path):
    nlp, _ = calibrate(split.dev, "--target-recall", 0.5, "--labels", "Location")
    again, _ = calibrate(split.dev, source=tmp_path / "new")
    for doc in (nlp(QUERY), again(QUERY)):
        assert [span.text for span in doc.spans["slpn_cover"]] == ["near the harbour"]
    assert "'Nope'" in calibrate(split.dev, "--target-recall", 0.5, "--labels", "Nope")[1]
    assert "Give both" in calibrate(split.dev, "--labels", "Location")[1]


def test_a_recall_that_cannot_be_kept_fails_at_load_time(model):
    with pytest.raises(SlpnError, match=r"at most 0\.\d+"):
        spacy.load(model, config={"components.slpn_ner.target_recall": 0.999})


def test_a_few_names_do_not_make_every_other_look_strange(calibrate, nlp):
    few = [Record(f"thai food for table {n}", [Entity(0, 4, "Cuisine")]) for n in range(3)]
    again, printed = calibrate(few)
    assert [e._.vacuity for e in again(QUERY).ents] == [e._.vacuity for e in nlp(QUERY).ents]
    assert "--target-precision" not in printed
