"""Find a leaf's best split, with no more exactness than the answer needs.

A search passes through up to three stages. Histograms bound the leaf's gain; walking a few
bins locates the cut; and the listing's own scan settles what is too close to call.
"""

import math
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from treeport.arguments import Floats
from treeport.boost import histograms, scan
from treeport.boost.presort import LANES, SAMPLE, Presorted
from treeport.errors import InputError
from treeport.threads import in_parallel

Rows = NDArray[np.uint32]


class Part(NamedTuple):
    """Some samples, in order, with the summed weights of the positive and the negative ones."""

    rows: Rows
    pos: float
    neg: float

    @property
    def error(self) -> float:
        return min(self.pos, self.neg)

    @property
    def is_void(self) -> bool:
        return self.pos == 0 and self.neg == 0


class Split(NamedTuple):
    feature: int
    left_below: float
    right_above: float
    left: Part
    right: Part

    @property
    def has_void_child(self) -> bool:
        return self.left.is_void or self.right.is_void


class Stage(IntEnum):
    BOUNDED = 0
    LOCATED = 1
    EXACT = 2


class Search:
    """The search in one leaf. Its gain, as the toolbox computes it, is in [low, high]."""

    split: Split  # from Stage.LOCATED on

    def __init__(self, index: Presorted, signed: Floats, part: Part) -> None:
        self.index, self.signed, self.part = index, signed, part
        self.stage = Stage.BOUNDED
        self.low, self.high = -math.inf, math.inf
        self._weight = part.pos + part.neg
        self._drift = 1.01 * len(part.rows) * histograms.ROUNDOFF * self._weight
        self._histogram: Floats | None = None
        self._leads = np.empty((2, index.features))
        self._split_error: float | None = None

    def children(self) -> tuple["Search", "Search"]:
        """Bounded searches in both children of `split`."""
        left = Search(self.index, self.signed, self.split.left)
        right = Search(self.index, self.signed, self.split.right)
        small, large = sorted((left, right), key=lambda child: len(child.part.rows))
        no_row_left_out = len(left.part.rows) + len(right.part.rows) == len(self.part.rows)
        if self._histogram is not None and no_row_left_out:
            large._histogram = self._histogram
            large._drift = self._drift + small._drift + 2 * histograms.ROUNDOFF * self._weight
            small.bound(large)
        else:
            small.bound()
            large.bound()
        return left, right

    def bound(self, sibling: "Search | None" = None) -> None:
        """Build the histogram. A `sibling` that holds the parent's gets its own by subtraction."""
        index, rows = self.index, self.part.rows
        histogram = self._histogram = np.empty((index.blocks * LANES, 2 * index.bins + 2))

        def bound_blocks(first: int, last: int) -> None:
            histograms.fill(index.words, rows, self.signed, histogram, first, last)
            histograms.bound_leads(histogram, index.mixed, self._leads, first, last)
            if sibling and (rest := sibling._histogram) is not None:
                features = slice(first * LANES, last * LANES)
                rest[features] -= histogram[features]
                histograms.bound_leads(rest, index.mixed, sibling._leads, first, last)

        in_parallel(bound_blocks, index.blocks, index.features * (len(rows) + 8 * index.bins))
        for search in (self, sibling) if sibling else (self,):
            search._take_bounds()

    def tighten(self) -> None:
        """Go on to the next stage."""
        if self.stage == Stage.LOCATED or not self._locate():
            self.settle()

    def exact_error(self) -> float:
        """`do_learn_nu`'s `split_error`."""
        return self.settle() if self._split_error is None else self._split_error

    def settle(self, skip_last: bool = False) -> float:
        """Scan the features still in the running; with `skip_last`, all, less their last cuts."""
        index, rows, member = self.index, self.part.rows, self._members()
        contenders = np.arange(index.features) if skip_last else self._contenders
        errors, neighbours = np.empty(len(contenders)), np.empty((len(contenders), 2), np.int64)

        def scan_some(start: int, stop: int) -> None:
            scan.scan_features(
                *(index.data, index.order, index.edges, rows, member, self.signed, skip_last),
                *(contenders[start:stop], errors[start:stop], neighbours[start:stop]),
            )

        in_parallel(scan_some, len(contenders), 4 * len(contenders) * index.samples)
        best = int(errors.argmin())
        if errors[best] == math.inf:
            wanted = "two different known values" if skip_last else "a known value"
            raise InputError(f"there is nothing to split on: no feature has {wanted}")
        if self.stage == Stage.BOUNDED or skip_last:
            self.split = self._divide(int(contenders[best]), *neighbours[best])
        error = self._split_error = float(errors[best])
        self._know_gain(0.0 if self.split.has_void_child else self.part.error - error)
        return error

    def _take_bounds(self) -> None:
        self._tolerance = histograms.tolerance(
            self._drift, len(self.part.rows), self.index.bins, self._weight
        )
        self._floor, ceiling = self._leads.max(axis=1).tolist()
        self.high = max(0.0, self._gain(ceiling) + self._tolerance)
        is_root = len(self.part.rows) == self.index.samples
        if self.part.error == 0 and not self.index.has_missing and not is_root:
            self._know_gain(0.0)  # Its last cut has no error either, so it is never split.
        self._contenders = np.flatnonzero(self._leads[1] >= self._floor - 2 * self._tolerance)
        if 16 * len(self.part.rows) < self.index.samples:
            self._histogram = None  # However many leaves there are, at most 16 keep one.

    def _locate(self) -> bool:
        """Narrow the contenders, and find the split if one cut clearly wins."""
        if self._histogram is None:
            return False
        index, member = self.index, self._members()
        lead, is_clear, position, self._contenders = histograms.search_bins(
            *(index.order, index.edges, index.mixed, self._histogram, self._leads[1], member),
            *(self.signed, self._floor, 2 * self._tolerance),
        )
        if not is_clear:
            return False
        feature = int(self._contenders[0])
        entries = index.order[feature, : index.edges[feature, -1]]
        above = scan.next_member(entries, position, member)
        self.split = self._divide(feature, entries[position] & SAMPLE, above)
        if self.split.has_void_child:
            self._know_gain(0.0)
        else:
            self.stage = Stage.LOCATED
            self.low = self._gain(lead) - self._tolerance
            self.high = self._gain(lead) + self._tolerance
        return True

    def _gain(self, lead: float) -> float:
        return self.part.error - (self._weight / 2 - lead)

    def _know_gain(self, gain: float) -> None:
        self.stage, self.low, self.high = Stage.EXACT, gain, gain

    def _members(self) -> NDArray[np.bool_]:
        return scan.membership(self.part.rows, self.index.samples)

    def _divide(self, feature: int, below: int, above: int) -> Split:
        """Cut between the values of the samples `below` and `above`."""
        index = self.index
        values, codes = index.data[feature], index.codes[feature // LANES, :, feature % LANES]
        limits = thresholds(float(values[below]), float(values[above]))
        left, right = scan.partition(
            *(values, codes, codes[below], codes[above], index.bins),
            *(*limits, self.part.rows, self.signed),
        )
        return Split(feature, *limits, Part(*left), Part(*right))


def thresholds(a: float, b: float) -> tuple[float, float]:
    """For a cut between a <= b: the left child is below the first, the right above the second."""
    middle = (a + b) / 2
    if math.isinf(middle):
        middle = a / 2 + b / 2
    if a < b and not a < middle < b:  # No double lies between them.
        return b, a
    return middle, middle
