"""The ID3 listing. Samples are rows."""

import math
from typing import Any

import numpy as np

from treeport.faithful.matlab import elements, equal, is_row, log2, mode, select, unique


def entropy(label: Any) -> float:
    """`entropy.m`."""
    if is_row(label) and len(unique(elements(label))) > 1:
        raise ValueError("nonconformant arguments: the listing needs its labels in a column")
    label = elements(label)
    bits = 0.0
    for each_class in unique(label):
        share = sum(equal(label, each_class)) / len(label)
        bits = bits - share * log2(share)
    return bits


def information_gain(feature: Any, label: Any) -> float:
    """`information_gain.m`."""
    before = entropy(label)
    if is_row(feature) and len(unique(elements(feature))) > 1:
        raise IndexError("index out of bound: the listing needs its feature in a column")
    feature, label = elements(feature), elements(label)
    after = 0.0
    for value in unique(feature):
        in_branch = equal(feature, value)
        share = sum(in_branch) / len(feature)
        after = after + share * entropy(select(label, in_branch))
    return before - after


def decision_tree(X: Any, Y: Any, labels: Any) -> dict[str, Any]:
    """`decision_tree.m`: it drops a used name but keeps its column. A 0×0 struct is None."""
    X = np.asarray(X)
    X = X[:, None] if X.ndim == 1 else X
    classes, labels = elements(Y), list(labels)
    if len(unique(classes)) == 1:
        first = classes[0]
        return {"op": "", "kids": [], "class": [first] if isinstance(first, str) else first}
    if not labels:
        return {"op": "", "kids": [], "class": mode(classes)}

    best, best_gain = 0, -math.inf
    for column in range(1, X.shape[1] + 1):
        gain = information_gain(X[:, column - 1], Y)
        if gain > best_gain:
            best, best_gain = column, gain

    if not 1 <= best <= len(labels):
        raise IndexError(f"labels{{{best}}}: out of bound {len(labels)}")
    tree: dict[str, Any] = {"op": labels[best - 1], "kids": []}
    del labels[best - 1]
    feature = elements(X[:, best - 1])
    for value in unique(feature):
        in_branch = equal(feature, value)
        if any(in_branch):
            tree["kids"].append(decision_tree(X[in_branch], select(classes, in_branch), labels))
        else:
            tree["kids"].append(None)
    return tree
