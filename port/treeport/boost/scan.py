"""The exact split search: the listing's sums, in the listing's order.

`signed` holds each sample's weight, negated for the negative class. Adding 0 to a sum changes
nothing, so a sample can add to both classes' sums without a branch.
"""

from typing import Any

import numpy as np
from numba import boolean, float64, int32, int64, uint8, uint32

from treeport.boost.presort import NEW_VALUE, SAMPLE
from treeport.compiled import kernel, reads, writes


@kernel(reads(uint32), int64, reads(boolean))
def next_member(entries: Any, position: int, member: Any) -> int:
    """The first member with a larger value than at `position`; if none, that sample itself."""
    is_larger = False
    for entry in entries[position + 1 :]:
        is_larger |= entry >= NEW_VALUE
        if is_larger and member[entry & SAMPLE]:
            return entry & SAMPLE
    return entries[position] & SAMPLE


@kernel(reads(uint32), reads(boolean), writes(uint32))
def _keep_members(entries: Any, member: Any, kept: Any) -> int:
    count, is_new = 0, 0
    for entry in entries:
        is_member = member[entry & SAMPLE]
        kept[count] = entry | is_new
        is_new = (is_new | entry & NEW_VALUE) * (1 - is_member)
        count += is_member
    return count


@kernel(reads(float64, 1, "A"), reads(uint32), writes(uint32))
def _sort_members(feature: Any, rows: Any, kept: Any) -> int:
    """What `_keep_members` gives, for a node so small that passing over the others costs more."""
    values = feature[rows]
    count, previous = 0, np.nan
    for i in np.argsort(values, kind="mergesort"):
        if values[i] == values[i]:
            kept[count] = rows[i] | NEW_VALUE * (values[i] != previous)
            count, previous = count + 1, values[i]
    return count


@kernel(reads(uint32), reads(float64), boolean, writes(float64, 2), writes(int32))
def _best_cut(
    entries: Any, signed: Any, skip_last: bool, sums: Any, starts: Any
) -> tuple[float, int]:
    """The least error of one feature, and where the value below its cut starts in `entries`."""
    last, pos, neg, pos_below, neg_below = -1, 0.0, 0.0, 0.0, 0.0
    for position, entry in enumerate(entries):
        if entry >= NEW_VALUE:
            pos_below, neg_below, pos, neg = pos_below + pos, neg_below + neg, 0.0, 0.0
            last += 1
            starts[last] = position
        weight = signed[entry & SAMPLE]
        pos, neg = pos + max(weight, 0.0), neg + max(-weight, 0.0)
        sums[last, 0], sums[last, 1] = pos_below + pos, neg_below + neg
    pos_total, neg_total = pos_below + pos, neg_below + neg

    least, cut, least_inverse, inverse_cut = np.inf, -1, np.inf, -1
    for value in range(last + 1 - skip_last):
        error = sums[value, 0] + neg_total - sums[value, 1]
        inverse = sums[value, 1] + pos_total - sums[value, 0]
        if error < least:
            least, cut = error, starts[value]
        if inverse < least_inverse:
            least_inverse, inverse_cut = inverse, starts[value]
    return (least, cut) if least < least_inverse else (least_inverse, inverse_cut)


@kernel(
    *(reads(float64, 2, "A"), reads(uint32, 2), reads(int32, 2), reads(uint32), reads(boolean)),
    *(reads(float64), boolean, reads(int64), writes(float64), writes(int64, 2)),
)
def scan_features(
    data: Any,
    order: Any,
    edges: Any,
    rows: Any,
    member: Any,
    signed: Any,
    skip_last: bool,
    features: Any,
    errors: Any,
    neighbours: Any,
) -> None:
    """For each of `features`: its least error (Inf if it has no cut), and the samples beside it."""
    kept = np.empty(len(rows) + 1, np.uint32)
    sums, starts = np.empty((len(rows), 2)), np.empty(len(rows), np.int32)
    for i, feature in enumerate(features):
        known = edges[feature, -1]
        if 64 * len(rows) < known:
            count = _sort_members(data[feature], rows, kept)
        else:
            count = _keep_members(order[feature, :known], member, kept)
        errors[i], position = _best_cut(kept[:count], signed, skip_last, sums, starts)
        if position < 0:
            continue
        neighbours[i, 0] = kept[position] & SAMPLE
        neighbours[i, 1] = next_member(kept[:count], position, member)
        if count < len(rows):
            missing = 0.0
            for row in rows:
                if data[feature, row] != data[feature, row]:
                    missing = missing + abs(signed[row])
            errors[i] = errors[i] + missing / 2


@kernel(
    *(reads(float64, 1, "A"), reads(uint8, 1, "A"), int64, int64, int64),
    *(float64, float64, reads(uint32), reads(float64)),
)
def partition(
    feature: Any,
    codes: Any,
    low_code: int,
    high_code: int,
    missing_code: int,
    left_below: float,
    right_above: float,
    rows: Any,
    signed: Any,
) -> tuple[tuple[Any, float, float], tuple[Any, float, float]]:
    """Each child's rows, positive weight and negative weight.

    Only samples in the bins at the cut, `low_code` to `high_code`, need their value read.
    """
    left, right = np.empty(len(rows), np.uint32), np.empty(len(rows), np.uint32)
    lefts, rights = 0, 0
    factors = np.arange(2.0)  # Looked up, as a branch on the side would be mispredicted.
    left_pos = left_neg = right_pos = right_neg = 0.0
    for row in rows:
        code = codes[row]
        is_left, is_right = code < low_code, (code > high_code) & (code != missing_code)
        if uint32(code - low_code) <= high_code - low_code:
            is_left, is_right = feature[row] < left_below, feature[row] > right_above
        left[uint32(lefts)] = right[uint32(rights)] = row
        lefts, rights = lefts + is_left, rights + is_right
        pos = max(signed[row], 0.0)
        neg = pos - signed[row]
        to_left, to_right = factors[uint8(is_left)], factors[uint8(is_right)]
        left_pos, left_neg = left_pos + pos * to_left, left_neg + neg * to_left
        right_pos, right_neg = right_pos + pos * to_right, right_neg + neg * to_right
    return (left[:lefts], left_pos, left_neg), (right[:rights], right_pos, right_neg)


@kernel(reads(uint32), int64)
def membership(rows: Any, samples: int) -> Any:
    member = np.full(samples, len(rows) == samples)
    if len(rows) < samples:
        for row in rows:
            member[row] = True
    return member
