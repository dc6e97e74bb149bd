import datetime
import errno
import gzip
import io
import json
import os
import shutil

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from slpn_spacy.bulk import annotator, input_rows, job, sources, worker
from slpn_spacy.data.annotated import annotated_rows
from slpn_spacy.data.read import read_files
from slpn_spacy.data.records import ReadOptions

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
    monkeypatch.setattr(input_rows, "MAX_ROW_CHARACTERS", 1_100_000)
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
    monkeypatch.setattr(worker, "_WARM_UP_CHARACTERS", 10)
    annotate = annotator.Annotator(str(model))
    query, new_word = sources.TextSource(write("texts.txt", f"{QUERY}\nquillfeather\n"))
    assert annotate([query], "text") == annotate([query], "text")
    annotate([new_word], "text")
    assert all(word in annotate.nlp.vocab for word in QUERY.split())
    assert "quillfeather" not in annotate.nlp.vocab.strings


def test_a_failed_overwrite_leaves_the_guard_armed(slpn, model, write, monkeypatch):
    source, mine = write("a.txt", "one\ntwo\n"), write("mine.jsonl", "keep me")
    assert slpn("annotate", "no-model", source, "-o", mine, "--overwrite")[0] == 1
    assert "--overwrite" in slpn("annotate", model, source, "-o", mine)[1]
    monkeypatch.setattr(job, "_ROWS_PER_BATCH", 1)
    allowed = iter(range(3))

    def fsync(_):
        if next(allowed, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as full_disk:
        full_disk.setattr(os, "fsync", fsync)
        assert slpn("annotate", model, source, "-o", mine, "--overwrite")[0] == 1
    assert "--overwrite" in slpn("annotate", model, source, "-o", mine)[1]
    assert mine.read_text() == "keep me"
    assert "after 1 rows" in slpn("annotate", model, source, "-o", mine, "--overwrite")[1]
    assert [row["text"] for row in read_jsonl(mine)] == ["one", "two"]


def test_links_fifos_and_standard_output_are_written_through(slpn, model, write, out, tmp_path):
    source, target = write("a.txt", QUERY), tmp_path / "store/real.jsonl"
    out.symlink_to(target)
    assert slpn("annotate", model, source, "-o", out)[0] == 0
    assert out.is_symlink() and read_jsonl(target)[0]["text"] == QUERY
    for name, start in [("pipe", b'{"text"'), ("pipe.csv", b"text,spans")]:
        os.mkfifo(fifo := tmp_path / name)
        reader = os.open(fifo, os.O_RDONLY | os.O_NONBLOCK)
        assert slpn("annotate", model, source, "-o", fifo)[0] == 0
        assert fifo.is_fifo() and os.read(reader, 100).startswith(start)
        os.close(reader)
    assert slpn("annotate", model, source, "-o", "-")[1].startswith(target.read_text())


def test_every_output_format_reads_back_with_the_same_fields(slpn, covering_model, texts, tmp_path):
    pq.write_table(pa.table({"text": ["=1+1", *texts[:40]]}), source := tmp_path / "a.parquet")
    read = []
    for name in ("o.jsonl", "o.jsonl.gz", "o.csv", "o.tsv", "o.parquet"):
        assert slpn("annotate", covering_model, source, "-o", tmp_path / name)[0] == 0
        streamed = [row.record() for row in annotated_rows(tmp_path / name)]
        records = read_files([tmp_path / name], ReadOptions(predictions=True))
        both = (*streamed, *records)
        read.append([(r.text, r.entities, r.missed, r.cover, r.uncertainty) for r in both])
    assert all(other == read[0] for other in read)
    assert [e[:3] for r in records for e in r.entities] == [
        e[:3] for r in streamed for e in r.entities
    ]
    assert any(r.cover for r in records) and any(r.missed for r in records)
    assert any(entity.scores["alternatives"] for r in records for entity in r.entities)
    assert "\n'=1+1," in (tmp_path / "o.csv").read_text()
    assert "Cannot write" in slpn("annotate", covering_model, source, "-o", tmp_path / "o.xlsx")[1]


def test_parquet_keeps_its_types_and_metadata(slpn, model, tmp_path, out):
    columns = {
        "text": [QUERY],
        "at": pa.array([1_000_000_001], pa.timestamp("ns")),
        "far": pa.array([[2**50]], pa.list_(pa.timestamp("ms", "Europe/Berlin"))),
        "map": pa.array([[("a", 1)]], pa.map_(pa.string(), pa.timestamp("ns"))),
        "took": pa.array([1], pa.duration("ns")),
    }
    table = pa.table(columns, metadata={"about": "mine"})
    pq.write_table(table, source := tmp_path / "a.parquet")
    for output in (out, tmp_path / "out.parquet"):
        assert slpn("annotate", model, source, "-o", output)[0] == 0
    written = pq.read_table(tmp_path / "out.parquet")
    assert written.select([*columns]) == table and written.schema.metadata[b"about"] == b"mine"
    (row,) = read_jsonl(out)
    assert (row["at"], row["took"]) == ("1970-01-01T00:00:01.000000001", "1 ns")
    assert row["map"] == {"a": "1970-01-01T00:00:00.000000001"}
    assert row["far"][0].startswith("37648-") and row["cover_spans"] is None


def test_a_folder_names_what_it_skips_and_hides_what_spark_hides(slpn, model, write, tmp_path):
    for name in ("a.txt", "_temporary/0/b.txt", "_SUCCESS", "c.pdf", "day=1/d.csv"):
        write(f"in/{name}", "text\nthai\n")
    write("in/e.jsonl.gz", gzip.compress(b'{"text": "thai"}'))
    status, printed = slpn("annotate", model, tmp_path / "in", "-o", tmp_path / "out")
    assert status == 0 and "skipped: c.pdf\n" in printed
    origins = [row.origin.split(",")[0] for row in annotated_rows(tmp_path / "out")]
    assert origins == ["a.txt.jsonl", "a.txt.jsonl", "d.csv", "e.jsonl.gz"]
