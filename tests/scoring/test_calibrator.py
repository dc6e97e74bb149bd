import numpy as np
from scipy.special import expit

from slpn_spacy.scoring.calibrator import Calibrator
from slpn_spacy.scoring.candidates import Features


def test_calibrator_recovers_the_truth_under_a_ceiling():
    random = np.random.default_rng(0)
    features = Features(
        random.normal(0, 3, (9000, 1)), random.normal(size=(9000, 1)), random.uniform(0.5, 1, 9000)
    )
    truth = features.ceiling * expit(0.5 * features.rising[:, 0] - features.free[:, 0] + 1)
    confidence = Calibrator.fit(features, random.random(9000) < truth)(features)
    assert np.abs(confidence - truth).mean() < 0.015
    assert (confidence <= features.ceiling).all()
