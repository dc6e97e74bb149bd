import pickle

import spacy

from slpn_spacy.data.long_runs import LONGEST_RUN, limit_long_runs


def test_only_long_runs_change_and_the_saved_rules_do_not():
    plain, limited = spacy.blank("en").tokenizer, spacy.blank("en").tokenizer
    limit_long_runs(limited)
    text = "(Don't) see https://a.org/b-c, e.g. " + "!" * 20
    for tokenizer in (limited, pickle.loads(pickle.dumps(limited))):
        assert [t.text for t in tokenizer(text)] == [t.text for t in plain(text)]
        run = "!" * LONGEST_RUN + "Osk,Elm"
        assert [t.text for t in tokenizer(run)] == [run[:-4], ",", "Elm"]
        assert tokenizer.url_match("a.org/" + "b" * LONGEST_RUN) is None
    assert limited.to_bytes(exclude=["vocab"]) == plain.to_bytes(exclude=["vocab"])
