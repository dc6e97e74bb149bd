"""Mistakes planted in labelled data, so that a search for mistakes can be scored."""

import random
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from slpn_spacy.data.records import Entity, Record, count_labels

KINDS = ("wrong label", "wrong boundary", "missed entity", "name labelled two ways")
SPURIOUS = "spurious entity"
_FEWEST_MENTIONS = 3
_STEPS = (-2, -1, -1, -1, 1, 1, 1, 2)
"""A boundary is off by one word three times as often as by two."""


def plant(
    records: Sequence[Record], share: float, seed: int, kinds: Sequence[str] = KINDS
) -> tuple[list[Record], dict[int, str]]:
    """Spoil that share of the entities, one at most in a record, with the kinds in turn.

    Returns the records, and the kind of mistake in each that has one.
    """
    generator = random.Random(seed)
    labels = sorted(count_labels(records))
    places = [(index, entity) for index, record in enumerate(records) for entity in record.entities]
    mentions = Counter((records[index].text[e.start : e.end], e.label) for index, e in places)
    generator.shuffle(places)
    spoiled, planted = list(records), dict[int, str]()
    for index, entity in places:
        if len(planted) >= share * len(places):
            break
        record, kind = records[index], kinds[len(planted) % len(kinds)]
        is_repeated = (
            mentions[record.text[entity.start : entity.end], entity.label] >= _FEWEST_MENTIONS
        )
        if index in planted or (kind == KINDS[3] and not is_repeated):
            continue
        others = [other for other in record.entities if other is not entity]
        choices = [
            wrong
            for wrong in _wrong_readings(record.text, entity, kind, labels)
            if not any(span.overlaps(other) for span in wrong for other in others)
        ]
        if choices:
            entities = sorted([*others, *generator.choice(choices)], key=lambda span: span.range)
            spoiled[index], planted[index] = replace(record, entities=entities), kind
    return spoiled, planted


def _wrong_readings(
    text: str, entity: Entity, kind: str, labels: Sequence[str]
) -> list[list[Entity]]:
    """Each is what could stand in the entity's place."""
    words = [word.span() for word in re.finditer(r"\S+", text)]
    if kind == KINDS[2]:
        return [[]]
    if kind == SPURIOUS:
        spans = [Entity(*word, entity.label) for word in words if text[word[0]].isalnum()]
        return [[entity, span] for span in spans if not span.overlaps(entity)]
    if kind != KINDS[1]:
        return [[entity._replace(label=label)] for label in labels if label != entity.label]
    starts, ends = zip(*words, strict=True)
    first, last = starts.index(entity.start), ends.index(entity.end)
    moves = [(first + step, last) for step in _STEPS] + [(first, last + step) for step in _STEPS]
    return [
        [Entity(starts[a], ends[b], entity.label)] for a, b in moves if 0 <= a <= b < len(words)
    ]
