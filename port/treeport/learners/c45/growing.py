"""Growing a C4.5 tree by gain ratio. The loops over rows are compiled; this one is over nodes."""

import numpy as np

from treeport.compiled import expect_steps, read_only
from treeport.errors import InputError
from treeport.learners.c45.branches import branch_rows, divide
from treeport.learners.c45.nodes import Nodes
from treeport.learners.c45.search import (
    Search,
    best_test,
    branch_entries,
    presort,
    regroup,
    xlogx_table,
)
from treeport.model.tree import EQUAL_WITHIN

MAX_CLASS_COUNTS = 200_000_000  # Nodes × classes: 1.6 GB.
_MANY_CATEGORIES_PER_ROW = 0.3


def grow(
    X: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    category_counts: np.ndarray,
    *,
    min_leaf: float,
    declared_classes: int,
) -> Nodes:
    """Grow the full tree.

    Parameters
    ----------
    X : (rows, features) float64, finite or NaN
    labels : (rows,) int64 class codes from 0
    weights : (rows,) positive float64
    category_counts : (features,) the number of categories, or 0 for a numeric feature
    min_leaf : the weight that two branches of a test must hold
    declared_classes : the number of classes, those without a row included
    """
    is_numeric = category_counts == 0
    is_averaged = is_numeric | (
        category_counts < _MANY_CATEGORIES_PER_ROW * weights.sum() - EQUAL_WITHIN
    )
    if not is_averaged.any():
        is_averaged[:] = True
    expect_steps(40 * X.size)
    entries, distinct_values = presort(X)
    search = Search(
        labels=np.array(labels, np.int64),
        is_numeric=is_numeric,
        is_averaged=is_averaged,
        min_leaf=float(min_leaf),
        declared_classes=declared_classes,
        table=xlogx_table(len(X)),
        weight_of=np.empty(len(X)),
        gains=np.empty(len(entries)),
        ratios=np.empty(len(entries)),
        cuts=np.empty(len(entries), np.int64),
    )
    group_of = np.empty(len(X), np.int64)
    X = read_only(X)

    root_counts = np.bincount(labels, weights)[np.newaxis]
    class_count = root_counts.shape[1]
    all_counts, tests, node_count = [root_counts], {}, 1
    # A node waits as a branch of its parent, whose missing rows all its siblings share.
    whole = np.array([0, len(X), len(X)])
    root_parent = (entries, 0, np.arange(len(X)), weights.copy(), whole, np.ones(1))
    pending = [(0, root_counts[0], 0, root_parent) for _ in _divisible(root_counts, min_leaf)]
    while pending:
        node, counts, branch, (entries, start, rows, weights, bounds, shares) = pending.pop()
        entries, start = branch_entries(entries, start, bounds, branch)
        rows, weights = branch_rows(rows, weights, bounds, shares, branch)
        feature, below, above = best_test(search, entries, start, rows, weights, counts)
        if feature < 0:
            continue
        if is_numeric[feature]:
            threshold, branch_count = _threshold(distinct_values[feature], below, above), 2
        else:
            threshold, branch_count = np.nan, int(category_counts[feature])
        _check_size(node_count + branch_count, class_count)

        bounds, shares, branch_counts = divide(
            X, labels, class_count, feature, threshold, branch_count, rows, weights
        )
        regroup(entries, start, rows, bounds, group_of)
        parent = (entries, start, rows, weights, bounds, shares)
        for branch in _divisible(branch_counts, min_leaf):
            pending.append((node_count + branch, branch_counts[branch], branch, parent))
        tests[node] = (feature, threshold, node_count, branch_count)
        all_counts.append(branch_counts)
        node_count += branch_count

    tree = Nodes(
        np.full(node_count, -1),
        np.full(node_count, np.nan),
        np.zeros(node_count, np.int64),
        np.zeros(node_count, np.int64),
        np.concatenate(all_counts),
    )
    for node, test in tests.items():
        tree.feature[node], tree.threshold[node] = test[:2]
        tree.first_child[node], tree.child_count[node] = test[2:]
    return tree


def _divisible(class_counts: np.ndarray, min_leaf: float) -> list[int]:
    """The nodes that are mixed and heavy enough to divide, heaviest first.

    The heaviest is thus grown last, so few ancestors' entries are in memory at a time.
    """
    totals = class_counts.sum(axis=1)
    is_mixed = totals - class_counts.max(axis=1) > EQUAL_WITHIN
    (nodes,) = (is_mixed & (totals >= 2 * min_leaf - EQUAL_WITHIN)).nonzero()
    return sorted(nodes.tolist(), key=totals.__getitem__, reverse=True)


def _threshold(values: np.ndarray, below: int, above: int) -> float:
    """The largest of the column's values up to the middle of a cut between two ranks."""
    low, high = values[below] / 2, values[above] / 2  # Halves, whose sum cannot overflow.
    # The allowance keeps a value that is the midpoint in decimals, such as 0.15, on the left.
    limit = low + high + 2e-9 * (high - low)
    return float(values[below + values[below + 1 : above].searchsorted(limit, side="right")])


def _check_size(node_count: int, class_count: int) -> None:
    if node_count * class_count > MAX_CLASS_COUNTS:
        raise InputError(
            f"The tree has grown to {node_count:,} nodes for {class_count:,} classes, past the "
            f"limit of {MAX_CLASS_COUNTS:,} class counts. Raise min_leaf, or drop the columns "
            "that have the most categories."
        )
