import errno
import json
import os

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import spacy

from slpn_spacy.bulk import job, worker

from ..support import QUERY, read_jsonl


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def traces(folder, printed):
    """Everything that a run left or said, in lower case."""
    files = [path.read_bytes() for path in folder.rglob("*") if path.is_file()]
    return b" ".join([*files, printed.encode()]).lower()


def test_the_cover_and_its_mentions_are_masked(slpn, covering_model, texts, write, out):
    rows = [{"id": n, "text": t, "title": t.upper(), "other": t} for n, t in enumerate(texts[:40])]
    source = write("a.jsonl", rows)
    assert slpn("redact", covering_model, source, "-o", out, "--keep", "id,title")[0] == 0
    docs = list(spacy.load(covering_model).pipe(texts[:40]))
    assert sum(len(doc.spans["slpn_cover"]) for doc in docs) > 20
    for number, (row, doc) in enumerate(zip(read_jsonl(out), docs, strict=True)):
        assert (list(row), row["id"]) == (["id", "title", "text", "slpn_row"], number)
        for span in doc.spans["slpn_cover"]:
            assert f" {span.text} " not in f" {row['text']} "
            assert len(span.text) < 5 or span.text.upper() not in row["title"]
    assert sum(word != "[REDACTED]" for r in read_jsonl(out) for word in r["text"].split()) > 100


def test_without_a_promise_it_gives_the_command(slpn, model, write, out):
    source = write("a.txt", QUERY)
    status, printed = slpn("redact", model, source, "-o", out / "a.txt")
    assert status == 1 and "slpn calibrate" in printed and "--target-recall" in printed
    assert not out.exists()
    assert slpn("redact", model, source, "-o", out / "a.txt", "--target-recall", 0.8)[0] == 0
    assert "[REDACTED]" in (out / "a.txt").read_text()


def test_rows_that_fail_are_withheld(slpn, covering_model, write, out, monkeypatch):
    def to_record(doc, real=worker.to_record):
        if "crash" in doc.text:
            raise KeyError(doc.text)
        return real(doc)

    monkeypatch.setattr(worker, "to_record", to_record)
    lines = [
        b'{"text": "Zorvath", ',
        b'{"id": "Zorvath", "text": ["Zorvath"]}',
        b'{"text": "Zorvath \xff"}',
        b'{"id": "Zorvath", "text": "crash Zorvath"}',
        json.dumps({"text": QUERY, "author": "Zorvath"}).encode(),
    ]
    source = write("a.jsonl", b"\n".join(lines))
    status, printed = slpn("redact", covering_model, source, "-o", out / "a.jsonl", "--keep", "id")
    assert status == 3 and "4 of them" in printed and b"zorvath" not in traces(out, printed)
    assert [bool(row["text"]) for row in read_jsonl(out / "a.jsonl")] == [False] * 4 + [True]
    status, printed = slpn("redact", covering_model, write("b.csv", "1,Zorvath"), "-o", out / "b")
    assert status == 1 and "Zorvath" not in printed


def test_a_stopped_run_holds_no_original_and_resumes(slpn, covering_model, write, out, monkeypatch):
    monkeypatch.setattr(job, "_ROWS_PER_BATCH", 1)
    command = ["redact", covering_model, write("a.txt", f"{QUERY}\n" * 3), "-o", out / "a.txt"]
    allowed = iter(range(4))

    def fsync(_):
        if next(allowed, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as full_disk:
        full_disk.setattr(os, "fsync", fsync)
        status, printed = slpn(*command)
    assert status == 1 and b"[redacted]" in traces(out, "") and b"thai" not in traces(out, printed)
    assert "cannot resume" in slpn(*command, "--placeholder", "X")[1]
    assert "after 1 rows" in slpn(*command)[1]
    lines = (out / "a.txt").read_text().splitlines()
    assert lines == lines[:1] * 3 and lines[0].startswith("find me a [REDACTED]")


def test_it_never_resumes_what_annotate_wrote(slpn, covering_model, write, out):
    source = write("a.txt", QUERY)
    assert slpn("annotate", covering_model, source, "-o", out)[0] == 0
    assert slpn("redact", covering_model, source, "-o", out)[0] == 1


def test_parquet_carries_no_dictionary_or_metadata(slpn, covering_model, tmp_path, out):
    columns = {"id": [1, 2], "kind": pa.array(["thai", "Zorvath"]).dictionary_encode()}
    table = pa.table({**columns, "text": [QUERY, None]}, metadata={"about": "Zorvath"})
    pq.write_table(table, source := tmp_path / "a.parquet")
    output = out / "a.parquet"
    status, printed = slpn("redact", covering_model, source, "-o", output, "--keep", "id,kind")
    written = pq.read_table(output)
    assert status == 3 and b"zorvath" not in traces(out, printed) and not written.schema.metadata
    assert written.select(["id", "kind"]).to_pydict() == {
        "id": [1, None],
        "kind": ["[REDACTED]", None],
    }
