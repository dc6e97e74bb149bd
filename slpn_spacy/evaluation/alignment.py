"""Lining a model's records up with the gold ones."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace

from ..data.moving import moved
from ..data.records import Entity, Range, Record
from ..errors import SlpnError


def align(gold: Sequence[Record], predicted: Sequence[Record], name: str) -> list[Record]:
    """The predictions in the gold texts' offsets, less those on unannotated text.

    The two texts of a document may differ in whitespace, as tokenized and raw text do.
    """
    aligned = []
    for number, (truth, guess) in enumerate(zip(gold, predicted, strict=False), 1):
        if guess.text != truth.text:
            if "".join(guess.text.split()) != "".join(truth.text.split()):
                same = [*map(str.__eq__, truth.text, guess.text), False].index(False)
                start = max(0, same - 30)
                raise SlpnError(
                    f"Document {number} differs: the gold text{_at(truth)} has "
                    f"{truth.text[start : start + 70]!r}, but {name}{_at(guess)} has "
                    f"{guess.text[start : start + 70]!r}. Both need the same texts in one order."
                )
            guess = _respace(guess, truth.text)
        if truth.unannotated:
            missed = guess.missed and annotated_only(truth, guess.missed)
            guess = replace(guess, entities=annotated_only(truth, guess.entities), missed=missed)
        aligned.append(guess)
    if len(gold) != len(predicted):
        extra = max(gold, predicted, key=len)[len(aligned)]
        raise SlpnError(
            f"The gold data has {len(gold)} documents, but {name} has {len(predicted)}. Document "
            f"{len(aligned) + 1}{_at(extra)} is the first without a partner."
        )
    return aligned


def annotated_only(truth: Record, entities: Sequence[Entity]) -> list[Entity]:
    """The entities that `truth` can judge."""
    blank = bytearray(len(truth.text))
    for start, end in truth.unannotated:
        blank[start:end] = b"\1" * (end - start)
    for entity in truth.entities:
        blank[entity.start : entity.end] = bytes(entity.end - entity.start)
    return [entity for entity in entities if not any(blank[entity.start : entity.end])]


def _at(record: Record) -> str:
    return f" ({record.origin})" if record.origin else ""


def _respace(record: Record, text: str) -> Record:
    old, new = ([i for i, c in enumerate(t) if not c.isspace()] for t in (record.text, text))

    def move(start: int, end: int) -> Range:
        return new[bisect_left(old, start)], new[bisect_left(old, end) - 1] + 1

    return replace(moved(record, text, move), tokens=record.tokens)
