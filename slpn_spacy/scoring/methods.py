"""From a head's scores for words to a method's scores for spans."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import softmax

from ..arrays import Floats, Ints
from ..text.spans import Spans
from .calibrator import logit
from .candidates import Candidates, Features
from .measures import dirichlet_measures, distribution_measures, sampling_measures
from .tag_scores import TagScores
from .tags import TagSet


@dataclass(frozen=True)
class Measures:
    alpha: Floats | None
    """`(spans, labels)`, or `(spans, labels + 1)` with O last."""
    values: dict[str, Floats]


class Method:
    """A plain tagger's. `scales` is whatever `fit_scales` returned, or None before that."""

    passes = 0
    """Above zero, the encoder runs this many times with dropout on."""
    seed = 0
    remembers = False
    """Whether the method compares words with a memory of its training data."""
    mention_weight = 0.0
    """For `pool_mentions`, in a pipeline that is trained now."""

    def fit_scales(self, tags: TagScores, spans: Spans) -> Any:
        return None

    def measures(self, tags: TagScores, spans: Spans, scales: Any) -> Measures:
        by_label = _by_label(softmax(tags.scores, axis=1), np.sum)
        return Measures(None, distribution_measures(spans.mean(by_label)))

    def candidates(self, tags: TagScores, spans: Spans, labels: Ints, scales: Any) -> Candidates:
        """The one feature is the mean top probability, which is what people use."""
        top = spans.mean(tags.top_probability)
        features = Features(logit(top)[:, None], np.empty((len(top), 0)), np.ones(len(top)))
        return Candidates(spans, labels, features)

    def unknown(self, tags: TagScores, scales: Any) -> Spans:
        return Spans.none()


class DirichletMethod(Method):
    """The paper's: per word, the largest alpha of each label's four tags; then the mean."""

    def measures(self, tags: TagScores, spans: Spans, scales: Any) -> Measures:
        alpha = spans.mean(_by_label(np.exp(tags.scores), np.max))
        return Measures(alpha, dirichlet_measures(alpha))


class SamplingMethod(Method):
    def __init__(self, passes: int, seed: int) -> None:
        self.passes, self.seed = passes, seed

    def measures(self, tags: TagScores, spans: Spans, scales: Any) -> Measures:
        assert tags.passes is not None
        means = [spans.mean(_by_label(p, np.sum)) for p in tags.passes.swapaxes(0, 1)]
        return Measures(None, sampling_measures(np.stack(means, axis=1)))


def _by_label(values: Floats, combine: Callable[..., Floats]) -> Floats:
    """`(words, tags)` to `(words, labels + 1)`, with O last."""
    return np.column_stack([combine(TagSet.of(values).by_role(values), axis=1), values[:, 0]])
