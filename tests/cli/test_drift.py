import os
import re
import shutil

import pytest

from slpn_spacy.bulk import job

from ..support import ROOT

PROSE = (
    "In {0}, the Council of Osk (then led by Mira Voss) approved a levy of {0} crowns; few paid."
)
OTHER_TEXTS = [PROSE.format(year) for year in range(1800, 1900)]
CHECKPOINT = ".out.txt.slpn/checkpoint.json"


@pytest.fixture
def drift(slpn, model, write, tmp_path):
    def drift(texts, pipeline=model):
        source = write("texts.txt", "\n".join(texts))
        assert slpn("annotate", model, source, "-o", tmp_path / "rows.jsonl", "--overwrite")[0] == 0
        return slpn("drift", pipeline, tmp_path / "rows.jsonl")

    return drift


def test_like_text_passes_and_other_text_is_explained(drift, split):
    known = [
        r.text for r in split.test if all(e.label not in ("Price", "Hours") for e in r.entities)
    ]
    status, printed = drift(known * 3)
    assert status == 0 and "No drift" in printed
    status, printed = drift([*known, *OTHER_TEXTS])
    assert status == 4 and "capitalised words" in printed and "Council of Osk" in printed
    assert "--random" in printed and "slpn calibrate" in printed


def test_what_cannot_be_checked_says_why(drift, slpn, tmp_path):
    status, printed = drift(["thai food"])
    assert status == 1 and "300 words" in printed
    shutil.unpack_archive(ROOT / "tests/stored/format-1.zip", tmp_path)
    status, printed = drift(["thai food"], tmp_path / "slpn_plus")
    assert status == 1 and "slpn calibrate" in printed
    status, printed = slpn("annotate", tmp_path / "slpn_plus", tmp_path / "texts.txt", "-o", "-")
    assert status == 0 and "drift cannot be checked" in printed


def findings(printed):
    return [line for line in printed.splitlines() if "in calibration" in line]


def test_a_run_that_was_stopped_reports_on_all_its_files(
    slpn, model, texts, write, tmp_path, monkeypatch
):
    write("in/a.txt", "\n".join(OTHER_TEXTS[:30]))
    write("in/b.txt", "\n".join([*OTHER_TEXTS[30:], *texts[:60]]))
    command = "annotate", model, tmp_path / "in", "-o", tmp_path / "out"
    monkeypatch.setattr(job, "_ROWS_PER_BATCH", 20)
    allowed = iter(range(14))

    def fsync(descriptor):
        if next(allowed, None) is None:
            raise OSError("The disk is full")

    with monkeypatch.context() as full_disk:
        full_disk.setattr(os, "fsync", fsync)
        assert slpn(*command)[0] == 1
    status, resumed = slpn(*command)
    assert status == 0 and "Resuming" in resumed and f"slpn drift {model} {command[-1]}" in resumed
    expected = findings(slpn("drift", model, tmp_path / "out")[1])
    assert expected and findings(resumed) == expected == findings(slpn(*command)[1])


def test_redact_reports_drift_and_quotes_nothing(slpn, covering_model, write, tmp_path):
    source = write("a.txt", "\n".join(OTHER_TEXTS))
    status, printed = slpn("redact", covering_model, source, "-o", tmp_path / "out.txt")
    assert status == 0 and findings(printed) and "slpn drift" in printed
    assert not re.search("osk|voss|levy", printed + (tmp_path / CHECKPOINT).read_text(), re.I)
