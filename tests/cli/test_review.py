import csv
import json

import pytest
from label_studio_sdk.label_interface import LabelInterface

from slpn_spacy.data.read import read_files

from ..support import read_jsonl

TEXTS = [
    '=SUM(1) 😀 Osk, "late"',
    "We met in Osk today",
    "we met in Osk today!",
    "'quiet\nline",
    "calm",
]


@pytest.fixture
def annotated(write):
    def spans(text, word, label):
        start = text.find(word)
        span = {"start": start, "end": start + len(word), "label": label, "confidence": 0.5}
        return [span] if start >= 0 else []

    rows = [
        {
            "id": i,
            "text": text,
            "uncertainty": 9 - i,
            "spans": spans(text, "Osk", "R&D"),
            "unknown_spans": spans(text, "late", "UNKNOWN?"),
        }
        for i, text in enumerate(TEXTS)
    ]
    return write("out.jsonl", [{"text": None, "slpn_error": "bad"}, *reversed(rows)])


def check_read_back(path):
    records = read_files([path])
    assert [record.text for record in records] == [TEXTS[0], TEXTS[1], TEXTS[3]]
    assert [[r.text[e.start : e.end] for e in r.entities] for r in records] == [
        ["Osk"],
        ["Osk"],
        [],
    ]
    assert records[0].unannotated == [(16, 20)]


def test_prodigy_export_is_ranked_without_near_duplicates(slpn, annotated, tmp_path):
    assert slpn("review", annotated, "-o", tmp_path / "q.jsonl", "--top", 3)[0] == 0
    assert [task["meta"]["id"] for task in read_jsonl(tmp_path / "q.jsonl")] == [0, 1, 3]
    task = read_jsonl(tmp_path / "q.jsonl")[0]
    for span in task["spans"]:
        first, last = (task["tokens"][span[edge]] for edge in ("token_start", "token_end"))
        assert (first["start"], last["end"]) == (span["start"], span["end"])
    check_read_back(tmp_path / "q.jsonl")


def test_csv_is_safe_in_a_spreadsheet_and_reads_back(slpn, annotated, tmp_path):
    assert slpn("review", annotated, "-o", tmp_path / "q.csv", "--top", 3)[0] == 0
    with (tmp_path / "q.csv").open(encoding="utf-8-sig", newline="") as file:
        assert not [
            cell for row in csv.reader(file) for cell in row if cell.startswith(tuple("=+-@"))
        ]
    check_read_back(tmp_path / "q.csv")


def test_label_studio_accepts_the_tasks_and_its_export_reads_back(slpn, annotated, tmp_path, write):
    assert slpn("review", annotated, "-o", tmp_path / "q.json", "--top", 3)[0] == 0
    interface = LabelInterface((tmp_path / "q.config.xml").read_text(encoding="utf-8"))
    interface.validate()
    tasks = json.loads((tmp_path / "q.json").read_bytes())
    assert all(interface.validate_task({"data": task["data"]}) for task in tasks)
    assert all(interface.validate_prediction(task["predictions"][0]) for task in tasks)
    assert tasks[0]["predictions"][0]["result"][0]["value"]["start"] == 10  # Code points.
    exported = [{**task, "annotations": task["predictions"], "predictions": [1]} for task in tasks]
    check_read_back(write("export.json", json.dumps(exported)))


def test_a_flood_of_duplicates_does_not_crowd_the_rest_out(slpn, write, tmp_path):
    rows = [{"text": f"order {i}", "uncertainty": 2, "spans": []} for i in range(25_000)]
    source = write("out.jsonl", [*rows, {"text": "other", "uncertainty": 1, "spans": []}])
    assert slpn("review", source, "-o", tmp_path / "q.jsonl")[0] == 0
    assert [task["text"] for task in read_jsonl(tmp_path / "q.jsonl")] == ["order 0", "other"]
