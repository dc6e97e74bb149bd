"""A text with the output of a Hugging Face token-classification pipeline, per token or grouped."""

import re
from collections.abc import Iterator
from statistics import fmean
from typing import Any

from ...errors import SlpnError
from ..annotation_file import AnnotationFile
from ..offsets import document_of, first_of, offset_record
from ..records import Entity, ReadOptions, Record
from ..tagged import TagParser
from ..units import cuts_word
from .spans import TEXT

_NOT_LETTERS = re.compile(r"[^a-zA-Z0-9\x80-\U0010ffff]")


def claims(file: AnnotationFile) -> bool:
    return _key(file) is not None and not file.keys.isdisjoint(TEXT)


def _key(file: AnnotationFile) -> str | None:
    for key, shape in file.shapes.items():
        if "entity_group" in shape or ("entity" in shape and shape & {"word", "index", "score"}):
            return key
    return None


def read(file: AnnotationFile, options: ReadOptions) -> Iterator[Record]:
    key = _key(file) or "entities"
    tags = {_tag(piece) for _, row in file.rows() for piece in row[key]}
    parser = TagParser(tags if "".join(tags).isdecimal() else {"O", *tags}, options, trusted=True)
    for origin, row in file.rows():
        record = offset_record(first_of(row, TEXT), row[key], origin, options)
        groups: list[list[Entity]] = []
        is_open = False
        for piece, entity in zip(row[key], record.entities, strict=True):
            role, label = parser.parse(_tag(piece), origin)
            _check_word(record, entity, piece)
            entity = entity._replace(label=label)
            inside = is_open and role in "IE" and "entity_group" not in piece
            if groups and _joins(record.text, groups[-1][-1], entity, piece, inside):
                groups[-1].append(entity)
            elif label and not record.text[entity.start : entity.end].isspace():
                groups.append([entity])
            is_open = role in "BI"
        record.entities, record.document = list(map(_joined, groups)), document_of(row)
        yield record


def _tag(piece: dict[str, Any]) -> str:
    """A checkpoint with no names for its tags numbers them."""
    return str(first_of(piece, ("entity_group", "entity"))).removeprefix("LABEL_")


def _check_word(record: Record, entity: Entity, piece: dict[str, Any]) -> None:
    """A tokenizer may change case, accents and unknown words, but not plain letters."""
    word, marked = str(piece.get("word") or ""), record.text[entity.start : entity.end]
    plain = [_NOT_LETTERS.sub("", shown).lower() for shown in (word.lstrip("Ġ▁"), marked)]
    if word and "unk" not in plain[0] and "".join(plain).isascii() and plain[0] != plain[1]:
        raise SlpnError(
            f"{record.origin}: the word from {entity.start} to {entity.end} is {word!r:.60}, but "
            f"the text there is {marked!r:.60}. Give the text that the pipeline was given."
        )


def _joins(text: str, last: Entity, entity: Entity, piece: dict[str, Any], inside: bool) -> bool:
    """Tokens tagged O are left out, so text in a gap ends an entity. A word's pieces are one."""
    if last.label != entity.label or entity.start < last.start:
        return False
    if entity.start <= last.end and (
        str(piece.get("word")).startswith("##") or cuts_word(text, entity.start)
    ):
        return True
    return inside and not text[last.end : entity.start].strip()


def _joined(pieces: list[Entity]) -> Entity:
    """With the mean score, as the pipeline groups them."""
    scores = [piece.scores["confidence"] for piece in pieces if "confidence" in piece.scores]
    whole = Entity(pieces[0].start, pieces[-1].end, pieces[0].label)
    return whole._replace(scores={"confidence": fmean(scores)}) if scores else whole
