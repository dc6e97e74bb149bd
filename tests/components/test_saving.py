import json
import shutil
import subprocess
import sys

import pytest
import spacy
from spacy.tokens import DocBin

from slpn_spacy import SlpnError, register_extensions

from ..support import QUERY, ROOT, scored

STORED = ROOT / "tests/stored"


def python(code, *arguments):
    command = [sys.executable, "-c", code, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=240, check=False)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_disk_and_bytes_keep_every_score(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    from_bytes = spacy.util.load_model_from_config(nlp.config).from_bytes(nlp.to_bytes())
    assert scored(spacy.load(tmp_path)(QUERY)) == scored(from_bytes(QUERY)) == scored(nlp(QUERY))


def test_no_training_word_is_saved(model):
    assert "brindlewick" not in (model / "vocab/strings.json").read_text(encoding="utf-8")


def test_docbin_in_a_new_process(nlp, tmp_path):
    doc = nlp(QUERY)
    DocBin(docs=[doc], store_user_data=True).to_disk(tmp_path / "a.spacy")
    code = """import json, sys, spacy, slpn_spacy
slpn_spacy.register_extensions()
docs = spacy.tokens.DocBin(store_user_data=True).from_disk(sys.argv[1])
(doc,) = docs.get_docs(spacy.blank("en").vocab)
print(json.dumps([doc._.uncertainty, [[e._.confidence, e._.alpha] for e in doc.ents]]))"""
    expected = [doc._.uncertainty, [[e._.confidence, e._.alpha] for e in doc.ents]]
    assert python(code, tmp_path / "a.spacy") == expected


@pytest.mark.parametrize(
    ("start", "precision"), [("fork", "auto"), ("spawn", "auto"), ("spawn", "float32")]
)
def test_two_processes_without_importing_the_package(start, precision, model, texts):
    code = """import json, multiprocessing, sys, spacy
multiprocessing.set_start_method(sys.argv[1])
nlp = spacy.load(sys.argv[2], config={"components.slpn_ner.model.tok2vec.precision": sys.argv[3]})
runs = [nlp.pipe(sys.argv[4:], n_process=n, batch_size=50) for n in (1, 2)]
print(json.dumps([[e._.confidence for doc in run for e in doc.ents] for run in runs]))"""
    one, two = python(code, start, model, precision, *texts)
    assert one and two == pytest.approx(one, abs=1e-4)


@pytest.mark.parametrize("name", ["cfg", "model", "calibration", "trained_on"])
@pytest.mark.parametrize(
    "damage", [lambda path: path.unlink(), lambda path: path.write_bytes(path.read_bytes()[:-9])]
)
def test_damage_gets_a_clear_error(name, damage, model, tmp_path):
    shutil.copytree(model, tmp_path / "copy")
    damage(tmp_path / "copy/slpn_ner" / name)
    with pytest.raises(SlpnError, match=f"damaged: '{name}'"):
        spacy.load(tmp_path / "copy")


def test_a_newer_format_gets_a_clear_error(model, tmp_path):
    shutil.copytree(model, tmp_path / "copy")
    (tmp_path / "copy/slpn_ner/cfg").write_text('{"format_version": 99}')
    with pytest.raises(SlpnError, match=r"version 99.*Upgrade"):
        spacy.load(tmp_path / "copy")


@pytest.mark.parametrize("archive", sorted(STORED.glob("*.zip")), ids=lambda path: path.stem)
def test_what_each_format_version_stored_still_opens(archive, tmp_path, slpn):
    """Never regenerate these archives. A new format version adds one."""
    register_extensions()
    shutil.unpack_archive(archive, tmp_path)
    stored = DocBin(store_user_data=True).from_disk(tmp_path / "docs.spacy")
    expected = json.loads((tmp_path / "expected.json").read_text())
    for (method, rows), doc in zip(
        expected.items(), stored.get_docs(spacy.blank("en").vocab), strict=True
    ):
        assert list(map(list, scored(doc))) == rows
        again = spacy.load(tmp_path / method)(doc.text)
        # Vacuity can be tiny, so the tolerance is relative. It allows for another processor.
        for new, old in zip(scored(again), rows, strict=True):
            assert [*new[:2], new[2:]] == [*old[:2], pytest.approx(old[2:], rel=0.02)]
        assert [e._.needs_review for e in again.ents] == [e._.needs_review for e in doc.ents]
        assert again._.uncertainty == pytest.approx(doc._.uncertainty, rel=0.02)
    assert slpn("review", tmp_path / "annotated.jsonl", "-o", tmp_path / "queue.html")[0] == 0
