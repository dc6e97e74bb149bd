"""Finding spans of a type that the model never learned.

The model either leaves such a span untagged, or gives it the nearest label that it has. Each
case has its own *strangeness*: roughly, the log odds that a word is of an unknown type.
"""

from typing import Any

import numpy as np

from ..arrays import Bools, Floats
from ..text.spans import Spans
from .calibrator import logit
from .scales import fit_scale, standardised
from .tag_scores import TagScores
from .tags import OUTSIDE

Weights = dict[str, float]
"""By the name of a signal."""

UNTAGGED: Weights = {"label_distance": 1.0, "rarity": 0.5, "energy": 1.0}
TAGGED: Weights = {"label_distance": 1.2, "rarity": 1.3, "outside_distance": -0.7, "unsure": 0.25}
_RUN_ABOVE, _PEAK_ABOVE, _ENTITY_ABOVE = 2.4, 3.45, 2.5
_FEW_UNSEEN = 0.03
"""Where a larger share of dev's untagged words is new, as in prose, a new word says less."""
_ENTITY_WORDS_FLAGGED = 0.01
"""The most of dev's words that may lie in entities that look unknown."""


def fit_detector(tags: TagScores, untagged: Weights, tagged: Weights) -> dict[str, Any]:
    """From text with no unknown types."""
    signals, (entities, _) = _signals(tags), tags.entities
    scales = {name: fit_scale(values) for name, values in signals.items()}
    free = ~(tags.explained | _covered(entities, tags))
    unseen = np.count_nonzero(signals["rarity"][free] == 0) / max(1, free.sum())
    allowance = float(np.log(max(1.0, unseen / _FEW_UNSEEN)))
    strangeness = entities.mean(_strangeness(signals, scales, tagged))
    order = np.argsort(-strangeness)
    too_many = np.cumsum(entities.lengths[order]) > _ENTITY_WORDS_FLAGGED * len(free)
    return {
        "scales": scales,
        "untagged": untagged,
        "tagged": tagged,
        "run_above": _RUN_ABOVE + allowance,
        "peak_above": _PEAK_ABOVE + allowance,
        "entity_above": float(strangeness[order][too_many].max(initial=_ENTITY_ABOVE)),
        "runs_avoid_entities": True,
    }


def find_unknown(tags: TagScores, detector: dict[str, Any]) -> Spans:
    """Runs of strange words with a peak, and predicted entities that are strange as a whole."""
    signals, (entities, _) = _signals(tags), tags.entities
    untagged, tagged = (
        _strangeness(signals, detector["scales"], detector[case]) for case in ("untagged", "tagged")
    )
    ruled_out = tags.explained | (_covered(entities, tags) & detector["runs_avoid_entities"])
    runs = Spans.from_runs((untagged > detector["run_above"]) & ~ruled_out, tags.breaks)
    found = runs[runs.reduce(np.maximum, untagged) > detector["peak_above"]]
    marks = entities.reduce(np.minimum, tags.explained.astype(float)) > 0
    found += entities[(entities.mean(tagged) > detector["entity_above"]) & ~marks]
    return found[np.argsort(found.starts)]


def _signals(tags: TagScores) -> dict[str, Floats]:
    assert tags.novelty is not None
    marginals = tags.lattice.marginals
    likeliest_label = tags.lattice.tags.by_role(marginals).sum(axis=1).max(axis=1)
    return {
        "label_distance": tags.novelty.label_distance.astype(float),
        "outside_distance": tags.novelty.outside_distance.astype(float),
        "rarity": tags.novelty.rarity.astype(float),
        "energy": -tags.total_weight,
        "unsure": -logit(np.maximum(marginals[:, OUTSIDE], likeliest_label).clip(max=1 - 1e-4)),
        "outside": marginals[:, OUTSIDE],
    }


def _strangeness(signals: dict[str, Floats], scales: dict[str, Floats], weights: Weights) -> Floats:
    terms = (weight * standardised(signals[name], scales[name]) for name, weight in weights.items())
    return sum(terms, np.zeros(len(signals["rarity"])))


def _covered(spans: Spans, tags: TagScores) -> Bools:
    return np.bincount(spans.words, minlength=len(tags.scores)) > 0
