import re
from itertools import combinations, pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax

from slpn_spacy.scoring.lattice import Lattice
from slpn_spacy.scoring.tags import TagSet
from slpn_spacy.text.spans import Spans


def valid_taggings(length, n_labels):
    names = ["O", *(f"{role}{label}" for role in "BIES" for label in range(n_labels))]
    valid = re.compile(r"(O|S\d|B(\d)(I\2)*E\2)*")
    taggings = product(range(len(names)), repeat=length)
    return [tags for tags in taggings if valid.fullmatch("".join(names[tag] for tag in tags))]


@given(st.lists(st.integers(1, 4), min_size=1, max_size=4), st.integers(1, 2), st.integers(0, 999))
def test_matches_brute_force(lengths, n_labels, seed):
    scores = np.random.default_rng(seed).normal(0, 2, (sum(lengths), 1 + 4 * n_labels))
    lattice, start = Lattice(scores, np.array(lengths)), 0
    for length in lengths:
        words = np.arange(start, start + length)
        taggings = np.array(valid_taggings(length, n_labels))
        chances = softmax(scores[words, taggings].sum(axis=1))
        assert lattice.best_tags()[words].tolist() == taggings[chances.argmax()].tolist()
        marginals = [np.bincount(column, chances, scores.shape[1]) for column in taggings.T]
        np.testing.assert_allclose(lattice.marginals[words], marginals, atol=1e-9)
        first = length // 3
        tags = TagSet(n_labels).encode(n_labels - 1, length - first)
        span = Spans(np.array([start + first]), np.array([start + length]))
        expected = chances[(taggings[:, first:] == tags).all(axis=1)].sum()
        assert np.exp(lattice.span_log_probabilities(span)[0, -1]) == pytest.approx(expected)
        start += length


def test_ties_give_a_valid_tagging():
    assert tuple(Lattice(np.zeros((4, 9)), np.array([4])).best_tags()) in valid_taggings(4, 2)


@given(st.lists(st.integers(1, 7), min_size=1, max_size=3), st.integers(0, 999))
def test_likely_spans_are_all_those_above_the_floor(lengths, seed):
    lattice = Lattice(
        np.random.default_rng(seed).normal(0, 2, (sum(lengths), 9)), np.array(lengths)
    )
    edges = np.cumsum([0, *lengths])
    ranges = [pair for a, b in pairwise(edges) for pair in combinations(range(a, b + 1), 2)]
    chances = np.exp(lattice.span_log_probabilities(Spans(*np.array(ranges).T)))
    expected = [
        (*ranges[row], label) for row, label in zip(*np.nonzero(chances > 0.01), strict=True)
    ]
    spans, labels, found = lattice.likely_spans(0.01)
    assert sorted(zip(spans.starts, spans.ends, labels, strict=True)) == expected
    np.testing.assert_allclose(np.sort(found), np.sort(chances[chances > 0.01]))
