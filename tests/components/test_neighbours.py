"""`slpn_ner` beside other components, and over other encoders."""

import pytest
import spacy
from thinc.api import Adam, fix_random_seed

from slpn_spacy import SlpnError
from slpn_spacy.training.calibrating import calibrate
from slpn_spacy.training.examples import to_examples

from ..support import QUERY, same_scores, scored

TRANSFORMER_LISTENER = {
    "@architectures": "spacy-transformers.TransformerListener.v1",
    "pooling": {"@layers": "reduce_mean.v1"},
}
TOK2VEC_LISTENER = {"@architectures": "spacy.Tok2VecListener.v1", "width": 96}


def over(tok2vec, architecture="slpn.Plus.v1"):
    return {"model": {"@architectures": architecture, "tok2vec": tok2vec}}


def add_transformer(nlp, encoder):
    spans = {"@span_getters": "spacy-transformers.strided_spans.v1", "window": 128, "stride": 96}
    nlp.add_pipe("transformer", config={"model": {"name": encoder, "get_spans": spans}})


def train(nlp, split, steps=100, **options):
    fix_random_seed(0)
    examples = list(to_examples(split.train, nlp))
    nlp.initialize(lambda: examples)
    optimizer = Adam(0.001, use_averages=False)
    empty = next(to_examples([type(split.train[0])("")], nlp))
    for step in range(steps):
        start = step * 16 % 544
        nlp.update([empty, *examples[start : start + 16]], sgd=optimizer, **options)
    return calibrate(nlp, nlp.get_pipe("slpn_ner"), split.dev, split.train).proposed.f1


@pytest.fixture(scope="module")
def stock(encoder, split, tmp_path_factory):
    """The stock transformer, shared with the stock `ner`, which is disabled once trained."""
    nlp = spacy.blank("en")
    add_transformer(nlp, encoder)
    nlp.add_pipe("slpn_ner", config=over(TRANSFORMER_LISTENER))
    parser = {"@architectures": "spacy.TransitionBasedParser.v2", "tok2vec": TRANSFORMER_LISTENER}
    parser |= {"state_type": "ner", "extra_state_tokens": False, "hidden_width": 16}
    nlp.add_pipe("ner", config={"model": parser | {"maxout_pieces": 2, "use_upper": False}})
    assert train(nlp, split) > 0.5
    nlp.disable_pipe("ner")
    folder = tmp_path_factory.mktemp("stock")
    nlp.to_disk(folder)
    return folder


def test_stock_transformer_copes_with_empty_and_odd_text(stock):
    nlp = spacy.load(stock)
    docs = list(nlp.pipe(["", QUERY, " \n", f"\u200b \ufffd 😀 東京 {QUERY}"]))
    assert scored(docs[1]) == same_scores(scored(nlp(QUERY)))
    assert docs[3].ents and not nlp("").ents


def test_missing_encoder_and_dropped_tokens_name_the_fix(stock):
    with pytest.raises(SlpnError, match="do not disable"):
        spacy.load(stock, disable=["transformer"])(QUERY)
    with pytest.raises(SlpnError, match="`window`"):
        spacy.load(stock)("qzxvkwqzx " * 120)


def test_replace_listeners(stock):
    nlp = spacy.load(stock)
    before = scored(nlp(QUERY))
    nlp.replace_listeners("transformer", "slpn_ner", ["model.tok2vec"])
    nlp.remove_pipe("transformer")
    assert scored(nlp(QUERY)) == same_scores(before)


def test_frozen_transformer(encoder, split):
    nlp = spacy.blank("en")
    add_transformer(nlp, encoder)
    nlp.add_pipe("slpn_ner", config=over(TRANSFORMER_LISTENER))
    assert train(nlp, split, exclude=["transformer"], annotates=["transformer"]) > 0.1


def test_tok2vec_listener_in_another_language(split):
    nlp = spacy.blank("de")
    nlp.add_pipe("tok2vec")
    nlp.add_pipe("slpn_ner", config=over(TOK2VEC_LISTENER))
    assert train(nlp, split) > 0.5


def test_dropout_over_a_listener_is_refused():
    with pytest.raises(SlpnError, match="only once"):
        spacy.blank("en").add_pipe("slpn_ner", config=over(TOK2VEC_LISTENER, "slpn.Dropout.v1"))


def test_our_encoder_serves_the_stock_ner(encoder, split):
    nlp = spacy.blank("en")
    ours = {"@architectures": "slpn.Encoder.v1", "name": encoder}
    nlp.add_pipe("tok2vec", config={"model": ours})
    nlp.add_pipe("slpn_ner", config=over(TOK2VEC_LISTENER | {"width": 48}))
    assert train(nlp, split) > 0.5


def test_an_earlier_ruler_is_kept_and_the_rest_predicted(nlp):
    nlp.add_pipe("entity_ruler", first=True).add_patterns(
        [{"label": "FOOD", "pattern": "thai place"}]
    )
    ruled, predicted = nlp(QUERY).ents
    assert (ruled.text, ruled._.confidence, ruled._.needs_review) == ("thai place", None, None)
    assert (predicted.text, predicted._.confidence > 0) == ("near the harbour", True)


def test_a_later_ruler_voids_the_confidence(nlp):
    ruler = nlp.add_pipe("entity_ruler", config={"overwrite_ents": True})
    ruler.add_patterns([{"label": "FOOD", "pattern": "thai"}])
    assert [entity._.confidence is None for entity in nlp(QUERY).ents] == [True, False]


def test_a_second_component_overwrites_nothing(nlp, model):
    before = nlp(QUERY)
    other = spacy.load(model, config={"components.slpn_ner.spans_prefix": "other"})
    nlp.add_pipe("slpn_ner", name="second", source=other)
    doc = nlp(QUERY)
    assert scored(doc) == scored(before)
    assert set(doc.spans) == {"slpn_unknown", "slpn_missed", "other_unknown", "other_missed"}
