"""Checking class labels and sample weights."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import column_or_1d

from treeport.errors import InputError
from treeport.estimators.columns import as_array, in_order


def as_labels(y: Any, row_count: int) -> np.ndarray:
    """One label a row, of any type. Measurements are refused, and so is a missing label."""
    labels = column_or_1d(as_array(y), warn=True)
    if len(labels) != row_count:
        raise InputError(f"X has {row_count} rows, but y has {len(labels)} labels.")
    is_missing = pd.isna(labels)
    if is_missing.any():
        raise InputError(f"Input y contains NaN or None, first in row {is_missing.argmax()}.")
    if labels.dtype.kind == "f":
        if np.isinf(labels).any():
            raise InputError("Input y contains infinity.")
        if (labels != labels.round()).any() and len(np.unique(labels)) > max(2, row_count / 2):
            raise InputError(
                "Unknown label type: continuous. y holds fractions that mostly differ, "
                "like a measurement; a classifier needs classes."
            )
    return labels


def find_classes(labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The sorted classes, and each label's place among them."""
    if labels.dtype != object:
        return np.unique(labels, return_inverse=True)
    classes = np.fromiter(in_order(pd.unique(labels)), dtype=object)
    return classes, pd.Index(classes, dtype=object).get_indexer(labels)


def as_weights(sample_weight: Any, labels: np.ndarray, class_weight: Any) -> np.ndarray:
    """Each row's sample weight times its class's weight, in a new array."""
    if sample_weight is None:
        weights = np.ones(len(labels))
    else:
        weights = np.asarray(sample_weight).astype(np.float64)
        if weights.shape != labels.shape:
            raise InputError(f"sample_weight has shape {weights.shape}, not {labels.shape}.")
        _check_weights("sample_weight", weights)
    if class_weight == "balanced":
        _, codes = find_classes(labels)
        totals = np.bincount(codes, weights)
        fair_share = totals.sum() / np.count_nonzero(totals)
        weights *= fair_share / np.where(totals > 0, totals, 1)[codes]
    elif class_weight is not None:
        classes, codes = find_classes(labels)
        names = classes.tolist()
        # A fold may lack a listed class; but with an unlisted one too, a key is mistyped.
        if class_weight.keys() - set(names) and set(names) - class_weight.keys():
            raise InputError(f"class_weight lists {[*class_weight]}, but the classes are {names}.")
        weights *= weight_of_each(classes, class_weight)[codes]
        _check_weights("class_weight", weights)
    return weights


def weight_of_each(classes: np.ndarray, class_weight: Any) -> np.ndarray:
    """The classes' weights in a `class_weight` dict; 1 for those it does not list.

    scikit-learn's own function turns labels such as "01" and 0.5 into integers first.
    """
    listed = class_weight if isinstance(class_weight, dict) else {}
    return np.array([listed.get(label, 1) for label in classes.tolist()], np.float64)


def _check_weights(name: str, weights: np.ndarray) -> None:
    with np.errstate(over="ignore", invalid="ignore"):
        total = weights.sum()
    if not np.isfinite(total) or weights.min() < 0:
        raise InputError(f"{name} must hold no negative weight, and have a finite sum.")
    if total == 0:
        raise InputError(f"{name} gives every row a weight of zero.")
