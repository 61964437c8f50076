"""Put every feature's values into bins, once for all the rounds and all the classes of a fit.

A feature is of one of three kinds:

- A *sorted* feature has many values. Its bins are quantiles, and its samples are kept in order.
- A *discrete* feature has few, so each gets a bin and nothing needs sorting.
- A *flag* is a discrete feature with two values and none missing. Histograms visit only the
  samples that have the rarer value. For a category, that is taken to be 1.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from treeport.arguments import Floats
from treeport.compiled import by_reference, expect_steps, kernel, read_only
from treeport.interrupts import stop_if_cancelled
from treeport.learners.boost import binning
from treeport.learners.boost.binning import LANES, Codes, Entries, Keys
from treeport.threads import in_parallel

_SAMPLES_PER_BIN = 32  # Finer bins prune more, but on wide data reading them costs more still.
_SAMPLES_PER_VALUE = 8  # the least, on average, in a discrete feature
_KEYS_AT_ONCE = 1 << 16

FEATURE = np.dtype(
    [
        ("column", np.int64),  # its row in the data, or -1 if it stands for a category
        ("is_sorted", np.bool_),
        ("has_missing", np.bool_),
        ("bins", np.int64),  # also the code of a missing value; 0 if the feature can never win
        ("first_cell", np.int64),  # A histogram has two cells for each code, positive first.
        ("rare", np.int64),  # a flag's rarer code
    ],
    align=True,
)


@by_reference
class Presorted(NamedTuple):
    """What the split search needs to know of N samples. Nothing changes it once it is made."""

    values: Floats  # the data, flat
    steps: tuple[int, int]  # from a value to the next column's, and to the next sample's
    features: NDArray[np.void]  # a `FEATURE` each
    codes: Codes  # features × N: each sample's bin
    # For sorted features, by column. Equal values always share a bin.
    order: Entries  # × N: the samples by value, stably, with the missing last
    edges: NDArray[np.int32]  # × (bins + 1): where each bin starts, and where the missing do
    mixed: NDArray[np.bool_]  # × bins: whether a bin holds several values
    # A histogram holds the features in blocks of `LANES`, and then the flags as one more block.
    by_block: Keys  # the features in that order
    block_starts: Keys  # where each block starts in `by_block`, and where the last ends
    block_cells: Keys  # the same in a histogram
    words: NDArray[np.uint64]  # blocks × N: the codes of a block's features, side by side
    rare_starts: Keys  # N + 1: where each sample's entries start in `rare_cells`
    rare_cells: Entries  # the positive cell of each rare value that a sample has
    has_missing: bool
    has_infinite: bool

    def __reduce__(self) -> tuple[Callable[..., "Presorted"], tuple[object, ...]]:
        return _unpickled, tuple(self)

    @property
    def samples(self) -> int:
        return self.codes.shape[1]

    @property
    def cells(self) -> int:
        return int(self.block_cells[-1])

    @property
    def entries(self) -> int:
        """How many weights a histogram of all the samples adds up."""
        return self.samples * int(self.block_starts[-2]) + len(self.rare_cells)


def _unpickled(values: Floats, *others: Any) -> Presorted:
    """joblib makes large arrays read-only, and Numba would compile again for each such mix."""
    fields: Any = [
        np.require(f, None, ["W", "E"]) if isinstance(f, np.ndarray) else f for f in others
    ]
    return Presorted(read_only(values), *fields)


def presort(data: Floats, category_counts: ArrayLike | None = None) -> Presorted:
    """Prepare D×N `data` for boosting. The result can be pickled, and shared among threads.

    A row of `data` whose entry in `category_counts` is k > 0 holds codes from 0, and stands for
    k features of 0 and 1 in its place. Any other value in it is 0 in all of them. A row whose
    entry is -1 stands for no feature, and one whose entry is 0 is an ordinary feature.
    """
    expect_steps(8 * data.size)
    data = data if data.flags.forc else data.copy(order="K")
    counts = np.zeros(len(data), int) if category_counts is None else np.asarray(category_counts)
    columns = _Columns(data, counts)
    in_parallel(columns.encode, len(data), 8 * data.size)
    features, codes = columns.features, columns.codes
    _drop_twins(features, columns.order, columns.edges)

    is_flag = (features["bins"] == 2) & ~features["is_sorted"] & ~features["has_missing"]
    flags, others = np.flatnonzero(is_flag), np.flatnonzero((features["bins"] > 0) & ~is_flag)
    by_block = np.concatenate([others, flags])
    block_starts = np.array([*range(0, len(others), LANES), len(others), len(by_block)])
    first_cells = np.concatenate([[0], np.cumsum(2 * features["bins"][by_block] + 2)])
    features["first_cell"][by_block] = first_cells[:-1]
    words = np.zeros((len(block_starts) - 2, data.shape[1]), np.uint64)
    binning.pack_words(codes, others, words)
    rare_starts, rare_cells = _list_rare(columns, flags)
    return Presorted(
        values=columns.values,
        steps=columns.steps,
        features=features,
        codes=codes,
        order=columns.order,
        edges=columns.edges,
        mixed=columns.mixed,
        by_block=by_block,
        block_starts=block_starts,
        block_cells=first_cells[block_starts],
        words=words,
        rare_starts=rare_starts,
        rare_cells=rare_cells,
        has_missing=bool(features["has_missing"].any()),
        has_infinite=columns.has_infinite,
    )


@kernel
def value_of(table: Presorted, feature: int, sample: int) -> float:
    column = table.features[feature]["column"]
    if column < 0:
        return float(table.codes[feature, sample])
    return table.values[column * table.steps[0] + int(sample) * table.steps[1]]


class _Columns:
    """The arrays that are filled a column of the data at a time."""

    def __init__(self, data: Floats, category_counts: Keys) -> None:
        self.data, self.category_counts = data, category_counts
        columns, samples = data.shape
        self.steps = (samples, 1) if data.flags.c_contiguous else (1, columns)
        self.values = read_only(data.ravel("K"))
        widths = np.where(category_counts == 0, 1, np.maximum(category_counts, 0))
        self.first_features = np.cumsum(widths) - widths
        self.features = np.zeros(widths.sum(), FEATURE)
        self.features["column"] = np.where(category_counts, -1, range(columns)).repeat(widths)
        self.features["bins"] = 2
        self.has_infinite = False
        self.categories: dict[int, Entries] = {}  # by column; its count stands for any other value
        self.codes = np.empty((len(self.features), samples), np.uint8)
        bins = min(255, max(2, samples // _SAMPLES_PER_BIN))
        self.most_values = min(256, max(3, samples // _SAMPLES_PER_VALUE))
        self.order = np.empty(data.shape, np.uint32)
        self.edges = np.empty((columns, bins + 1), np.int32)
        self.mixed = np.empty((columns, bins), np.bool_)

    def encode(self, first_column: int, last_column: int) -> None:
        """Fill all that belongs to some columns."""
        columns = range(first_column, last_column)
        samples, bits = self.data.shape[1], self.values.view(np.int64)
        lines = max(1, _KEYS_AT_ONCE // samples)
        step = max(lines, LANES)  # Fewer would read a table that is stored by sample too often.
        keys = np.empty((min(step, len(columns)), samples), np.int64)
        tagged = np.empty_like(keys[:lines])
        for start in columns[::step]:
            stop_if_cancelled()
            own_keys = keys[: columns.stop - start]
            if binning.make_keys(bits, start * self.steps[0], self.steps, own_keys):
                self.has_infinite = True
            is_category = self.category_counts[start : start + len(own_keys)] != 0
            for column in (start + np.flatnonzero(is_category)).tolist():
                self._encode_categories(column)
            numbers = self.first_features[start + np.flatnonzero(~is_category)]
            for first in range(0, len(numbers), lines):
                self._encode_numbers(numbers[first : first + lines], start, own_keys, tagged)

    def _encode_categories(self, column: int) -> None:
        first, count = self.first_features[column], max(0, self.category_counts[column])
        values = np.ascontiguousarray(self.data[column])
        is_known = (values >= 0) & (values < count) & (values == np.floor(values))
        own = self.categories[column] = np.where(is_known, values, count).astype(np.uint32)
        is_set = self.codes[first : first + count].view(np.bool_)
        np.equal(np.arange(count, dtype=np.uint32)[:, None], own, out=is_set)

    def _encode_numbers(self, numbers: Keys, start: int, keys: Keys, tagged: Keys) -> None:
        """Bin the features with these `numbers`. `keys` has the columns from `start` on."""
        features, codes = self.features, self.codes
        scratch = np.empty((4, 2**binning.HASH_BITS), np.int64)
        binning.code_or_tag(
            features, numbers, keys, start, self.most_values, codes, tagged, scratch
        )
        numbers = numbers[features["is_sorted"][numbers]]
        tagged[: len(numbers)].sort()
        sorting = self.order, self.edges, self.mixed
        while len(numbers):
            done = binning.code_sorted(features, numbers, keys, start, tagged, codes, *sorting)
            numbers, tagged = numbers[done:], tagged[done:]
            if len(numbers):  # Too many of the next one's values differ only in their last bits.
                tagged[0] = keys[features["column"][numbers[0]] - start].argsort(kind="stable")


def _drop_twins(features: NDArray[np.void], order: Entries, edges: NDArray[np.int32]) -> None:
    """A feature that sorts just as an earlier one does ties with it at every cut, and loses."""
    earliest: dict[bytes, int] = {}
    numbers = np.flatnonzero(features["is_sorted"])
    for number, column in zip(numbers.tolist(), features["column"][numbers].tolist(), strict=True):
        twin = earliest.setdefault(order[column, :16].tobytes(), column)
        if twin != column and all(np.array_equal(of[twin], of[column]) for of in (edges, order)):
            features["bins"][number] = 0


def _list_rare(columns: _Columns, flags: Keys) -> tuple[Keys, Entries]:
    """`rare_starts` and `rare_cells`. It also sets the flags' `rare`."""
    features, codes = columns.features, columns.codes
    features["rare"][flags] = 1
    flags = flags[features["column"][flags] >= 0]  # Categories are listed a column at a time.
    rare, counts = np.empty_like(flags), np.zeros(codes.shape[1], np.uint32)
    if len(flags):
        binning.count_rare(codes, flags, rare, counts)
        features["rare"][flags] = rare
    for column, categories in columns.categories.items():
        counts += categories < columns.category_counts[column]

    starts = np.concatenate([[0], np.cumsum(counts, dtype=np.int64)])
    cells, free = np.empty(starts[-1], np.uint32), starts.copy()
    if len(flags):
        first_cells, found = features["first_cell"][flags], np.empty(2048, np.int64)
        binning.list_rare(codes, flags, rare, first_cells, free, cells, found)
    for column, categories in columns.categories.items():
        first, count = columns.first_features[column], max(0, columns.category_counts[column])
        first_cells = features["first_cell"][first : first + count].copy()
        binning.list_categories(categories, first_cells, free, cells)
    return starts, cells
