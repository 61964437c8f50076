"""One long-lived Octave, called like a Python function."""

import contextlib
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from treeport.arguments import as_count
from treeport.errors import InputError, TreeportError
from treeport.parity.errors import (
    EndedEarlier,
    Frame,
    OctaveCrash,
    OctaveError,
    OctaveNotFound,
    OctaveTimeout,
    UnsupportedValue,
)
from treeport.parity.maths import stamp
from treeport.parity.sessions.dependencies import Dependency, Ledger
from treeport.parity.sessions.finding import find_octave
from treeport.parity.sessions.process import Process, Remarks
from treeport.parity.sessions.session import Request, Session
from treeport.parity.sessions.watchers import CODE_WATCHERS, DATA_WATCHERS, functions, watcher_files
from treeport.parity.source.files import File, Folders, Sources, State
from treeport.parity.values import DOTTED_NAME, NAME, encode_text, layout

_SETUP_SECONDS = 600
_REFUSALS = functions(
    "input keyboard kbhit yes_or_no",
    "error('treeport:interactive', '{0} waits for an answer, and nobody is at the keyboard');",
)


class Octave(Session):
    """A running GNU Octave, which calls your MATLAB functions.

    It works in a private folder, and is started again after a timeout or a crash. Close it, or
    use it in a `with` block.

    Parameters
    ----------
    path : folder or list of folders
        Where the .m files are. The first folder is searched first.
    executable : path, optional
        The Octave to run. By default it is OCTAVE_EXECUTABLE, or else the one that is installed.
    packages : list of str
        Octave packages to load, such as ``["signal"]``.
    encoding : str, optional
        The encoding of the .m files, such as ``"gbk"``. The default is UTF-8.
    subfolders : bool
        Whether the folders below those of `path` are searched too.
    setup : path, optional
        A .m script to run whenever Octave starts.

    Examples
    --------
    >>> with Octave() as octave:
    ...     octave.call("max", 2, 3)
    3.0
    """

    def __init__(
        self,
        path: Folders = (),
        executable: File | None = None,
        packages: str | Iterable[str] = (),
        encoding: str | None = None,
        *,
        subfolders: bool = False,
        setup: File | None = None,
    ) -> None:
        self._take_settings(path, packages, encoding, subfolders, setup)
        self.on_reset: list[Callable[[], object]] = []  # run whenever functions are read anew
        self._sources = Sources(self.path, self.encoding or "utf-8")
        self._state = State.NONE  # the most that the functions which ran may have kept
        self._watches_data = self.setup is not None
        self._lock = threading.RLock()
        self._process = Process(find_octave(executable), self._on_remarks)
        self._ledger = Ledger(self.path, self._process.folder)
        try:
            self.install(_REFUSALS | watcher_files(CODE_WATCHERS))
            self._start()
        except BaseException:
            self.close()
            raise

    def answer(self, request: Request) -> Any:
        _check(request)
        with self._lock:
            if not self._process.close.alive:
                raise InputError("this Octave is closed")
            try:
                outputs = self._prepare_and_send(request)
            except EndedEarlier:
                outputs = self._prepare_and_send(request)
        return request.result_of(outputs)

    def send_ahead(self, requests: Iterable[Request]) -> None:
        """Start on clean requests that `answer` will be given next, in this order.

        Code that may need its functions cleared between two cases is not sent ahead.
        """
        with self._lock, contextlib.suppress(TreeportError):  # `answer` will raise it in its turn.
            for request in () if self._sources.needs_watching else requests:
                _check(request)
                self._process.send_ahead(request)

    @cached_property
    def maths(self) -> Mapping[str, str]:
        return stamp(self.call)

    def refresh(self) -> None:
        with self._lock, contextlib.suppress(EndedEarlier):  # A new Octave reads every file anew.
            if changed := self._sources.changed():
                # Only a change in a private, class or package folder needs the path read afresh.
                are_on_path = all(file.parent in self._ledger.folders for file in changed)
                to_read_afresh = [] if are_on_path else [*map(str, self.code_folders())]
                self._run("treeport_rehash", to_read_afresh)
                self._forget_functions()

    def locate(self, name: str) -> Path | None:
        """The .m file that a call of `name` runs, or None if it is built in or missing."""
        try:
            file = self.call("__which__", name)["file"]
        except OctaveError:  # It has a syntax error.
            file = self.call("file_in_loadpath", f"{name}.m")
        is_code = isinstance(file, str) and file.endswith(".m")
        return Path(file) if is_code and not self._process.owns(file) else None

    @property
    def folder(self) -> Path:
        """A place for temporary files, which goes with this Octave even if Python is killed."""
        return self._process.folder

    def code_folders(self) -> list[Path]:
        """The user's folders that are on the path, with those that calls have added, in order."""
        return list(self._ledger.folders)

    def install(self, files: Mapping[str, str], replaces: bool = False) -> None:
        """Put .m files, given by name and text, on the path of this Octave and later ones."""
        with self._lock:
            self._process.install(files, replaces)

    def watch_data_files(self) -> None:
        """From now on, count data files among the dependencies, and not only code."""
        with self._lock:
            self.call("treeport_audioread", nargout=0)
            self._watches_data = True
            self.install(watcher_files(DATA_WATCHERS))

    def take_dependencies(self) -> list[Dependency]:
        with self._lock:
            return self._ledger.take()

    def dependencies_in(self, notes: Iterable[Sequence[object]]) -> list[Dependency]:
        """What calls depended on that left these notes in another Octave with the same path."""
        return self._ledger.of(notes)

    def close(self) -> None:
        """Stop Octave and remove its folder."""
        self._process.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _prepare_and_send(self, request: Request) -> list[Any]:
        if not self._process.is_running:
            self._start()
        if request.clean and self._state:
            self._forget_functions()
        return self._send(request)

    def _start(self) -> None:
        self._process.uninstall("audioread.m")  # The real one must be found before its watcher.
        self._process.start()
        folders = list(map(str, [*self.path, self._process.added]))
        settings = folders, self.packages, self.encoding or "utf-8"
        try:
            self.version, home, load_path = self._send(Request("treeport_start", settings, 3))
        except (OctaveCrash, OctaveTimeout) as error:
            said = getattr(error, "last_words", "") or "it gave no answer"
            raise OctaveNotFound(
                f"{self._process.program} did not start as Octave: {said}"
            ) from None
        except OctaveError as error:
            self._process.stop()
            raise InputError(f"Octave could not be set up: {error}") from None
        self._ledger.restart(Path(home), load_path)
        if self._watches_data:
            self.watch_data_files()
        self._set_up()

    def _set_up(self) -> None:
        try:
            if self.setup:
                with self._ledger.for_every_call():
                    self._run("treeport_set_up", str(self.setup), timeout=_SETUP_SECONDS)
            for restore in self.on_reset:
                restore()
        except BaseException as error:
            self._process.stop()  # No call may run in an Octave that is half set up.
            if isinstance(error, OctaveError) and not isinstance(error, EndedEarlier):
                raise InputError(f"Octave could not be set up: {error}") from None
            raise
        self._state = State.NONE

    def _forget_functions(self) -> None:
        """Have Octave read them again, which empties their persistent variables."""
        if self._state is State.LOCKED:
            self._process.stop()
            self._start()
        else:
            self._run("clear", "-functions")
            self._set_up()

    def _run(self, name: str, *args: Any, timeout: float = 60) -> None:
        self._send(Request(name, args, 0, timeout))

    def _send(self, request: Request) -> list[Any]:
        self._process.is_profiled = self._sources.needs_watching
        return self._process.send(request)

    def _on_remarks(self, remarks: Remarks, request: Request) -> None:
        if "notes" in remarks:
            self._sources.add(self._ledger.read(remarks["notes"]))
            if not request.clean:
                self._ledger.settle(remarks["path"], remarks["folder"])
        if isinstance(remarks.get("ran"), str):
            ran = set(NAME.findall(remarks["ran"]))
            self._state = max(self._state, self._sources.state_left_by(ran))
            self._sources.check_readable(ran)
        if "unsupported" in remarks:
            raise UnsupportedValue(f"{request.name} {remarks['unsupported']}")
        if "error" in remarks:
            raise self._error(request.function, *remarks["error"])

    def _error(self, name: str, message: Any, identifier: Any, *columns: Any) -> OctaveError:
        message, identifier = _readable(message), _readable(identifier)
        stack = [
            Frame(file, _readable(function), int(line))
            for file, function, line in zip(*(layout(one).items for one in columns), strict=True)
            if isinstance(file, str) and file and not self._process.owns(file)
        ]
        if not stack and message.startswith("feval: function"):
            identifier = "Octave:undefined-function"  # as a direct call would have it
        place = stack[0].function if stack else name
        if stack and stack[0].line > 0:  # Octave gives -1 for a call that was refused on entry.
            place += f", line {stack[0].line}"
        return OctaveError(f"{place}: {message}", identifier, stack, name)


def live_octave(session: Session | None) -> Octave | None:
    """The running Octave behind a session, if there is one."""
    while session is not None and not isinstance(session, Octave):
        session = session.inner
    return session


def _check(request: Request) -> None:
    name, timeout = request.name, request.timeout
    if not isinstance(name, str) or not DOTTED_NAME.fullmatch(name):
        raise InputError(f"{name!r} is not a function name; put code in a .m file")
    if timeout is None or not timeout > 0:
        raise InputError(f"timeout must be a positive number of seconds, not {timeout!r}")
    as_count(request.nargout, "nargout", 0)


def _readable(text: Any) -> str:
    return encode_text(text).decode(errors="replace").strip() if isinstance(text, str) else ""
