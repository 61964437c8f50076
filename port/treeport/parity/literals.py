"""Values as exact source code, in MATLAB and in Python. Text never becomes code."""

import math
import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from treeport.parity.values import CharArray, MatlabObject, StructArray, layout

_PRINTABLE = re.compile(rb"[ -~]*")


def matlab_literal(value: Any) -> str:
    """An object becomes a call of `make_object(fields, class_name)`, which the script defines."""
    part = layout(value)
    size = f"[{' '.join(map(str, part.shape))}]"
    if part.kind == "object":
        return f"make_object({matlab_literal(part.items[0])}, '{part.class_name}')"
    if part.kind == "struct":
        if not part.fields:
            return f"repmat(struct(), {size})"
        pairs = (
            f"{matlab_literal(field)}, {_cell([item[field] for item in part.items], part.shape)}"
            for field in part.fields
        )
        return f"struct({', '.join(pairs)})"
    if part.kind == "cell":
        return _cell(part.items, part.shape)
    if isinstance(value, str) and _PRINTABLE.fullmatch(part.items.tobytes()):
        return "'" + value.replace("'", "''") + "'"
    if part.items.dtype.kind == "c":
        halves = (
            half.reshape(part.shape, order="F") for half in (part.items.real, part.items.imag)
        )
        return f"complex({', '.join(map(matlab_literal, halves))})"

    numbers = [_matlab_number(item, part.kind) for item in part.items.tolist()]
    if not numbers:
        matrix = f"zeros({size})"
    elif len(part.shape) > 2:
        matrix = f"reshape([{', '.join(numbers)}], {size})"
    else:
        rows = (", ".join(numbers[row :: part.shape[0]]) for row in range(part.shape[0]))
        matrix = numbers[0] if len(numbers) == 1 else f"[{'; '.join(rows)}]"
    return matrix if part.kind == "double" else f"{part.kind}({matrix})"


def _cell(items: list[Any], shape: tuple[int, ...]) -> str:
    if not items:
        return f"cell([{' '.join(map(str, shape))}])"
    row = "{" + ", ".join(map(matlab_literal, items)) + "}"
    return row if shape == (1, len(items)) else f"reshape({row}, [{' '.join(map(str, shape))}])"


def _matlab_number(number: Any, kind: str) -> str:
    if kind.endswith("int64"):  # A plain literal would pass through a double.
        halves = np.array([number], kind).view(np.uint32)
        return f"typecast(uint32([{halves[0]}, {halves[1]}]), '{kind}')"
    if isinstance(number, float):
        return {"nan": "NaN", "inf": "Inf", "-inf": "-Inf"}.get(repr(number), repr(number))
    return str(int(number))


def python_literal(value: Any) -> str:
    """It needs `np`, and the names in `treeport.parity.values`."""
    match value:
        case np.ndarray() if value.dtype == object:
            return f"cell_array({python_literal(value.ravel('F').tolist())}, {value.shape})"
        case np.ndarray() | np.generic():
            array = np.asarray(value)
            dtype = "str" if array.dtype.kind == "U" else array.dtype.name
            if not array.size:
                return f"np.zeros({array.shape}, {dtype!r})"
            made = f"np.array({python_literal(array.tolist())}, {dtype!r})"
            return made if isinstance(value, np.ndarray) else f"{made}[()]"
        case list():
            return f"[{', '.join(map(python_literal, value))}]"
        case tuple():
            return f"tuple({python_literal(list(value))})"
        case Mapping():
            pairs = (f"{key!r}: {python_literal(item)}" for key, item in value.items())
            return "{" + ", ".join(pairs) + "}"
        case CharArray() | StructArray() | MatlabObject():
            return f"{type(value).__name__}({', '.join(map(python_literal, vars(value).values()))})"
        case complex():
            return f"complex({python_literal(value.real)}, {python_literal(value.imag)})"
        case float() if not math.isfinite(value):
            return f"float('{value}')"
    return repr(value)
