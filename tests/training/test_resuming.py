from dataclasses import replace

import pytest
import spacy
import torch

from slpn_spacy.data.records import count_labels
from slpn_spacy.heads.losses import fold_into_outside

from ..support import QUERY, scored


def rows(records):
    return [{"text": r.text, "entities": [list(e[:3]) for e in r.entities]} for r in records]


def recall(nlp, records, label):
    gold = {(i, *e[:3]) for i, r in enumerate(records) for e in r.entities if e.label == label}
    docs = enumerate(nlp.pipe(record.text for record in records))
    found = {(i, e.start_char, e.end_char, e.label_) for i, doc in docs for e in doc.ents}
    return len(gold & found) / len(gold)


@pytest.fixture(scope="module")
def priced(split):
    return [record for record in split.test if "Price" in count_labels([record])]


@pytest.mark.parametrize("with_old_data", [True, False])
def test_a_new_label_is_learned_and_the_old_are_kept(
    with_old_data, model, split, priced, slpn, write, tmp_path
):
    """The old file has the same prices as the new, five times over, and marks none."""
    new, rest = priced[:40], priced[40:]
    blind = [replace(r, text=f"{r.text} please") for r in new * 5]
    blind = [replace(r, entities=[e for e in r.entities if e.label != "Price"]) for r in blind]
    files = [write("old.jsonl", rows(split.train + blind))] if with_old_data else []
    files += [write("new.jsonl", rows(new)), "--dev", write("dev.jsonl", rows(split.dev))]
    status, printed = slpn("train", *files, "--from", model, "-o", tmp_path / "out", "--steps", 150)
    assert status == 0, printed
    nlp, asked = spacy.load(tmp_path / "out"), [replace(r, text=f"{r.text} please") for r in new]
    assert recall(nlp, asked, "Price") > 0.7 and recall(nlp, rest, "Price") > 0.4
    assert recall(nlp, split.dev, "Cuisine") > recall(spacy.load(model), split.dev, "Cuisine") - 0.2
    assert "Price" in nlp(QUERY).ents[0]._.alpha and not nlp(QUERY).spans["slpn_unknown"]


def test_the_head_starts_with_what_it_knew(model, nlp, split, priced, slpn, write, tmp_path):
    data = [write("new.jsonl", rows(priced)), "--from", model, "-o", tmp_path / "out"]
    assert slpn("train", *data, "--steps", 1, "--learn-rate", 1e-9)[0] == 0
    grown = spacy.load(tmp_path / "out")
    assert [row[:2] for row in scored(grown(QUERY))] == [row[:2] for row in scored(nlp(QUERY))]


def test_what_cannot_work_is_refused_before_training(model, split, slpn, write, tmp_path):
    data = [write("old.jsonl", rows(split.train)), "--from", model, "-o", tmp_path / "out"]
    assert "Give other labelled text as --dev" in " ".join(slpn("train", *data)[1].split())
    assert "--from keeps" in slpn("train", *data, "--layers", 1)[1]


def test_an_unmarked_label_is_not_trained_against():
    scores = torch.zeros(1, 9, requires_grad=True)
    folded = fold_into_outside(scores, torch.tensor([[False, True]]))
    torch.nn.functional.cross_entropy(folded, torch.tensor([0])).backward()
    assert (scores.grad[0] > 0).tolist() == [False, *[True, False] * 4]
