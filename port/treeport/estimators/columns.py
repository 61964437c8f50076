"""From a user's table to a matrix of doubles: which columns are categories, and their codes."""

from collections.abc import Iterable, Iterator
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype
from sklearn.utils import check_array

from treeport.errors import InputError

Table: TypeAlias = np.ndarray | pd.DataFrame
Categories = dict[int, list[Any]]  # By column number, from 0. Numeric columns have no entry.

_NUMBERS = {"integer", "floating", "mixed-integer-float", "integer-na", "decimal", "empty"}


class CellTypeError(InputError, TypeError):
    """A cell is neither text nor a number. scikit-learn expects a `TypeError` for that."""


def as_array(values: Any) -> np.ndarray:
    """`np.asarray`, except that numbers and NaN in a list with text do not become text."""
    array = np.asarray(values)
    if array.dtype.kind == "U" and not isinstance(values, np.ndarray):
        as_given = np.asarray(values, dtype=object)
        if infer_dtype(as_given.ravel(), skipna=False) != "string":
            return as_given
    return array


def as_table(X: Any) -> Table:
    """A DataFrame or a 2-D array with at least one cell, not copied."""
    if isinstance(X, pd.DataFrame) and X.size:
        return X
    if isinstance(X, list | tuple):
        X = as_array(X)
    return check_array(X, dtype=None, ensure_all_finite=False, input_name="X")


def plain(value: Any) -> Any:
    """A value as JSON can hold it. An interval, a date or the like becomes its text."""
    if isinstance(value, np.number | np.bool_ | np.str_):
        return value.item()
    return value if isinstance(value, str | int | float) else str(value)


def in_order(values: Iterable[Any]) -> list[Any]:
    """Sorted, with numbers before text."""
    return sorted(values, key=lambda value: (not isinstance(value, Real), value))


def find_categories(table: Table, *, booleans: bool, as_declared: bool) -> Categories:
    """The categories of each column of text, of pandas categories and, if asked, of booleans.

    They are the sorted values, or with `as_declared` a pandas categorical's own list.
    """
    categories: Categories = {}
    if _holds_only(table, "iuf" if booleans else "iufb"):
        return categories
    for number, (name, column) in enumerate(_columns(table)):
        kind = infer_dtype(column, skipna=True)
        if kind in _NUMBERS or (kind == "boolean" and not booleans):
            continue
        if kind == "categorical":
            values = column.cat.categories if as_declared else column.dropna().unique()
        else:
            values = _distinct_cells(name, column)
        found = list(dict.fromkeys(map(plain, values)))
        categories[number] = found if as_declared and kind == "categorical" else in_order(found)
    return categories


def encode(table: Table, categories: Categories, unseen: float) -> np.ndarray:
    """Numbers as they are, a category as its place in the list, and NaN for missing.

    A float64 array without categorical columns is returned itself.
    """
    if not categories and _holds_only(table, "iufb"):
        if isinstance(table, pd.DataFrame):
            return table.to_numpy(np.float64, na_value=np.nan)
        return table.astype(np.float64, copy=False)
    matrix = np.empty(table.shape, order="F")
    for number, (name, column) in enumerate(_columns(table)):
        if number in categories:
            matrix[:, number] = _codes(column, categories[number], unseen)
        else:
            matrix[:, number] = _numbers(name, column)
    return matrix


def _holds_only(table: Table, kinds: str) -> bool:
    dtypes = table.dtypes if isinstance(table, pd.DataFrame) else [table.dtype]
    return all(dtype.kind in kinds for dtype in dtypes)


def _columns(table: Table) -> Iterator[tuple[Any, Any]]:
    return iter(table.items()) if isinstance(table, pd.DataFrame) else enumerate(table.T)


def _distinct_cells(name: Any, column: Any) -> Iterable[Any]:
    cells = column[~pd.isna(column)]
    if infer_dtype(cells) not in ("string", "boolean"):
        for cell in cells:
            if not isinstance(cell, str | Real | np.bool_):
                raise CellTypeError(
                    f"Column {name!r} holds a {type(cell).__name__}, but each cell of the X "
                    "argument must be a string or a real number. Convert the column or drop it."
                )
    return pd.unique(cells)


def _codes(column: Any, categories: list[Any], unseen: float) -> np.ndarray:
    code_of = {category: code for code, category in enumerate(categories)}

    def code(value: Any) -> float:
        # A column of "2", "4" and "more" is read as numbers from a file that has no "more".
        is_whole = isinstance(value, float) and value.is_integer()
        return code_of.get(value, code_of.get(str(int(value) if is_whole else value), unseen))

    places, values = pd.factorize(column)  # A missing cell's place is -1, the last.
    return np.array([*(code(plain(value)) for value in values), np.nan])[places]


def _numbers(name: Any, column: Any) -> np.ndarray:
    if column.dtype.kind in "iufb":
        return pd.Series(column, copy=False).to_numpy(np.float64, na_value=np.nan)
    cells = np.asarray(column, dtype=object)
    try:
        return np.where(pd.isna(cells), np.nan, cells).astype(np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"Column {name!r} held numbers in training, but now: {error}") from None
