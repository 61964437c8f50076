"""Send rows down an ID3 tree."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from treeport.arguments import as_count, describe_shape
from treeport.errors import InputError
from treeport.id3.categories import as_cells, category, encode

Tree = dict[str, Any]


def predict_tree(tree: Tree, X: ArrayLike) -> NDArray[Any]:
    """The class of each row of `X`. A value with no branch gets that node's majority class."""
    classes: dict[int, Any] = {}
    for node, rows in route(tree, X):
        classes.update(dict.fromkeys(rows, node.get("class")))
    in_order = list(classes.values())  # The root put every row in, first to last.
    if None in in_order:
        raise InputError(f"row {in_order.index(None) + 1} of X ends at a node that has no class")
    is_mixed = len({isinstance(each, str) for each in set(in_order)}) > 1
    return np.array(in_order, dtype=object if is_mixed else None)


def route(tree: Tree, X: ArrayLike) -> Iterator[tuple[Tree, list[int]]]:
    """Yield each node that rows of `X` reach with those rows (0-based), parents first."""
    table = _read_rows(tree, X)
    columns: dict[int, tuple[dict[Any, int], list[int]]] = {}
    met: set[int] = set()
    pending = [(tree, list(range(len(table))), 1)]
    while pending:
        node, rows, depth = pending.pop()
        met.add(id(node))
        if depth > len(met):
            raise InputError("the tree contains itself")
        dim = _tested_column(node)
        yield node, rows
        if not dim:
            continue
        if dim not in columns:
            columns[dim] = _read_column(table, dim)
        code_of, codes = columns[dim]
        rows_of = defaultdict(list)
        for row in rows:
            rows_of[codes[row]].append(row)
        for value, kid in zip(node["values"], node["kids"], strict=True):
            if branch_rows := rows_of.get(code_of.get(category(value), -1)):
                pending.append((kid, branch_rows, depth + 1))


def _tested_column(node: Tree) -> int:
    """A node's `dim`, or 0 for a leaf."""
    if not isinstance(node, Mapping) or "kids" not in node:
        raise InputError(f"a tree node is a dict with op, kids and class, not {node!r:.60}")
    if not len(node["kids"]):
        return 0
    if node.get("dim") is None or node.get("values") is None:
        raise InputError(
            f"the node {node.get('op')!r} has no dim and branch values, so it cannot predict; "
            "learn the tree with treeport.decision_tree or decision_tree_fixed.m"
        )
    if len(node["values"]) != len(node["kids"]):
        raise InputError(f"the node {node.get('op')!r} needs one branch value for each kid")
    return as_count(node["dim"], "a node's dim", 1)


def _read_rows(tree: Tree, X: ArrayLike) -> NDArray[Any]:
    table = as_cells(X, "X")
    if table.ndim == 1:  # One sample, or the only column that the tree can have learned from.
        dims = [_tested_column(tree)]
        dims += map(_tested_column, tree["kids"])
        table = table[:, None] if max(dims) <= 1 else table[None, :]
    if table.ndim != 2:
        raise InputError(f"X must be a matrix with samples in rows, not {describe_shape(table)}")
    return table


def _read_column(table: NDArray[Any], dim: int) -> tuple[dict[Any, int], list[int]]:
    if dim > table.shape[1]:
        raise InputError(f"the tree tests column {dim}, but X is {describe_shape(table)}")
    values, codes = encode(table[:, dim - 1], f"column {dim} of X")
    return {value: code for code, value in enumerate(values)}, codes.tolist()
