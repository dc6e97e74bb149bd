"""95% intervals for F1, from resampling documents."""

from collections.abc import Sequence

import numpy as np

from .matching import SCHEMES, Matches, scheme_scores

_RESAMPLES = 1000


def resampled_f1(models: Sequence[Matches], documents: np.ndarray) -> np.ndarray:
    """`(models, schemes, resamples)`. Every model gets the same resamples, so they pair up.

    `documents` numbers the document of each record.
    """
    by_record = np.stack([matches.records for matches in models], axis=1)
    counts = np.zeros((documents.max() + 1, *by_record.shape[1:]), dtype=by_record.dtype)
    np.add.at(counts, documents, by_record)
    # Documents with the same counts are interchangeable, and few distinct ones remain.
    patterns, sizes = np.unique(counts.reshape(len(counts), -1), axis=0, return_counts=True)
    table = patterns.astype(float)
    generator = np.random.default_rng(0)
    f1 = np.empty((len(models), len(SCHEMES), _RESAMPLES))
    for resample in range(_RESAMPLES):
        drawn = generator.multinomial(len(counts), sizes / len(counts)) @ table
        for model, totals in enumerate(drawn.reshape(counts.shape[1:])):
            f1[model, :, resample] = [scores["f1"] for scores in scheme_scores(totals).values()]
    return f1


def intervals(resamples: np.ndarray) -> dict[str, list[float]]:
    """Each scheme's low and high end, from `(schemes, resamples)`."""
    ends = np.percentile(resamples, [2.5, 97.5], axis=1).T.tolist()
    return dict(zip(SCHEMES, ends, strict=True))
