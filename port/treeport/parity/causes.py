"""Name the likely cause of a mismatch, where the values show a sign of one."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from treeport.parity.values import Layout

_LAST_BITS = 16  # ULPs
_TRANSPOSE = "a transpose"


def of_class(expected: Layout, actual: Layout) -> str:
    cause = f"a class: MATLAB has {expected.class_label} where the port has {actual.class_label}"
    if actual.kind == "cell" and isinstance(expected.items, np.ndarray):
        return f"{cause}. A Python list is a cell; return a NumPy array"
    return cause


def of_size(expected: Layout, actual: Layout) -> str:
    if expected.shape == actual.shape[::-1]:
        return _TRANSPOSE
    if abs(len(expected.items) - len(actual.items)) == 1:
        return "an index off by one: MATLAB's ranges include their end"
    return ""


def of_values(
    expected: NDArray[Any],
    actual: NDArray[Any],
    shape: tuple[int, ...],
    differs: NDArray[np.bool_],
    ulps: NDArray[np.uint64] | None,
) -> str:
    """`expected` and `actual` are flat, in column-major order."""
    wanted, got = expected[differs], actual[differs]
    if (wanted == got).all():
        return "the sign of a zero"
    if np.isnan(wanted).any() or np.isnan(got).any():
        return "a NaN on one side only; MATLAB's min and max pass over NaN"
    if ulps is not None and ulps[differs].max() <= _LAST_BITS:
        return (
            "last-bit rounding: a sum in another order (np.sum is pairwise, MATLAB code adds "
            "first to last), regrouped arithmetic, or NumPy's own exp or log"
        )
    for one, other in ((expected, actual), (actual, expected)):
        if np.array_equal(one.reshape(shape, order="F").ravel(), other, equal_nan=True):
            is_square = len(shape) == 2 and shape[0] == shape[1]
            return _TRANSPOSE if is_square else "row-major order; MATLAB reshapes with order='F'"
    if expected.dtype.kind in "fiu":
        with np.errstate(all="ignore"):
            if cause := _of_numbers(wanted.astype(float), got.astype(float), differs.all()):
                return cause
    for later, earlier in ((expected, actual), (actual, expected)):
        if len(expected) > 2 and np.array_equal(later[1:], earlier[:-1]):
            return "an index off by one: the elements are shifted by one place"
    if np.array_equal(np.sort(wanted), np.sort(got)):
        return "the same values in another order; MATLAB's sort is stable"
    return ""


def _of_numbers(wanted: NDArray[Any], got: NDArray[Any], all_differ: np.bool_) -> str:
    if (wanted == np.floor(wanted)).all() and (abs(wanted - got) == 1).all():
        index = "an index off by one (MATLAB counts from 1)"
        half = "a half rounded to even (MATLAB's round goes away from zero)"
        can_be_index = all_differ and len(set(wanted - got)) == 1
        can_be_half = (got % 2 == 0).all() and (abs(wanted) > abs(got)).all()
        guesses = [index] * bool(can_be_index) + [half] * bool(can_be_half)
        return ", or ".join(guesses) or index
    ratios = got / wanted
    if (abs(ratios - 1) < 2e-7).all() and (got.astype(np.float32) == got).all():
        return "single precision in the port"
    for power in (2, 1):
        count = 1 / (1 - ratios[0] ** power)
        is_whole = 1.5 < count < 1e5 and math.isclose(count, round(count), abs_tol=1e-6)
        if is_whole and ratios[0] > 0 and np.allclose(ratios, ratios[0], rtol=1e-9):
            return "a division by N where MATLAB's std and var divide by N−1 (ddof=1)"
    return ""
