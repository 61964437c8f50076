"""The sums and exponentials of a boosting round.

Rounding decides ties, so each sum runs first to last in one double, and `exp` is the C
library's. NumPy's `sum` is pairwise and its `exp` is its own: either changes last bits.
"""

import math
from typing import Any

import numpy as np
from numba import float64, uint32

from treeport.compiled import kernel, reads, writes


@kernel(reads(float64))
def ordered_sum(values: Any) -> float:
    total = 0.0
    for value in values:
        total = total + value
    return total


@kernel(reads(float64), reads(uint32))
def class_weights(signed: Any, rows: Any) -> tuple[float, float]:
    """The summed weights of the positive and of the negative samples among `rows`."""
    pos = neg = 0.0
    for row in rows:
        pos, neg = pos + max(signed[row], 0.0), neg + max(-signed[row], 0.0)
    return pos, neg


@kernel(writes(float64))
def exponentiate(values: Any) -> float:
    """Replace each value by its `exp`, and return their sum.

    The running sum also keeps the compiler from swapping in a vectorised `exp`.
    """
    total = 0.0
    for i in range(len(values)):
        values[i] = math.exp(values[i])
        total = total + values[i]
    return total


@kernel(writes(float64), reads(uint32), float64)
def add_to(scores: Any, rows: Any, amount: float) -> None:
    for row in rows:
        scores[row] = scores[row] + amount


@kernel(reads(float64))
def logarithms(values: Any) -> Any:
    return np.array([math.log(value) for value in values])
