"""One run of `treeport compare`: get the calls and their answers, and judge each port."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from treeport.errors import InputError
from treeport.parity.capturing import kits, stored, targets
from treeport.parity.capturing.calls import Call, Capture, Setting
from treeport.parity.capturing.forms import Vectors
from treeport.parity.capturing.imports import importing_anew
from treeport.parity.capturing.judging import CaptureJudge, Verdict, unjudged
from treeport.parity.capturing.repeating import Repeater
from treeport.parity.capturing.replay import Ports
from treeport.parity.capturing.sandbox import Sandbox
from treeport.parity.capturing.script_run import ScriptRun
from treeport.parity.capturing.state import States, choose_calls
from treeport.parity.capturing.targets import Port
from treeport.parity.comparison import Rules
from treeport.parity.judging.results import Status, exit_status
from treeport.parity.sessions.session import Session
from treeport.parity.source.files import read_folders
from treeport.parity.source.toolbox import Toolbox


class Findings(NamedTuple):
    program: str
    version: str
    verdicts: list[Verdict]

    @property
    def status(self) -> int:
        return exit_status(verdict.status for verdict in self.verdicts)


class Targets(NamedTuple):
    """The functions to check, and the ports of those that have one."""

    captures: list[Capture]
    ports: dict[str, Port]

    @property
    def ported(self) -> list[Capture]:
        return [capture for capture in self.captures if capture.function in self.ports]

    def load(self, capture: Capture) -> Ports:
        """Its port, and any that are found beside it for the other functions of its log."""
        module = targets.import_module(self.ports[capture.function].module)
        names = {capture.function, *(call.function for call in capture.log)}
        prefix = targets.common_prefix([capture.function])
        found = {
            name: self.ports.get(name) or targets.twin_of(name, module, prefix) for name in names
        }
        return {name: port.load() for name, port in found.items() if port}


def pair_up(
    matlab: Path, python: str, scripts: list[Path], subfolders: bool, only: Sequence[str]
) -> Targets:
    """The function in the file `matlab`, or those in that folder, and their ports."""
    module, attribute = targets.read_port_name(python)
    if not matlab.is_dir():
        capture = targets.function_in(matlab)
        port = Port(module, attribute or capture.function)
        if not attribute:
            twins = targets.twins_of([capture.function], targets.import_module(module))
            port = twins.get(capture.function, port)
        port.load()
        return Targets([capture], {capture.function: port})
    if attribute:
        raise InputError(f"a folder goes with a whole module: give {module}, or name one .m file")
    captures = targets.functions_in(read_folders(matlab, subfolders), scripts)
    if unknown := set(only) - {capture.function for capture in captures}:
        raise InputError(f"{matlab} has no function {min(unknown)}")
    if not captures:
        raise InputError(f"{matlab} holds no function files; --subfolders looks deeper")
    names = [capture.function for capture in captures]
    twins = targets.twins_of(names, targets.import_module(module))
    captures = [capture for capture in captures if not only or capture.function in only]
    ports = {name: port for name, port in twins.items() if not only or name in only}
    if not ports or (only and len(ports) < len(captures)):
        missing = ", ".join(one.function for one in captures if one.function not in ports)
        raise InputError(f"{module} has no function named {missing}")
    return Targets(captures, ports)


@dataclass(frozen=True)
class Comparing:
    """The fields are the command's options. `say` is told what is being done.

    All that runs the user's code goes through the sandbox. Only our outputs are written outside.
    """

    sandbox: Sandbox
    rules: Rules
    vectors: Vectors
    least_coverage: float | None
    record: Path | None
    say: Callable[[str], object]

    def with_scripts(
        self, found: Targets, runs: list[ScriptRun], variations: int, kit: Path | None
    ) -> Findings:
        setting = self.sandbox.run(partial(self._capture, found.ported, runs))
        with self.sandbox.run(partial(self.sandbox.start, setting)) as octave:
            repeater = Repeater(octave, self.sandbox.files, runs[0].timeout)
            for capture in found.ported:
                self.sandbox.run(partial(repeater.complete, capture, variations, runs[0].seed))
            if kit and any(capture.calls for capture in found.ported):
                count = kits.write_kit(found.ported, octave, [run.script for run in runs], kit)
                self.say(f"wrote {count:,} calls to {kit}; run its run_cases.m in MATLAB")
            return self._judged(found, octave, repeater)

    def with_answers(self, found: Targets, scripts: list[Path], kit: Path) -> Findings:
        captures, answers = kits.read_kit(found.captures, scripts, kit)
        return self._judged(found._replace(captures=captures), answers, None)

    def _capture(self, captures: list[Capture], runs: list[ScriptRun]) -> Setting:
        """Fill the logs of `captures`, and return the setting in which their calls were made."""
        # Until a script has run, the folders that it will add are not known.
        homes = [*runs[0].setting.path, *(run.script.parent for run in runs)]
        toolbox = Toolbox([*runs[0].setting.path, *read_folders(homes, subfolders=True)])
        states = States(toolbox)
        watched = {capture.function: capture for capture in captures}
        for file in [file for capture in captures for file in states.changers(capture.file)]:
            with suppress(InputError):  # It is a method or a script.
                other = targets.function_in(file)
                watched.setdefault(other.function, other)
        for capture in watched.values():
            state = states.of(capture.file)
            capture.keeps_state, capture.global_names = (
                bool(state.persistent),
                sorted(state.globals),
            )
        calls: list[Call] = []
        settings = []
        for number, run in enumerate(runs):
            self.say(f"running {run.script.name} in Octave")
            made, setting = run.among(toolbox.names).capture(
                self.sandbox, [*watched.values()], number
            )
            calls += made
            settings.append(setting)
        changed = self.sandbox.files.changed()
        self.sandbox.files.clear()
        for capture in captures:
            capture.changed_files = changed
            own, others = states.of(capture.file), {}
            for other in watched.values():
                state = states.of(other.file)
                is_followed = other in captures or capture.file not in state.files
                if other is not capture and is_followed and own.is_changed_by(state):
                    others[other.function] = state
                    capture.obstacles = list(dict.fromkeys(capture.obstacles + other.obstacles))
            choose_calls(capture, calls, others, own)
        return _joined(settings)

    def _judged(self, found: Targets, source: Session, repeater: Repeater | None) -> Findings:
        options = self.rules, self.vectors, self.least_coverage, repeater
        judge, verdicts = CaptureJudge(source, self.sandbox.files, *options), []
        with importing_anew(self.sandbox.folder / "compiled") as anew:
            for capture in found.captures:
                if (port := found.ports.get(capture.function)) is None:
                    verdicts.append(unjudged(capture, Status.NO_PORT))
                    continue
                self._record(capture, source)
                package = port.module.partition(".")[0] if capture.keeps_state else ""
                new_ports = partial(anew, partial(found.load, capture), package)
                verdict = self.sandbox.run(partial(judge.judge, capture, new_ports))
                verdicts.append(replace(verdict, port=str(port)))
        return Findings(source.program, source.version, verdicts)

    def _record(self, capture: Capture, source: Session) -> None:
        if self.record is None:
            return
        file = stored.recording_of(capture, self.record)
        if not capture.obstacles and stored.write_recording(capture, source, file):
            self.say(f"wrote {file}")
        else:
            self.say(f"did not write {file}: the script failed, or made no call that can be kept")


def _joined(settings: list[Setting]) -> Setting:
    return Setting(
        list(dict.fromkeys(folder for setting in settings for folder in setting.path)),
        list(dict.fromkeys(name for setting in settings for name in setting.packages)),
        settings[0].encoding,
    )
