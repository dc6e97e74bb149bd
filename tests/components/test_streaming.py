import threading

import pytest

from slpn_spacy.components import storage, streaming

from ..support import same_scores, scored


@pytest.fixture(autouse=True)
def many_turns(monkeypatch):
    monkeypatch.setattr(storage, "cores", lambda: 2)
    monkeypatch.setattr(streaming, "_WORDS_PER_TURN", 60)


def test_texts_come_back_in_order_with_the_scores_that_they_get_alone(nlp, texts):
    threads = threading.active_count()
    for text, doc in zip(texts, nlp.pipe(texts, batch_size=50), strict=True):
        assert doc.text == text and scored(doc) == same_scores(scored(nlp(text)))
        assert threading.active_count() == threads


def test_a_failure_reaches_the_error_handler_and_spares_the_other_turns(nlp, texts, monkeypatch):
    pipe = nlp.get_pipe("slpn_ner")
    predict, failed = pipe.predict, []
    monkeypatch.setattr(
        pipe, "predict", lambda docs: 1 / 0 if "bad" in map(str, docs) else predict(docs)
    )
    batch = [*texts[:30], "bad", *texts[30:60]]
    with pytest.raises(ZeroDivisionError):
        list(nlp.pipe(batch))
    nlp.set_error_handler(lambda name, component, docs, error: failed.extend(docs))
    done = list(nlp.pipe(batch))
    assert sorted(map(str, done + failed)) == sorted(batch) and len(failed) < len(done)
