"""The chance that a fix mends a mistake: a logistic model of the probe and the other mentions."""

from collections.abc import Sequence
from math import asinh, log, log1p
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from ...arrays import Floats
from .fixes import KINDS, Fix
from .mentions import OUTSIDE, Mentions

WEIGHTS = {
    "gain": 1.78,
    "steps": -3.88,
    "length": -1.42,
    "wrong_label": -4.86,
    "wrong_boundary": -5.7,
    "missed": -4.12,
    "spurious": -9.29,
    "for_new": 0.31,
    "against_new": -0.85,
    "for_old": -0.89,
    "against_old": 0.27,
    "any_for_new": 1.62,
    "any_for_old": -0.16,
    "for_new_in_document": 0.24,
    "against_new_in_document": 0.02,
    "for_old_in_document": -0.38,
    "against_old_in_document": 0.16,
    "any_for_new_in_document": 0.45,
    "any_for_old_in_document": -0.56,
}
"""In the order of `features`. `python -m scripts.audit_results --fit` prints them."""


def chances(fixes: Sequence[Fix], mentions: Mentions) -> Floats:
    return expit(features(fixes, mentions) @ np.array(list(WEIGHTS.values())))


def features(fixes: Sequence[Fix], mentions: Mentions) -> Floats:
    """`(fixes, WEIGHTS)`. The gain and the counts enter on scales that flatten as they grow."""
    rows = []
    for fix in fixes:
        length = log(fix.new.end - fix.new.start) if fix.new else 0.0
        row = [asinh(fix.gain), log(fix.steps), length, *(fix.kind == kind for kind in KINDS)]
        for in_document in (False, True):
            votes = mention_votes(fix, mentions, in_document=in_document)
            row += [*map(log1p, votes), votes.for_new > 0, votes.for_old > 0]
        rows.append(row)
    return np.array(rows, dtype=float).reshape(-1, len(WEIGHTS))


class Votes(NamedTuple):
    """How many other mentions are marked as the fix would have it or not, and as it is or not."""

    for_new: int
    against_new: int
    for_old: int
    against_old: int


def mention_votes(fix: Fix, mentions: Mentions, *, in_document: bool = False) -> Votes:
    olds = [mentions.elsewhere(entity, in_document=in_document) for entity in fix.old]
    for_old = sum(counts[entity.label] for counts, entity in zip(olds, fix.old, strict=True))
    against_old = sum(counts.total() for counts in olds) - for_old
    if fix.new is None:
        return Votes(olds[0][OUTSIDE], 0, for_old, against_old)
    counts = mentions.elsewhere(fix.new, in_document=in_document)
    return Votes(
        counts[fix.new.label], counts.total() - counts[fix.new.label], for_old, against_old
    )
