"""Which lines of a user's .m files ran."""

import contextlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Self

from treeport.errors import InputError
from treeport.parity.errors import ParityError
from treeport.parity.sessions.octave import live_octave
from treeport.parity.sessions.session import Session
from treeport.parity.source.toolbox import Toolbox
from treeport.parity.tracing.line_marks import LineState, coverage_probes, line_states
from treeport.parity.tracing.probes import Plan, enclosing_plans, probing

# A one-line branch is worked out on each pass until it is taken, which slows a long loop.
_MOST_REHEARSALS = 5000
_MOST_FILES_LISTED = 10


class Line(NamedTuple):
    file: Path
    line: int


@dataclass(frozen=True)
class Coverage:
    """What became of each line that does work: not comments, `else` or `end`.

    `lines` holds the files that ran, and the files that those call by name.

    Examples
    --------
    >>> coverage = Coverage({Path("grade.m"): {2: "ran", 3: "ran", 4: "missed", 6: "ran"}})
    >>> print(coverage)
    3 of 4 lines ran (75%). Never ran: grade.m:4.
    """

    lines: dict[Path, dict[int, LineState]] = field(default_factory=dict)
    why_not: str = ""  # why nothing was measured

    @property
    def ran(self) -> list[Line]:
        return self._lines_that("ran")

    @property
    def missed(self) -> list[Line]:
        """The lines that never ran, or that hold a whole branch which never did."""
        return self._lines_that("missed")

    @property
    def unmeasured(self) -> list[Line]:
        """The lines that may or may not have run. They count against `share`."""
        return self._lines_that("unmeasured")

    @property
    def files_run(self) -> list[Path]:
        return list(dict.fromkeys(file for file, _ in self.ran))

    @property
    def share(self) -> float | None:
        """From 0 to 1, or None if nothing was measured."""
        total = sum(map(len, self.lines.values()))
        return len(self.ran) / total if total else None

    def require(self, least: float | None) -> None:
        """Raise `ParityError` unless at least this share of the lines is known to have run."""
        __tracebackhide__ = True
        if least is not None and (self.share is None or self.share < least):
            raise ParityError(
                f"The port passed every case, but coverage={least:g} was not reached. {self}"
            )

    def __str__(self) -> str:
        total = sum(map(len, self.lines.values()))
        if not total:
            return f"Coverage was not measured: {self.why_not or 'there are no lines to count'}."
        ran = len(self.ran)
        sentences = [f"{ran} of {total} lines ran ({100 * ran // total}%)."]
        for heading, state in (("Never ran", "missed"), ("Could not be measured", "unmeasured")):
            if places := self._list(state):
                sentences.append(f"{heading}: {places}.")
        return " ".join(sentences)

    @classmethod
    def merged(cls, parts: Iterable["Coverage"]) -> Self:
        """The coverage of several runs together."""
        lines: dict[Path, dict[int, LineState]] = {}
        why_not = ""
        for part in parts:
            why_not = why_not or part.why_not
            for file, states in part.lines.items():
                known = lines.setdefault(file, {})
                for line, state in states.items():
                    if known.get(line, "missed") == "missed" or state == "ran":
                        known[line] = state
        return cls(lines, "" if lines else why_not)

    def to_json(self, folders: Sequence[Path] = ()) -> dict[str, Any]:
        """Plain data. Files are named from `folders`, so that a recording can be moved."""
        files = []
        for file, states in sorted(self.lines.items()):
            entry: dict[str, Any] = {"file": file.as_posix()}
            for number, folder in reversed(list(enumerate(folders))):
                if file.is_relative_to(folder):
                    entry = {"file": file.relative_to(folder).as_posix(), "folder": number}
            for line, state in sorted(states.items()):
                entry.setdefault(state, []).append(line)
            files.append(entry)
        return {"files": files, "why_not": self.why_not}

    @classmethod
    def from_json(cls, data: dict[str, Any], folders: Sequence[Path] = ()) -> Self:
        states: tuple[LineState, ...] = ("ran", "missed", "unmeasured")
        roots = dict(enumerate(folders))
        lines = {
            roots.get(entry.get("folder"), Path()) / entry["file"]: {
                line: state for state in states for line in entry.get(state, [])
            }
            for entry in data["files"]
        }
        return cls(lines, data["why_not"])

    def _lines_that(self, state: str) -> list[Line]:
        return [
            Line(file, line)
            for file, states in sorted(self.lines.items())
            for line in sorted(states)
            if states[line] == state
        ]

    def _list(self, state: str) -> str:
        places = [
            f"{short_name(file)}:{runs}"
            for file, states in sorted(self.lines.items())
            if (runs := _runs(states, state))
        ]
        if len(places) > _MOST_FILES_LISTED:
            places[_MOST_FILES_LISTED:] = [
                f"lines of {len(places) - _MOST_FILES_LISTED} more files"
            ]
        return "; ".join(places)


@dataclass
class CoverageWatch:
    result: Coverage = field(default_factory=lambda: Coverage(why_not="the calls did not finish"))


@contextlib.contextmanager
def watch_coverage(
    octave: Session, functions: Iterable[str] | None = None
) -> Iterator[CoverageWatch]:
    """Note which lines run within the block. Afterwards, `.result` is their `Coverage`.

    Parameters
    ----------
    octave : Octave, Recorder or Replayer
        A `Replayer` gives the coverage that was recorded.
    functions : list of str, optional
        The functions that the block calls. Without them, every file on the path is counted.

    Examples
    --------
    >>> import tempfile
    >>> from treeport.parity import Octave
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     text = "function y = cap(x)\\ny = x;\\nif x > 9\\n  y = 9;\\nend\\n"
    ...     _ = Path(folder, "cap.m").write_text(text)
    ...     with Octave(folder) as octave, watch_coverage(octave, ["cap"]) as watch:
    ...         _ = octave.call("cap", 5)
    >>> print(watch.result)
    2 of 3 lines ran (66%). Never ran: cap.m:4.
    """
    names = None if functions is None else sorted(functions)
    watch, measured = CoverageWatch(), None
    if (live := live_octave(octave)) is None:
        yield watch
    else:
        toolbox = Toolbox(live.code_folders())
        roots = toolbox.public_files() if names is None else set().union(*map(toolbox.find, names))
        plan = Plan(toolbox, roots, live.version)
        with probing(live, plan, coverage_probes, _MOST_REHEARSALS):
            yield watch
        for outer in enclosing_plans(live):
            for key, is_set in plan.marks.items():
                outer.note(key, is_set)
        lines = line_states(plan, toolbox.names if names is None else ())
        why_not = f"{' or '.join(names or ['the code'])} ran no .m file of the folders on the path"
        watch.result = Coverage(lines, "" if lines else why_not)
        measured = watch.result.to_json(octave.path)
    remembered = octave.remember(" ".join(["coverage", *(names or [])]), measured)
    if remembered is None:
        watch.result = Coverage(why_not="the recording holds none; record it again with Octave")
    elif measured is None:
        watch.result = Coverage.from_json(remembered, octave.path)


def check_share(coverage: float | None) -> None:
    """Raise `InputError` unless `coverage` is None or a number from 0 to 1."""
    is_number = isinstance(coverage, int | float) and not isinstance(coverage, bool)
    if coverage is not None and not (is_number and 0 <= coverage <= 1):
        raise InputError(f"coverage must be a share from 0 to 1, such as 0.9, not {coverage!r}")


def short_name(file: Path) -> str:
    """The file's name, after the class, package or private folders that hold it."""
    parts = [file.name]
    for folder in file.parents:
        if not folder.name.startswith(("@", "+")) and folder.name != "private":
            break
        parts.insert(0, folder.name)
    return "/".join(parts)


def _runs(states: dict[int, LineState], state: str) -> str:
    """The lines in that state, as "4, 7-9". A run passes over lines that do no work."""
    runs: list[list[int]] = [[]]
    for line in sorted(states):
        if states[line] == state:
            runs[-1].append(line)
        else:
            runs.append([])
    return ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else f"{run[0]}" for run in runs if run)
