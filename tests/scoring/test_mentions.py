import numpy as np
import spacy

from slpn_spacy.scoring.mentions import pool_mentions
from slpn_spacy.text.words import Words

SURE, UNSURE, OUTSIDE = [0, 0, 0, 0, 12.0], [2.0, -5, -5, -5, 0], [12.0, 0, 0, 0, 0]


def pooled(texts, scores):
    return pool_mentions(np.array(scores), Words(list(spacy.blank("en").pipe(texts))), 8.0)


def test_a_sure_mention_tips_an_unsure_one_in_its_own_document_alone():
    scores = [SURE, OUTSIDE, UNSURE]
    assert pooled(["Osk met osk"], scores).argmax(axis=1).tolist() == [4, 0, 4]
    assert pooled(["Osk met", "Osk"], scores).tolist() == scores


def test_repeating_a_mention_makes_it_no_surer():
    np.testing.assert_allclose(pooled(["Osk " * 50], [UNSURE] * 50), [UNSURE] * 50, atol=1e-9)
