"""What a user should know about the data that was read."""

from collections import defaultdict
from collections.abc import Sequence

from .records import Record, count_labels


def summarise(records: Sequence[Record]) -> str:
    """The counts of sentences and of each label, and labels that differ only by case."""
    counts = count_labels(records)
    lines = [f"{len(records):,} sentences, {counts.total():,} entities"]
    width = max(map(len, counts), default=0)
    lines += [f"  {label:<{width}}  {count:>7,}" for label, count in counts.most_common()]
    spellings = defaultdict(list)
    for label in sorted(counts):
        spellings[label.casefold()].append(label)
    lines += [
        f"The labels {' and '.join(labels)} differ only by case. They are kept apart."
        for labels in spellings.values()
        if len(labels) > 1
    ]
    return "\n".join(lines)
