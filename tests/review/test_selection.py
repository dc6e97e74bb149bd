import itertools
import random
from collections import Counter

from slpn_spacy.data.records import Entity, Record
from slpn_spacy.review.copies import NearCopies
from slpn_spacy.review.passages import passages
from slpn_spacy.review.selection import Budget, most_doubtful, random_sample

WORDS = ["".join(letters) for letters in itertools.product("abcdefghijklmnopqrstuvwxyz", repeat=3)]


def stream(records):
    return (passage for record in records for passage in passages(record, {}, 12))


def doubtful(text, confidence):
    return Record(text, [Entity(0, 3, "A", {"confidence": confidence})])


def test_errors_are_weighed_against_words_and_unknown_spans_count_for_nothing():
    long = doubtful(" ".join(WORDS[:16]), 0.1)
    short = doubtful(" ".join(WORDS[20:24]), 0.6)
    flood = Record("x y z w", unknown=[Entity(n, n + 1, "UNKNOWN?") for n in (0, 2, 4, 6)])
    missed = Record("p q r s", missed=[Entity(0, 1, "A", {"confidence": 0.3})])
    records = [flood, long, missed, short]
    assert [p.source for p in most_doubtful(stream(records), Budget(4))] == records[::-1]
    assert [p.source for p in most_doubtful(stream(records), Budget(words=23))] == [short, missed]


def test_floods_of_copies_and_of_one_doubt_leave_room_for_the_rest():
    copies = [doubtful(f"Our order {number} is late", 0.1) for number in range(25_000)]
    repeats = [
        doubtful(f"Osk {a} {b} {c}", 0.2) for a, b, c in zip(*[iter(WORDS)] * 3, strict=False)
    ]
    other = doubtful("Ann is quite another matter", 0.9)
    queue = most_doubtful(stream([*copies, other, *repeats]), Budget(6))
    assert [passage.text[:3] for passage in queue] == ["Osk", "Osk", "Osk", "Our", "Ann", "Osk"]


def test_the_pool_loses_nothing_when_it_is_cut_back():
    generator = random.Random(0)
    records = [doubtful(word + end, generator.random()) for word in WORDS for end in "ab"]
    best = sorted(records, key=lambda record: record.entities[0].scores["confidence"])[:50]
    assert [passage.source for passage in most_doubtful(stream(records), Budget(50))] == best


def test_near_copies_are_found_among_the_texts_of_one_template():
    generator, seen = random.Random(0), NearCopies()
    texts = [" ".join([*WORDS[:10], *generator.sample(WORDS, 6)]) for _ in range(1000)]
    assert all(map(seen.add, texts))
    assert sum(seen.add(f"{text.upper()}, again!") for text in texts) <= 10


def test_a_random_sample_is_like_the_whole():
    records = [doubtful("the same", 0.1)] * 3000 + [doubtful(word, 0.9) for word in WORDS[:9000]]
    sample = random_sample(stream(records), Budget(1000), seed=0)
    assert 210 < Counter(passage.text for passage in sample)["the same"] < 290
