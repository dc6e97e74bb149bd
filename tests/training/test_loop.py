import numpy as np
import pytest
import spacy
import torch
from spacy.cli import app as spacy_cli
from spacy.cli.train import train as spacy_train
from spacy.tokens import Doc
from spacy.training import Example
from typer.testing import CliRunner

from slpn_spacy import SlpnError
from slpn_spacy.components.encoder import own_encoder
from slpn_spacy.components.gold import gold_tags
from slpn_spacy.data.formats import docbin
from slpn_spacy.data.records import MEASURES, SCORES, Entity, Record
from slpn_spacy.text.words import Words
from slpn_spacy.training.distilling import distil
from slpn_spacy.training.examples import batch_by_length, split_long, to_examples
from slpn_spacy.training.loop import ENCODER, train_pipeline
from slpn_spacy.training.optimizer import build_adamw

from ..support import METHODS, QUERY, ROOT, scored, tiny_config

WITHOUT = {"softmax": {"alpha", "vacuity", "dissonance", "epistemic"}}
WITHOUT["dropout"] = {"alpha", "vacuity", "dissonance"}


@pytest.mark.parametrize("method", METHODS)
def test_each_method_learns_saves_and_gives_its_scores(method, encoder, split, tmp_path):
    nlp = train_pipeline(tiny_config(method, encoder), split.train, split.dev, steps=300)
    assert nlp.meta["performance"]["ents_f"] > (0.2 if method == "slpn_no_softplus" else 0.5)
    nlp.to_disk(tmp_path)
    doc = spacy.load(tmp_path)(QUERY)
    assert scored(doc) == scored(nlp(QUERY))
    assert {name for name in SCORES if doc.ents[0]._.get(name) is None} == WITHOUT.get(
        method, set()
    )
    assert "slpn_plus" in method or not nlp("qzx wvk after midnight").spans["slpn_unknown"]


@pytest.mark.parametrize(
    ("method", "ready"), [("slpn", {"alpha", *MEASURES}), ("slpn_plus", set())]
)
def test_plain_spacy_train_then_calibrate(method, ready, encoder, split, tmp_path, slpn):
    overrides = {
        f"{ENCODER}.name": encoder,
        "training.max_steps": 100,
        "training.eval_frequency": 100,
    }
    overrides["training.optimizer.learn_rate.peak"] = 0.002
    for name in ("train", "dev"):
        (tmp_path / f"{name}.spacy").write_bytes(docbin.write(getattr(split, name), "en"))
        overrides[f"paths.{name}"] = str(tmp_path / f"{name}.spacy")
    spacy_train(ROOT / f"configs/{method}.cfg", tmp_path / "out", overrides=overrides)
    doc = spacy.load(tmp_path / "out/model-best")(QUERY)
    assert {name for name in SCORES if doc.ents[0]._.get(name) is not None} == ready | {
        "needs_review"
    }
    assert doc._.uncertainty is None
    assert (
        slpn(
            "calibrate",
            tmp_path / "out/model-best",
            tmp_path / "dev.spacy",
            "-o",
            tmp_path / "done",
        )[0]
        == 0
    )
    assert None not in [spacy.load(tmp_path / "done")(QUERY).ents[0]._.get(name) for name in SCORES]


@pytest.mark.parametrize("method", ["slpn", "slpn_plus", "slpn_plus_shared"])
def test_spacy_debug_takes_the_configs(method, encoder, split, tmp_path):
    path, data = tmp_path / "config.cfg", tmp_path / "data.spacy"
    data.write_bytes(docbin.write(split.train, "en"))
    tiny_config(method, encoder, **{"paths.train": str(data), "paths.dev": str(data)}).to_disk(path)
    for command in (["data", str(path)], ["model", str(path), "slpn_ner"]):
        result = CliRunner().invoke(spacy_cli, ["debug", *command])
        assert result.exit_code == 0, (result.exception, result.output)


def test_a_finished_pipeline_trains_further_and_forgets_its_calibration(nlp):
    assert nlp(QUERY).ents[0].label_ == "Cuisine"
    example = Example.from_dict(nlp.make_doc(QUERY), {"entities": [(10, 14, "Dish")]})
    optimizer = nlp.resume_training()
    for _ in range(60):
        nlp.update([example], sgd=optimizer)
    assert scored(nlp(QUERY)) == [("thai", "Dish", None, None, None)]
    with pytest.raises(SlpnError, match="'NEW'"):
        nlp.update([Example.from_dict(nlp.make_doc("a"), {"entities": [(0, 1, "NEW")]})])


def test_unannotated_and_misaligned_tokens_are_missing_not_outside():
    nlp = spacy.blank("en")
    partial = Example.from_dict(nlp.make_doc("a  b c"), {"entities": ["U-X", "O", None, "O"]})
    reference = Doc(nlp.vocab, ["de", "f", "g"], [False, True, False], ents=["B-X", "O", "O"])
    examples = [
        partial,
        Example(nlp.make_doc("def g"), reference),
        Example.from_dict(nlp.make_doc("h"), {}),
    ]
    tags = gold_tags(examples, Words([eg.predicted for eg in examples]), ["X"]).tags
    assert tags.tolist() == [4, -1, 0, -1, 0, -1]


def test_long_documents_lose_nothing():
    nlp = spacy.blank("en")
    sentence = "We met in Osk . Elm and left . "
    entities = [Entity(i * len(sentence) + 10, i * len(sentence) + 19, "X") for i in range(300)]
    parts = split_long([Record(sentence * 300, entities, unannotated=[(0, 2)])], nlp)
    assert "".join(part.text for part in parts) == sentence * 300
    assert [p.text[e.start : e.end] for p in parts for e in p.entities] == ["Osk . Elm"] * 300
    assert parts[0].unannotated == [(0, 2)]
    examples = list(to_examples([*parts, Record("word " * 5000)], nlp))
    assert sum(map(len, batch_by_length(size=32)(examples))) == len(examples)


def test_fused_adamw_matches_pytorch():
    random = np.random.default_rng(0)
    weights = random.normal(size=20).astype("f")
    reference = torch.nn.Parameter(torch.tensor(weights))
    ours, theirs = build_adamw(learn_rate=0.01), torch.optim.AdamW([reference], lr=0.03)
    for gradient in random.normal(size=(5, 20)).astype("f"):
        reference.grad = torch.tensor(gradient)
        torch.nn.utils.clip_grad_norm_([reference], 1.0)
        theirs.step()
        weights, _ = ours((0, "W"), weights, gradient, lr_scale=3.0)
    np.testing.assert_allclose(weights, reference.detach(), atol=1e-5)


def test_fast_keeps_half_the_layers(slpn, encoder, split, write_records, tmp_path):
    data, output = write_records("train.jsonl", split.train), tmp_path / "fast"
    options = ["-o", output, "--encoder", encoder, "--steps", 100, "--learn-rate", 0.002, "--fast"]
    assert slpn("train", data, *options)[0] == 0
    nlp = spacy.load(output)
    saved = own_encoder(nlp.get_pipe("slpn_ner").model.get_ref("tok2vec"))
    assert saved.layers == saved.cfg["config"]["num_hidden_layers"] == 1
    assert nlp.meta["performance"]["ents_f"] > 0.5 and nlp(QUERY).ents[0]._.confidence > 0
    assert "own encoder" in slpn("train", data, *options, "--method", "slpn_plus_shared")[1]


def test_distilling_keeps_the_vectors_near_the_teachers(model, split, texts, monkeypatch):
    def distance(weight):
        monkeypatch.setattr("slpn_spacy.components.model._TEACHER_WEIGHT", weight)
        nlp = spacy.load(model, config={"training.max_steps": 40})
        layer, docs = nlp.get_pipe("slpn_ner").model.get_ref("tok2vec"), [*map(nlp.make_doc, texts)]
        before = np.concatenate(layer.predict(docs))
        distil(nlp, split.train)
        return np.square(np.concatenate(layer.predict(docs)) - before).mean()

    assert distance(5.0) < 0.75 * distance(0.0)
