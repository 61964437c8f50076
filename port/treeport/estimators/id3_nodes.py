"""An ID3 tree as flat arrays, which pickle at any depth and predict in compiled code."""

from typing import Any, NamedTuple

import numpy as np
from numba import float64, int64

from treeport.compiled import kernel, reads, writes
from treeport.estimators.flat_trees import first_children


class ID3Nodes(NamedTuple):
    """One entry for each node, level by level. Node 0 is the root."""

    feature: np.ndarray  # The tested column, from 0; -1 at a leaf.
    value: np.ndarray  # The encoded value that leads here from the parent; NaN for missing.
    first_child: np.ndarray  # A node's children are neighbours, sorted by value; 0 at a leaf.
    child_count: np.ndarray  # 0 at a leaf.
    class_counts: np.ndarray  # Training rows, (nodes, classes).

    def children(self, node: int) -> range:
        return range(self.first_child[node], self.first_child[node] + self.child_count[node])

    def reached(self, X: np.ndarray) -> np.ndarray:
        """For each encoded row, its leaf, or the node that has no branch for its value."""
        return _reached(self.feature, self.value, self.first_child, self.child_count, X)


def flatten(tree: dict[str, Any], X: np.ndarray, labels: np.ndarray, class_count: int) -> ID3Nodes:
    """The arrays of the tree that `decision_tree` learned from `X` and the class codes."""
    queue, values = [tree], [np.nan]
    for node in queue:
        if node["kids"]:
            queue += node["kids"]
            values += node["values"]
    child_count = np.array([len(node["kids"]) for node in queue], np.int64)
    nodes = ID3Nodes(
        np.array([node.get("dim", 0) for node in queue], np.int64) - 1,
        np.array(values),
        first_children(child_count),
        child_count,
        np.zeros((len(queue), class_count)),
    )
    np.add.at(nodes.class_counts, (nodes.reached(X), labels), 1)
    _add_upwards(nodes.first_child, child_count, nodes.class_counts)
    return nodes


@kernel(reads(int64), reads(float64), reads(int64), reads(int64), reads(float64, 2, "A"))
def _reached(
    feature: np.ndarray,
    value: np.ndarray,
    first_child: np.ndarray,
    child_count: np.ndarray,
    X: np.ndarray,
) -> np.ndarray:
    result = np.empty(len(X), np.int64)
    for row in range(len(X)):
        node = 0
        while child_count[node]:
            cell, first = X[row, feature[node]], first_child[node]
            last = first + child_count[node] - 1
            child = first + np.searchsorted(value[first:last], cell)  # NaN sorts last here too.
            if value[child] != cell and not (np.isnan(cell) and np.isnan(value[child])):
                break
            node = child
        result[row] = node
    return result


@kernel(reads(int64), reads(int64), writes(float64, 2))
def _add_upwards(first_child: np.ndarray, child_count: np.ndarray, counts: np.ndarray) -> None:
    for node in range(len(counts) - 1, -1, -1):
        for child in range(first_child[node], first_child[node] + child_count[node]):
            for label in range(counts.shape[1]):
                counts[node, label] += counts[child, label]
