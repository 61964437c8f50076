"""The weighted tree-node listing. Samples are columns."""

from typing import Any

import numpy as np

from treeport.errors import InputError
from treeport.faithful.matlab import elements, first_minimum

Node = dict[str, Any]


def do_learn_nu(
    tree_node: Node, dataset: Any, labels: Any, weights: Any, papa: Node | None = None
) -> tuple[Node, Node, float]:
    """`do_learn_nu.m`: the best threshold on any one feature, as two child nodes."""
    dataset = np.asarray(dataset, dtype=float)
    dataset = dataset[:, None] if dataset.ndim == 1 else dataset
    if np.isnan(dataset).any():
        raise InputError("dataset holds NaN, on which the listing never returns")
    labels, weights = elements(labels), elements(weights)

    errors, lower, upper = [], [], []
    for feature in dataset.tolist():
        values, pos, neg = _weights_by_value(feature, labels, weights)
        for i in range(1, len(values)):
            pos[i] = pos[i - 1] + pos[i]
            neg[i] = neg[i - 1] + neg[i]
        low_is_neg = [p + neg[-1] - n for p, n in zip(pos, neg, strict=True)]
        low_is_pos = [n + pos[-1] - p for p, n in zip(pos, neg, strict=True)]
        cut, inverse_cut = first_minimum(low_is_neg), first_minimum(low_is_pos)
        if low_is_neg[cut - 1] < low_is_pos[inverse_cut - 1]:
            errors.append(low_is_neg[cut - 1])
        else:
            cut = inverse_cut
            errors.append(low_is_pos[cut - 1])
        lower.append(values[cut - 1])
        upper.append(values[min(cut + 1, len(values)) - 1])

    dim = first_minimum(errors)
    threshold = (lower[dim - 1] + upper[dim - 1]) / 2
    child = {**tree_node, "dim": dim}
    if papa is not None:
        child["parent"] = papa
    left = {**child, "right_constrain": threshold}
    right = {**child, "left_constrain": threshold}
    return left, right, errors[dim - 1]


def _weights_by_value(
    feature: list[float], labels: list[float], weights: list[float]
) -> tuple[list[float], list[float], list[float]]:
    """The distinct values in order, with the positive and negative weight of each."""
    values: list[float] = []
    pos: list[float] = []
    neg: list[float] = []
    for sample in sorted(range(len(feature)), key=feature.__getitem__):
        if not values or feature[sample] != values[-1]:
            values.append(feature[sample])
            pos.append(0.0)
            neg.append(0.0)
        if labels[sample] > 0:
            pos[-1] = pos[-1] + weights[sample]
        else:
            neg[-1] = neg[-1] + weights[sample]
    return values, pos, neg
