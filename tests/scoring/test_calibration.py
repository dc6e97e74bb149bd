import math

import numpy as np
import pytest
from scipy.special import expit

from slpn_spacy.scoring.calibrator import Calibrator
from slpn_spacy.scoring.candidates import Features
from slpn_spacy.scoring.precision import RISK, PrecisionCurve


def test_calibrator_recovers_the_truth_under_a_ceiling():
    random = np.random.default_rng(0)
    features = Features(
        random.normal(0, 3, (9000, 1)), random.normal(size=(9000, 1)), random.uniform(0.5, 1, 9000)
    )
    truth = features.ceiling * expit(0.5 * features.rising[:, 0] - features.free[:, 0] + 1)
    confidence = Calibrator.fit(features, random.random(9000) < truth)(features)
    assert np.abs(confidence - truth).mean() < 0.015
    assert (confidence <= features.ceiling).all()


@pytest.mark.parametrize("size", [60, 400, 2000])
@pytest.mark.parametrize(("best", "slope"), [(1.0, 0.4), (0.92, 0.1), (0.899, 0.0)])
def test_threshold_keeps_its_promise_in_simulation(size, best, slope):
    """Confidence is uniform, and P(right) falls from `best` as it falls."""
    random = np.random.default_rng(size)
    broken, trials = 0, 1000
    for _ in range(trials):
        confidence = random.random(size)
        correct = random.random(size) < best - slope * (1 - confidence)
        threshold = PrecisionCurve.measure(confidence, correct).threshold(0.9)
        broken += threshold <= 1 and best - slope * (1 - threshold) / 2 < 0.9
    assert broken / trials <= RISK + 2 * math.sqrt(RISK * (1 - RISK) / trials)


def test_threshold_accepts_most_of_what_it_could_despite_an_early_error():
    random = np.random.default_rng(0)
    confidence = random.random(3000)
    correct = random.random(3000) < 1 - 0.4 * (1 - confidence)
    correct[np.argsort(confidence)[-3:]] = False
    assert 0.5 < PrecisionCurve.measure(confidence, correct).threshold(0.9) < 0.62


@pytest.mark.parametrize(("size", "accepts"), [(0, False), (21, False), (22, True)])
def test_a_flawless_dev_set_must_still_be_large_enough(size, accepts):
    curve = PrecisionCurve.measure(np.linspace(0.5, 1, size), np.ones(size, dtype=bool))
    assert math.isfinite(curve.threshold(0.9)) == accepts


@pytest.mark.parametrize(("target", "lowest"), [(0.9, 0.5), (0.3, 0.3)])
def test_a_likely_error_is_not_accepted_however_good_the_model(target, lowest):
    confidence = np.r_[np.linspace(0.01, 0.4, 30), np.linspace(0.95, 1, 970)]
    assert PrecisionCurve.measure(confidence, confidence > 0.5).threshold(target) == lowest
