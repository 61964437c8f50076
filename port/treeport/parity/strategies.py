"""Hypothesis strategies for MATLAB-shaped data, aimed at what breaks ports.

A size is a number or a strategy. Give one `sizes()` to several strategies and they agree on it:

    n = sizes(1, 20)
    matrices(sizes(1, 4), n), labels(n), weights(n)
"""

from collections.abc import Sequence

import numpy as np
from hypothesis import strategies as st
from hypothesis.strategies import SearchStrategy
from numpy.typing import NDArray

Size = int | SearchStrategy[int]
Array = NDArray[np.float64]

_EXTREMES = [0.0, -0.0, 5e-324, 2.2250738585072014e-308, 1e-300, 2.0**53, 1e300, 1.7e308]


def sizes(least: int = 1, most: int = 8) -> SearchStrategy[int]:
    """A size that is the same wherever it is used within one case."""
    return st.shared(st.integers(least, most))


def tie_heavy() -> SearchStrategy[float]:
    """Small whole numbers, halves, tenths and both zeros: they repeat, and their sums tie."""
    return st.one_of(
        st.integers(-3, 3).map(float),
        st.integers(-9, 9).map(lambda halves: halves / 2),
        st.integers(-30, 30).map(lambda tenths: tenths / 10),
        st.sampled_from([0.0, -0.0]),
    )


def doubles(nan: bool = False, infinity: bool = False) -> SearchStrategy[float]:
    """Any double, and often one of extreme magnitude."""
    return st.one_of(
        st.floats(allow_nan=nan, allow_infinity=infinity),
        st.sampled_from(_EXTREMES + [-value for value in _EXTREMES]),
    )


@st.composite
def vectors(draw: st.DrawFn, length: Size, values: SearchStrategy[float] | None = None) -> Array:
    """A 1-D array, in which a few `values` (by default `tie_heavy`) repeat."""
    count = _size(draw, length)
    kinds = draw(st.integers(1, max(1, min(count, 24))))
    element = tie_heavy() if values is None else values
    return _pick(draw, draw(st.lists(element, min_size=kinds, max_size=kinds)), count)


@st.composite
def matrices(
    draw: st.DrawFn, rows: Size, columns: Size, values: SearchStrategy[float] | None = None
) -> Array:
    """A matrix of repeating `values`, often with twin or constant rows and columns."""
    shape = _size(draw, rows), _size(draw, columns)
    matrix = draw(vectors(shape[0] * shape[1], values)).reshape(shape)
    for lines in (matrix, matrix.T) if matrix.size else ():
        line = st.integers(0, len(lines) - 1)
        edit = draw(st.sampled_from(["none", "none", "none", "twin", "twin", "constant"]))
        if edit != "none":
            source = lines[draw(line)]
            lines[draw(line)] = source if edit == "twin" else source[0]
    return matrix


@st.composite
def labels(
    draw: st.DrawFn,
    length: Size,
    classes: Sequence[float] | Array = (-1, 1),
    every_class: bool = False,
) -> Array:
    """A 1-D array of `classes`. With `every_class`, each occurs if the length allows."""
    chosen = _pick(draw, classes, _size(draw, length))
    if every_class and len(set(chosen)) < len(classes) <= len(chosen):
        chosen[: len(classes)] = classes
    return chosen


@st.composite
def weights(draw: st.DrawFn, length: Size) -> Array:
    """Non-negative weights: equal, in tenths with zeros, unequal, or of any magnitude."""
    count = _size(draw, length)
    pools = [
        [1 / max(count, 1)],
        [0.1, 0.2, 0.3, 0.0],
        [1.0, 2.0, 0.0],
        [k / 257 for k in range(1, 257)],
        [1.0, 1e-8, 1e-16, 1e-17, 3e-150, 1e-300, 5e-324, 7e150],
    ]
    return _pick(draw, draw(st.sampled_from(pools)), count)


def _size(draw: st.DrawFn, size: Size) -> int:
    return draw(size) if isinstance(size, SearchStrategy) else size


def _pick(draw: st.DrawFn, pool: Sequence[float] | Array, count: int) -> Array:
    """One byte an element: quick to draw, and it shrinks towards the pool's first value."""
    choices = np.frombuffer(draw(st.binary(min_size=count, max_size=count)), np.uint8)
    return np.array(pool, dtype=float)[choices.astype(np.int64) % len(pool)]
