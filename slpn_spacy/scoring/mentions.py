"""Reading a word in the light of its other mentions in its document."""

import numpy as np
from scipy.special import softmax

from ..arrays import Floats
from ..text.words import Words
from .tags import TagSet

_TEMPERATURE = 2.0


def pool_mentions(scores: Floats, words: Words, weight: float) -> Floats:
    """Raise a label's scores at a word by `weight` times its shortfall there.

    The shortfall is how far the label's probability lies below its mean over the word's
    mentions. So mentions that agree change nothing, and repeating a mistake makes it no surer.
    """
    if len(set(words.keys.tolist())) == len(words):  # As in most short texts.
        return scores
    owners = np.repeat(np.arange(len(words.docs)), np.diff(words.bounds))
    _, kinds = np.unique(words.keys, return_inverse=True)
    _, groups, sizes = np.unique(
        owners * len(words) + kinds, return_inverse=True, return_counts=True
    )
    repeated = np.flatnonzero(sizes[groups] > 1)
    groups, tags = groups[repeated], TagSet.of(scores)
    own = tags.by_role(softmax(scores[repeated] / _TEMPERATURE, axis=1)).sum(axis=1)
    totals = np.column_stack([np.bincount(groups, column)[groups] for column in own.T])
    shortfall = (totals / sizes[groups, None] - own).clip(min=0)
    pooled = scores.copy()
    pooled[repeated, 1:] += weight * np.tile(shortfall, 4)
    return pooled
