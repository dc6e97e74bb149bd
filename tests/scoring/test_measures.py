import math

import numpy as np
import pytest

from slpn_spacy.scoring.measures import dirichlet_measures, sampling_measures


def test_worked_values():
    # Beliefs 0.4, 0.2 and 0.1. Balances 2/3, 2/5 and 2/3.
    dissonance = (
        0.4 * (0.2 * 2 / 3 + 0.1 * 2 / 5) / 0.3
        + 0.2 * (0.4 * 2 / 3 + 0.1 * 2 / 3) / 0.5
        + 0.1 * (0.4 * 2 / 5 + 0.2 * 2 / 3) / 0.6
    )
    entropy = -sum(p * math.log(p) for p in (0.5, 0.3, 0.2))
    measures = {k: v[0] for k, v in dirichlet_measures(np.array([[5.0, 3.0, 2.0]])).items()}
    assert measures == pytest.approx(
        {
            "vacuity": 0.3,
            "epistemic": 0.1,
            "aleatoric": 2,
            "entropy": entropy,
            "dissonance": dissonance,
        }
    )


def test_no_evidence_and_no_conflict_have_no_dissonance():
    measures = dirichlet_measures(np.array([[1.0, 1.0], [9.0, 1.0]]))
    assert measures["dissonance"].tolist() == [0, 0]
    assert measures["vacuity"].tolist() == [1, 0.2]


def test_passes_that_disagree_are_epistemic():
    measures = sampling_measures(np.array([[[1.0, 0.0], [0.0, 1.0]], [[0.5, 0.5], [0.5, 0.5]]]))
    assert measures["epistemic"].tolist() == pytest.approx([math.log(2), 0])
    assert measures["aleatoric"].tolist() == pytest.approx([0, math.log(2)])


def test_dissonance_over_many_classes_follows_the_formula():
    alpha = 1 + np.random.default_rng(0).gamma(0.1, 50, size=(9, 100))
    for row, value in zip(alpha, dirichlet_measures(alpha)["dissonance"], strict=True):
        beliefs, expected = (row - 1) / row.sum(), 0
        for k in np.flatnonzero(beliefs):
            others = np.delete(beliefs, k)
            balance = 1 - abs(others - beliefs[k]) / (others + beliefs[k])
            expected += beliefs[k] * (others @ balance) / others.sum()
        assert value == pytest.approx(expected)
