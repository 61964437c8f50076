"""Find where the two sides part, by experiment.

A value that the port never holds proves little: it may be a step that the port skips. So we try
repairs. A repair runs the port again, with MATLAB's values put into one of its variables. If the
port then passes, the slip lies at that variable, or among the unmatched values that it was
computed from. The best repair is the one after which the most variables have twins.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from treeport.parity.tracing.divergence.flow import Event, Node, Trace, unmatched_sources
from treeport.parity.tracing.divergence.pairs import Pair, Pairs
from treeport.parity.tracing.divergence.port_runs import PortRuns, last_steps
from treeport.parity.tracing.divergence.python_sites import RETURNED
from treeport.parity.tracing.divergence.snapshots import (
    Closeness,
    Value,
    agree,
    is_telling,
    is_whole,
)
from treeport.parity.tracing.divergence.twins import Matcher, Twins


@dataclass
class Repair:
    """Where the sides part at the latest, and how they compare once that is mended."""

    matlab: list[Event]
    python: list[Event]
    twins: Twins
    passes: bool = False
    pair: Pair | None = None  # None for the outputs themselves
    was_lacking: bool = False  # whether the port had MATLAB's values nowhere before


class RepairSearch:
    def __init__(
        self, matcher: Matcher, wrong_outputs: list[Event], python: list[Trace], runs: PortRuns
    ) -> None:
        self._matcher, self._runs = matcher, runs
        self._before = matcher.twins(python)
        self._pairs = Pairs(self._before)
        self.outputs = Repair(wrong_outputs, last_steps(python[0]), self._before)

    def earliest(self) -> list[Repair]:
        """The best repairs, which the evidence cannot tell apart; or else the outputs."""
        best = self.passing() or [self.outputs]
        earlier = self._partial(best[0])
        return [earlier] if earlier else best

    def passing(self, within: Closeness | None = None) -> list[Repair]:
        """The best repairs that make the port pass. With `within`, only ones as small as that."""
        matlab = _nodes(unmatched_sources(self.outputs.matlab, lambda _: False))
        best: list[Repair] = []
        worth_trying = self._port_nodes(self.outputs)
        for sizes_match in (True, False):
            for python in worth_trying:
                if python not in worth_trying:
                    continue
                pairs = self._pairs.for_node(python, matlab, sizes_match)
                pairs = (pair for pair in pairs if not within or self._is_within(pair, within))
                best += self._repairs(pairs, must_pass=True)
                most = max((repair.twins.count for repair in best), default=0)
                best = [repair for repair in best if repair.twins.count == most]
                # Changing a value that looked right may only make up for a later slip.
                if best and not self._looked_right(best[0].python[0]):
                    worth_trying = self._port_nodes(best[0])
        best = [repair for repair in best if not any(_repeats(repair, other) for other in best)]
        return sorted(best, key=lambda repair: not repair.was_lacking)

    def _looked_right(self, event: Event) -> bool:
        before = self._before
        is_in_step = before.in_step[event.node] > event.number and is_telling(event.value)
        return is_in_step or bool(before.of.get(event.node))

    def _partial(self, latest: Repair) -> Repair | None:
        """In a port with several slips, mending the first makes only some later values agree."""
        ours = _nodes(unmatched_sources(latest.matlab, latest.twins.is_matched))
        theirs = unmatched_sources(latest.python, latest.twins.is_matched) - {*latest.python}
        for python in _nodes(theirs):
            pairs = filter(self._are_both_astray, self._pairs.for_node(python, ours, True))
            gains = [(self._gain(each), each) for each in self._repairs(pairs, must_pass=False)]
            gain, repair = max(gains, key=lambda found: found[0], default=(0, None))
            if gain:
                return repair
        return None

    def _repairs(self, pairs: Iterator[Pair], must_pass: bool) -> Iterator[Repair]:
        for pair in pairs:
            if self._runs.is_out_of_time():
                return
            if run := self._runs.changed(self._pairs.replacements(pair), must_pass):
                twins = self._matcher.twins(run.traces)
                if pair.python in twins.of.get(pair.matlab, ()) or not must_pass:
                    ours, theirs = self._pairs.events(pair)
                    had = self._before.of.get(pair.matlab, set())
                    # A float that is 1 short only looks like an index that counts from 0.
                    is_short = pair.python in had and not run.traces[0].amended_integer
                    was_lacking = not had or is_short
                    if self._is_specific(pair):
                        yield Repair([ours], [theirs], twins, run.passes, pair, was_lacking)

    def _is_specific(self, pair: Pair) -> bool:
        """False if other values pass too, as any divisor does when the dividend is 0."""
        others = [
            {node: list(map(_another, values)) for node, values in replacements.items()}
            for replacements in self._pairs.replacements(pair)
        ]
        return self._runs.changed(others, must_pass=True) is None

    def _port_nodes(self, repair: Repair) -> list[Node]:
        """The unmatched ones behind it; then, since a match may be chance, some matched ones."""
        is_matched = self._before.is_matched

        def is_surely_matched(event: Event) -> bool:
            return not event.ends_block and is_matched(event) and self._before.is_telling(event)

        unmatched = unmatched_sources(
            repair.python, lambda each: not each.ends_block and is_matched(each)
        )
        doubtful = unmatched_sources(repair.python, is_surely_matched)
        doubtful |= {source for event in doubtful for source in event.sources}
        return list(dict.fromkeys(_nodes(unmatched) + _nodes(doubtful)))

    def _is_within(self, pair: Pair, closeness: Closeness) -> bool:
        ours, theirs = self._pairs.events(pair)
        return agree(ours.value, theirs.value, closeness, pair.shift)

    def _are_both_astray(self, pair: Pair) -> bool:
        """Short of a pass, a change to a right value proves nothing: it may just flip a branch."""
        events = self._pairs.events(pair)
        astray = [self._before.in_step[event.node] <= event.number for event in events]
        return any(astray) if all(event.ends_block for event in events) else all(astray)

    def _gain(self, repair: Repair) -> int:
        """How many variables now agree on telling values that we did not put in; 0 if any lost."""
        assert repair.pair is not None
        series, closeness = self._matcher.series, self._matcher.closeness
        given = [value for values in series[repair.pair.matlab] for value in values]
        gain = 0
        for node, cases in series.items():
            fewer, more = sorted([self._before.followed[node], repair.twins.followed[node]])
            values = [value for values in cases for value in values][fewer:more]
            telling = list(filter(is_telling, values[:5]))
            if telling and repair.twins.followed[node] == fewer:
                return 0
            gain += any(not any(agree(one, other, closeness) for other in given) for one in telling)
        return gain


def _another(value: Value | None) -> Value | None:
    return None if value is None else value + 1 if is_whole(value) else 1.37 * value + 0.37


def _repeats(repair: Repair, other: Repair) -> bool:
    """Whether `repair` only takes, at the end of a block, what `other` takes from a line in it."""
    (ours,), (theirs,) = repair.matlab, repair.python
    if not ours.ends_block or theirs.ends_block or other.python[0].node != theirs.node:
        return False
    inner = other.matlab[0]
    is_inside = not inner.ends_block and ours.node.place in inner.node.place.blocks  # type: ignore[union-attr]
    return is_inside and inner.node.name == ours.node.name


def _nodes(events: set[Event]) -> list[Node]:
    """Those that can be repaired or repaired with, the earliest first."""
    in_order = sorted(events, key=lambda event: event.time)
    computed = (event for event in in_order if not (event.is_input or event.is_side_effect))
    usable = (event.node for event in computed if event.value is not None)
    return [node for node in dict.fromkeys(usable) if node.name[0] != RETURNED]
