"""The bytes that carry a value to and from `m/treeport_serve.m`.

MAT files lose logicals, imaginary parts, non-ASCII text, empty structs and objects somewhere
between SciPy and Octave. Here a value is doubles (its kind's number in KINDS, whether it is
complex, its number of dimensions, its size) and then its items, in column-major order. A struct
has the list of its field names before them, and an object its class name before that.
"""

import io
import math
from typing import Any

import numpy as np

from treeport.parity.values import DTYPES, Layout, from_layout, layout

KINDS = [*DTYPES, "char", "cell", "struct", "object"]


def dumps(value: Any) -> tuple[bytes, set[str]]:
    """The bytes of `value`, and the classes of the objects in it."""
    chunks: list[bytes] = []
    classes: set[str] = set()

    def write(value: Any, depth: int) -> None:
        part = layout(value, depth)
        is_array = isinstance(part.items, np.ndarray)
        is_complex = is_array and part.items.dtype.kind == "c"
        head = [KINDS.index(part.kind) + 1, is_complex, len(part.shape), *part.shape]
        chunks.append(np.array(head, np.float64).tobytes())
        if is_array:
            chunks.append(part.items.tobytes())
            return
        inner = part.items
        if part.kind != "cell":
            inner = [part.fields, *(item[field] for item in inner for field in part.fields)]
        if part.kind == "object":
            classes.add(part.class_name)
            write(part.class_name, depth)
        for item in inner:
            write(item, depth + 1)

    write(value, -1)  # The request itself is not the caller's nesting.
    return b"".join(chunks), classes


def loads(data: bytes) -> Any:
    stream = io.BytesIO(data)

    def take(dtype: Any, count: int) -> Any:
        array = np.empty(count, dtype)
        stream.readinto(array.view(np.uint8).data)
        return array

    def read() -> Any:
        number, is_complex, dimensions = map(int, take(np.float64, 3))
        kind, shape = KINDS[number - 1], tuple(map(int, take(np.float64, dimensions)))
        count = math.prod(shape)
        if kind == "cell":
            return from_layout(Layout(kind, shape, [read() for _ in range(count)]))
        if kind in ("struct", "object"):
            class_name = read() if kind == "object" else ""
            fields = tuple(np.ravel(read()).tolist())
            items = [{field: read() for field in fields} for _ in range(count)]
            return from_layout(Layout(kind, shape, items, fields, class_name))
        dtype = np.dtype(DTYPES.get(kind, "uint8"))
        dtype = np.promote_types(dtype, np.complex64) if is_complex else dtype
        return from_layout(Layout(kind, shape, take(dtype, count)))

    return read()
