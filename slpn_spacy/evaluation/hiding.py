"""What masking a model's spans would hide: true entities, and words."""

import re
from collections.abc import Iterable, Sequence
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

    def masking(spans: Iterable[Sequence[Entity]]) -> dict[str, Any]:
        levels = _levels(gold, ([(*span.range, 1.0) for span in row] for row in spans))
        held = levels.entities > 0
        return {
            "held": share(held.sum(), len(held)),
            "words_hidden": share((levels.words > 0).sum(), len(levels.words)),
            "documents_without_leak": 1 - len(set(owners[~held])) / len(set(documents)),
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
        "curve": _curve(_levels(gold, (r.cover_scores for r in predicted))) if scored else None,
    }


def _levels(gold: Sequence[Record], masks: Iterable[Sequence[Stretch]]) -> _Levels:
    """The texts are laid end to end, with a space after each."""
    text = "".join(f"{record.text} " for record in gold)
    characters = np.full(len(text), -np.inf, dtype=np.float32)
    entities: list[int] = []
    at = 0
    for record, stretches in zip(gold, masks, strict=True):
        for start, end, level in stretches:
            characters[at + start : at + end] = level
        entities += [at + edge for entity in record.entities for edge in entity.range]
        at += len(record.text) + 1
    words = np.array([edge for word in _WORD.finditer(text) for edge in word.span()], dtype=int)
    # Each reduction runs from one edge to the next, so every other one is of a gap.
    word_levels = np.maximum.reduceat(characters, words)[::2]
    in_word = np.searchsorted(words, np.arange(len(text)), side="right") % 2 == 1
    characters[~in_word] = np.inf
    return _Levels(np.minimum.reduceat(characters, np.array(entities, dtype=int))[::2], word_levels)


def _curve(levels: _Levels) -> dict[str, list[float]]:
    """From the strictest threshold down, at each further hundredth of the entities."""
    entities, words = np.sort(levels.entities), np.sort(levels.words)
    ranks = np.linspace(0, len(entities) - 1, _CURVE_POINTS + 1).astype(int)
    thresholds = np.unique(entities[ranks])[::-1]
    return {
        "held": (1 - np.searchsorted(entities, thresholds) / len(entities)).tolist(),
        "words_hidden": (1 - np.searchsorted(words, thresholds) / len(words)).tolist(),
    }
