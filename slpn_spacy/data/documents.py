"""Records as the documents that they came from."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from .records import Entity, Range, Record


def by_document(records: Iterable[Record]) -> list[list[Record]]:
    """The records of each document, in the order that the documents first appear."""
    groups: dict[int | str, list[Record]] = {}
    for index, record in enumerate(records):
        groups.setdefault(index if record.document is None else record.document, []).append(record)
    return list(groups.values())


def joined(parts: Sequence[Record], separator: str = " ") -> Record:
    """The labelled parts as one text."""
    entities: list[Entity] = []
    unannotated: list[Range] = []
    at = 0
    for part in parts:
        entities += [e._replace(start=at + e.start, end=at + e.end) for e in part.entities]
        unannotated += [(at + start, at + end) for start, end in part.unannotated]
        at += len(part.text) + len(separator)
    text, first = separator.join(part.text for part in parts), parts[0]
    return Record(text, entities, first.origin, unannotated=unannotated, document=first.document)


def whole_documents(records: Iterable[Record], limit: int) -> list[Record]:
    """Each document as one text, or as several if it would pass `limit` characters.

    A part that ends in no mark may be a heading, so a blank line follows it.
    """
    wholes = []
    for document in by_document(records):
        runs: list[list[Record]] = [[]]
        size = 0
        for part in document:
            if runs[-1] and size + len(part.text) > limit:
                runs.append([])
                size = 0
            runs[-1].append(part)
            size += len(part.text) + 2
        wholes += [joined([*map(_closed, run[:-1]), run[-1]], "") for run in runs]
    return wholes


def _closed(part: Record) -> Record:
    last = part.text[-1:]
    return replace(
        part, text=part.text + ("" if last.isspace() else "\n\n" if last.isalnum() else " ")
    )
