"""Cutting labelled data into parts that share no document."""

import random
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple, TypeVar

from ..errors import SlpnError
from .documents import by_document
from .records import Record, count_labels

T = TypeVar("T")


class Split(NamedTuple):
    train: list[Record]
    dev: list[Record]
    test: list[Record]


def labels_to_leave_out(records: Sequence[Record], choice: str) -> list[str]:
    """Read `--leave-out`: labels with commas between them, a count of rarest labels, or none."""
    counts = count_labels(records)
    choice = choice.strip()
    if choice.isdecimal() and choice not in counts:
        labels = sorted(counts, key=lambda label: (counts[label], label))[: int(choice)]
    elif choice.lower() == "none" and choice not in counts:
        labels = []
    else:
        labels = list(dict.fromkeys(filter(None, map(str.strip, choice.split(",")))))
    for label in labels:
        if label not in counts:
            raise SlpnError(
                f"Cannot leave out {label!r}: the data has no such label. Its labels are "
                f"{', '.join(sorted(counts))}."
            )
    if labels and len(labels) == len(counts):
        raise SlpnError(f"Leaving out {choice} leaves none of the {len(counts)} labels to learn.")
    return labels


def shuffled(items: Sequence[T], seed: int) -> list[T]:
    return random.Random(seed).sample(items, len(items))


def split_records(records: Sequence[Record], leave_out: Sequence[str], seed: int) -> Split:
    """Documents with a left-out label go to test. The rest are shuffled and cut 80:10:10."""
    known: list[list[Record]] = []
    unknown: list[list[Record]] = []
    for document in by_document(records):
        (known if count_labels(document).keys().isdisjoint(leave_out) else unknown).append(document)
    if len(known) < len(Split._fields):
        raise SlpnError(
            f"A split would be empty: only {len(known)} documents have no left-out label, and a "
            "document is never cut. Add data, or leave out fewer labels."
        )
    known = shuffled(known, seed)
    test_start = int(0.9 * len(known))
    dev_start = min(int(0.8 * len(known)), test_start - 1)
    parts = known[:dev_start], known[dev_start:test_start], known[test_start:] + unknown
    return Split(*(list(chain.from_iterable(part)) for part in parts))


def hold_out(records: Sequence[Record], seed: int) -> tuple[list[Record], list[Record]]:
    """Train and dev. Documents and copies of a text stay together. Train keeps every label."""
    groups: dict[str, list[Record]] = defaultdict(list)
    for document in shuffled(by_document(records), seed):
        groups[document[0].document or document[0].text] += document
    wanted = min(max(len(records) // 10, min(len(records) // 5, 500)), 2000)
    remaining = count_labels(records)
    train: list[Record] = []
    dev: list[Record] = []
    dev_has_entities = False
    for group in groups.values():
        labels = count_labels(group)
        room = len(dev) + len(group) / 2 < wanted or (bool(labels) and not dev_has_entities)
        if room and all(remaining[label] > n for label, n in labels.items()):
            dev += group
            remaining -= labels
            dev_has_entities |= bool(labels)
        else:
            train += group
    if not dev_has_entities:
        raise SlpnError(
            f"No document of the {len(groups):,} can be held out to calibrate on, with every label "
            "left in the rest. Add documents, or give --dev."
        )
    return train, dev
