"""Finding, before training starts, labelled text that the model will not have seen."""

from collections.abc import Collection, Sequence

from ..data.fingerprints import Fingerprints
from ..data.records import Record, count_labels
from ..data.split import hold_out
from ..errors import SlpnError
from ..progress import say


def choose_dev(
    train: Sequence[Record], dev: Sequence[Record] | None, seed: int, needed: Collection[str] = ()
) -> tuple[list[Record], list[Record]]:
    """Some of train joins dev if there is none, if train repeats most of it, or if it lacks one
    of the `needed` labels."""
    if not count_labels(train):
        raise SlpnError("The training data has no entities, so there is nothing to learn.")
    kept, given = list(train), list(dev or ())
    left = count_labels(_unseen(given, kept))
    repeats = 2 * left.total() < count_labels(given).total()
    if repeats:
        say("Most of dev is also in train, which would make the confidence too high.")
    if dev is None or repeats or not left.keys() >= set(needed):
        kept, held = hold_out(train, seed)
        say(f"Holding {len(held):,} sentences out of training, to calibrate on.")
        given += held
        left = count_labels(_unseen(given, kept))
    if count_labels(kept).keys().isdisjoint(left):
        raise SlpnError(
            "Dev has no entity with a label from train, in text that train lacks, so it cannot "
            "calibrate them. Give other labelled text as --dev."
        )
    return kept, given


def _unseen(records: Sequence[Record], train: Sequence[Record]) -> list[Record]:
    known = Fingerprints()
    known.add(record.text for record in train if records)
    return known.unseen(records)
