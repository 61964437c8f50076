"""Pair the variables of the two sides by their values, since ports rename them."""

import hashlib
import itertools
import pickle
from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from treeport.parity.tracing.divergence.flow import Event, Node, Trace
from treeport.parity.tracing.divergence.snapshots import Closeness, Value, agree, is_telling

Series = list[list[Value | None]]  # a node's values in each case


def series_of(traces: list[Trace]) -> dict[Node, Series]:
    """The nodes that hold numbers, and were followed to the end."""
    nodes = dict.fromkeys(
        event.node for trace in traces for event in trace.events if event.value is not None
    )
    return {
        node: [trace.series.get(node, []) for trace in traces]
        for node in nodes
        if not any(node in trace.overflowed for trace in traces)
    }


def agreeing_passes(matlab: Series, python: Series, closeness: Closeness, shift: int) -> list[int]:
    """In each case, for how many passes the two agree before they first differ."""
    counts = []
    for ours, theirs in zip(matlab, python, strict=True):
        count = 0
        while count < min(len(ours), len(theirs)) and agree(
            ours[count], theirs[count], closeness, shift
        ):
            count += 1
        counts.append(count)
    return counts


@dataclass
class Twins:
    """How one run of the port, on every case, compares with MATLAB's."""

    matlab: list[Trace]
    python: list[Trace]
    closeness: Closeness
    # Of either side's nodes, those on the other side with the same values throughout.
    of: dict[Node, set[Node]] = field(default_factory=lambda: defaultdict(set))
    # By MATLAB node, the most passes from the start on which one of the port's nodes agrees.
    followed: dict[Node, int] = field(default_factory=lambda: defaultdict(int))
    # By node of either side, the same for the first case, if the other cases begin alike too.
    in_step: dict[Node, int] = field(default_factory=lambda: defaultdict(int))

    @property
    def count(self) -> int:
        return sum(map(bool, self.of.values()))

    def is_matched(self, event: Event) -> bool:
        """Whether the other side reproduces this event of the first case."""
        return event.is_input or bool(self.of.get(event.node))

    def is_telling(self, event: Event) -> bool:
        """Whether the port's event, or its node's last one in another case, has a telling value."""
        others = (trace.series.get(event.node, [])[-1:] for trace in self.python[1:])
        return any(map(is_telling, itertools.chain([event.value], *others)))


class Matcher:
    """Finds the `Twins` of many runs of the port, which mostly repeat each other's values."""

    def __init__(self, matlab: list[Trace], closeness: Closeness) -> None:
        self.matlab, self.closeness = matlab, closeness
        self.series = series_of(matlab)
        self._by_size: dict[int, list[Node]] = defaultdict(list)
        for node, series in self.series.items():
            self._by_size[_first_size(series)].append(node)
        self._known: dict[bytes, list[tuple[Node, list[int]]]] = {}

    def twins(self, python: list[Trace]) -> Twins:
        twins = Twins(self.matlab, python, self.closeness)
        for node, series in series_of(python).items():
            key = hashlib.blake2b(pickle.dumps(series)).digest()
            if key not in self._known:
                self._known[key] = self._matches(series)
            for other, counts in self._known[key]:
                lengths = [list(map(len, each)) for each in (self.series[other], series)]
                twins.followed[other] = max(twins.followed[other], sum(counts))
                if all(
                    count or not any(both) for count, *both in zip(counts, *lengths, strict=True)
                ):
                    for each in (node, other):
                        twins.in_step[each] = max(twins.in_step[each], counts[0])
                if counts == lengths[0] == lengths[1]:
                    twins.of[node].add(other)
                    twins.of[other].add(node)
        return twins

    def _matches(self, python: Series) -> list[tuple[Node, list[int]]]:
        found = (
            (node, agreeing_passes(self.series[node], python, self.closeness, shift))
            for node in self._by_size[_first_size(python)]
            for shift in ((0,) if self.closeness.is_strict else (0, 1))
        )
        return [(node, counts) for node, counts in found if any(counts)]


def _first_size(series: Series) -> int:
    return next((np.size(value) for values in series for value in values if value is not None), -1)
