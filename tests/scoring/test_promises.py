"""Simulations in which names repeat within documents, and errors follow names and documents."""

import math

import numpy as np
import pytest
from scipy.special import ndtr

from slpn_spacy.scoring import bounds
from slpn_spacy.scoring.bounds import RISK, Clusters
from slpn_spacy.scoring.promises import precision_trials, recall_trials

WORLDS = {
    # documents, mentions in each, mentions of a name, and the share of luck due to each
    "independent": (300, 1, 1, 0.0, 0.0),
    "repeated names": (600, 1, 8, 1.0, 0.0),
    "hard documents": (30, 25, 1, 0.0, 0.5),
    "a few long documents": (8, 80, 1, 0.0, 0.2),
    "names in documents": (30, 25, 4, 0.6, 0.4),
}
TRIALS = 500


@pytest.fixture(autouse=True)
def fewer_thresholds(monkeypatch):
    monkeypatch.setattr("slpn_spacy.scoring.promises._PRECISION_STEPS", 5)
    monkeypatch.setattr("slpn_spacy.scoring.promises._RECALL_STEPS", 15)


def mentions(random, world):
    """Their clusters, and each one's luck, which is uniform from 0 to 1."""
    count, length, repeats, by_name, by_document = WORLDS[world]
    documents = np.repeat(np.arange(count), random.integers(1, 2 * length, count))
    size = len(documents)
    names = np.repeat(np.arange(size), random.geometric(1 / repeats, size))[:size]
    shares = np.sqrt([by_name, by_document, max(0, 1 - by_name - by_document)])
    parts = [random.normal(size=size)[names], random.normal(size=count)[documents]]
    return Clusters(names, documents), ndtr(shares @ [*parts, random.normal(size=size)])


def false_precision_claims(world, best, slope):
    """P(right) falls from `best` by `slope` as the rank of the confidence falls."""
    random, false = np.random.default_rng(0), 0
    for _ in range(TRIALS):
        clusters, luck = mentions(random, world)
        depth = random.random(len(luck))[clusters.names]
        confidence = 0.99 - 0.2 * depth
        trials = precision_trials(confidence, luck < best - slope * depth, clusters)
        threshold = trials.promise().accepting(0.9)
        false += threshold < 1 and best - slope * (0.99 - threshold) / 0.2 / 2 < 0.9
    return false / TRIALS


def false_recall_claims(world):
    """An entity's score is its luck, so the true recall at a threshold is 1 less that."""
    random = np.random.default_rng(0)
    samples = (mentions(random, world) for _ in range(TRIALS))
    thresholds = [recall_trials(luck, c).promise().threshold(0.9) for c, luck in samples]
    assert sum(threshold is not None for threshold in thresholds) > TRIALS / 10
    return sum((threshold or 0) > 0.1 for threshold in thresholds) / TRIALS


@pytest.mark.parametrize("world", WORLDS)
@pytest.mark.parametrize(("best", "slope"), [(0.899, 0.0), (0.96, 0.3)])
def test_the_precision_promise_holds(world, best, slope):
    assert false_precision_claims(world, best, slope) <= RISK


@pytest.mark.parametrize("world", WORLDS)
def test_the_recall_promise_holds(world):
    assert false_recall_claims(world) <= RISK


@pytest.mark.parametrize("world", ["repeated names", "hard documents"])
def test_the_simulations_catch_a_bound_that_counts_every_mention(world, monkeypatch):
    monkeypatch.setattr(bounds.Clusters, "effective_size", lambda _, failed: len(failed))
    assert false_precision_claims(world, 0.899, 0.0) > RISK
    assert false_recall_claims(world) > RISK


def apart(size):
    return Clusters(np.arange(size), np.arange(size))


def flawless(clusters):
    size = len(clusters.names)
    return precision_trials(np.linspace(0.95, 1, size), np.ones(size, dtype=bool), clusters)


@pytest.mark.parametrize(
    ("clusters", "accepts"),
    [
        (apart(0), False),
        (apart(22), False),
        (apart(26), True),
        (Clusters(np.zeros(60, dtype=int), np.arange(60)), False),
        (Clusters(np.arange(900), np.zeros(900, dtype=int)), False),
        (Clusters(np.arange(900), np.arange(900) % 2), False),
    ],
)
def test_flawless_entities_must_be_many_and_varied(clusters, accepts):
    assert math.isfinite(flawless(clusters).promise().accepting(0.9)) == accepts


def test_most_of_what_could_be_accepted_is_despite_early_errors(monkeypatch):
    monkeypatch.undo()
    random = np.random.default_rng(0)
    confidence = random.uniform(0.6, 1, 3000)
    right = random.random(3000) < confidence
    right[np.argsort(confidence)[-3:]] = False
    assert 0.8 < precision_trials(confidence, right, apart(3000)).promise().accepting(0.9) < 0.85


def test_a_target_out_of_reach_names_the_best_one_and_the_data_needed():
    trials = flawless(apart(13))
    assert trials.promise().best == 0.815
    assert math.isfinite(trials.promise().accepting(trials.promise().best))
    assert trials.growth_needed(0.9) == pytest.approx(2, abs=0.1)
    poor = precision_trials(np.full(500, 0.9), np.arange(500) % 5 > 0, apart(500))
    assert poor.growth_needed(0.9) is None


@pytest.mark.parametrize(("target", "lowest"), [(0.9, 0.5), (0.3, 0.3)])
def test_a_likely_error_is_not_accepted_however_good_the_model(target, lowest):
    confidence = np.r_[np.linspace(0.01, 0.4, 30), np.linspace(0.95, 1, 970)]
    trials = precision_trials(confidence, confidence > 0.5, apart(1000))
    assert trials.promise().accepting(target) == lowest
