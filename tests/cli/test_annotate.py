import datetime
import errno
import io
import json
import os
import shutil

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from slpn_spacy.bulk import annotator, job, sources
from slpn_spacy.data.read import read_files

from ..support import QUERY, read_jsonl


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.jsonl"


@pytest.mark.parametrize(
    ("name", "content", "fields"),
    [
        ("a.txt", f"\ufeff{QUERY}\r\n\r\n", {}),
        (
            "a.jsonl",
            [{"id": 1, "text": QUERY, "spans": "mine"}, {"text": ""}],
            {"id": 1, "input_spans": "mine"},
        ),
        (
            "a.csv",
            f'id;Text;note\r\n007;{QUERY};"two\nlines"\r\n8;;\r\n',
            {"id": "007", "note": "two\nlines"},
        ),
    ],
)
def test_rows_keep_their_fields_and_match_the_pipeline(
    name, content, fields, slpn, model, nlp, write, out
):
    assert slpn("annotate", model, write(name, content), "-o", out)[0] == 0
    first, second = read_jsonl(out)
    assert first.items() >= {"text": QUERY, **fields}.items() and second["spans"] == []
    expected = [
        (e.start_char, e.end_char, e.label_, pytest.approx(e._.confidence)) for e in nlp(QUERY).ents
    ]
    assert [(s["start"], s["end"], s["label"], s["confidence"]) for s in first["spans"]] == expected
    assert len(read_files([out])[0].entities) == 2


def test_parquet_to_jsonl_and_to_parquet(slpn, model, tmp_path, out):
    table = pa.table({"body": [QUERY], "day": [datetime.date(2020, 1, 2)], "x": [float("nan")]})
    pq.write_table(table, tmp_path / "a.parquet")
    for output in (out, tmp_path / "out.parquet"):
        assert (
            slpn("annotate", model, tmp_path / "a.parquet", "-o", output, "--text-field", "body")[0]
            == 0
        )
    (row,) = read_jsonl(out)
    assert (row["body"], row["text"], row["day"], row["x"]) == (QUERY, QUERY, "2020-01-02", None)
    (native,) = pq.read_table(tmp_path / "out.parquet").to_pylist()
    assert native["day"] == datetime.date(2020, 1, 2)
    assert dict(native["spans"][0]["alpha"]) == row["spans"][0]["alpha"]


def test_bad_rows_are_recorded_and_the_rest_go_on(slpn, model, write, out, monkeypatch):
    monkeypatch.setattr(sources, "MAX_ROW_CHARACTERS", 1_100_000)
    good = json.dumps({"text": QUERY}).encode()
    long, longer = (json.dumps({"text": "a" * n}).encode() for n in (1_000_001, 2_500_000))
    lines = [
        good,
        b"{oops",
        b'{"text": 5}',
        b'{"text": "\xff"}',
        b'{"text": "\\ud83d"}',
        long,
        longer,
        good,
    ]
    for _ in range(2):
        status, printed = slpn("annotate", model, write("a.jsonl", b"\n".join(lines)), "-o", out)
        assert status == 3 and "row 2: broken JSON" in printed
    rows = read_jsonl(out)
    assert [row["slpn_row"] for row in rows if "slpn_error" in row] == [2, 3, 4, 5, 6, 7]
    assert rows[-1]["spans"] and len(rows) == 8


def test_a_run_of_symbols_that_would_stall_the_tokenizer_is_a_bad_row(slpn, model, write, out):
    assert (
        "symbols in a row" in slpn("annotate", model, write("a.txt", "!" * 200_000), "-o", out)[1]
    )


def test_a_stray_quote_costs_one_csv_row(slpn, model, write, out):
    assert (
        slpn("annotate", model, write("a.csv", 'text\n"oops\nsecond\nthird\n'), "-o", out)[0] == 3
    )
    assert [row["text"] for row in read_jsonl(out)] == [None, "second", "third"]


@pytest.mark.parametrize("writes", range(1, 10))
def test_resumes_after_the_disk_fills_at_any_write(
    writes, slpn, model, texts, write, out, monkeypatch
):
    monkeypatch.setattr(job, "_ROWS_PER_BATCH", 4)
    source, allowed = write("a.txt", "\n".join(texts[:15])), iter(range(writes))

    def fsync(descriptor):
        if next(allowed, None) is None:
            os.write(descriptor, b'{"torn')
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as full_disk:
        full_disk.setattr(os, "fsync", fsync)
        status, printed = slpn("annotate", model, source, "-o", out)
    assert status == 1 and "same command" in printed and not out.exists()
    assert slpn("annotate", model, source, "-o", out)[0] == 0
    assert [row["text"] for row in read_jsonl(out)] == texts[:15]


def test_refuses_another_input_model_or_file(slpn, model, write, out, tmp_path, monkeypatch):
    source, other = write("a.txt", "one\n"), write("b.txt", "two\n")
    assert slpn("annotate", model, source, "-o", out)[0] == 0
    assert "another input" in slpn("annotate", model, other, "-o", out)[1]
    config = shutil.copytree(model, tmp_path / "other") / "config.cfg"
    config.write_text(config.read_text().replace("precision = 0.9", "precision = 0.8"))
    assert "another model" in slpn("annotate", config.parent, source, "-o", out)[1]
    assert "--overwrite" in slpn("annotate", model, source, "-o", other)[1]
    assert "also an input" in slpn("annotate", model, source, "-o", source, "--overwrite")[1]
    assert [row["text"] for row in read_jsonl(out)] == ["one"]
    for piped, options, status in [(b"x\n", ["--overwrite"], 0), (b"x\n", [], 0), (b"y\n", [], 1)]:
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(piped)))
        assert slpn("annotate", model, "-", "-o", out, *options)[0] == status
    assert [row["text"] for row in read_jsonl(out)] == ["x"]


def test_the_vocabulary_stops_growing_and_rows_stay_the_same(model, write, monkeypatch):
    monkeypatch.setattr(annotator, "_WARM_UP_CHARACTERS", 10)
    annotate = annotator.Annotator(str(model))
    query, new_word = sources.Source(write("texts.txt", f"{QUERY}\nquillfeather\n"))
    assert annotate([query], "text") == annotate([query], "text")
    annotate([new_word], "text")
    assert all(word in annotate.nlp.vocab for word in QUERY.split())
    assert "quillfeather" not in annotate.nlp.vocab.strings
