"""What masking a model's spans would hide: true entities, and words."""

import re
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Floats
from ..data.records import Entity, Record
from .ranking import share

_CURVE_POINTS = 100
_WORD = re.compile(r"\S+")

Stretch = tuple[int, int, float]
"""A start, an end, and the highest threshold at which those characters are masked."""


class _Levels(NamedTuple):
    """The highest threshold that masks all of each true entity, and any of each word."""

    entities: Floats
    words: Floats


def hiding_metrics(
    gold: Sequence[Record], predicted: Sequence[Record], documents: np.ndarray
) -> dict[str, Any]:
    """`documents` numbers the document of each record."""
    labels = np.array([entity.label for record in gold for entity in record.entities], dtype=object)
    owners = np.repeat(documents, [len(record.entities) for record in gold])
    layout = _Layout(gold)

    def masking(spans: Iterable[Sequence[Entity]]) -> dict[str, Any]:
        levels = layout.levels([(span.start, span.end, 1.0) for span in row] for row in spans)
        held = levels.entities > 0
        return {
            "held": share(held.sum(), len(held)),
            "words_hidden": share((levels.words > 0).sum(), len(levels.words)),
            "documents_without_leak": 1 - len(np.unique(owners[~held])) / len(np.unique(documents)),
            "held_by_label": {
                label: float(held[labels == label].mean()) for label in sorted(set(labels))
            },
        }

    covered = any(record.cover is not None for record in predicted)
    scored = len(labels) and any(record.cover_scores for record in predicted)
    return {
        "gold": masking(record.entities for record in gold),
        "entities": masking(record.entities for record in predicted),
        "cover": masking(record.cover or () for record in predicted) if covered else None,
        "curve": _curve(layout.levels(r.cover_scores for r in predicted)) if scored else None,
    }


class _Layout:
    """The gold texts laid end to end, with a space after each."""

    def __init__(self, gold: Sequence[Record]) -> None:
        self._starts = [0, *accumulate(len(record.text) + 1 for record in gold)]
        placed = list(zip(self._starts, gold, strict=False))
        entities = (at + edge for at, r in placed for e in r.entities for edge in e.range)
        words = (at + edge for at, r in placed for w in _WORD.finditer(r.text) for edge in w.span())
        self._entities, self._words = np.fromiter(entities, int), np.fromiter(words, int)
        lengths = np.diff(self._words, prepend=0, append=self._starts[-1])
        self._in_gap = np.repeat(np.arange(len(lengths)) % 2 == 0, lengths)

    def levels(self, masks: Iterable[Sequence[Stretch]]) -> _Levels:
        characters = np.full(self._starts[-1], -np.inf, dtype=np.float32)
        for at, stretches in zip(self._starts[:-1], masks, strict=True):
            for start, end, level in stretches:
                characters[at + start : at + end] = level
        # Each reduction runs from one edge to the next, so every other one is of a gap.
        words = np.maximum.reduceat(characters, self._words)[::2]
        characters[self._in_gap] = np.inf
        return _Levels(np.minimum.reduceat(characters, self._entities)[::2], words)


def _curve(levels: _Levels) -> dict[str, list[float]]:
    """From the strictest threshold down, at each further hundredth of the entities."""
    entities, words = np.sort(levels.entities), np.sort(levels.words)
    ranks = np.linspace(0, len(entities) - 1, _CURVE_POINTS + 1).astype(int)
    thresholds = np.unique(entities[ranks])[::-1]
    return {
        "held": (1 - np.searchsorted(entities, thresholds) / len(entities)).tolist(),
        "words_hidden": (1 - np.searchsorted(words, thresholds) / len(words)).tolist(),
    }
