import random
import shutil

import pytest

from slpn_spacy.data.records import Entity, Record
from slpn_spacy.scoring.drift import Profile, Tally

from ..support import ROOT

PROSE = (
    "In {0}, the Council of Osk (then led by Mira Voss) approved a levy of {0} crowns; few paid."
)


@pytest.fixture
def drift(slpn, model, write, tmp_path):
    def drift(texts, pipeline=model):
        source = write("texts.txt", "\n".join(texts))
        assert slpn("annotate", model, source, "-o", tmp_path / "rows.jsonl", "--overwrite")[0] == 0
        return slpn("drift", pipeline, tmp_path / "rows.jsonl")

    return drift


def test_like_text_passes_and_other_text_is_explained(drift, split):
    known = [
        r.text for r in split.test if all(e.label not in ("Price", "Hours") for e in r.entities)
    ]
    status, printed = drift(known * 3)
    assert status == 0 and "No drift" in printed
    status, printed = drift([*known, *(PROSE.format(year) for year in range(1800, 1900))])
    assert status == 4 and "capitalised words" in printed and "Council of Osk" in printed
    assert "--random" in printed and "slpn calibrate" in printed


def test_what_cannot_be_checked_says_why(drift, tmp_path):
    status, printed = drift(["thai food"])
    assert status == 1 and "300 words" in printed
    shutil.unpack_archive(ROOT / "tests/stored/format-1.zip", tmp_path)
    status, printed = drift(["thai food"], tmp_path / "slpn_plus")
    assert status == 1 and "slpn calibrate" in printed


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
        tally = Tally(Profile.of(list(documents(generator, 20)), "AB"))
        tally.add(documents(generator, count, capitals))
        alarms += bool(tally.changes())
    assert least <= alarms <= most
