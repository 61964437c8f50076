"""The few MATLAB built-ins that the listings use, where Python's own differ."""

import math
from typing import Any

import numpy as np


def elements(vector: Any) -> list[Any]:
    """A vector's elements, numbers as doubles."""
    array = np.asarray(vector)
    return (array.astype(float) if array.dtype.kind in "biuf" else array).ravel().tolist()


def is_row(vector: Any) -> bool:
    """A 1-D array counts as a column."""
    shape = np.shape(vector)
    return len(shape) == 2 and shape[0] == 1 and shape[1] > 1


def unique(values: list[Any]) -> list[Any]:
    """Sorted distinct values. No NaN equals another, so each stays, at the end."""
    known = sorted({value for value in values if value == value})
    return known + [value for value in values if value != value]


def equal(values: list[Any], value: Any) -> list[bool]:
    """`values == value`. A list of strings is a cell array, for which it is undefined."""
    if isinstance(value, str):
        raise TypeError("binary operator '==' is not implemented for cell arrays")
    return [each == value for each in values]


def select(values: list[Any], mask: list[bool]) -> list[Any]:
    """`values(mask)`."""
    if any(mask[len(values) :]):
        raise IndexError(f"index out of bound {len(values)}")
    return [value for value, chosen in zip(values, mask, strict=False) if chosen]


def mode(values: list[Any]) -> Any:
    """The most frequent value, the smallest of equals; NaN if there is none."""
    return max(unique(values), key=lambda value: sum(equal(values, value)), default=math.nan)


def log2(x: float) -> float:
    return -math.inf if x == 0 else math.log2(x)


def first_minimum(values: list[float]) -> int:
    """The 1-based position of the first smallest value. `min` passes over NaN."""
    known = [value for value in values if value == value]
    return values.index(min(known)) + 1 if known else 1
