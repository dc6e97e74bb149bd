"""Unknown spans grouped by meaning, so that a missing label stands out."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from sklearn.cluster import KMeans
from sklearn.preprocessing import normalize

from ..arrays import Floats
from ..data.records import Record
from ..display.excerpts import excerpt
from ..scoring.novelty import unpack_signature
from .annotated import Annotated

_PHRASES_HELD = 20_000
_GROUPS = 14
_PHRASES_PER_GROUP = 4
_PHRASES_SHOWN, _EXAMPLES_SHOWN = 12, 3


@dataclass
class _Phrase:
    text: str
    example: Record
    signatures: Floats
    count: int = 1


class Group(NamedTuple):
    size: int
    phrases: list[tuple[str, int]]
    examples: list[Record]


def group_unknown_spans(rows: Iterable[Annotated]) -> tuple[list[Group], int]:
    """The groups, largest first, and the number of rows."""
    phrases, total = _count_phrases(rows)
    if not phrases:
        return [], total
    vectors = normalize([phrase.signatures for phrase in phrases])
    distinct = len(np.unique(vectors, axis=0))
    model = KMeans(min(_GROUPS, -(-distinct // _PHRASES_PER_GROUP)), n_init=10, random_state=0)
    labels = model.fit_predict(vectors, sample_weight=np.sqrt([p.count for p in phrases]))
    members = defaultdict(list)
    for phrase, label in zip(phrases, labels, strict=True):
        members[label].append(phrase)
    groups = [
        Group(
            sum(phrase.count for phrase in group),
            [(phrase.text, phrase.count) for phrase in group[:_PHRASES_SHOWN]],
            [phrase.example for phrase in group[:_EXAMPLES_SHOWN]],
        )
        for group in members.values()
    ]
    return sorted(groups, key=lambda group: -group.size), total


def _count_phrases(rows: Iterable[Annotated]) -> tuple[list[_Phrase], int]:
    """Most frequent first. When there are too many, the rarer half is forgotten."""
    phrases: dict[str, _Phrase] = {}
    total = 0

    def ranked() -> list[_Phrase]:
        return sorted(phrases.values(), key=lambda phrase: -phrase.count)

    for row in rows:
        total += 1
        record = row.record()
        for span in record.unknown or ():
            if not span.scores.get("signature"):
                continue
            text = " ".join(record.text[span.start : span.end].casefold().split())
            signature = unpack_signature(span.scores["signature"])
            if text in phrases:
                phrases[text].count += 1
                phrases[text].signatures += signature
            else:
                phrases[text] = _Phrase(text, excerpt(record, span), signature)
        if len(phrases) > _PHRASES_HELD:
            phrases = {phrase.text: phrase for phrase in ranked()[: _PHRASES_HELD // 2]}
    return ranked(), total
