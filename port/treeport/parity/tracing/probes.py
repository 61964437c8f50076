"""Put probes on a user's functions: breakpoints whose conditions report, and never stop.

The files are not changed or copied, so the verdict is always that of the user's own code. This
module writes the plan that `m/treeport_probe.m` carries out.
"""

import contextlib
import functools
import itertools
import os
import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from treeport.errors import TreeportError
from treeport.parity.sessions.octave import Octave
from treeport.parity.sessions.session import Request
from treeport.parity.source.routines import Routine, read_source
from treeport.parity.source.toolbox import Callees, Toolbox, is_private

_PLAN_NUMBERS = itertools.count(1)
_ESCAPES = [
    chr(code) if 32 <= code < 127 and chr(code) not in '"\\' else f"\\{code:03o}"
    for code in range(256)
]


class Probe(NamedTuple):
    line: int
    last_line: int  # Octave may put the breakpoint on any line of a continued statement.
    code: str = ""  # runs in the function's workspace; without it, the probe fires once
    indexed: tuple[str, ...] = ()  # `code` is unsafe if one of these is a handle or an object
    marks: tuple[int, ...] = ()  # `code` sets these, and is needed until all are set


@dataclass(eq=False)
class Plan:
    """The routines that calls into `roots` can reach. Routines and marks count from 1.

    A mark is a fact to learn: the first ones say that each probe fired, and a probe's code may
    set more.
    """

    toolbox: Toolbox
    roots: set[Path]
    version: str  # of Octave
    number: int = field(default_factory=lambda: next(_PLAN_NUMBERS))
    callees: dict[Routine, Callees] = field(default_factory=dict)
    # By routine and mark: True once it is set, and False where that cannot be seen.
    marks: dict[tuple[Routine, int], bool] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.routines: dict[Path, list[Routine]] = {}
        waiting = set(self.roots)
        while waiting:
            file = waiting.pop()
            self.routines[file] = read_source(file).routines
            for routine in self.routines[file]:
                self.callees[routine] = self.toolbox.callees(routine)
                waiting |= self.callees[routine].possible - self.routines.keys()
        self.numbers = {routine: number for number, routine in enumerate(self.callees, 1)}
        # A condition's value becomes `ans`, and a script shares its caller's variables.
        self.unprobed = {routine for routine in self.numbers if routine.uses_ans}
        if self.unprobed:
            self.unprobed |= {routine for routine in self.numbers if routine.header is None}
        if int(self.version.partition(".")[0]) > 7:  # Octave 10 crashes on their breakpoints.
            self.unprobed |= {one for one in self.numbers if _is_in_a_split_classdef(one.file)}
        self.marks |= {(routine, 1): False for routine in self.unprobed}

    def note(self, key: tuple[Routine, int], is_set: bool) -> None:
        self.marks[key] = is_set or self.marks.get(key, False)


@contextlib.contextmanager
def probing(
    octave: Octave, plan: Plan, probes_of: Callable[[Routine], list[Probe]], most_passes: int
) -> Iterator[None]:
    """Keep the probes on within the block, and fill `plan.marks` at its end.

    A probe with code gives up after `most_passes`, so that a long loop stays fast.
    """
    if not plan.numbers:
        yield
        return
    heading = _struct(
        number=str(plan.number), roots=_entries(plan, plan.roots), most_passes=str(most_passes)
    )
    records = [_describe(plan, routine, probes_of(routine)) for routine in plan.numbers]
    octave.install(_helper_files())
    outer = [hook for hook in octave.on_reset if isinstance(hook, _TakeUp)]
    with tempfile.TemporaryDirectory(dir=octave.folder) as folder:
        Path(folder, "plan").write_bytes("\n".join([heading, *records, ""]).encode("ascii"))
        log = Path(folder, "marks")
        log.touch()
        octave.on_reset.append(take_up := _TakeUp(octave, folder, plan))
        try:
            take_up()
            yield
        finally:
            octave.on_reset.remove(take_up)
            _read_marks(plan, log)
            # Probes that never fired stay, and go idle when they find their plan gone.
            with contextlib.suppress(TreeportError):
                (outer[-1] if outer else _TakeUp(octave, "", plan))()


def enclosing_plans(octave: Octave) -> list[Plan]:
    """The plans of the `probing` blocks that are open. Only the last one has its probes on."""
    return [hook.plan for hook in octave.on_reset if isinstance(hook, _TakeUp)]


@dataclass(eq=False)
class _TakeUp:
    octave: Octave
    folder: str
    plan: Plan

    def __call__(self) -> None:
        self.octave.answer(Request("treeport_probe", (self.folder,), nargout=0))


@functools.cache
def _helper_files() -> dict[str, str]:
    files = Path(__file__).parent.glob("m/*.m")
    return {file.name: file.read_text(encoding="utf-8") for file in files}


def octave_text(text: str) -> str:
    """`text` as an Octave string, in ASCII and on one line."""
    return f'"{"".join(_ESCAPES[code] for code in os.fsencode(text))}"'


def octave_cell(texts: Iterable[str]) -> str:
    return f"{{{', '.join(map(octave_text, texts))}}}"


def _read_marks(plan: Plan, log: Path) -> None:
    routines = list(plan.numbers)
    *lines, _ = log.read_text(encoding="utf-8").split("\n")  # A kill may leave half a line.
    for line in lines:
        number, mark, is_set = map(int, line.split())
        key = routines[number - 1], mark
        plan.note(key, bool(is_set))


def _describe(plan: Plan, routine: Routine, probes: list[Probe]) -> str:
    name, class_name = plan.toolbox.names[routine.file], ""
    if routine.is_method:
        name = class_name = name.removeprefix("@").partition("/")[0]
    elif _is_local_to_a_class(routine):
        name = routine.name
    elif name.startswith("@"):
        class_name = name[1:].partition("/")[0]
    return _struct(
        file=octave_text(str(routine.file)),
        name=octave_text(name),
        class_name=octave_text(class_name),
        method=octave_text(routine.name),
        is_private=str(int(is_private(routine.file) or _is_local_to_a_class(routine))),
        callees=_entries(plan, plan.callees[routine].possible, routine.file),
        neighbours=_vector(
            plan.numbers[other]
            for other in plan.routines[routine.file]
            if other is not routine and other not in plan.unprobed
        ),
        lines=_vector(probe.line for probe in probes),
        last_lines=_vector(probe.last_line for probe in probes),
        code=f"{{{octave_cell(probe.code for probe in probes)}}}",
        indexed=f"{{{{{', '.join(octave_cell(probe.indexed) for probe in probes)}}}}}",
        marks=f"{{{{{', '.join(_vector(probe.marks) for probe in probes)}}}}}",
    )


def _entries(plan: Plan, files: set[Path], caller: Path | None = None) -> str:
    """The routines of `files` that `caller` can probe, and those behind the unprobed ones."""
    entries, waiting, seen = [], set(files), set(files)
    while waiting:
        file = waiting.pop()
        for routine in plan.routines[file]:
            if routine in plan.unprobed:
                waiting |= plan.callees[routine].possible - seen
                seen |= waiting
            elif file == caller or not _is_local_to_a_class(routine):
                entries.append(plan.numbers[routine])
    return _vector(entries)


def _is_local_to_a_class(routine: Routine) -> bool:
    return not routine.is_method and read_source(routine.file).is_classdef


def _is_in_a_split_classdef(file: Path) -> bool:
    """Whether it belongs to a classdef that has methods in files of their own."""
    folder = file.parent
    definition = folder / f"{folder.name.removeprefix('@')}.m"
    is_class = folder.name.startswith("@") and definition.is_file()
    return is_class and read_source(definition).is_classdef and len([*folder.glob("*.m")]) > 1


def _struct(**fields: str) -> str:
    return f"struct({', '.join(f'{name!r}, {value}' for name, value in fields.items())})"


def _vector(numbers: Iterable[int]) -> str:
    return f"[{' '.join(map(str, numbers))}]"
