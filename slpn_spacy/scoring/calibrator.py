"""From a candidate's features to the probability that its boundaries and label are right."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from ..arrays import Bools, Floats
from .candidates import Features

_PRIOR_STRENGTH = 4.0
_FOLDS = 5


def logit(probabilities: Floats) -> Floats:
    clipped = probabilities.clip(1e-6, 1 - 1e-6)
    return np.log(clipped / (1 - clipped))


@dataclass(frozen=True)
class Calibrator:
    """confidence = ceiling · sigmoid(weights · features): logistic regression under a ceiling."""

    weights: Floats

    @classmethod
    def fit(cls, features: Features, correct: Bools) -> "Calibrator":
        """With little data the weights stay near those that return the first feature as it is."""
        from scipy.optimize import minimize  # Slow to import, and prediction does without it.

        matrix, ceiling = features.matrix, features.ceiling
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
        return features.ceiling * expit(features.matrix @ self.weights)


def held_out_confidence(features: Features, correct: Bools) -> Floats:
    """Each span's confidence from a calibrator that was fitted without it."""
    folds = np.arange(len(correct)) * _FOLDS // max(1, len(correct))
    confidence = np.empty(len(correct))
    for fold in np.unique(folds):
        held = folds == fold
        confidence[held] = Calibrator.fit(features[~held], correct[~held])(features[held])
    return confidence
