"""The paper's leave-out split."""

import random
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from ..errors import SlpnError
from .records import Record, count_labels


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


def shuffled(records: Sequence[Record], seed: int) -> list[Record]:
    return random.Random(seed).sample(records, len(records))


def split_records(records: Sequence[Record], leave_out: Sequence[str], seed: int) -> Split:
    """Sentences with a left-out label go to test. The rest are shuffled and cut 80:10:10."""
    hidden = set(leave_out)
    known: list[Record] = []
    unknown: list[Record] = []
    for record in records:
        (unknown if any(e.label in hidden for e in record.entities) else known).append(record)
    known = shuffled(known, seed)
    dev_start, test_start = int(0.8 * len(known)), int(0.9 * len(known))
    split = Split(known[:dev_start], known[dev_start:test_start], known[test_start:] + unknown)
    for name, part in split._asdict().items():
        if not part:
            raise SlpnError(
                f"The {name} split would be empty: only {len(known)} sentences have no left-out "
                "label. Add data, or leave out fewer labels."
            )
    return split


def hold_out(records: Sequence[Record], seed: int) -> tuple[list[Record], list[Record]]:
    """Train and dev. Copies of a text stay together, and train keeps every label."""
    copies = defaultdict(list)
    for record in shuffled(records, seed):
        copies[record.text].append(record)
    wanted = min(max(len(records) // 10, min(len(records) // 5, 500)), 2000)
    remaining = count_labels(records)
    train: list[Record] = []
    dev: list[Record] = []
    dev_has_entities = False
    for group in copies.values():
        labels = count_labels(group)
        room = len(dev) < wanted or (bool(labels) and not dev_has_entities)
        if room and all(remaining[label] > n for label, n in labels.items()):
            dev += group
            remaining -= labels
            dev_has_entities |= bool(labels)
        else:
            train += group
    if not dev_has_entities:
        raise SlpnError(
            f"{len(records)} sentences have too few entities to hold some out. Add data, or "
            "give --dev."
        )
    return train, dev
