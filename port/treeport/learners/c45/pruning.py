"""C4.5's pruning: by training errors, then by pessimistic errors with subtree raising."""

import math
from collections.abc import Callable
from functools import partial
from statistics import NormalDist

import numpy as np

from treeport.compiled import kernel, read_only
from treeport.learners.c45.branches import branch_rows, divide, feed, total
from treeport.learners.c45.nodes import Nodes
from treeport.model.tree import EQUAL_WITHIN

_TRAINING_SLACK = 1e-3
_PESSIMISTIC_SLACK = 0.1 + EQUAL_WITHIN


def collapse(tree: Nodes) -> Nodes:
    """Make a leaf of each subtree that saves no training errors."""
    as_leaf = tree.class_counts.sum(axis=1) - tree.class_counts.max(axis=1)
    as_subtree = as_leaf.copy()
    for node in np.flatnonzero(tree.child_count)[::-1]:
        first = tree.first_child[node]
        as_subtree[node] = as_subtree[first : first + tree.child_count[node]].sum()
    return tree.cut_at(as_subtree >= as_leaf - _TRAINING_SLACK)


def prune(
    tree: Nodes, X: np.ndarray, labels: np.ndarray, weights: np.ndarray, confidence: float
) -> Nodes:
    """Prune bottom-up with the rows that grew the tree. A lower `confidence` prunes more."""
    pruner = _Pruner(tree, X, labels, confidence)
    if tree.child_count[0]:
        pruner.steps.append(partial(pruner.descend, 0, np.arange(len(X)), weights.copy()))
    while pruner.steps:
        pruner.steps.pop()()
    return pruner.tree.cut_at(pruner.tree.child_count == 0)


class _Pruner:
    """A copy of the tree, edited in place, and the stack of steps that replaces recursion."""

    def __init__(self, tree: Nodes, X: np.ndarray, labels: np.ndarray, confidence: float) -> None:
        self.tree = Nodes(*(array.copy() for array in tree))
        self.X, self.labels = read_only(X), labels
        self.confidence, self.z = float(confidence), -NormalDist().inv_cdf(confidence)
        tested = np.unique(tree.feature[tree.child_count > 0])
        self.has_missing = any(np.isnan(X[:, feature]).any() for feature in tested)
        # Each node's errors as a leaf, until `decide` keeps its subtree and notes that one's.
        self.errors = self._errors(tree.class_counts)
        self.steps: list[Callable[[], None]] = []

    def descend(self, node: int, rows: np.ndarray, weights: np.ndarray) -> None:
        """Recount an inner node's branches from its rows; prune them, and then the node."""
        tree = self.tree
        first, count = tree.first_child[node], tree.child_count[node]
        bounds, shares, counts = divide(
            self.X, self.labels, tree.class_counts.shape[1],
            tree.feature[node], tree.threshold[node], count, rows, weights,
        )  # fmt: skip
        tree.class_counts[first : first + count] = counts
        self.errors[first : first + count] = self._errors(counts)
        self.steps.append(partial(self.decide, node, rows, weights, bounds))
        for branch in tree.child_count[first : first + count].nonzero()[0].tolist():
            own_rows = partial(branch_rows, rows, weights, bounds, shares, branch)
            self.steps.append(partial(self.enter, first + branch, own_rows))

    def enter(self, child: int, own_rows: Callable[[], tuple[np.ndarray, np.ndarray]]) -> None:
        self.descend(child, *own_rows())

    def decide(self, node: int, rows: np.ndarray, weights: np.ndarray, bounds: np.ndarray) -> None:
        """Keep a node with pruned branches, make it a leaf, or raise its heaviest branch."""
        tree = self.tree
        first, count = tree.first_child[node], tree.child_count[node]
        totals = tree.class_counts[first : first + count].sum(axis=1)
        branch = (totals >= totals.max() - EQUAL_WITHIN).nonzero()[0][-1]
        heaviest = first + branch

        as_leaf, as_subtree = self.errors[node], self.errors[first : first + count].sum()
        if not tree.child_count[heaviest]:
            as_raised = as_leaf
        elif self.has_missing:
            as_raised = self._errors(self._feed(heaviest, rows.copy(), weights.copy())[1]).sum()
        else:
            as_raised = self._errors_with_siblings(heaviest, rows, weights, bounds[branch:][:2])

        if as_leaf <= min(as_subtree, as_raised) + _PESSIMISTIC_SLACK:
            tree.child_count[node] = 0
        elif as_raised <= as_subtree + _PESSIMISTIC_SLACK:
            for array in (tree.feature, tree.threshold, tree.first_child, tree.child_count):
                array[node] = array[heaviest]
            self.steps.append(partial(self.descend, node, rows, weights))
        else:
            self.errors[node] = as_subtree

    def _errors_with_siblings(
        self, child: int, rows: np.ndarray, weights: np.ndarray, own: np.ndarray
    ) -> float:
        """A subtree's errors on all its parent's rows, when no value is missing.

        Its own rows then stay in their leaves, and only the others need to be sent down.
        Sending them all would take cubic time on a tree that is one long chain.
        """
        start, end = own
        leaves, added = self._feed(
            child,
            np.concatenate((rows[:start], rows[end:])),
            np.concatenate((weights[:start], weights[end:])),
        )
        growth = self._errors(self.tree.class_counts[leaves] + added) - self.errors[leaves]
        return self.errors[child] + growth.sum()

    def _feed(self, top: int, rows: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, ...]:
        return feed(*self.tree, self.X, self.labels, top, rows, weights)

    def _errors(self, class_counts: np.ndarray) -> np.ndarray:
        return _leaf_errors(class_counts, self.confidence, self.z)


@kernel
def _upper_bound(errors: float, weight: float, z: float) -> float:
    """`weight` times the upper end of Wilson's interval, with a continuity correction."""
    if errors + 0.5 >= weight:
        return max(weight, errors)
    rate, spread = (errors + 0.5) / weight, z * z / weight
    margin = math.sqrt(spread * (rate * (1 - rate) + spread / 4))
    return weight * (rate + spread / 2 + margin) / (1 + spread)


@kernel(allocates=True)
def _leaf_errors(class_counts: np.ndarray, confidence: float, z: float) -> np.ndarray:
    """The pessimistic errors of each line of class counts, taken as a leaf."""
    result = np.zeros(len(class_counts))
    for leaf, counts in enumerate(class_counts):
        weight, largest = total(counts), 0.0
        for count in counts:
            largest = max(largest, count)
        errors = weight - largest
        if errors >= 1:
            result[leaf] = _upper_bound(errors, weight, z)
        elif weight > 0:  # The normal approximation fails near 0, where the bound is exact.
            at_zero = weight * (1 - confidence ** (1 / weight))
            result[leaf] = at_zero + errors * (_upper_bound(1.0, weight, z) - at_zero)
    return result
