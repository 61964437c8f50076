"""Categorical columns as columns of 0 and 1, for the boosters, which only compare numbers."""

import numpy as np
from sklearn.preprocessing import OneHotEncoder

from treeport.errors import InputError
from treeport.estimators.columns import Categories

MAX_INDICATOR_CELLS = 500_000_000  # 4 GB


def source_columns(column_count: int, categories: Categories) -> np.ndarray:
    """For each column that `one_hot` makes, the table's column that it comes from."""
    widths = np.ones(column_count, np.int64)
    widths[list(categories)] = [len(found) for found in categories.values()]
    return np.repeat(np.arange(column_count), widths)


def one_hot(matrix: np.ndarray, categories: Categories, names: list[str]) -> np.ndarray:
    """Replace each column of codes, in its place, by a column for each category.

    A missing or unseen category is 0 in all of them.
    """
    widths = {column: len(found) for column, found in categories.items() if found}
    if len(matrix) * sum(widths.values()) > MAX_INDICATOR_CELLS:
        widest = max(widths, key=widths.__getitem__)
        raise InputError(
            f"One-hot encoding {len(matrix):,} rows would pass the limit of "
            f"{MAX_INDICATOR_CELLS:,} cells. Column {names[widest]!r} has {widths[widest]:,} "
            "categories: drop it, merge its rare categories, or pass fewer rows."
        )
    sources = source_columns(matrix.shape[1], categories)
    is_indicator = np.isin(sources, list(widths))
    result = np.empty((len(matrix), len(sources)), order="F")
    result[:, ~is_indicator] = matrix[:, sources[~is_indicator]]
    if widths:
        encoder = OneHotEncoder(
            categories=[np.arange(width) for width in widths.values()],
            handle_unknown="ignore",
            sparse_output=False,
            dtype=bool,
        ).set_output(transform="default")
        codes = np.nan_to_num(matrix[:, list(widths)], nan=-1).astype(np.int64)
        result[:, is_indicator] = encoder.fit(np.zeros_like(codes[:1])).transform(codes)
    return result
