"""Which Python value stands for which MATLAB value."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from treeport.parity.errors import UnsupportedValue

MOST_NESTING = 200
NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
DTYPES = {"double": "float64", "single": "float32", "logical": "bool"} | {i: i for i in INTEGERS}
_CLASSES = {dtype: name for name, dtype in DTYPES.items()}
_CLASSES |= {"complex128": "double", "complex64": "single"}


@dataclass(eq=False)
class CharArray:
    """A char array that is not a plain row. `codes` are its UTF-8 bytes, as Octave holds them."""

    codes: NDArray[np.uint8]

    @classmethod
    def from_rows(cls, rows: Iterable[str]) -> "CharArray":
        """MATLAB's `char(row1, row2, …)`, which pads with spaces."""
        encoded = [encode_text(row) for row in rows]
        width = max(map(len, encoded), default=0)
        padded = b"".join(row.ljust(width) for row in encoded)
        return cls(np.frombuffer(padded, np.uint8).reshape(len(encoded), width))

    @property
    def rows(self) -> list[str]:
        return [decode_text(row.tobytes(order="F")) for row in self.codes]


@dataclass(eq=False)
class StructArray:
    """A struct array that is not 1×1. `elements` are dicts, in column-major order."""

    shape: tuple[int, ...]
    fields: list[str]
    elements: list[dict[str, Any]]


@dataclass(eq=False)
class MatlabObject:
    """An object of an old-style class, one with an `@class_name` folder."""

    class_name: str
    fields: dict[str, Any]


class Layout(NamedTuple):
    """One level of a value, as MATLAB sees it."""

    kind: str  # a key of DTYPES, "char", "cell", "struct" or "object"
    shape: tuple[int, ...]
    items: Any  # column-major: a flat array, a list of cells or a list of dicts
    fields: tuple[str, ...] = ()
    class_name: str = ""
    is_vector: bool = False  # a 1-D array, which has no orientation of its own

    @property
    def class_label(self) -> str:
        is_complex = isinstance(self.items, np.ndarray) and self.items.dtype.kind == "c"
        return self.class_name or "complex " * is_complex + self.kind


def layout(value: Any, depth: int = 0) -> Layout:
    """How `value` is sent to Octave; `depth` is how far it is nested."""
    if depth > MOST_NESTING:
        raise UnsupportedValue(f"a value is cyclic or nested more than {MOST_NESTING} deep")
    match value:
        case None:
            return _array_layout(np.zeros((0, 0)))
        case str():
            codes = np.frombuffer(encode_text(value), np.uint8)
            return Layout("char", (1, len(codes)) if value else (0, 0), codes)
        case np.ma.MaskedArray():
            pass
        case np.ndarray() | np.generic() | bool() | float() | complex():
            return _array_layout(np.asarray(value))
        case int():
            if value.bit_length() > 1023 or float(value) != value:
                raise UnsupportedValue(f"no double holds the int {value}; use np.int64 or float")
            return _array_layout(np.array(float(value)))
        case list() | tuple():
            return Layout("cell", (1, len(value)) if value else (0, 0), list(value))
        case Mapping():
            return Layout("struct", (1, 1), [value], _field_names(value))
        case CharArray():
            return _array_layout(np.asarray(value.codes, np.uint8))._replace(kind="char")
        case StructArray():
            is_whole = all(element.keys() == set(value.fields) for element in value.elements)
            if not is_whole or len(value.elements) != math.prod(value.shape):
                raise UnsupportedValue("a StructArray's elements must match its shape and fields")
            return Layout("struct", _size(value.shape), value.elements, _field_names(value.fields))
        case MatlabObject():
            if not NAME.fullmatch(value.class_name):
                raise UnsupportedValue(f"{value.class_name!r} is not a MATLAB class name")
            fields = _field_names(value.fields)
            return Layout("object", (1, 1), [value.fields], fields, value.class_name)
    kind = type(value)
    raise UnsupportedValue(f"a Python {kind.__name__} ({kind.__module__}) has no MATLAB twin")


def from_layout(value: Layout) -> Any:
    """The Python value for what Octave sent."""
    kind, shape, items = value.kind, value.shape, value.items
    is_plain_row = shape == (0, 0) or (len(shape) == 2 and shape[0] == 1 and shape[1] > 0)
    if kind == "object":
        return MatlabObject(value.class_name, items[0])
    if kind == "struct":
        return items[0] if shape == (1, 1) else StructArray(shape, list(value.fields), items)
    if kind == "cell":
        return items if is_plain_row else cell_array(items, shape)
    array = items.reshape(shape, order="F")
    if kind == "char":
        return decode_text(items.tobytes()) if is_plain_row else CharArray(array)
    if shape == (1, 1):
        return items.item() if kind in ("double", "logical") else items[0]
    return array


def cell_array(cells: list[Any], shape: Iterable[int]) -> NDArray[np.object_]:
    """An object array of `cells`, given in column-major order."""
    return np.fromiter(cells, object, len(cells)).reshape(tuple(shape), order="F")


def encode_text(text: str) -> bytes:
    try:
        return text.encode("utf-8", "surrogateescape")
    except UnicodeEncodeError:
        raise UnsupportedValue(f"the str {text!r:.60} is not valid Unicode") from None


def decode_text(codes: bytes) -> str:
    return codes.decode("utf-8", "surrogateescape")


def _array_layout(array: NDArray[Any]) -> Layout:
    if array.dtype.kind == "U" and array.ndim <= 1:
        return layout(CharArray.from_rows(array.tolist()) if array.ndim else array.item())
    items = array.ravel(order="F")
    if array.dtype == object:
        return Layout("cell", _size(array.shape), items.tolist(), is_vector=array.ndim == 1)
    if array.dtype.name not in _CLASSES:
        raise UnsupportedValue(f"a NumPy array of {array.dtype.name} has no MATLAB twin")
    items = items.astype(array.dtype.name, copy=False)  # native byte order
    return Layout(_CLASSES[array.dtype.name], _size(array.shape), items, is_vector=array.ndim == 1)


def _size(shape: tuple[int, ...]) -> tuple[int, ...]:
    """MATLAB's `size`: at least two dimensions, and no trailing 1 after them."""
    size = (*shape, 1, 1)
    while len(size) > 2 and size[-1] == 1:
        size = size[:-1]
    return size


def _field_names(names: Iterable[Any]) -> tuple[str, ...]:
    for name in names:
        if not isinstance(name, str) or not name or "\0" in name:  # Octave would cut it there.
            raise UnsupportedValue(f"{name!r} cannot be the name of a struct's field")
    return tuple(names)
