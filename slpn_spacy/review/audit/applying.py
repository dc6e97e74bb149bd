"""Putting checked passages back into the data that they came from."""

from collections.abc import Sequence
from dataclasses import replace

from ...data.moving import part
from ...data.records import Record
from ...errors import SlpnError
from ...text.passages import SENTENCE_WORDS, Cut, cut


def sentences(record: Record) -> list[Cut]:
    """They depend on the labels alone, so that a correction can find its way back."""
    return [
        place._replace(context=(place.start, place.end)) for place in cut(record, SENTENCE_WORDS)
    ]


def corrected(records: Sequence[Record], checked: Sequence[Record]) -> tuple[list[Record], int]:
    """The records, with each copy of a checked passage relabelled, and how many passages changed.

    Where a checked passage is unannotated, the data keeps what it had.
    """
    answers: dict[str, Record] = {}
    for answer in checked:
        if _labels(answers.setdefault(answer.text, answer)) != _labels(answer):
            raise SlpnError(
                f"{answers[answer.text].origin} and {answer.origin} label one passage in two ways. "
                "Remove one."
            )
    unused, changes, result = dict(answers), 0, []
    for record in records:
        entities, unannotated = [], []
        for place in sentences(record):
            passage = part(record, place.start, place.end)
            if passage.text in answers:
                unused.pop(passage.text, None)
                merged = _merged(passage, answers[passage.text])
                changes += _labels(merged) != _labels(passage)
                passage = merged
            at = place.start
            entities += [e._replace(start=at + e.start, end=at + e.end) for e in passage.entities]
            unannotated += [(at + start, at + end) for start, end in passage.unannotated]
        result.append(replace(record, entities=entities, unannotated=unannotated))
    for answer in unused.values():
        raise SlpnError(
            f"{answer.origin}: the data has no passage {answer.text!r:.60}. Give the files that "
            "were audited, as they were then."
        )
    return result, changes


def _labels(record: Record) -> list[tuple[int, int, str]]:
    return [entity[:3] for entity in record.entities]


def _merged(passage: Record, answer: Record) -> Record:
    """A spreadsheet's passage may be checked only in part."""
    undecided = {index for start, end in answer.unannotated for index in range(start, end)}
    undecided -= {index for entity in answer.entities for index in range(*entity.range)}

    def is_undecided(start: int, end: int) -> bool:
        return undecided.issuperset(i for i in range(start, end) if not passage.text[i].isspace())

    kept = [entity for entity in passage.entities if is_undecided(*entity.range)]
    return replace(
        passage,
        entities=sorted([*answer.entities, *kept], key=lambda entity: entity.range),
        unannotated=[edges for edges in passage.unannotated if is_undecided(*edges)],
    )
