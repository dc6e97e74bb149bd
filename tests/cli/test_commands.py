import json
import shutil
import subprocess
import sys

import pytest
import spacy

from slpn_spacy.data.read import read_files

from ..support import QUERY, SAMPLE


def test_convert_counts_labels_and_points_out_case(slpn, write, tmp_path):
    source = write("a b.conll", "Osk\tB-LOC\n\nElm\tB-Loc\n")
    status, printed = slpn("convert", source, "-o", tmp_path / "a.spacy")
    assert status == 0 and "2 sentences" in printed and "LOC and Loc differ only by case" in printed
    assert len(read_files([tmp_path / "a.spacy"])) == 2


def test_bad_input_gives_one_message_and_no_output(slpn, write, tmp_path):
    status, printed = slpn("convert", write("[a].conll", "a\tO\nb\n"), "-o", tmp_path / "a.spacy")
    assert status == 1 and "[a].conll, line 2" in printed and printed.count("\n") == 1
    assert not (tmp_path / "a.spacy").exists()


def test_split_train_evaluate(slpn, encoder, tmp_path):
    assert "Hours" in slpn("split", SAMPLE, "-o", tmp_path, "--leave-out", "Price,Hours")[1]
    model, metrics = tmp_path / "model", tmp_path / "metrics.json"
    options = [
        "--encoder",
        encoder,
        "--steps",
        100,
        "--learn-rate",
        0.002,
        "--target-precision",
        0.999,
    ]
    status, printed = slpn("train", tmp_path / "train.spacy", "-o", model, *options)
    assert status == 0 and "Holding 113 sentences out" in printed
    assert "Every entity will need review" in printed
    assert slpn("evaluate", tmp_path / "test.spacy", "--model", model, "-o", metrics)[0] == 0
    result = json.loads(metrics.read_text())
    assert result["unknown_labels"] == ["Hours", "Price"]
    assert min(result["models"][0]["paper"]["partitions"].values()) > 0
    assert result["models"][0]["paper"]["ood"]["vacuity"]["auroc"] > 0.7


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--method", "slnp"], "no method 'slnp'"),
        (["--encoder", "./no/such/folder"], "./no/such/folder"),
        (["--target-precision", "90"], "between 0 and 1"),
        (["--lang", "zz"], "language 'zz'"),
    ],
)
def test_failed_training_leaves_the_earlier_model(options, message, slpn, model, tmp_path):
    shutil.copytree(model, tmp_path / "model")
    status, printed = slpn("train", SAMPLE, "-o", tmp_path / "model", *options)
    assert status == 1 and message in printed
    assert spacy.load(tmp_path / "model")(QUERY).ents


def test_train_does_not_calibrate_on_its_training_texts(slpn, encoder, tmp_path):
    options = ["--dev", SAMPLE, "--encoder", encoder, "--steps", 5]
    status, printed = slpn("train", SAMPLE, "-o", tmp_path, *options)
    assert status == 0 and "also in train" in printed and "Holding 160" in printed


def test_train_will_not_replace_other_files(slpn, write, tmp_path):
    notes = write("notes.txt", "keep me")
    status, printed = slpn("train", SAMPLE, "-o", tmp_path)
    assert status == 1 and "notes.txt" in printed and notes.exists()


def test_evaluate_takes_a_pipeline_without_scores(slpn, write, tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "LOC", "pattern": "Osk"}])
    nlp.to_disk(tmp_path / "rules")
    gold = write("gold.conll", "in O\nOsk B-LOC\n\nnothing O\n")
    assert slpn("evaluate", gold, "--model", tmp_path / "rules", "-o", tmp_path / "m.json")[0] == 0
    (entry,) = json.loads((tmp_path / "m.json").read_text())["models"]
    assert (entry["schemes"]["strict"]["f1"], entry["confidence"]) == (1, None)


def test_scoring_files_imports_no_torch_and_needs_no_utf8_locale(write):
    gold = write("gold.conll", "Ålvik B-Städte\n")
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "slpn_spacy",
        "evaluate",
        gold,
        "--predictions",
        gold,
    ]
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = subprocess.run(command, capture_output=True, text=True, env=ascii_only, check=True)
    assert "100.0" in done.stdout
    assert not [line for line in done.stderr.splitlines() if line.endswith((" torch", " spacy"))]
