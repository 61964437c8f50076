"""Compare two values by class, size, structure and bits."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from treeport.arguments import read_names
from treeport.errors import InputError
from treeport.messages import option
from treeport.parity import causes
from treeport.parity.distances import Gap, Tolerance, differing, distance, largest_finite
from treeport.parity.literals import matlab_literal
from treeport.parity.mismatch import Mismatch as Mismatch
from treeport.parity.mismatch import show, subscript
from treeport.parity.structs import as_struct
from treeport.parity.values import DTYPES, NAME, Layout, MatlabMap, cell_array, is_sparse, layout

Names = str | Iterable[str]

_SUBSCRIPTS = re.compile(r"\([\d,]+\)|\{[\d,]+\}")
_NUMBER = int | float | complex | np.number | np.bool_


def compare(
    expected: Any,
    actual: Any,
    ulp: int = 0,
    *,
    rtol: float = 0.0,
    atol: float = 0.0,
    name: str = "value",
    by_value: bool = False,
    ignore: Names = (),
    one_based: Names = (),
) -> list[Mismatch]:
    """List the mismatches between two values. The list is empty when they are identical.

    Class, size and bits must match. NaN equals NaN, and -0 differs from 0. An object, a dataclass
    or a named tuple may stand for a struct, and a list of any of those for a struct array.

    Parameters
    ----------
    expected, actual
        MATLAB's value and the port's.
    ulp, rtol, atol : number
        Floats pass within `ulp` steps, or within ``atol + rtol * abs(expected)``.
    name : str
        The start of each mismatch's path.
    by_value : bool
        Whether equal numbers pass whatever their classes.
    ignore : list of str
        Fields to leave out, such as ``"time"`` at any depth, or ``"info.time"``.
    one_based : list of str
        Fields, or `name` itself, where MATLAB counts from 1 and the port from 0.

    Examples
    --------
    >>> compare({"n": 3.0, "time": 0.2}, {"n": np.int64(3)}, by_value=True, ignore=["time"])
    []
    >>> compare(np.array([1.0, 2, 3]), np.array([1.0, 2, 300]))[0].path
    'value(3)'
    """
    rules = Rules.given(ulp, rtol, atol, by_value, ignore, one_based)
    return Comparison(replace(rules, narrows=False)).of(expected, actual, name)


@dataclass(frozen=True)
class Rules:
    """What counts as the same. `compare` explains the fields."""

    tolerance: Tolerance
    by_value: bool = False
    ignore: tuple[str, ...] = ()
    one_based: tuple[str, ...] = ()
    rounding: bool = False  # For those who run the port: only they can measure it.
    narrows: bool = True  # MATLAB makes a complex result real if its imaginary parts are all 0.

    @classmethod
    def given(
        cls,
        ulp: int = 0,
        rtol: float = 0.0,
        atol: float = 0.0,
        by_value: bool = False,
        ignore: Names = (),
        one_based: Names = (),
        rounding: bool = False,
    ) -> "Rules":
        tolerance = Tolerance(ulp, rtol, atol)
        if not all(limit >= 0 for limit in tolerance):
            raise InputError(f"ulp, rtol and atol cannot be negative or NaN: {tuple(tolerance)}")
        ignored, indices = tuple(read_names(ignore)), tuple(read_names(one_based))
        return cls(tolerance, by_value, ignored, indices, rounding)


class Comparison:
    """Compares values by one set of rules, and counts what it has looked at."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.arrays = 0  # the empty ones too
        self.elements = 0

    def of(self, expected: Any, actual: Any, name: str) -> list[Mismatch]:
        if _is_named(name, self.rules.ignore):
            return []
        return list(self._values(expected, actual, name, 0))

    def _values(self, expected: Any, actual: Any, path: str, depth: int) -> Iterator[Mismatch]:
        expected, actual = _as_map_like(expected, actual), _as_map_like(actual, expected)
        wanted = layout(expected, depth)
        if wanted.kind == "opaque":
            advice = f"name it in {option('ignore')}"
            cause = f"such a value cannot be compared; {advice}"
            obstacle = f"{path} is {show(wanted)}, which cannot be compared; {advice}"
            shown = path, "class", show(wanted), f"{actual!r:.200}"
            yield Mismatch(*shown, cause=cause, obstacle=obstacle)
            return
        is_index = _is_named(path, self.rules.one_based)
        by_value = self.rules.by_value or is_index
        if wanted.kind == "struct":
            actual = as_struct(actual, wanted)
        got = layout(actual, depth)
        if by_value:
            wanted = _loosened(expected, got, depth) if is_sparse(expected) else wanted
            got = _loosened(actual, wanted, depth)
        if is_index and got.kind in DTYPES:
            got = got._replace(items=got.items + np.float64(1))

        if not self._classes_meet(wanted, got, by_value):
            loose = Comparison(replace(self.rules, by_value=True))
            are_equal = not by_value and not loose.of(expected, actual, path)
            cause = causes.of_class(wanted, got) if are_equal else ""
            yield Mismatch(path, "class", show(wanted), show(got), cause=cause)
        elif wanted.kind == "char" and wanted.shape[0] <= 1 and not _same_bytes(wanted, got):
            yield Mismatch(path, "value", show(wanted), show(got))
        elif not _sizes_meet(wanted, got):
            yield Mismatch(path, "size", show(wanted), show(got), cause=causes.of_size(wanted, got))
        elif isinstance(wanted.items, np.ndarray):
            for found in self._arrays(wanted, got, path, by_value):
                yield replace(found, actual=f"{found.actual}, with 1 added") if is_index else found
        elif wanted.kind == "sparse":
            yield from self._sparse(wanted, got, path, by_value)
        elif wanted.kind == "map":
            yield from self._maps(expected, actual, path, depth)
        elif wanted.kind == "cell":
            self.arrays += not wanted.items
            for i, (one, other) in enumerate(zip(wanted.items, got.items, strict=True)):
                inner = f"{path}{{{subscript(i, wanted.shape)}}}"
                yield from self._values(one, other, inner, depth + 1)
        else:
            yield from self._structs(wanted, got, path, depth)

    def _classes_meet(self, wanted: Layout, got: Layout, by_value: bool) -> bool:
        if wanted.class_label == got.class_label:
            return bool(wanted.class_name) == bool(got.class_name)
        if by_value:
            kinds = {wanted.kind, got.kind}
            are_records = "struct" in kinds and kinds <= {"struct", "object", "classdef"}
            return are_records or kinds <= DTYPES.keys() or kinds == {"sparse"}
        return self.rules.narrows and got.class_label.replace("complex ", "") == wanted.class_label

    def _structs(self, wanted: Layout, got: Layout, path: str, depth: int) -> Iterator[Mismatch]:
        ours, theirs = (
            [field for field in one.fields if not _is_named(f"{path}.{field}", self.rules.ignore)]
            for one in (wanted, got)
        )
        if set(ours) != set(theirs):
            yield Mismatch(path, "fields", ", ".join(ours), ", ".join(theirs))
        self.arrays += not wanted.items or not wanted.fields
        for i, (one, other) in enumerate(zip(wanted.items, got.items, strict=True)):
            element = path if wanted.shape == (1, 1) else f"{path}({subscript(i, wanted.shape)})"
            for field in filter(other.__contains__, ours):
                step = field if NAME.fullmatch(field) else f"({field!r})"
                yield from self._values(one[field], other[field], f"{element}.{step}", depth + 1)

    def _maps(self, wanted: MatlabMap, got: MatlabMap, path: str, depth: int) -> Iterator[Mismatch]:
        if wanted.keys() != got.keys():
            yield Mismatch(path, "fields", f"{sorted(wanted)!r:.500}", f"{sorted(got)!r:.500}")
        self.arrays += not wanted
        for key in filter(got.__contains__, wanted):
            yield from self._values(
                wanted[key], got[key], f"{path}({matlab_literal(key)})", depth + 1
            )

    def _sparse(self, wanted: Layout, got: Layout, path: str, by_value: bool) -> Iterator[Mismatch]:
        """Compare the places where either has an entry."""
        own_places = [
            np.ravel_multi_index([at.astype(int) - 1 for at in one.items[:2]], one.shape, order="F")
            for one in (wanted, got)
        ]
        places, spread = np.union1d(*own_places), []
        for one, own in zip((wanted, got), own_places, strict=True):
            entries = np.zeros(len(places), one.items[2].dtype)
            entries[np.searchsorted(places, own)] = one.items[2]
            spread.append(one._replace(items=entries))
        return self._arrays(spread[0], spread[1], path, by_value, places)

    def _arrays(
        self,
        wanted: Layout,
        got: Layout,
        path: str,
        by_value: bool,
        places: NDArray[np.intp] | None = None,
    ) -> Iterator[Mismatch]:
        expected, actual = wanted.items, got.items
        self.arrays += 1
        self.elements += len(expected)
        if expected.dtype == actual.dtype and _same_bytes(wanted, got):
            return
        wrong = np.flatnonzero(differing(expected, actual, self.rules.tolerance, not by_value))
        if not len(wrong):
            return

        def path_of(position: int) -> str:
            place = position if places is None else places[position]
            return path if wanted.shape == (1, 1) else f"{path}({subscript(place, wanted.shape)})"

        found = Mismatch(
            path_of(wrong[0]), "value", "", "", differing=len(wrong), total=len(expected)
        )
        if wanted.kind == "char":
            yield replace(found, expected=show(wanted), actual=show(got))
            return
        apart = distance(expected[wrong], actual[wrong])
        worst, shape = wrong[apart.worst], wanted.shape if places is None else (len(places), 1)
        gap = None
        if expected.dtype.kind in "fc" and actual.dtype.kind in "fc":
            at = wrong if places is None else places[wrong]
            gap = Gap(path, at, expected[wrong], actual[wrong], largest_finite(expected))
        is_rounding = gap is not None and bool(gap.are_last_bits().all())
        yield replace(
            found,
            path=path_of(worst),
            first=found.path,
            expected=str(expected[worst]),
            actual=str(actual[worst]),
            ulps=apart.ulps,
            abs_error=apart.abs_error,
            rel_error=apart.rel_error,
            is_rounding=is_rounding,
            gap=gap,
            cause=causes.of_values(expected, actual, shape, is_rounding),
        )


def _is_named(path: str, names: tuple[str, ...]) -> bool:
    """Whether `path`, without its subscripts, ends with one of the dotted `names`."""
    if not names:
        return False
    return f".{_SUBSCRIPTS.sub('', path)}".endswith(tuple(f".{name}" for name in names))


def _as_map_like(value: Any, other: Any) -> Any:
    is_twin = isinstance(other, MatlabMap) and isinstance(value, Mapping)
    return MatlabMap(value) if is_twin else value


def _loosened(value: Any, facing: Layout, depth: int) -> Layout:
    """For a comparison by value: the layout of `value` that is nearest to the one it faces."""
    if is_sparse(value) and facing.kind in DTYPES and value.shape == facing.shape:
        value = value.toarray()
    elif isinstance(value, list | tuple):  # A list has no orientation.
        are_numbers = facing.kind in DTYPES and all(isinstance(item, _NUMBER) for item in value)
        value = np.array(value) if are_numbers else cell_array(list(value), [len(value)])
    elif facing.kind == "cell" and isinstance(value, np.ndarray) and value.dtype.kind == "U":
        value = value.astype(object)
    return layout(value, depth)


def _same_bytes(one: Layout, other: Layout) -> bool:
    return bool(one.items.tobytes() == other.items.tobytes())


def _sizes_meet(one: Layout, other: Layout) -> bool:
    """A 1-D array meets a row or a column of its length, and [] if it is empty."""
    for vector, fixed in ((one, other), (other, one)):
        length = vector.shape[0]
        if vector.is_vector and fixed.shape in ((1, length), (0, 0) if not length else None):
            return True
    return one.shape == other.shape
