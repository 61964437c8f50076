"""ID3's compiled loops, on 0-based codes.

A node's rows stay sorted by class. That gives each sum the listing's order, classes inside
values, even without a table of classes by values, which an ID column would make huge.
"""

import math
from typing import Any

import numpy as np
from numba import boolean, float64, int32, int64, uint32, uint64

from treeport.compiled import kernel, reads, writes

# The columns of the table of nodes that `grow` fills.
START, END, PARENT, BRANCH, FEATURE, CLASS_ROW = range(6)

_MOST_CELLS = 1 << 20  # in a table of classes by values


@kernel(reads(int32), reads(int32), writes(int32))
def _class_ends(classes: Any, rows: Any, ends: Any) -> int:
    """Write where each class's run of `rows` ends, and return how many there are."""
    runs = 0
    for i in range(1, len(rows) + 1):
        if i == len(rows) or classes[rows[i]] != classes[rows[i - 1]]:
            ends[runs] = i
            runs += 1
    return runs


@kernel(reads(int32))
def entropy_of_runs(ends: Any) -> float:
    bits = 0.0
    start = 0
    for end in ends:
        share = (end - start) / ends[-1]
        bits = bits - share * math.log2(share)
        start = end
    return bits


@kernel(reads(int32, 1, "A"), reads(int32), writes(int32), writes(int32))
def _count_values(column: Any, rows: Any, counts: Any, present: Any) -> int:
    """Count each value into zeroed `counts`; list those met in `present` and return how many."""
    found = 0
    for row in rows:
        value = column[row]
        present[found] = value
        found += counts[value] == 0
        counts[value] += 1
    return found


@kernel(writes(int32), int64)
def _sort_start(values: Any, count: int) -> None:
    if count > 16:
        values[:count].sort()
        return
    for i in range(1, count):  # The library's sort allocates, which small nodes cannot afford.
        while i > 0 and values[i] < values[i - 1]:
            values[i], values[i - 1] = values[i - 1], values[i]
            i -= 1


@kernel(reads(int32, 1, "A"), reads(int32), reads(int32), writes(int32, 2), writes(float64))
def entropy_after_split(column: Any, rows: Any, ends: Any, scratch: Any, bits: Any) -> float:
    """The branches' weighted entropy. `scratch` (4 rows) and `bits` come and go zeroed."""
    sizes, present, in_class, present_in_class = scratch[0], scratch[1], scratch[2], scratch[3]
    found = _count_values(column, rows, sizes, present)
    start = 0
    for end in ends:
        for i in range(_count_values(column, rows[start:end], in_class, present_in_class)):
            value = present_in_class[i]
            if in_class[value] < sizes[value]:  # A pure branch adds exactly 0.
                share = in_class[value] / sizes[value]
                bits[value] = bits[value] - share * math.log2(share)
            in_class[value] = 0
        start = end

    _sort_start(present, found)
    after = 0.0
    for value in present[:found]:
        after = after + sizes[value] / len(rows) * bits[value]
        sizes[value] = 0
        bits[value] = 0.0
    return after


@kernel(reads(int32, 2), reads(int64), reads(int32), reads(int32), writes(int32, 2))
def _tabulate(table: Any, offsets: Any, rows: Any, ends: Any, counts: Any) -> None:
    """Count the rows of each class by value, for all features at once."""
    start = 0
    for run, end in enumerate(ends):
        own = counts[run]
        own[:] = 0
        for row in rows[start:end]:
            for feature in range(table.shape[1]):
                own[uint64(offsets[feature] + table[uint32(row), feature])] += 1
        start = end


@kernel(reads(int32, 2), int64, int64, int64, int64)
def _entropy_from_counts(counts: Any, runs: int, first: int, last: int, samples: int) -> float:
    """What `entropy_after_split` gives, from the columns `first` to `last` of `_tabulate`."""
    after = 0.0
    for value in range(first, last):
        size, bits = 0, 0.0
        for run in range(runs):
            size += counts[run, value]
        for run in range(runs):
            if 0 < counts[run, value] < size:
                bits = bits - counts[run, value] / size * math.log2(counts[run, value] / size)
        after = after + size / samples * bits
    return after


@kernel(reads(int32))
def _longest_run_start(ends: Any) -> int:
    start, longest, longest_start = 0, 0, 0
    for end in ends:
        if end - start > longest:
            longest, longest_start = end - start, start
        start = end
    return longest_start


@kernel(reads(int32, 2), int64, writes(boolean))
def _mark_used_features(nodes: Any, ancestor: int, used: Any) -> None:
    used[:] = False
    while ancestor >= 0:
        used[nodes[ancestor, FEATURE]] = True
        ancestor = nodes[ancestor, PARENT]


@kernel(
    reads(int32, 1, "A"), writes(int32), writes(int32, 2), int64, int64,
    writes(int32, 2), writes(int32),
)  # fmt: skip
def _add_children(
    column: Any, own: Any, nodes: Any, parent: int, count: int, scratch: Any, regrouped: Any
) -> int:
    """Group the parent's `own` rows by value, append a child for each, and return the new count."""
    cursor, present = scratch[0], scratch[1]
    found = _count_values(column, own, cursor, present)
    _sort_start(present, found)
    first, start = nodes[parent, START], 0
    for value in present[:found]:
        child = nodes[count]
        child[START], child[END] = first + start, first + start + cursor[value]
        child[PARENT], child[BRANCH] = parent, value
        cursor[value], start = start, start + cursor[value]
        count += 1
    for row in own:
        value = column[row]
        regrouped[cursor[value]] = row
        cursor[value] += 1
    for i in range(len(own)):
        own[i] = regrouped[i]
    for value in present[:found]:
        cursor[value] = 0
    return count


@kernel(reads(int32, 2), reads(int64), reads(int32), writes(int32), writes(int32, 2), int64, int64)
def grow(
    table: Any, offsets: Any, classes: Any, rows: Any, nodes: Any, done: int, count: int
) -> tuple[int, int]:
    """Split `nodes[done:count]` breadth first, appending their children.

    `table` is N×D, and `offsets` are the running totals of its columns' numbers of values. It
    returns the new `done` and `count` when `nodes` is full or after a burst of work, so
    that the caller can enlarge it and Ctrl-C is heard.
    """
    columns, most_values = table.T, np.diff(offsets).max() if len(offsets) > 1 else 1
    counts = np.empty((_MOST_CELLS // max(1, offsets[-1]), offsets[-1]), np.int32)
    scratch = np.zeros((4, most_values + 1), np.int32)
    bits = np.zeros(most_values)
    ends = np.empty(len(rows), np.int32)
    regrouped = np.empty(len(rows), np.int32)
    used = np.empty(len(columns), np.bool_)
    work = 0
    while done < count and count + most_values <= len(nodes) and work < 50_000_000:
        node = nodes[done]
        own = rows[node[START] : node[END]]
        runs = _class_ends(classes, own, ends)
        node[CLASS_ROW] = own[_longest_run_start(ends[:runs])]

        best, best_gain = -1, -np.inf
        if runs > 1:
            _mark_used_features(nodes, node[PARENT], used)
            before = entropy_of_runs(ends[:runs])
            is_dense = runs <= len(counts) and runs * offsets[-1] <= 8 * len(own) * len(columns)
            if is_dense:
                _tabulate(table, offsets, own, ends[:runs], counts)
            for feature in range(len(columns)):
                if used[feature]:
                    continue
                if is_dense:
                    first, last = offsets[feature], offsets[feature + 1]
                    after = _entropy_from_counts(counts, runs, first, last, len(own))
                else:
                    after = entropy_after_split(columns[feature], own, ends[:runs], scratch, bits)
                if before - after > best_gain:
                    best, best_gain = feature, before - after
            work += len(own) * len(columns)
        node[FEATURE] = best

        if best >= 0:
            count = _add_children(columns[best], own, nodes, done, count, scratch, regrouped)
        done += 1
    return done, count
