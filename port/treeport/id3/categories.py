"""Columns of numbers or strings as sorted categories and integer codes."""

import math
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from treeport.errors import InputError

Codes = NDArray[np.int32]


def as_cells(value: ArrayLike, name: str) -> NDArray[Any]:
    """An array of numbers, strings or both. NumPy alone would turn a list's NaN into "nan"."""
    try:
        array = np.asarray(value)
    except ValueError:
        raise InputError(f"{name} must be rectangular, but its rows differ in length") from None
    if array.dtype.kind == "U" and not isinstance(value, np.ndarray):
        return np.asarray(value, dtype=object)
    return array


def category(cell: Any, name: str = "a branch value") -> Any:
    """A cell as a dictionary key. Every kind of missing is the one object `math.nan`."""
    if isinstance(cell, np.generic):
        cell = cell.item()
    if cell is None or (cell == cell) is not True:  # pandas' NA answers with NA
        return math.nan
    if not isinstance(cell, str | Real):
        raise InputError(f"{name} must hold real numbers or strings, not {cell!r}")
    return cell


def encode(column: NDArray[Any], name: str) -> tuple[list[Any], Codes]:
    """The distinct values (numbers, then strings, then NaN) and each cell's place among them."""
    if column.dtype.kind in "biuf":
        column = np.ascontiguousarray(column)
        distinct = np.unique(column)
        codes = np.searchsorted(distinct, column).astype(np.int32)
        if column.dtype.kind == "f":
            distinct = distinct + 0.0  # -0 and 0 are one value, named 0
        return [value if value == value else math.nan for value in distinct.tolist()], codes

    cells = column.tolist()
    try:
        category_of = {cell: category(cell, name) for cell in set(cells)}
    except TypeError as error:
        raise InputError(f"{name} must hold real numbers or strings: {error}") from None
    values = sorted(
        set(category_of.values()),
        key=lambda value: (value is math.nan, isinstance(value, str), value),
    )
    place = {value: code for code, value in enumerate(values)}
    code_of = {cell: place[value] for cell, value in category_of.items()}
    return values, np.fromiter(map(code_of.__getitem__, cells), np.int32, len(cells))
