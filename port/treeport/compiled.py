"""How every hot loop is compiled."""

from collections.abc import Callable
from functools import partial
from typing import Any, Literal

import numba


def kernel(*argument_types: Any) -> Callable[[Callable[..., Any]], Any]:
    """Compile with Numba: cached on disk, without the GIL, and never with fast-math.

    With `argument_types`, one version serves every caller. Without, Numba compiles one for
    each memory layout it meets. Its cache does not notice a change to a callee in another
    file, so a kernel calls only kernels of its own file.
    """
    signature: list[Any] = [argument_types] if argument_types else []

    def compile_(function: Callable[..., Any]) -> Any:
        njit: Any = partial(numba.njit, *signature, nogil=True, error_model="numpy")
        try:
            return njit(cache=True)(function)
        except RuntimeError:  # Neither the install nor the user's cache folder is writable.
            return njit()(function)

    return compile_


def reads(dtype: Any, ndim: int = 1, layout: Literal["C", "A"] = "C") -> Any:
    """The type of an array that a kernel only reads; layout "A" takes any strides."""
    return numba.types.Array(dtype, ndim, layout, readonly=True)


def writes(dtype: Any, ndim: int = 1) -> Any:
    """The type of a contiguous array that a kernel fills."""
    return numba.types.Array(dtype, ndim, "C")
