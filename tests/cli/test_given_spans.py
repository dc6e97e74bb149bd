"""`annotate` and `redact` with a pipeline that was adopted from a file of predictions."""

import json

import spacy

from slpn_spacy.components.given_spans import doc_with_spans
from slpn_spacy.data.records import Entity, Record

from ..support import QUERY, read_jsonl


def test_each_row_is_scored_with_its_own_spans(slpn, split, encoder, write, tmp_path):
    records = split.train[:200]
    gold = [{"text": r.text, "spans": [e[:3] for e in r.entities]} for r in records]
    guesses = [
        {"text": r.text, "spans": [[*e[:2], e.label if n % 4 else "Dish", 0.9] for e in r.entities]}
        for n, r in enumerate(records)
    ]
    model, files = tmp_path / "model", (write("own.jsonl", guesses), write("gold.jsonl", gold))
    assert slpn("adopt", *files, "-o", model, "--encoder", encoder)[0] == 0
    nlp = spacy.load(model)
    given = Record(QUERY, [Entity(10, 14, "Cuisine", {"confidence": 0.25})])
    expected = nlp(doc_with_spans(nlp, given)).ents[0]._.confidence
    place = {"start": 10, "end": 14, "score": 0.25}
    rows = [
        {"text": QUERY, "spans": [{**place, "label": "Cuisine"}]},
        {"text": QUERY, "results": [{**place, "entity_type": "Cuisine"}]},
        {"text": QUERY, "ner": [{**place, "entity": "B-Cuisine", "word": "thai"}]},
        {"text": QUERY, "spans": []},
        {"text": "Zorvath"},
        {"text": "Zorvath", "spans": [[0, 7, "Dish"], [0, 3, "Dish"]]},
        {"text": "Zorvath", "spans": [{"start": 0, "end": 3, "label": "Dish", "text": "Zorvath"}]},
        {"text": "Zorvath", "spans": "Zorvath"},
    ]
    source, out = write("rows.jsonl", rows), tmp_path / "out.jsonl"
    assert slpn("annotate", model, source, "-o", out)[0] == 3
    written = read_jsonl(out)
    assert [abs(row["spans"][0]["confidence"] - expected) < 1e-4 for row in written[:3]] == [
        True
    ] * 3
    assert ["slpn_error" in row for row in written] == [False] * 4 + [True] * 4
    table = write("rows.tsv", f"text\tspans\n{QUERY}\t{json.dumps(rows[0]['spans'])}\n")
    assert slpn("annotate", model, table, "-o", out, "--overwrite")[0] == 0
    assert read_jsonl(out)[0]["spans"][0]["text"] == "thai"
    assert "plain text" in slpn("annotate", model, write("a.txt", QUERY), "-o", tmp_path / "b")[1]
    masked = tmp_path / "masked.jsonl"
    status, printed = slpn("redact", model, source, "-o", masked, "--target-recall", 0.6)
    assert status == 3 and "Zorvath" not in printed + masked.read_text()
