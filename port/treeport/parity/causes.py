"""The causes of a mismatch that the two values prove by themselves.

Each is given only if applying it to one value gives the other, and if there are enough distinct
numbers for that to be more than luck. `remedies.py` has the causes that need the port run again.
"""

import numpy as np

from treeport.messages import option
from treeport.parity.distances import Flat
from treeport.parity.values import DTYPES, Layout

ROUNDING = "last-bit rounding"
_TRANSPOSE = "a transpose"


def of_class(expected: Layout, actual: Layout) -> str:
    """For two values that are the same apart from their classes."""
    cause = f"a class: MATLAB has {expected.class_label} where the port has {actual.class_label}"
    by_value = option("by_value", True)
    if actual.kind == "cell":
        return f"{cause}. A Python list is a cell; return a NumPy array, or pass {by_value}"
    return f"{cause}. The values are equal, so {by_value} accepts them"


def of_size(expected: Layout, actual: Layout) -> str:
    if expected.kind not in DTYPES or actual.kind not in DTYPES:
        return ""
    one, other = expected.items, actual.items
    if expected.shape == actual.shape[::-1] and _equal(_by_rows(one, expected.shape), other):
        return _TRANSPOSE
    if len(other) == len(one) - 1 and _kinds(other) > 1 and 1 in expected.shape:
        for end, rest in (("last", one[:-1]), ("first", one[1:])):
            if _equal(rest, other):
                return f"an index off by one: the port lacks the {end} element"
    return ""


def of_values(expected: Flat, actual: Flat, shape: tuple[int, ...], is_rounding: bool) -> str:
    """`expected` and `actual` are whole arrays, in column-major order."""
    if _equal(expected, actual):
        return "the sign of a zero" if expected.dtype == actual.dtype else ""
    if is_rounding:
        return ROUNDING
    with np.errstate(all="ignore"):
        if expected.dtype == np.float64 and _is_rounded_to_single(expected, actual):
            return "single precision in the port"
        if _kinds(expected) < 3:
            return ""
        if _counts_from_one(expected, actual):
            advice = f"Name such outputs in {option('one_based')}"
            return f"an index off by one: MATLAB counts from 1. {advice}"
    if _equal(_by_rows(expected, shape), actual) or _equal(_by_rows(actual, shape), expected):
        is_square = len(shape) == 2 and shape[0] == shape[1]
        return _TRANSPOSE if is_square else "row-major order; MATLAB reshapes with order='F'"
    for later, earlier in ((expected, actual), (actual, expected)):
        if _kinds(later[1:]) > 2 and _equal(later[1:], earlier[:-1]):
            return "an index off by one: the elements are shifted by one place"
    return "the same values in another order" if _equal(np.sort(expected), np.sort(actual)) else ""


def _is_rounded_to_single(expected: Flat, actual: Flat) -> bool:
    # A round number such as 1 is a single by chance.
    is_round = _equal(actual.real.astype(np.float16), actual) or (actual.real % 1 == 0).all()
    return _equal(expected.astype(np.float32), actual) and not is_round


def _counts_from_one(expected: Flat, actual: Flat) -> bool:
    if expected.dtype.kind not in "fiu":
        return False
    return bool(((expected >= 1) & (expected % 1 == 0) & (expected - 1 == actual)).all())


def _by_rows(items: Flat, shape: tuple[int, ...]) -> Flat:
    return items.reshape(shape, order="F").ravel()


def _kinds(items: Flat) -> int:
    return len(np.unique(items))


def _equal(one: Flat, other: Flat) -> bool:
    return np.array_equal(one, other, equal_nan=True)
