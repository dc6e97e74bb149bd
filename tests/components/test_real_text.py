"""Pipelines on text with mark-up, capitals and lines."""

import random

import pytest
import spacy

from slpn_spacy.data.records import Entity, Record
from slpn_spacy.training.loop import ENCODER, train_pipeline

from ..support import QUERY, ROOT, SAMPLE, same_scores, scored, tiny_config


def test_marked_up_names_score_as_plain_ones(nlp):
    marked = "## find me a **thai**[1] place <i>[near the harbour](https://example.org/a)</i>"
    assert scored(nlp(marked)) == same_scores(scored(nlp(QUERY)))


def test_no_entity_crosses_a_bar(nlp):
    assert not [e for e in nlp("find me a thai place near the|harbour").ents if "|" in e.text]


def test_a_name_hidden_by_another_tokenizer_raises_the_uncertainty(nlp):
    text = "find me a x|thai|y place"
    ours = nlp(text)
    nlp.tokenizer = spacy.blank("en").tokenizer
    assert nlp(text)._.uncertainty >= 0.5 and "thai" in [token.text for token in ours]


def test_sentences_that_an_earlier_component_set_are_read_apart(nlp):
    doc = nlp.make_doc(f"{QUERY} {QUERY}")
    doc[len(doc) // 2].is_sent_start = True
    assert scored(nlp(doc)) == same_scores(scored(nlp(QUERY)) * 2)


def sentences(count, name):
    generator, words = random.Random(0), ["thai", "place", "harbour", "find", "near", "me"]
    for _ in range(count):
        before, after = (" ".join(generator.choices(words, k=4)) for _ in range(2))
        middle = name(generator.choice(words))
        start = len(before) + 1
        yield Record(f"{before} {middle} {after}", [Entity(start, start + len(middle), "X")])


@pytest.mark.parametrize("name", [str.title, lambda word: f"[{len(word)}]"], ids=["case", "marks"])
def test_entities_known_only_by_case_or_made_of_marks_are_learned(name, encoder, tmp_path):
    records = list(sentences(260, name))
    config = tiny_config("slpn_plus", encoder)
    train_pipeline(config, records[:200], records[200:], steps=120).to_disk(tmp_path)
    for precision in ("int8", "float32"):
        nlp = spacy.load(tmp_path, config={f"{ENCODER}.precision": precision})
        doc = nlp(f"find me near me {name('thai')} place near me")
        assert [entity.text for entity in doc.ents] == [name("thai")]


def test_capitals_change_nothing_if_training_had_none(encoder, split):
    train = [record for record in split.train if record.text.islower()]
    nlp = train_pipeline(tiny_config("slpn_plus", encoder), train, split.dev, steps=60)
    found = [
        [row[1:] for row in scored(nlp(text))]
        for text in (QUERY, "find me a THAI place near the Harbour")
    ]
    assert found[0] and found[0] == same_scores(found[1])


def test_an_edited_config_keeps_its_language_and_seed(slpn, encoder, write, tmp_path):
    text = (ROOT / "configs/softmax.cfg").read_text(encoding="utf-8")
    config = write("mine.cfg", text.replace('"en"', '"zh"').replace("seed = 0", "seed = 7"))
    options = ["--method", config, "--encoder", encoder, "--steps", 1, "-o", tmp_path / "out"]
    status, printed = slpn("train", SAMPLE, *options)
    assert status == 0, printed
    nlp = spacy.load(tmp_path / "out")
    assert (nlp.lang, nlp.config["system"]["seed"], len(nlp("東京都"))) == ("zh", 7, 3)
