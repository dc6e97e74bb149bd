"""From a candidate's features to the probability that its boundaries and label are right."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from ..arrays import Bools, Floats, Ints
from .candidates import Features

_PRIOR_STRENGTH = 4.0
_FOLDS = 5


def logit(probabilities: Floats, margin: float = 1e-6) -> Floats:
    clipped = probabilities.clip(margin, 1 - margin)
    return np.log(clipped / (1 - clipped))


@dataclass(frozen=True)
class Calibrator:
    """confidence = ceiling · sigmoid(weights · features): logistic regression under a ceiling."""

    weights: Floats
    """Of the rising features, then of the free ones, then the intercept."""

    @classmethod
    def fit(cls, features: Features, correct: Bools) -> "Calibrator":
        """With little data the weights stay near those that return the first feature as it is."""
        from scipy.optimize import minimize  # Slow to import, and prediction does without it.

        ceiling = features.ceiling
        matrix = np.column_stack([features.rising, features.free, np.ones(len(ceiling))])
        prior = np.eye(1, matrix.shape[1])[0]

        def objective(weights: Floats) -> tuple[float, Floats]:
            inner = expit(matrix @ weights)
            right = (ceiling * inner).clip(1e-12, 1 - 1e-12)
            loss = -np.log(np.where(correct, right, 1 - right)).sum()
            slope = (1 - inner) * np.where(correct, -1, right / (1 - right))
            shift = weights - prior
            penalty = _PRIOR_STRENGTH * shift
            return float(loss + penalty @ shift / 2), slope @ matrix + penalty

        bounds = [(0 if i < features.rising.shape[1] else None, None) for i in range(len(prior))]
        return cls(minimize(objective, prior, jac=True, method="L-BFGS-B", bounds=bounds).x)

    def __call__(self, features: Features) -> Floats:
        count = features.rising.shape[1]
        odds = features.rising @ self.weights[:count] + features.free @ self.weights[count:-1]
        return features.ceiling * expit(odds + self.weights[-1])


def cross_fitted(predict: Callable[[Bools], Floats], documents: Ints) -> Floats:
    """Each item's value from a fit that saw nothing of its document.

    `predict` fits to the items that it is given, and returns a value for every item.
    """
    folds = document_folds(documents)
    values = np.empty(len(documents))
    for fold in np.unique(folds):
        values[folds == fold] = predict(folds != fold)[folds == fold]
    return values


def document_folds(documents: Ints) -> Ints:
    """Neighbouring documents share a fold, since they are the likeliest to be alike."""
    distinct, ranks = np.unique(documents, return_inverse=True)
    return ranks * _FOLDS // max(1, len(distinct))
