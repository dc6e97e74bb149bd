import json
import random
import shutil
from dataclasses import replace

import pytest
import spacy
import torch
from spacy.tokens import Span
from transformers import AutoConfig, AutoModelForTokenClassification, AutoTokenizer

from slpn_spacy import SlpnError, render
from slpn_spacy.components.given_spans import doc_with_spans
from slpn_spacy.components.loading import find_component
from slpn_spacy.components.predict import predict_records
from slpn_spacy.data.documents import joined
from slpn_spacy.data.records import Entity, Record
from slpn_spacy.evaluation.comparison import compare
from slpn_spacy.training.adopting import Adoption, adopt
from slpn_spacy.training.sources import source_pipeline

from ..support import QUERY, read_jsonl, same_scores, scored

RENAME = "FOOD=Dish,STYLE=Cuisine"


def rules(split):
    """A source with names of its own, no idea of locations, and some rules that are wrong."""
    names = {"Dish": "FOOD", "Cuisine": "STYLE", "Name": "Name"}
    found = {r.text[e.start : e.end]: e.label for r in split.train for e in r.entities}
    patterns = {text: names[label] for text, label in found.items() if label in names}
    patterns |= {"place": "FOOD", "good": "STYLE", "find": "VERB"}
    nlp = spacy.blank("en")
    ruler = nlp.add_pipe("entity_ruler")
    ruler.add_patterns([{"label": v, "pattern": k, "id": "rule"} for k, v in patterns.items()])
    nlp.add_pipe("sentencizer")
    return nlp


@pytest.fixture(scope="module")
def known_test(split):
    return [r for r in split.test if all(e.label not in ("Price", "Hours") for e in r.entities)]


@pytest.fixture(scope="module")
def adopted(split, encoder, tmp_path_factory):
    nlp, folder = rules(split), tmp_path_factory.mktemp("adopted")
    rename = dict(pair.split("=") for pair in RENAME.split(","))
    adopt(nlp, split.train, None, Adoption(rename, target_recall=0.8, encoder=encoder))
    nlp.to_disk(folder)
    return folder


def metrics(nlp, records, given=None):
    return compare(records, {"": predict_records(nlp, records, given)}).metrics["models"][0]


def test_entities_are_renamed_and_scored_and_otherwise_unchanged(adopted, split, texts):
    nlp = spacy.load(adopted)
    assert nlp.pipe_names == ["entity_ruler", "sentencizer", "slpn_scorer"]
    for ours, theirs in zip(nlp.pipe(texts), rules(split).pipe(texts), strict=True):
        assert [(e.start, e.end, e.id_) for e in ours.ents] == [
            (e.start, e.end, "rule") for e in theirs.ents
        ]
    doc = nlp(QUERY)
    verb, thai, place = doc.ents
    assert [e.label_ for e in doc.ents] == ["VERB", "Cuisine", "Dish"]
    assert (verb._.confidence, verb._.alpha, verb._.needs_review) == (None, None, True)
    assert thai._.confidence > 0.8 > 0.2 > place._.confidence and place._.needs_review
    assert set(thai._.alpha) == set(nlp.get_pipe("slpn_scorer").labels) and 0 < thai._.vacuity < 1
    assert ("near the harbour", "Location") in [
        (s.text, s.label_) for s in doc.spans["slpn_missed"]
    ]
    assert doc.spans["slpn_cover"][-1].text.endswith("near the harbour") and doc._.uncertainty > 1
    assert "VERB" in render(doc) and not nlp("").ents
    assert "uptown" not in spacy.load(adopted).vocab.strings


def test_confidence_finds_the_errors_and_correcting_mends_them(adopted, known_test):
    plain = metrics(spacy.load(adopted), known_test)
    nlp = spacy.load(adopted, config={"components.slpn_scorer.correct": True})
    assert plain["confidence"]["error"]["auroc"] > 0.9
    assert (
        metrics(nlp, known_test)["schemes"]["strict"]["f1"] > plain["schemes"]["strict"]["f1"] + 0.1
    )
    assert [(e.text, e.label_, e.id_) for e in nlp(QUERY).ents] == [
        ("find", "VERB", "rule"),
        ("thai", "Cuisine", "rule"),
        ("near the harbour", "Location", ""),
    ]


def test_batch_mates_a_second_run_and_spacys_training_change_nothing(adopted, texts):
    nlp = spacy.load(adopted)
    batch = ["", *texts[:30], " .\n".join(texts), "\n"]
    for text, doc in zip(batch, nlp.pipe(batch), strict=True):
        assert scored(doc) == same_scores(scored(nlp(text)))
    before = scored(nlp(QUERY))
    nlp.update([spacy.training.Example.from_dict(nlp.make_doc(QUERY), {})])
    assert scored(nlp(nlp(QUERY))) == before


def test_an_entity_with_a_ragged_edge_is_doubted_but_kept(adopted):
    scorer = find_component(nlp := spacy.load(adopted))
    doc = nlp.make_doc("find me a thai\n\nplace")
    doc.ents = [Span(doc, 3, 5, "Cuisine")]
    (entity,) = scorer(doc).ents
    assert entity.text == "thai\n\n" and entity._.confidence < 0.5


def test_the_other_commands_take_it(adopted, slpn, split, write, write_records, tmp_path):
    dev, rows = write_records("dev.jsonl", split.dev), tmp_path / "rows.jsonl"
    assert slpn("annotate", adopted, write("a.txt", QUERY), "-o", rows)[0] == 0
    assert [span["needs_review"] for span in read_jsonl(rows)[0]["spans"]] == [True, False, True]
    assert slpn("review", rows, "-o", tmp_path / "queue.html")[0] == 0
    assert slpn("evaluate", dev, "--model", adopted)[0] == 0
    assert slpn("calibrate", adopted, dev, "-o", tmp_path / "new")[0] == 0
    seen = write_records("train.jsonl", split.train)
    assert "trained on this text" in slpn("calibrate", adopted, seen, "-o", tmp_path / "new")[1]
    assert "adopted already" in slpn("adopt", adopted, seen, "-o", tmp_path / "again")[1]


@pytest.fixture
def run_adopt(slpn, split, encoder, write_records, tmp_path):
    def run_adopt(source, *options, records=split.train[:200]):
        labelled = write_records("labelled.jsonl", records)
        return slpn(
            "adopt", source, labelled, "-o", tmp_path / "out", "--encoder", encoder, *options
        )

    return run_adopt


def test_labels_that_differ_are_shown_with_a_rename(run_adopt, split, tmp_path):
    rules(split).to_disk(tmp_path / "rules")
    status, printed = run_adopt(tmp_path / "rules")
    assert status == 0 and "FOOD, Name, STYLE, VERB" in printed and "Cuisine, Dish" in printed
    assert f"--rename {RENAME}" in printed and "--correct would make F1" in printed
    others = [replace(r, entities=[e for e in r.entities if e.label == "Dish"]) for r in split.dev]
    for options, records, message in [
        ([], others, "No label is shared"),
        (["--rename", "FOD=Dish"], split.dev, "'FOD'"),
        (["--rename", "FOOD"], split.dev, "Cannot rename"),
        (["--rename", RENAME], [Record("thai", [Entity(0, 4, "Cuisine")])], "too few"),
    ]:
        status, printed = run_adopt(tmp_path / "rules", *options, records=records)
        assert status == 1 and message in printed


def guesses(records, seed):
    """A fifth of the labels are wrong, and the source's own score half knows it."""
    generator = random.Random(seed)

    def guess(entity):
        wrong = generator.random() < 0.2
        label = ("Name" if entity.label == "Dish" else "Dish") if wrong else entity.label
        return Entity(
            *entity.range, label, {"confidence": generator.uniform(0.4, 0.8 if wrong else 1)}
        )

    return [replace(record, entities=list(map(guess, record.entities))) for record in records]


def test_a_file_of_predictions(run_adopt, slpn, split, known_test, write, write_records, tmp_path):
    def written(name, records):
        rows = [
            {
                "text": r.text,
                "spans": [
                    {"start": a, "end": b, "label": c, "score": d["confidence"]}
                    for a, b, c, d in r.entities
                ],
            }
            for r in records
        ]
        return write(name, rows)

    assert run_adopt(written("own.jsonl", guesses(split.train[:200], 0)))[0] == 0
    nlp = spacy.load(tmp_path / "out")
    assert metrics(nlp, known_test, guesses(known_test, 1))["confidence"]["error"]["auroc"] > 0.9
    calibrate = [
        "calibrate",
        tmp_path / "out",
        write_records("dev.jsonl", split.dev),
        "-o",
        tmp_path / "new",
    ]
    assert "--predictions" in slpn(*calibrate)[1]
    assert slpn(*calibrate, "--predictions", written("more.jsonl", guesses(split.dev, 2)))[0] == 0
    with pytest.raises(SlpnError, match="overlap"):
        doc_with_spans(nlp, Record("thai food", [Entity(0, 4, "Dish"), Entity(0, 9, "Dish")]))
    assert "differs" in run_adopt(written("other.jsonl", guesses(split.dev, 0)))[1]


def save_classifier(folder, encoder, kind, tags=("O", "B-Dish", "I-Dish", "B-Name", "I-Name")):
    tokenizer = AutoTokenizer.from_pretrained(encoder)
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
    ids = dict.fromkeys(
        ("pad_token_id", "bos_token_id", "eos_token_id", "cls_token_id", "sep_token_id"), 0
    )
    config = AutoConfig.for_model(
        kind, vocab_size=len(tokenizer), id2label=dict(enumerate(tags)), **sizes, **ids
    )
    torch.manual_seed(0)
    model = AutoModelForTokenClassification.from_config(config).eval()
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return model, tokenizer


@pytest.mark.parametrize("kind", ["bert", "modernbert"])
def test_a_token_classifier_tags_as_the_library_does(kind, encoder, tmp_path):
    model, tokenizer = save_classifier(tmp_path / "hf", encoder, kind, ("O", "S-A", "S-B"))
    words = [*QUERY.split(), "qzx"]
    pieces = tokenizer(words, is_split_into_words=True, return_tensors="pt")
    tags = model(pieces.input_ids).logits[0].argmax(dim=1).tolist()
    expected = [["", "A", "B"][tags[pieces.word_ids().index(i)]] for i in range(len(words))]
    source_pipeline(str(tmp_path / "hf"), "en").to_disk(tmp_path / "saved")
    shutil.rmtree(tmp_path / "hf")
    assert [t.ent_type_ for t in spacy.load(tmp_path / "saved")(" ".join(words))] == expected
    assert any(expected)


def test_an_adopted_token_classifier_reads_long_texts_to_their_end(
    run_adopt, encoder, split, tmp_path
):
    save_classifier(tmp_path / "hf", encoder, "bert")
    assert run_adopt(tmp_path / "hf")[0] == 0
    doc = spacy.load(tmp_path / "out")(joined(split.test[:200]).text)
    assert len(doc) > 1000 and doc.ents[-1].end > len(doc) - 30
    assert None not in [entity._.confidence for entity in doc.ents]
    assert not [
        path for path in (tmp_path / "out").rglob("*") if path.suffix in (".pkl", ".pt", ".py")
    ]


def test_what_is_no_token_classifier_is_refused(run_adopt, encoder, tmp_path):
    save_classifier(tmp_path / "unnamed", encoder, "bert", ("LABEL_0", "LABEL_1"))
    save_classifier(tmp_path / "remote", encoder, "bert")
    config = json.loads((tmp_path / "remote/config.json").read_text())
    config |= {"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}
    (tmp_path / "remote/config.json").write_text(json.dumps(config))
    (tmp_path / "remote/own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    for source, message in [
        (encoder, "not a trained token classifier"),
        (tmp_path / "unnamed", "id2label"),
        (tmp_path / "remote", "custom code"),
        (tmp_path / "absent", "no file of predictions"),
    ]:
        status, printed = run_adopt(source)
        assert status == 1 and message in printed
    assert not (tmp_path / "ran").exists() and not (tmp_path / "out").exists()
