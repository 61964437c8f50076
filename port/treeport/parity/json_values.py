"""Values as strict JSON, exactly, keeping their Python types so that a port can be run on them."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from treeport.parity.values import CharArray, MatlabObject, StructArray, cell_array, layout


def to_json(value: Any, depth: int = 0) -> Any:
    layout(value, depth)  # It refuses whatever cannot reach Octave.

    def inner(item: Any) -> Any:
        return to_json(item, depth + 1)

    match value:
        case np.ndarray() | np.generic():
            flat = np.asarray(value).ravel(order="F")
            items = [inner(x) if flat.dtype == object else _plain(x) for x in flat.tolist()]
            if isinstance(value, np.generic):
                return {"scalar": items[0], "dtype": _dtype_name(flat)}
            return {"array": items, "dtype": _dtype_name(flat), "shape": list(value.shape)}
        case list():
            return [inner(item) for item in value]
        case tuple():
            return {"tuple": [inner(item) for item in value]}
        case Mapping():
            return {"struct": {field: inner(item) for field, item in value.items()}}
        case CharArray():
            return {"chars": inner(np.asarray(value.codes, np.uint8))}
        case StructArray():
            elements = [to_json(element, depth) for element in value.elements]
            return {"structs": elements, "shape": list(value.shape), "fields": list(value.fields)}
        case MatlabObject():
            return {"object": to_json(value.fields, depth), "class": value.class_name}
    return _plain(value)


def from_json(data: Any) -> Any:
    match data:
        case list():
            return [from_json(item) for item in data]
        case {"float": text}:
            return float(text)
        case {"complex": parts}:
            return complex(*from_json(parts))
        case {"scalar": item, "dtype": dtype}:
            return np.array(from_json(item), dtype)[()]
        case {"array": items, "dtype": "object", "shape": shape}:
            return cell_array(from_json(items), shape)
        case {"array": items, "dtype": dtype, "shape": shape}:
            return np.array(from_json(items), dtype).reshape(shape, order="F").copy()
        case {"tuple": items}:
            return tuple(from_json(items))
        case {"struct": fields}:
            return {field: from_json(item) for field, item in fields.items()}
        case {"chars": codes}:
            return CharArray(from_json(codes))
        case {"structs": elements, "shape": shape, "fields": fields}:
            return StructArray(tuple(shape), fields, from_json(elements))
        case {"object": fields, "class": class_name}:
            return MatlabObject(class_name, from_json(fields))
        case dict():
            raise ValueError(f"unknown kind of value: {data!r:.60}")
    return data


def _plain(value: Any) -> Any:
    if isinstance(value, complex):
        return {"complex": [_plain(value.real), _plain(value.imag)]}
    if isinstance(value, float) and not math.isfinite(value):
        return {"float": repr(value)}
    return value


def _dtype_name(array: Any) -> str:
    return "str" if array.dtype.kind == "U" else array.dtype.name
