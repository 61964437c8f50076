"""`entropy`, `information_gain` and `decision_tree`."""

import gc
import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from treeport.arguments import describe_shape, flatten_vector
from treeport.errors import InputError
from treeport.id3 import kernels
from treeport.id3.categories import Codes, as_cells, category, encode
from treeport.threads import in_parallel

Tree = dict[str, Any]


class _Classes(NamedTuple):
    cells: NDArray[Any]
    codes: Codes
    rows: Codes  # sorted by class, stably
    ends: Codes  # where each class's run of `rows` ends


def entropy(label: ArrayLike) -> float:
    """The entropy, in bits, of a vector of numbers or strings."""
    return kernels.entropy_of_runs(_read_classes(label, "label").ends)


def information_gain(feature: ArrayLike, label: ArrayLike) -> float:
    """How far a split on every value of `feature` lowers the entropy. NaN is one more value."""
    classes = _read_classes(label, "label")
    cells = flatten_vector(as_cells(feature, "feature"), "feature")
    if len(cells) != len(classes.cells):
        raise InputError(f"feature has {len(cells)} values but label has {len(classes.cells)}")
    values, column = encode(cells, "feature")
    scratch, bits = np.zeros((4, len(values) + 1), np.int32), np.zeros(len(values))
    after = kernels.entropy_after_split(column, classes.rows, classes.ends, scratch, bits)
    return kernels.entropy_of_runs(classes.ends) - after


def decision_tree(X: ArrayLike, Y: ArrayLike, labels: Any) -> Tree:
    """Learn an ID3 tree from `X` (N×D), its N classes `Y` and its D column names `labels`.

    A leaf is `{"op": "", "kids": [], "class": c}`. An inner node has its column's name in
    `op`, the column's 1-based number in `dim`, a branch value per kid in `values` (NaN, if
    present, last) and its majority in `class`.
    """
    classes = _read_classes(Y, "Y")
    table = _read_table(X, len(classes.cells))
    if isinstance(labels, str) or not np.iterable(labels):
        raise InputError(f"labels must be a list of column names, not {labels!r}")
    names = np.asarray(labels, dtype=object).ravel().tolist()
    if len(names) != table.shape[1]:
        raise InputError(f"labels has {len(names)} names but X has {table.shape[1]} columns")

    columns = np.empty(table.shape[::-1], np.int32)
    values: list[list[Any]] = [[] for _ in names]

    def encode_some(start: int, stop: int) -> None:
        for i in range(start, stop):
            values[i], columns[i] = encode(table[:, i], f"column {i + 1} of X")

    in_parallel(encode_some, len(names), table.size)
    nodes = _grow(np.ascontiguousarray(columns.T), classes, list(map(len, values)))

    majorities = classes.cells[nodes[:, kernels.CLASS_ROW]].tolist()
    if classes.cells.dtype == object:
        majorities = [category(cell) for cell in majorities]
    with _collector_paused():
        return _as_dicts(nodes, majorities, names, values)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Making many dicts sets off collections of the whole heap, which take longer than learning."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _as_dicts(
    nodes: Codes, majorities: list[Any], names: list[Any], values: list[list[Any]]
) -> Tree:
    links = nodes[:, [kernels.PARENT, kernels.BRANCH, kernels.FEATURE]].T.tolist()
    trees: list[Tree] = []
    for majority, parent, branch, feature in zip(majorities, *links, strict=True):
        tree = {"op": "", "kids": [], "class": majority}
        if feature >= 0:
            tree.update(op=names[feature], dim=feature + 1, values=[])
        if parent >= 0:
            above = trees[parent]
            above["kids"].append(tree)
            above["values"].append(values[above["dim"] - 1][branch])
        trees.append(tree)
    return trees[0]


def _grow(table: Codes, classes: _Classes, value_counts: list[int]) -> Codes:
    offsets, most_values = np.cumsum([0, *value_counts], dtype=np.int64), max([1, *value_counts])
    nodes = np.zeros((1, 6), np.int32)
    nodes[0, [kernels.END, kernels.PARENT]] = len(classes.rows), -1
    done, count = 0, 1
    while done < count:
        if count + most_values > len(nodes):
            nodes = np.resize(nodes, (2 * (count + most_values), 6))
        done, count = kernels.grow(table, offsets, classes.codes, classes.rows, nodes, done, count)
    return nodes[:count]


def _read_classes(vector: ArrayLike, name: str) -> _Classes:
    cells = flatten_vector(as_cells(vector, name), name)
    if not len(cells):
        raise InputError(f"{name} is empty: there are no rows to learn from")
    values, codes = encode(cells, name)
    if values[-1] is math.nan:
        row = int(np.argmax(codes)) + 1
        raise InputError(f"{name} is missing (NaN) in row {row}; drop the rows that have no class")
    rows = np.argsort(codes, kind="stable").astype(np.int32)
    return _Classes(cells, codes, rows, np.cumsum(np.bincount(codes), dtype=np.int32))


def _read_table(X: ArrayLike, samples: int) -> NDArray[Any]:
    table = as_cells(X, "X")
    if table.ndim == 1:
        table = table[None, :] if samples == 1 else table[:, None]
    if table.ndim != 2 or len(table) != samples:
        advice = "; transpose X" if table.shape[1:] == (samples,) else ""
        raise InputError(
            f"X must have a row for each of the {samples} classes in Y, "
            f"but is {describe_shape(table)}{advice}"
        )
    return table
