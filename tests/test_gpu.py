"""What runs on a GPU gives what the CPU gives. Skipped where there is none."""

from contextlib import contextmanager

import pytest
import spacy
import torch
from thinc.api import require_cpu
from thinc.compat import has_cupy_gpu
from transformers import AutoModelForTokenClassification, AutoTokenizer

from slpn_spacy.components.loading import use_gpu
from slpn_spacy.training.loop import train_pipeline

from .support import METHODS, read_jsonl, tiny_config

pytestmark = pytest.mark.skipif(
    not (has_cupy_gpu and torch.cuda.is_available()), reason="It needs a GPU and CuPy"
)


@contextmanager
def on_gpu():
    """Fails unless the GPU did some work."""
    use_gpu(0)
    before = torch.cuda.memory_stats().get("allocation.all.allocated", 0)
    try:
        yield
    finally:
        require_cpu()
    assert torch.cuda.memory_stats()["allocation.all.allocated"] > before


def confidences(folder, texts):
    docs = spacy.load(folder).pipe([*texts, "", ". ".join(texts * 10)])
    return {
        (number, e.start, e.end, e.label_): e._.confidence
        for number, doc in enumerate(docs)
        for e in doc.ents
    }


def assert_both_agree(folder, texts):
    with on_gpu():
        found = confidences(folder, texts)
    wanted = confidences(folder, texts)
    close = [key for key in wanted if found.get(key) == pytest.approx(wanted[key], abs=0.03)]
    assert len(close) > 0.97 * max(len(found), len(wanted))


@pytest.mark.parametrize("method", METHODS)
def test_each_method_learns_there_and_predicts_on_both(method, encoder, split, texts, tmp_path):
    with on_gpu():
        nlp = train_pipeline(tiny_config(method, encoder), split.train, split.dev, steps=300)
        nlp.to_disk(tmp_path)
    assert nlp.meta["performance"]["ents_f"] > (0.2 if method == "slpn_no_softplus" else 0.5)
    assert_both_agree(tmp_path, texts)


@pytest.mark.parametrize("way", ["--fast", "--from"])
def test_distilling_and_going_on(way, slpn, model, encoder, split, texts, write_records, tmp_path):
    data, output = write_records("train.jsonl", split.train + split.test), tmp_path / "new"
    start = ["--fast", "--encoder", encoder] if way == "--fast" else ["--from", model]
    with on_gpu():
        options = ["-o", output, "--steps", 200, "--learn-rate", 0.002, "--gpu", 0, *start]
        status, printed = slpn("train", data, *options)
    assert status == 0, printed
    assert spacy.load(output).meta["performance"]["ents_f"] > 0.5
    assert_both_agree(output, texts)


def test_adopting_a_token_classifier(slpn, encoder, split, texts, write_records, tmp_path):
    source, output = tmp_path / "source", tmp_path / "adopted"
    torch.manual_seed(0)
    tags = dict(enumerate(["O", "B-Dish", "B-Cuisine"]))
    AutoModelForTokenClassification.from_pretrained(encoder, id2label=tags).save_pretrained(source)
    AutoTokenizer.from_pretrained(encoder).save_pretrained(source)
    data = write_records("train.jsonl", split.train)
    with on_gpu():
        options = ["-o", output, "--encoder", encoder, "--correct", "--gpu", 0]
        status, printed = slpn("adopt", source, data, *options)
    assert status == 0, printed
    assert_both_agree(output, texts)


def test_a_pipeline_from_the_cpu_annotates_there(slpn, model, texts, write, tmp_path):
    source, output = write("texts.txt", "\n".join(texts)), tmp_path / "out.jsonl"
    with on_gpu():
        assert slpn("annotate", model, source, "-o", output, "--gpu", 0)[0] == 0
    assert [row["text"] for row in read_jsonl(output)] == texts
    assert_both_agree(model, texts)
