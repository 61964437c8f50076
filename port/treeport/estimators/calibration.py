"""From boosting scores to probabilities."""

import numpy as np
from scipy.optimize import brentq
from scipy.special import softmax

# Real's and Gentle's scores estimate half the log-odds (Friedman, Hastie and Tibshirani 2000).
LOG_ODDS_SLOPE = 2.0


def probabilities(scores: np.ndarray, slope: float) -> np.ndarray:
    """Each class's odds `exp(slope * score)` over their sum; `scores` is (rows, committees)."""
    return softmax(slope * _per_class(scores), axis=1)


def fitted_slope(scores: np.ndarray, codes: np.ndarray, weights: np.ndarray) -> float:
    """The slope of least log loss on the training rows, for scores that are not log-odds.

    As in Platt's scaling, the targets stop just short of 0 and 1, so that separable data give
    a finite slope. There is no intercept, so the likeliest class stays the predicted one.
    """
    per_class = _per_class(scores)
    doubt = per_class.shape[1] / (max(len(codes), weights.sum()) + per_class.shape[1])
    target = (1 - doubt) * per_class[np.arange(len(codes)), codes] + doubt * per_class.mean(axis=1)

    def gradient(slope: float) -> float:
        expected = (probabilities(scores, slope) * per_class).sum(axis=1)
        return float(np.average(expected - target, weights=weights))

    low, high = 0.0, LOG_ODDS_SLOPE
    if gradient(low) >= 0:  # The scores say nothing about the classes.
        return high
    while gradient(high) < 0:
        low, high = high, 4 * high
    return brentq(gradient, low, high)


def _per_class(scores: np.ndarray) -> np.ndarray:
    """With two classes, the one committee speaks for the second against the first."""
    return np.hstack([np.zeros_like(scores), scores]) if scores.shape[1] == 1 else scores
