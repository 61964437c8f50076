"""Compare two values by class, size, structure and bits."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from treeport.errors import InputError
from treeport.parity import causes
from treeport.parity.values import NAME, Layout, decode_text, layout

_MOST_SHOWN = 24


@dataclass(frozen=True)
class Mismatch:
    """One difference. For an array: its first differing element, and how many differ."""

    path: str  # in MATLAB's notation, as tree.kids{2}.op
    kind: str  # "class", "size", "fields", "value" or "error"
    expected: str
    actual: str
    ulps: int | None = None  # how many floats apart the two elements are
    differing: int = 1
    total: int = 1
    cause: str = ""

    def __str__(self) -> str:
        facts = [f"{self.differing} of {self.total} elements differ"] * (self.total > 1)
        facts += [f"{self.ulps:,} ULP apart"] if self.ulps else []
        lines = [
            f"{self.path}: {self.kind} mismatch" + (f" ({'; '.join(facts)})" if facts else ""),
            f"  expected: {self.expected}",
            f"  actual:   {self.actual}",
        ]
        return "\n".join(lines + [f"  likely cause: {self.cause}"] * bool(self.cause))


class _Tolerance(NamedTuple):
    ulp: int
    rtol: float
    atol: float


def compare(
    expected: Any,
    actual: Any,
    ulp: int = 0,
    *,
    rtol: float = 0.0,
    atol: float = 0.0,
    name: str = "value",
) -> list[Mismatch]:
    """The mismatches between two values; empty when they are identical.

    NaN equals NaN, and -0 differs from 0. Floats pass within `ulp` steps, or within
    `atol + rtol * abs(expected)`; nothing else has a tolerance. `name` starts each path.
    """
    tolerance = _Tolerance(ulp, rtol, atol)
    if not all(limit >= 0 for limit in tolerance):
        raise InputError(f"ulp, rtol and atol cannot be negative or NaN: {tuple(tolerance)}")
    return list(_compare(expected, actual, name, tolerance, 0))


def _compare(
    expected: Any, actual: Any, path: str, tolerance: _Tolerance, depth: int
) -> Iterator[Mismatch]:
    wanted, got = layout(expected, depth), layout(actual, depth)
    if (wanted.kind, wanted.class_label) != (got.kind, got.class_label):
        cause = causes.of_class(wanted, got)
        yield Mismatch(path, "class", _show(wanted), _show(got), cause=cause)
    elif wanted.kind == "char" and wanted.shape[0] <= 1 and not _same_text(wanted, got):
        yield Mismatch(path, "value", _show(wanted), _show(got))
    elif not _sizes_meet(wanted, got):
        cause = causes.of_size(wanted, got)
        yield Mismatch(path, "size", _show(wanted), _show(got), cause=cause)
    elif isinstance(wanted.items, np.ndarray):
        yield from _compare_arrays(wanted, got, path, tolerance)
    elif wanted.kind == "cell":
        for i, (one, other) in enumerate(zip(wanted.items, got.items, strict=True)):
            yield from _compare(one, other, f"{path}{{{_index(i, wanted)}}}", tolerance, depth + 1)
    else:
        if set(wanted.fields) != set(got.fields):
            yield Mismatch(path, "fields", ", ".join(wanted.fields), ", ".join(got.fields))
        for i, (one, other) in enumerate(zip(wanted.items, got.items, strict=True)):
            element = path if wanted.shape == (1, 1) else f"{path}({_index(i, wanted)})"
            for field in filter(other.__contains__, wanted.fields):
                step = field if NAME.fullmatch(field) else f"({field!r})"
                inner = f"{element}.{step}"
                yield from _compare(one[field], other[field], inner, tolerance, depth + 1)


def _same_text(one: Layout, other: Layout) -> bool:
    return one.items.tobytes() == other.items.tobytes()


def _sizes_meet(one: Layout, other: Layout) -> bool:
    """A 1-D array meets a row or a column of its length, and [] if it is empty."""
    for vector, fixed in ((one, other), (other, one)):
        length = len(vector.items)
        if vector.is_vector and fixed.shape in ((1, length), (0, 0) if not length else None):
            return True
    return one.shape == other.shape


def _compare_arrays(
    wanted: Layout, got: Layout, path: str, tolerance: _Tolerance
) -> Iterator[Mismatch]:
    expected, actual = wanted.items, got.items
    ulps = None
    if expected.dtype.kind in "fc":
        differs, ulps = _compare_floats(expected.real, actual.real, tolerance)
        if expected.dtype.kind == "c":
            also, more = _compare_floats(expected.imag, actual.imag, tolerance)
            differs, ulps = differs | also, np.maximum(ulps, more)
    else:
        differs = expected != actual
    if not differs.any():
        return
    first = int(differs.argmax())
    is_measurable = ulps is not None and not np.isnan([expected[first], actual[first]]).any()
    is_text = wanted.kind == "char"
    yield Mismatch(
        path if len(expected) == 1 else f"{path}({_index(first, wanted)})",
        "value",
        _show(wanted) if is_text else str(expected[first]),
        _show(got) if is_text else str(actual[first]),
        int(ulps[first]) if ulps is not None and is_measurable else None,
        int(differs.sum()),
        len(expected),
        "" if is_text else causes.of_values(expected, actual, wanted.shape, differs, ulps),
    )


def _compare_floats(
    expected: NDArray[Any], actual: NDArray[Any], tolerance: _Tolerance
) -> tuple[NDArray[np.bool_], NDArray[np.uint64]]:
    """Which elements differ, and by how many ULPs."""
    one, other = _rank(expected), _rank(actual)
    ulps = np.maximum(one, other).view(np.uint64) - np.minimum(one, other).view(np.uint64)
    same = (expected == actual) & (np.signbit(expected) == np.signbit(actual))
    same |= np.isnan(expected) & np.isnan(actual)
    if any(tolerance):
        with np.errstate(all="ignore"):
            near = abs(expected - actual) <= tolerance.atol + tolerance.rtol * abs(expected)
        same |= (near | (ulps <= tolerance.ulp)) & np.isfinite(expected) & np.isfinite(actual)
    return ~same, ulps


def _rank(floats: NDArray[Any]) -> NDArray[np.int64]:
    """Each float's place among all floats of its precision, with both zeros at 0."""
    magnitude = np.abs(floats).view(f"i{floats.itemsize}").astype(np.int64)
    return np.where(np.signbit(floats), -magnitude, magnitude)


def _index(position: int, value: Layout) -> str:
    if len(value.items) in value.shape and len(value.shape) == 2:
        return str(position + 1)
    return ",".join(str(i + 1) for i in np.unravel_index(position, value.shape, order="F"))


def _show(value: Layout) -> str:
    size = f"1-D, {len(value.items)}" if value.is_vector else "×".join(map(str, value.shape))
    heading = f"({size} {value.class_label})"
    if not isinstance(value.items, np.ndarray) or not len(value.items):
        return heading
    rows = value.items.reshape(value.shape[0], -1, order="F")
    if value.kind == "char":
        return f"{'; '.join(repr(decode_text(row.tobytes())) for row in rows)} {heading}"
    if len(value.items) > _MOST_SHOWN:
        return heading
    return f"[{'; '.join(' '.join(map(str, row)) for row in rows)}] {heading}"
