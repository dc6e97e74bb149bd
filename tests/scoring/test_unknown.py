import numpy as np

from slpn_spacy.scoring.lattice import Lattice
from slpn_spacy.scoring.novelty import Novelty
from slpn_spacy.scoring.tag_scores import TagScores
from slpn_spacy.scoring.unknown import TAGGED, UNTAGGED, find_unknown, fit_detector

WORDS = 4000


def prose(seed, strange=()):
    """Every tenth word is an entity, and a fifth of all words are new."""
    random = np.random.default_rng(seed)
    scores = np.zeros((WORDS, 5))
    scores[np.arange(WORDS), 4 * (np.arange(WORDS) % 10 == 0)] = random.normal(10, 1, WORDS)
    distances = random.normal(size=(3, WORDS))
    rarity = -random.uniform(1, 6, WORDS) * (random.random(WORDS) > 0.2)
    distances[0, strange], rarity[list(strange)] = 8, 0
    novelty = Novelty(*distances, rarity, np.zeros((WORDS, 1)))
    breaks = np.arange(WORDS) % 20 == 0
    lattice = Lattice(scores, np.full(WORDS // 20, 20))
    return TagScores(scores, None, novelty, breaks, np.zeros(WORDS, dtype=bool), lattice)


def test_ordinary_prose_is_seldom_flagged_and_both_kinds_of_unknown_are():
    detector = fit_detector(prose(0), UNTAGGED, TAGGED)
    assert len(find_unknown(prose(1), detector).words) < 0.02 * WORDS
    found = find_unknown(prose(1, strange=[105, 106, 210]), detector)
    assert {(105, 107), (210, 211)} <= set(zip(found.starts, found.ends, strict=True))
