"""The one predictor of trees: it sends rows down the nodes' tests."""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from treeport.arguments import Floats
from treeport.compiled import kernel, read_only, wide
from treeport.threads import in_parallel

Places: TypeAlias = NDArray[np.uint32]  # Unsigned, which spares compiled code a test for negatives.

_TILE = 128  # Rows that descend together, so that the processor overlaps their waits for memory.
_LEVELS = 2
_USUAL_DEPTH = 10


class Router(NamedTuple):
    """A tree's tests as the kernels read them. Node 0, the root, stands for "no child"."""

    links: Places  # (nodes, 2): the tested feature and the first child. A leaf leads to itself.
    limits: Floats  # A cell above its limit takes the second child. NaN where that cannot tell.
    sure_levels: int  # Most rows pass this many thresholds.
    threshold: Floats
    is_strict: bool
    # Node n has the entries from starts[n] up to starts[n + 1] of the arrays that follow.
    value_starts: Places
    values: Floats  # Ascending in each node, with NaN last.
    value_children: Places
    surrogate_starts: Places
    surrogate_features: Places
    surrogate_thresholds: Floats
    surrogate_flips: Places

    @classmethod
    def of(
        cls,
        feature: NDArray[np.int64],
        threshold: Floats,
        first_child: NDArray[np.int64],
        branches: tuple[ArrayLike, ...],
        surrogates: tuple[ArrayLike, ...],
        is_strict: bool,
    ) -> "Router":
        """From a `Tree`'s arrays of these names."""
        nodes, values, places = map(np.asarray, branches)
        nodes, by_value = nodes.astype(np.int64), np.lexsort((values, nodes))
        owners, features, thresholds, flips = map(np.asarray, surrogates)
        by_owner = np.argsort(owners, kind="stable")
        is_leaf, limits, node_count = first_child == 0, threshold, len(feature)
        if is_strict:
            with np.errstate(over="ignore"):
                limits = np.where(limits == -np.inf, np.nan, np.nextafter(limits, -np.inf))
        firsts = np.where(is_leaf, np.arange(node_count), first_child)
        return cls(
            _places(np.column_stack([np.where(is_leaf, 0, feature), firsts])),
            np.where(is_leaf, np.inf, limits),
            0 if 2 * len(values) > node_count else int(is_leaf.sum()).bit_length(),
            np.ascontiguousarray(threshold, np.float64),
            bool(is_strict),
            _starts(nodes, node_count),
            values[by_value].astype(np.float64),
            _places((first_child[nodes] + places)[by_value]),
            _starts(owners.astype(np.int64), node_count),
            _places(features[by_owner]),
            thresholds[by_owner].astype(np.float64),
            _places(flips[by_owner]),
        )

    def reached(self, matrix: Floats) -> Places:
        """Each row's leaf, or the node that has no branch for it."""
        matrix, nodes = read_only(matrix), np.zeros(len(matrix), np.uint32)

        def descend(first: int, last: int) -> None:
            _descend(self, matrix[first:last], nodes[first:last], np.empty(_TILE, np.uint32))

        if self.links[0, 1]:
            in_parallel(descend, len(nodes), len(nodes) * _USUAL_DEPTH)
        return nodes

    def spread(
        self, matrix: Floats, child_count: NDArray[np.int64], weights: Floats, counts: Floats
    ) -> Floats:
        """C4.5's class shares, for which a row without a branch goes down every branch."""
        shares = np.zeros((len(matrix), counts.shape[1]))
        nodes = child_count, weights, counts

        def spread_some(first: int, last: int) -> None:
            stack = np.empty(len(weights), np.int64), np.empty(len(weights))
            _spread(self, *nodes, read_only(matrix[first:last]), shares[first:last], *stack)

        in_parallel(spread_some, len(matrix), len(matrix) * _USUAL_DEPTH**2)
        return shares

    def repeats_a_value(self) -> bool:
        nodes = np.repeat(np.arange(len(self.links)), np.diff(self.value_starts))
        is_same = (self.values[:-1] == self.values[1:]) | np.isnan(self.values[:-1])
        return bool((is_same & (nodes[:-1] == nodes[1:])).any())


def _places(numbers: ArrayLike) -> Places:
    return np.ascontiguousarray(numbers, np.uint32)


def _starts(nodes: NDArray[np.int64], node_count: int) -> Places:
    return _places(np.append(0, np.cumsum(np.bincount(nodes, minlength=node_count))))


@kernel
def _is_above(cell: float, threshold: float, is_strict: bool) -> bool:
    return (cell > threshold) | (is_strict & (cell == threshold))


@kernel
def _child_by_value(cell: float, values: Floats, children: Places, start: int, end: int) -> int:
    if cell != cell:
        return wide(children[end - 1]) if start < end and np.isnan(values[end - 1]) else 0
    while start < end:
        middle = (start + end) // 2
        if values[middle] == cell:
            return wide(children[middle])
        if values[middle] < cell:
            start = middle + 1
        else:
            end = middle
    return 0


@kernel
def _child(router: Router, node: int, matrix: Floats, row: int) -> int:
    """The child that a row takes by any kind of test, or 0 if there is none."""
    cell, threshold = matrix[row, router.links[node, 0]], router.threshold[node]
    first = wide(router.links[node, 1])
    if cell == cell and threshold == threshold:
        return first + int(_is_above(cell, threshold, router.is_strict))
    start, end = wide(router.value_starts[node]), wide(router.value_starts[node + 1])
    child = _child_by_value(cell, router.values, router.value_children, start, end)
    if child:
        return child
    for place in range(router.surrogate_starts[node], router.surrogate_starts[node + 1]):
        cell = matrix[row, router.surrogate_features[place]]
        if cell == cell:
            is_above = _is_above(cell, router.surrogate_thresholds[place], router.is_strict)
            return first + int(is_above != router.surrogate_flips[place])
    return 0


@kernel
def _past_limit(
    links: Places, limits: Floats, matrix: Floats, row: int, node: np.uint32
) -> np.uint32:
    """The child that a node's limit chooses, or else the node itself."""
    cell, limit = matrix[row, links[node, 0]], limits[node]
    is_told = (cell <= limit) | (cell > limit)
    return np.uint32(links[node, 1] + (cell > limit)) if is_told else node


@kernel
def _descend(router: Router, matrix: Floats, nodes: Places, waiting: Places) -> None:
    """Take the rows of a tile down, two levels at a time. The usual cases have no jump."""
    links, limits, starts, values = router.links, router.limits, router.value_starts, router.values
    for tile in range(0, len(nodes), _TILE):
        count = min(_TILE, len(nodes) - tile)
        for i in range(count):
            waiting[i] = tile + i
        rows, reached = matrix[tile : tile + count], nodes[tile : tile + count]
        for _ in range(router.sure_levels // 2):  # Here it does not pay to look for finished rows.
            for i in range(count):
                halfway = _past_limit(links, limits, rows, i, reached[i])
                reached[i] = _past_limit(links, limits, rows, i, halfway)
        while count:
            left = 0
            for i in range(count):
                row = waiting[i]
                node = child = nodes[row]
                for _ in range(_LEVELS):
                    cell, limit = matrix[row, links[node, 0]], limits[node]
                    if cell == cell and limit == limit:
                        node = np.uint32(links[node, 1] + (cell > limit))
                        child = node
                        continue
                    start, end = wide(starts[node]), wide(starts[node + 1])
                    offset = cell - values[start] if start < end else -1.0
                    # Codes and counts mostly run on without a gap.
                    if 0 <= offset < end - start and values[start + int(offset)] == cell:
                        child = router.value_children[start + int(offset)]
                    else:
                        child = np.uint32(_child(router, wide(node), matrix, wide(row)))
                    node = child or node
                    break
                nodes[row], waiting[np.uint32(left)] = node, row
                left += int((child != 0) & (links[node, 1] != node))
            count = left


@kernel
def _spread(
    router: Router,
    child_count: NDArray[np.int64],
    weights: Floats,
    counts: Floats,
    matrix: Floats,
    result: Floats,
    pending_nodes: NDArray[np.int64],
    pending_shares: Floats,
) -> None:
    for row in range(len(matrix)):
        pending_nodes[0], pending_shares[0], pending = 0, 1.0, 1
        while pending:
            pending -= 1
            node, share = int(pending_nodes[pending]), pending_shares[pending]
            while child_count[node]:
                child = _child(router, node, matrix, row)
                if not child:
                    break
                node = child
            first = wide(router.links[node, 1])
            for child in range(first, first + child_count[node]):
                if weights[child] > 0:
                    pending_nodes[pending] = child
                    pending_shares[pending] = share * weights[child] / weights[node]
                    pending += 1
            if not child_count[node]:
                total = 0.0
                for label in range(result.shape[1]):
                    total += counts[node, label]
                for label in range(result.shape[1]):
                    result[row, label] += share * counts[node, label] / total
