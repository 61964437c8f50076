"""Trace one case through the user's .m files."""

import math
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from treeport.parity.sessions.octave import Octave
from treeport.parity.source.routines import Routine
from treeport.parity.source.statements import Statement
from treeport.parity.source.toolbox import Toolbox
from treeport.parity.tracing.divergence.fields import fields_of
from treeport.parity.tracing.divergence.flow import MOST_BYTES, MOST_PASSES, Name, Node, Site, Trace
from treeport.parity.tracing.divergence.matlab_sites import Stop, stops_of
from treeport.parity.tracing.divergence.snapshots import Value, from_array
from treeport.parity.tracing.probes import Plan, Probe, octave_cell, octave_text, probing

_MOST_RUNS = 4
_END_OF_FILE = 10**9

Values = dict[Name, Value | None]


class CannotTell(Exception):
    """Its text completes "Cannot tell which line differs first: …"."""


class _Record(NamedTuple):
    routine: Routine
    stop: Stop | None  # None at the function's end
    depth: int
    values: Values
    size: int


@dataclass
class _Variables:
    """A function's workspace, as far as the probes have shown it."""

    routine: Routine
    depth: int
    known: dict[str, Values] = field(default_factory=dict)
    last: Stop | None = None

    def values(self, variable: str) -> Values:
        return self.known.get(variable, {})

    def amend(self, node: Node, number: int, value: Value | None) -> Value | None:
        return value

    def update(self, values: Values) -> None:
        for variable in {name[0] for name in values}:
            self.known[variable] = {name: values[name] for name in values if name[0] == variable}


class MatlabTracer:
    """Traces cases of one function. A loop that is too long to follow is taken as one line."""

    def __init__(self, octave: Octave, function: str) -> None:
        self._octave, self.function = octave, function
        self._toolbox = Toolbox(octave.code_folders())
        self._closed_loops: set[Statement] = set()
        self._closed_routines: set[Routine] = set()
        self._stops: dict[Routine, list[Stop]] = {}
        self.has_singles = False
        self.outermost: Routine | None = None

    def trace(
        self, runs: Sequence[Callable[[], object]], outputs: Sequence[Sequence[object]]
    ) -> list[Trace]:
        """The trace of each of `runs`, which call the function and get these `outputs`."""
        for _ in range(_MOST_RUNS):
            records = [self._record(run) for run in runs]
            if not any([self._close_long_loops(each) for each in records]):  # noqa: C419
                return list(map(self._replay, records, outputs))
            self._stops.clear()
        raise CannotTell(f"{self.function} takes too many steps on this case to be followed")

    def _record(self, run: Callable[[], object]) -> list[_Record]:
        plan = Plan(self._toolbox, self._toolbox.find(self.function), self._octave.version)
        with tempfile.TemporaryDirectory(dir=self._octave.folder) as folder:
            log = Path(folder, "values")
            log.touch()
            with probing(
                self._octave, plan, lambda each: self._probes(plan, each, log), MOST_PASSES + 1
            ):
                run()
            records = list(self._read(np.fromfile(log), list(plan.numbers)))
        if not records:
            raise CannotTell(
                f"{self.function} ran no line that can be followed in the .m files on the path"
            )
        return records

    def _probes(self, plan: Plan, routine: Routine, log: Path) -> list[Probe]:
        if routine not in self._stops:
            self._stops[routine] = stops_of(routine, self._closed_loops)
        stops, probes = self._stops[routine], list[Probe]()
        if routine in self._closed_routines:
            return [Probe(stops[0].statement.line, stops[0].statement.last_line)]

        def add(line: int, last_line: int, arriving: list[str], leaving: list[str]) -> None:
            place = f"{octave_text(str(log))}, {plan.numbers[routine]}, {len(probes)}"
            code = f"treeport_snapshot({place}, {octave_cell(arriving)}, {octave_cell(leaving)});"
            probes.append(Probe(line, last_line, code))

        for stop in stops:
            arriving = [name for _, name in stop.loop_variables] + routine.parameters * (not probes)
            add(stop.statement.line, stop.statement.last_line, arriving, stop.site.assigned)
        if routine.end_line > routine.statements[-1].last_line:
            add(routine.end_line, _END_OF_FILE, [], [])
        return probes

    def _read(self, log: np.ndarray, routines: list[Routine]) -> Iterator[_Record]:
        at = 0

        def take(count: int) -> np.ndarray:
            nonlocal at
            at += count
            return log[at - count : at]

        while at < len(log):
            start, values = at, Values()
            number, mark, depth = map(int, take(3))
            while length := int(take(1)[0]):
                name = tuple(
                    take(length).astype(np.uint8).tobytes().decode(errors="replace").split(".")
                )
                kind, dimensions = map(int, take(2))
                shape = tuple(map(int, take(dimensions)))
                values[name] = None
                if kind:
                    items = take(math.prod(shape))
                    if kind in (2, 4):
                        items = np.column_stack([items, take(len(items))]).view(complex)
                    values[name] = from_array(items.reshape(shape, order="F"))
                    self.has_singles |= kind > 2
            routine = routines[number - 1]
            stop = [*self._stops[routine], None][mark]
            yield _Record(routine, stop, depth, values, 8 * (at - start))

    def _close_long_loops(self, records: list[_Record]) -> bool:
        """Whether any line ran too often."""
        passes: Counter[int] = Counter()
        sizes: Counter[int] = Counter()
        found = False
        for routine, stop, _, _, size in records:
            passes[id(stop)] += bool(stop)
            sizes[id(stop)] += size
            count = passes[id(stop)]
            if stop and (count > MOST_PASSES or (count > 2 and sizes[id(stop)] > MOST_BYTES)):
                found = True
                if stop.statement.keyword == "while" and stop.site.heading:
                    self._closed_loops.add(stop.statement)
                elif stop.loops:
                    self._closed_loops.add(stop.loops[0])
                else:
                    self._closed_routines.add(routine)
        return found

    def _replay(self, records: list[_Record], outputs: Sequence[object]) -> Trace:
        trace, stack = Trace(), list[_Variables]()
        self.outermost = records[0].routine

        def leave() -> None:
            done = stack.pop()
            # With no `end` to put a probe on, the last statement's results were not seen.
            unseen = done.last.site.assigned if done.last else []
            done.update({(variable,): None for variable in unseen})
            for variable, output in zip(
                done.routine.outputs, () if stack else outputs, strict=False
            ):
                if variable in unseen and variable != "varargout":
                    done.update(fields_of((variable,), output))
            trace.leave(done.routine.outputs)

        for routine, stop, depth, values, _ in records:
            is_first = stop is self._stops[routine][0]
            while stack and (
                stack[-1].depth > depth
                or (stack[-1].depth == depth and not _continues(stack[-1], routine, stop, is_first))
            ):
                leave()
            if not stack or stack[-1].depth < depth:
                stack.append(_Variables(routine, depth))
                if routine.header is None and len(stack) > 1:
                    stack[-1].known = stack[-2].known
                stack[-1].update(values)
                heading = Site(routine.file, [routine.header.line if routine.header else 1])
                trace.call(stack[-1], heading, routine.parameters, routine.header is None)
            stack[-1].update(values)
            stack[-1].last = stop
            trace.arrive(stop.site if stop else None)
            for site, variable in stop.loop_variables if stop else ():
                trace.assign(site, variable)
        while stack:
            leave()
        return trace


def _continues(frame: _Variables, routine: Routine, stop: Stop | None, is_first: bool) -> bool:
    """Whether a probe at the frame's depth is in that call, and not in the next one."""
    if frame.routine is not routine or frame.last is None:
        return False
    is_repeated = stop is not None and (stop.statement.keyword == "while" or bool(stop.loops))
    return not is_first or (is_repeated and frame.last.statement.keyword != "return")
