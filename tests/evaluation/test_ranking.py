import numpy as np
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

from slpn_spacy.evaluation.ranking import ranking


@pytest.mark.parametrize("levels", [1, 4, 10**6])
def test_areas_match_scikit_learn_with_and_without_ties(levels):
    random = np.random.default_rng(levels)
    positive = random.random(200) < 0.3
    scores = np.floor((random.random(200) + positive / 4) * 0.79 * levels)
    expected = roc_auc_score(positive, scores), average_precision_score(positive, scores)
    assert tuple(ranking(positive, scores).values()) == pytest.approx(expected)
