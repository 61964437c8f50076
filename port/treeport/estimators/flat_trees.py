"""What ID3's and C4.5's arrays of nodes share. Both number their nodes level by level."""

from typing import Any

import numpy as np
from scipy.special import xlogy

from treeport.estimators.base import as_shares, require


def first_children(child_count: np.ndarray) -> np.ndarray:
    return np.where(child_count > 0, 1 + np.cumsum(child_count) - child_count, 0)


def entropy_importances(nodes: Any, feature_count: int) -> np.ndarray:
    """Each feature's share of the class entropy that the tests remove from the training rows."""
    counts = nodes.class_counts / nodes.class_counts[0].sum()
    totals = counts.sum(axis=1)
    entropy = xlogy(totals, totals) - xlogy(counts, counts).sum(axis=1)
    inner = np.flatnonzero(nodes.child_count)
    removed = entropy[inner] - np.add.reduceat(entropy, nodes.first_child[inner])
    return as_shares(np.bincount(nodes.feature[inner], removed.clip(0), feature_count))


def nodes_to_state(nodes: Any) -> dict[str, Any]:
    """The arrays as lists, with None for NaN. `first_child` follows from `child_count`."""
    return {
        name: np.where(np.isnan(array), np.array(None), array).tolist()
        for name, array in nodes._asdict().items()
        if name != "first_child"
    }


def nodes_from_state(kind: Any, state: dict[str, Any], features: int, classes: int) -> Any:
    """The arrays again, checked so that the compiled code cannot be led outside them."""
    arrays = {
        name: np.array(state[name], np.int64 if name in ("feature", "child_count") else np.float64)
        for name in kind._fields
        if name != "first_child"
    }
    size = len(arrays["feature"])
    for name, array in arrays.items():
        shape = (size, classes) if name == "class_counts" else (size,)
        require(array.shape == shape, f"{name} has shape {array.shape}, not {shape}")
    nodes = kind(first_child=first_children(arrays["child_count"]), **arrays)
    inner = np.flatnonzero(nodes.child_count)
    require(
        ((nodes.child_count >= 0) & (nodes.child_count < size)).all()
        and nodes.child_count.sum() == size - 1
        and (nodes.first_child[inner] > inner).all(),
        "the nodes do not form a tree",
    )
    require(np.isin(nodes.feature[inner], range(features)).all(), "a node tests an unknown column")
    counts = nodes.class_counts
    require(
        np.isfinite(counts).all() and counts.min() >= 0 and counts[[0, *inner]].any(axis=1).all(),
        "the class counts are not weights",
    )
    return nodes
