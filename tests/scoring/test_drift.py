import random

import pytest

from slpn_spacy.data.records import Entity, Record
from slpn_spacy.scoring.drift import Profile


def documents(generator, count, capitals=0.2):
    """Each has a topic's words, and a share of capitals and of doubt of its own."""
    for _ in range(count):
        topic = [f"t{generator.random():.6f}".translate(LETTERS) for _ in range(10)]
        share, doubt = generator.betavariate(8, 8 / capitals - 8), generator.uniform(0.05, 0.4)
        vocabulary = topic + 3 * ["the", "of", "a", "in", "to", "and", "was", "for"]
        words = generator.choices(vocabulary, k=generator.randint(30, 300))
        text = " ".join(word.title() if generator.random() < share else word for word in words)
        entity = Entity(0, 1, generator.choice("AAB"), {"confidence": 1 - doubt})
        yield Record(text, [entity] * (len(words) // 12))


LETTERS = str.maketrans("0123456789.", "abcdefghijk")


@pytest.mark.parametrize(
    ("count", "capitals", "least", "most"), [(10, 0.2, 0, 2), (300, 0.2, 0, 2), (10, 0.5, 38, 40)]
)
def test_alarms_are_rare_in_domain_and_common_outside_it(count, capitals, least, most):
    generator, alarms = random.Random(0), 0
    for _ in range(40):
        profile = Profile.of(list(documents(generator, 20)), "AB")
        tally = profile.tally(documents(generator, count, capitals))
        alarms += bool(tally.changes())
    assert least <= alarms <= most
