import csv
import json

import pytest

from slpn_spacy.data.read import read_files

from ..pages import annotated_row, labelled, span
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
        return [span(text, word, label)] if word in text else []

    rows = [
        {
            "id": i,
            "text": text,
            "uncertainty": 9 - 2 * i,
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
    for each in task["spans"]:
        first, last = (task["tokens"][each[edge]] for edge in ("token_start", "token_end"))
        assert (first["start"], last["end"]) == (each["start"], each["end"])
    check_read_back(tmp_path / "q.jsonl")


def test_csv_is_safe_in_a_spreadsheet_and_reads_back(slpn, annotated, tmp_path):
    assert slpn("review", annotated, "-o", tmp_path / "q.csv", "--top", 3)[0] == 0
    with (tmp_path / "q.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert not [cell for row in rows for cell in row.values() if cell.startswith(tuple("=+-@"))]
    with (tmp_path / "q.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(row | {"checked": "x"} for row in rows)
    check_read_back(tmp_path / "q.csv")


def test_label_studio_accepts_the_tasks_and_its_export_reads_back(slpn, annotated, tmp_path, write):
    assert slpn("review", annotated, "-o", tmp_path / "q.json", "--top", 3)[0] == 0
    sdk = pytest.importorskip("label_studio_sdk.label_interface")
    interface = sdk.LabelInterface((tmp_path / "q.config.xml").read_text(encoding="utf-8"))
    interface.validate()
    tasks = json.loads((tmp_path / "q.json").read_bytes())
    assert all(interface.validate_task({"data": task["data"]}) for task in tasks)
    assert all(interface.validate_prediction(task["predictions"][0]) for task in tasks)
    assert tasks[0]["predictions"][0]["result"][0]["value"]["start"] == 10  # Code points.
    exported = [{**task, "annotations": task["predictions"], "predictions": [1]} for task in tasks]
    check_read_back(write("export.json", json.dumps(exported)))


def test_a_budget_of_words_picks_passages_of_a_long_text(slpn, write, tmp_path):
    text = f"{'All is calm here. ' * 50}We met in Osk today. {'It was a fine day. ' * 50}"
    source = write("out.jsonl", [annotated_row(text, span(text, "Osk", "LOC"))])
    assert slpn("review", source, "-o", tmp_path / "q.jsonl", "--budget-words", 8)[0] == 0
    (task,) = read_jsonl(tmp_path / "q.jsonl")
    assert (task["text"], task["meta"]["slpn_start"]) == ("We met in Osk today.", text.index("We"))
    assert labelled(read_files([tmp_path / "q.jsonl"])[0]) == [("Osk", "LOC")]


def test_a_random_sample_follows_its_seed(slpn, write, tmp_path):
    source = write("out.jsonl", [annotated_row(f"text {number}") for number in range(50)])
    samples = []
    for name, seed in (("a.jsonl", 0), ("b.jsonl", 0), ("c.jsonl", 1)):
        assert (
            slpn("review", source, "-o", tmp_path / name, "--random", "--seed", seed, "--top", 9)[0]
            == 0
        )
        samples.append(read_jsonl(tmp_path / name))
    assert samples[0] == samples[1] != samples[2] and len(samples[2]) == 9


@pytest.mark.parametrize("changed", ["q.json", "q.config.xml"])
def test_neither_the_input_nor_a_changed_queue_is_replaced(changed, slpn, annotated, tmp_path):
    before = annotated.read_bytes()
    assert slpn("review", annotated, "-o", annotated, "--overwrite")[0] == 1
    assert slpn("review", tmp_path, "-o", annotated, "--overwrite")[0] == 1
    assert annotated.read_bytes() == before
    command = ["review", annotated, "-o", tmp_path / "q.json"]
    assert [slpn(*command)[0] for _ in range(2)] == [0, 0]
    (tmp_path / changed).write_text("corrected")
    status, printed = slpn(*command)
    assert (status, (tmp_path / changed).read_text()) == (1, "corrected")
    assert "--overwrite" in printed and slpn(*command, "--overwrite")[0] == 0
