"""Telling the data that a pipeline has learned from the data that is to teach it more."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from ..components.base import ScoringPipe
from ..data.records import Record, count_labels
from ..errors import SlpnError
from ..progress import say
from .choosing_dev import choose_dev

Unmarked = Mapping[str, list[str]]
"""For a text, the labels that its annotators were not looking for."""


class Division(NamedTuple):
    old: list[Record]
    new: list[Record]
    dev: list[Record]
    added: list[str]
    """Every label that came after the pipeline's first training, this time or before."""
    unmarked: Unmarked


def divide(
    files: Sequence[Sequence[Record]],
    dev: Sequence[Record] | None,
    pipe: ScoringPipe,
    added_before: Sequence[str],
    seed: int,
) -> Division:
    """Nobody looked for an added label in a file that never has it, nor for a label that is new
    now in text that the pipe has learned. Nor for the first labels, in a file with none of them.
    """
    new_labels = sorted(count_labels(chain(*files)).keys() - set(pipe.labels))
    added = [*added_before, *new_labels]
    first = [label for label in pipe.labels if label not in added]
    fresh = {record.text for record in pipe.trained_on.unseen([*chain(*files)])}
    unmarked: dict[str, list[str]] = {}
    for records in [dev or (), *files]:
        labels = count_labels(records).keys()
        absent = [label for label in added if label not in labels]
        absent += first if labels and labels.isdisjoint(first) else []
        unmarked |= {record.text: absent for record in records}
    taught = {record.text for record in chain(*files) if _has(record, added)}
    old: list[Record] = []
    new: list[Record] = []
    for record in chain(*files):
        if record.text in taught:
            if _has(record, added):  # Otherwise a later copy has corrected it.
                unmarked[record.text] = [x for x in unmarked[record.text] if not _has(record, [x])]
                is_new = record.text in fresh or _has(record, new_labels)
                (new if is_new else old).append(record)
        elif record.text not in fresh:
            unmarked[record.text] = [*unmarked[record.text], *new_labels]
            old.append(record)
        else:
            (old if set(new_labels) & set(unmarked[record.text]) else new).append(record)
    if new_labels:
        say(f"New labels: {', '.join(new_labels)}.")
    if not pipe.trained_on:
        say("The model keeps no record of its training text. Give a --dev that it has not seen.")

    unseen = pipe.trained_on.unseen(dev or ())
    if count_labels(new):
        new, unseen = choose_dev(new, unseen or None, seed, count_labels(new).keys() & set(added))
    if count_labels(pipe.trained_on.unseen(unseen)).keys().isdisjoint([*first, *added]):
        raise SlpnError(
            "The model has trained on all the text that it could be calibrated on. Give other "
            "labelled text as --dev."
        )
    return Division(old, new, unseen, added, unmarked)


def _has(record: Record, labels: Sequence[str]) -> bool:
    return any(entity.label in labels for entity in record.entities)
