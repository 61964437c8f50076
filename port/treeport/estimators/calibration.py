"""From boosting scores to probabilities.

A score times a slope is a log-odds. There is one slope for negative scores and one for positive
ones, and no intercept, so the likeliest class is always the one of highest score.
"""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

Slopes = tuple[float, float]

# Real's and Gentle's scores estimate half the log-odds (Friedman, Hastie and Tibshirani 2000).
HALF_LOG_ODDS = (2.0, 2.0)
_LEAST_SLOPE = 1e-3


def probabilities(scores: np.ndarray, slopes: Slopes) -> np.ndarray:
    """Each class's odds over their sum, from `decision_function`'s scores."""
    return softmax(_log_odds(scores, slopes), axis=1)


def fitted_slopes(scores: np.ndarray, codes: np.ndarray, weights: np.ndarray) -> Slopes:
    """The slopes of least log loss on the training rows, for scores that are not log-odds.

    As in Platt's scaling, the targets stop just short of 0 and 1, so that separable data give
    finite slopes.
    """
    sides = [_log_odds(scores, (1, 0)), _log_odds(scores, (0, 1))]
    class_count = sides[0].shape[1]
    doubt = 1 / (max(len(codes), weights.sum()) + class_count)
    targets = np.full(sides[0].shape, doubt)
    targets[np.arange(len(codes)), codes] += 1 - class_count * doubt
    shares = (weights / weights.sum())[:, np.newaxis]

    def loss_and_gradient(slopes: np.ndarray) -> tuple[float, list[float]]:
        logs = log_softmax(slopes[0] * sides[0] + slopes[1] * sides[1], axis=1)
        excess = shares * (np.exp(logs) - targets)
        return -(shares * targets * logs).sum(), [(excess * side).sum() for side in sides]

    bounds = [(_LEAST_SLOPE, None)] * 2
    below, above = minimize(loss_and_gradient, HALF_LOG_ODDS, jac=True, bounds=bounds).x.tolist()
    return below, above


def odds_caps(
    class_weights: np.ndarray, codes: np.ndarray, weights: np.ndarray
) -> dict[int, float]:
    """The highest weighted odds, against the heaviest class, of classes that can never win.

    Boosting fits its training rows however little they weigh, and so forgets class weights.
    But n rows support odds of at most n + 1 to 1 (Laplace's rule of succession), which a ratio
    of class weights above that always overturns.
    """
    row_count = max(len(codes), (weights / class_weights[codes]).sum())
    caps = (row_count + 1) * class_weights / class_weights[np.bincount(codes, weights).argmax()]
    return {place: cap for place, cap in enumerate(caps.tolist()) if cap < 1}


def capped(scores: np.ndarray, caps: dict[int, float], heaviest: int, slopes: Slopes) -> np.ndarray:
    """`decision_function`'s scores, held to `odds_caps`."""
    log_odds = _log_odds(scores, slopes)
    for place, cap in caps.items():
        log_odds[:, place] = np.minimum(log_odds[:, place], log_odds[:, heaviest] + np.log(cap))
    if scores.ndim == 1:
        log_odds = log_odds[:, 1] - log_odds[:, 0]
    return log_odds / np.where(log_odds < 0, *slopes)


def _log_odds(scores: np.ndarray, slopes: Slopes) -> np.ndarray:
    """A column for each class. Of two, the scores speak for the second against the first."""
    scaled = scores * np.where(scores < 0, *slopes)
    return np.column_stack([np.zeros_like(scaled), scaled]) if scores.ndim == 1 else scaled
