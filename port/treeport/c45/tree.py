"""A C4.5 tree as flat arrays, so that no depth needs recursion, and its predictions."""

from typing import NamedTuple

import numpy as np
from numba import float64, int64

from treeport.compiled import kernel, reads

# Gains, ratios, weights and probabilities that are this close count as equal.
EQUAL_WITHIN = 1e-6


class Tree(NamedTuple):
    """One entry for each node. Node 0 is the root, and children come after their parent.

    A numeric test has two children, and `x <= threshold` takes the first. A categorical test
    has one child for each category, in the order of their codes.
    """

    feature: np.ndarray  # The tested column, from 0; -1 at a leaf.
    threshold: np.ndarray  # NaN at a leaf and at a categorical test.
    first_child: np.ndarray  # A node's children are neighbours; 0 at a leaf.
    child_count: np.ndarray  # 0 at a leaf.
    class_counts: np.ndarray  # Training weight, (nodes, classes); zeros in an empty branch.

    @property
    def node_count(self) -> int:
        return len(self.feature)

    @property
    def leaf_count(self) -> int:
        return int(np.count_nonzero(self.child_count == 0))

    def children(self, node: int) -> range:
        return range(self.first_child[node], self.first_child[node] + self.child_count[node])

    def probabilities(self, X: np.ndarray) -> np.ndarray:
        """Class probabilities, (rows, classes), for a float64 matrix coded as in training."""
        return _probabilities(*self, X)

    def cut_at(self, is_cut: np.ndarray) -> "Tree":
        """A copy in which the marked nodes are leaves, renumbered level by level."""
        child_count = np.where(is_cut, 0, self.child_count)
        kept = _reachable(self.first_child, child_count)
        child_count = child_count[kept]
        is_leaf = child_count == 0
        return Tree(
            np.where(is_leaf, -1, self.feature[kept]),
            np.where(is_leaf, np.nan, self.threshold[kept]),
            np.where(is_leaf, 0, 1 + np.cumsum(child_count) - child_count),
            child_count,
            self.class_counts[kept],
        )


@kernel(reads(int64), reads(int64))
def _reachable(first_child: np.ndarray, child_count: np.ndarray) -> np.ndarray:
    queue = np.zeros(len(first_child), np.int64)
    done, length = 0, 1
    while done < length:
        node = queue[done]
        done += 1
        for branch in range(child_count[node]):
            queue[length] = first_child[node] + branch
            length += 1
    return queue[:length]


@kernel(
    reads(int64), reads(float64), reads(int64), reads(int64), reads(float64, 2),
    reads(float64, 2, "A"),
)  # fmt: skip
def _probabilities(
    feature: np.ndarray,
    threshold: np.ndarray,
    first_child: np.ndarray,
    child_count: np.ndarray,
    class_counts: np.ndarray,
    X: np.ndarray,
) -> np.ndarray:
    result = np.zeros((len(X), class_counts.shape[1]))
    pending = [(0, 1.0)]
    for row in range(len(X)):
        if row:
            pending.append((0, 1.0))
        while pending:
            node, share = pending.pop()
            weight = class_counts[node].sum()
            if child_count[node]:
                value = X[row, feature[node]]
                if np.isnan(value):
                    for child in range(first_child[node], first_child[node] + child_count[node]):
                        child_weight = class_counts[child].sum()
                        if child_weight > 0:
                            pending.append((child, share * child_weight / weight))
                    continue
                branch = int(value) if np.isnan(threshold[node]) else int(value > threshold[node])
                child = first_child[node] + branch
                if class_counts[child].sum() > 0:  # Else the parent answers for the empty branch.
                    pending.append((child, share))
                    continue
            for label in range(result.shape[1]):
                result[row, label] += share * class_counts[node, label] / weight
    return result
