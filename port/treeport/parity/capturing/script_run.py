"""Run a user's script, and capture the calls that it makes.

Each watched function gets a stand-in that is defined as if at Octave's prompt. Such a function
wins over any file, wherever the script goes with `cd` or `addpath`, and once locked it outlives
`clear all`. A handle such as `@f` passes it by but heeds methods, so each basic class gets one too.
Only `builtin` gets past those, and under it a function indexes objects wrongly. So there are
methods only where a handle may be made, and not for a function that seems to make an object.
All of them pass the call on to the user's own file, through `m/treeport_capture.m`.
A function in a `+package` cannot be defined at the prompt, so its stand-in is a file.
"""

import math
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from treeport.parity.capturing.call_log import CallLog
from treeport.parity.capturing.calls import Call, Capture, Setting
from treeport.parity.capturing.sandbox import Sandbox
from treeport.parity.capturing.stand_ins import DRAWING, as_methods, drawing_nothing
from treeport.parity.capturing.targets import main_function, outside_packages
from treeport.parity.errors import OctaveCrash, OctaveError, OctaveTimeout
from treeport.parity.sessions.octave import Octave
from treeport.parity.sessions.randomness import twister_state
from treeport.parity.sessions.watchers import functions
from treeport.parity.source.files import reachable_files
from treeport.parity.source.routines import read_source

_STAND_IN = """\
function [{outputs}] = {name}({inputs})
persistent is_locked
if isempty(is_locked)
    is_locked = true;
    mlock();{on_loading}
    return;
end
inputs = {{}};
{gathering}
results = treeport_capture({number}, nargout, inputs);
{dealing}
end
"""
_PRIMING = "[varargout{{1:nargout}}] = builtin('{0}', varargin{{:}});\ntreeport_prime();"
_FROM_A_PICTURE = re.compile("treeport_picture|'class'|invalid type in for loop")
_BY_NAME = re.compile(r"(?:feval: function '|unable to find function for @)([\w.]+)")
_HANDLES = re.compile(r"(?<=@)\w+|str2func")
_CLASS = re.compile(r"^\s*classdef\b|=\s*class\s*\(.*,", re.MULTILINE)
_CLEAR = """\
treeport_held(treeport_variables_only(varargin));
evalin('caller', "builtin('clear', treeport_held(){{:}});");"""
_EXIT = """\
if nargin == 0 || ischar(varargin{{1}}) || varargin{{1}} == 0
    treeport_finish();
    treeport_stop('');
end
builtin('quit', 0, 'force');"""
# These would leave Octave waiting at a prompt, take folders off its path, or spoil our count.
_FOR_SCRIPTS = drawing_nothing("dbstop debug_on_error restoredefaultpath profile")
_FOR_SCRIPTS |= functions("exit quit", _EXIT)


@dataclass(frozen=True)
class ScriptRun:
    script: Path
    setting: Setting
    start_in: Path | None = None  # by default, the script's own folder
    timeout: float = 600
    most_calls: int | None = None
    seed: int = 0
    handles: frozenset[str] = frozenset()  # the names after an @ in the user's code, and str2func
    classes: frozenset[str] = frozenset()  # the names of the user's classes

    def among(self, files: Iterable[Path]) -> "ScriptRun":
        """The same, knowing the user's other .m files."""
        texts = {file: file.read_text("utf-8", "replace") for file in [self.script, *files]}
        handles = {name for text in texts.values() for name in _HANDLES.findall(text)}
        classes = {file.stem for file, text in texts.items() if _CLASS.search(text)}
        return replace(self, handles=frozenset(handles), classes=frozenset(classes))

    def capture(
        self, sandbox: Sandbox, captures: Sequence[Capture], number: int
    ) -> tuple[list[Call], Setting]:
        """The calls that this script, the `number`th, makes, and the setting in which it does."""
        local_folder, local_names = self._write_local_functions(sandbox.folder / f"local{number}")
        setting = self.setting._replace(path=[local_folder, *self.setting.path])
        with sandbox.start(setting, _FOR_SCRIPTS) as octave:
            at_first = set(map(Path, octave.call("path").split(os.pathsep))) - {*self.setting.path}
            watched = self._watch(octave, sandbox, captures, local_folder, local_names)
            ending = self._run(octave, sandbox) if watched else ""
            log = CallLog(sandbox, watched, number)
            log.read(has_failed=bool(ending))
        for capture in watched:
            self._note_gaps(capture, log, ending or self._bypass(log, sandbox))
            _count_outputs(capture, log.calls)
        return log.calls, self._setting_of([one for one in log.folders if one not in at_first])

    def _bypass(self, log: CallLog, sandbox: Sandbox) -> str:
        if not log.bypassed or sandbox.allows_writes:
            return ""
        return (
            f"calls builtin('{min(log.bypassed)}'), which passes by the private copies of your "
            "files; allow it with --allow-writes"
        )

    def _note_gaps(self, capture: Capture, log: CallLog, ending: str) -> None:
        """Say why the script may have made other calls than it does in MATLAB."""
        name = self.script.name
        if ending or log.unseen is None:
            capture.obstacles.append(f"{name} {ending or 'left Octave before its end'}")
        elif unseen := log.unseen.get(capture):
            capture.obstacles.append(
                f"{unseen:,} of the calls that {name} made to {capture.function} could not be "
                f"captured, as happens when @{capture.function} gets an object or no argument"
            )
        elif _FROM_A_PICTURE.search(log.last_error):
            capture.obstacles.append(f"{name} caught an error that a value from drawing may cause")
        missing = log.missing[:-1] if ending else log.missing + _BY_NAME.findall(log.last_error)
        if missing := list(dict.fromkeys(missing)):
            capture.notes.append(
                f"Octave lacks {', '.join(missing)}. {name} caught the error and went on, so it "
                "may make other calls in MATLAB."
            )

    def _write_local_functions(self, folder: Path) -> tuple[Path, set[str]]:
        """MATLAB wants a script's functions at its end, where Octave meets them too late."""
        folder.mkdir()
        lines, source = self.script.read_bytes().splitlines(), read_source(self.script)
        routines = [routine for routine in source.routines if routine.header]
        for routine in () if main_function(self.script) else routines:
            assert routine.header
            first = routine.header.line - 1
            if routine.name.isidentifier():
                text = b"\n" * first + b"\n".join(lines[first : routine.end_line or None])
                (folder / f"{routine.name}.m").write_bytes(text + b"\n")
        return folder, {routine.name for routine in routines}

    def _watch(
        self,
        octave: Octave,
        sandbox: Sandbox,
        captures: Sequence[Capture],
        local_folder: Path,
        local_names: set[str],
    ) -> list[Capture]:
        watched: list[Capture] = []
        texts, files = ["1;"], dict[str, str]()
        for capture in captures:
            name, most = capture.function, self.most_calls or math.inf
            if name in local_names:
                capture.obstacles.append(f"{self.script.name} has a function {name} of its own")
                continue
            wants_methods = bool(self.handles & {name, "str2func"}) and not self._makes_objects(
                capture
            )
            try:
                details = str(capture.file), capture.global_names, most, wants_methods
                counts = octave.call("treeport_watch", name, *details)
            except OctaveError as error:
                said = str(error).removeprefix("treeport_watch: ")
                capture.obstacles.append(f"Octave cannot read {capture.file.name}: {said}")
                continue
            watched.append(capture)
            input_count, output_count, has_methods = map(int, counts.ravel())
            text = _stand_in(name, len(watched), input_count, output_count)
            if "." in name:
                file = local_folder / capture.file.relative_to(
                    outside_packages(capture.file.parent)
                )
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_text(text, encoding="utf-8")
                files |= functions("addpath rehash", _PRIMING)
            else:
                texts.append(f"{text}{name}();")
            if has_methods:
                body = f"varargout = treeport_capture({len(watched)}, nargout, varargin);"
                files |= as_methods(functions(name, body))
            if capture.keeps_state:
                files |= functions("clear", _CLEAR)
            words = _words_in(capture.file)
            if "inputname" in words:  # Its caller is our stand-in, so the name is not known.
                files |= drawing_nothing("inputname")
            if "caller" in words and words & {"evalin", "assignin"}:
                capture.obstacles.append(f"{name} reaches into its caller's variables")
        octave.install(files, True)
        (file := sandbox.folder / "stand_ins.m").write_text("\n".join(texts), encoding="utf-8")
        octave.call("builtin", "source", str(file), nargout=0)
        if packaged := [capture.function for capture in watched if "." in capture.function]:
            octave.call("treeport_prime", packaged, str(local_folder), nargout=0)
        return watched

    def _makes_objects(self, capture: Capture) -> bool:
        routine = main_function(capture.file)
        assert routine
        assignments = (statement for statement in routine.statements if statement.assigned)
        names = {token.text for statement in assignments for token in statement.tokens}
        return bool((names - routine.variables) & {"containers", *DRAWING, *self.classes})

    def _run(self, octave: Octave, sandbox: Sandbox) -> str:
        """How the script failed, if it did."""
        name = self.script.stem if main_function(self.script) else ""
        arguments = str(self.script), name, str(self.start_in or self.script.parent)
        (stopped := sandbox.folder / "stopped").unlink(missing_ok=True)
        try:
            state = twister_state(self.seed)
            octave.call("treeport_run_script", *arguments, state, nargout=0, timeout=self.timeout)
        except OctaveTimeout:
            return f"did not end within {self.timeout:g} s; give it longer with --timeout"
        except OctaveCrash:
            if not stopped.exists():
                return "called exit with a status other than 0, or crashed"
            reason = stopped.read_text("utf-8", "replace")
            return reason and f"was stopped, because {reason}"
        except OctaveError as error:
            return f"stopped with an error: {self._in_words(error, sandbox)}"
        return ""

    def _in_words(self, error: OctaveError, sandbox: Sandbox) -> str:
        message = error.message.partition("\n\nPlease read")[0]
        places = [
            f"{self.script.name if sandbox.folder in file.parents else file.name}:{frame.line}"
            for frame in error.stack
            if (file := Path(frame.file)).name != "stand_ins.m" and frame.line > 0
        ]
        if "pkg load" in " ".join(message.split()):
            message = f"{message.splitlines()[0]}; name its Octave package with --package"
        return f"{message} ({', from '.join(dict.fromkeys(places))})" if places else message

    def _setting_of(self, folders: list[Path]) -> Setting:
        """The user's own folders among `folders`, and the packages that the others belong to."""
        homes = {folder.name for folder in folders if (folder / "packinfo").is_dir()}
        packages = sorted(home.rpartition("-")[0] for home in homes)
        own = [
            folder
            for folder in folders
            if homes.isdisjoint(folder.parts) and any(reachable_files(folder))
        ]
        return Setting(
            list(dict.fromkeys([*own, *self.setting.path])),
            list(dict.fromkeys([*self.setting.packages, *packages])),
            self.setting.encoding,
        )


def _words_in(file: Path) -> set[str]:
    routine = main_function(file)
    statements = routine.statements if routine else []
    return {token.text.strip("'\"") for statement in statements for token in statement.tokens}


def _count_outputs(capture: Capture, calls: list[Call]) -> None:
    """To code that never looks at `nargout`, `f(x);` is the same call as `y = f(x);`."""
    if capture.outputs and not _words_in(capture.file) & {"nargout", "isargout", "nargoutchk"}:
        for call in calls:
            if call.function == capture.function and call.has_result:
                call.nargout = max(call.nargout, 1)


def _stand_in(name: str, number: int, input_count: int, output_count: int) -> str:
    """It has the function's own numbers of inputs and outputs, which `nargin(f)` reports."""
    inputs, outputs = (
        [f"{stem}{i}" for i in range(1, abs(count) + (count >= 0))]
        for stem, count in (("in", input_count), ("out", output_count))
    )
    gathering = [f"if nargin > {i}, inputs{{end + 1}} = {one}; end" for i, one in enumerate(inputs)]
    dealing = [
        f"if numel(results) > {i}, {one} = results{{{i + 1}}}; end" for i, one in enumerate(outputs)
    ]
    if input_count < 0:
        gathering.append("inputs = [inputs, varargin];")
        inputs.append("varargin")
    if output_count < 0:
        dealing.append(f"varargout = results({len(outputs) + 1}:end);")
        outputs.append("varargout")
    return _STAND_IN.format(
        name=name.rpartition(".")[2],
        on_loading=f" treeport_prime('{name}');" if "." in name else "",
        number=number,
        inputs=", ".join(inputs),
        outputs=", ".join(outputs),
        gathering="\n".join(gathering),
        dealing="\n".join(dealing),
    )
