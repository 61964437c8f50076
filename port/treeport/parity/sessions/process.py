"""A private folder with an Octave in it, which takes requests and can be stopped at any time."""

import contextlib
import errno
import operator
import os
import tempfile
import weakref
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from treeport.errors import TreeportError
from treeport.parity import wire
from treeport.parity.errors import EndedEarlier
from treeport.parity.sessions.janitor import Janitor, remove_folder
from treeport.parity.sessions.objects import class_files
from treeport.parity.sessions.session import DRIVER, Request

if TYPE_CHECKING:
    from treeport.parity.sessions.engine import Engine

Remarks = dict[str, Any]  # `m/treeport_serve.m` says what they hold


class Process:
    """`on_remarks` is given each reply that has remarks, and raises if they tell of a failure."""

    def __init__(self, program: Path, on_remarks: Callable[[Remarks, Request], None]) -> None:
        self.program = program
        self.is_profiled = False  # whether replies say which functions ran
        self._on_remarks = weakref.WeakMethod(on_remarks)  # Dropping its owner must end Octave.
        self._ahead: deque[tuple[int, Request]] = deque()  # by number; sent, but not yet asked for
        self._installed: set[str] = set()
        self._has_new_files = False  # which Octave has not yet looked for
        self._engines: list[Engine] = []  # the running one, where the finalizer can reach it
        self.folder = Path(tempfile.mkdtemp(prefix="treeport-")).resolve()
        self.added = self.folder / "added"
        self._janitor = Janitor(self.folder)
        self.close = weakref.finalize(
            self, _release, self._engines, self._janitor, self.folder, os.getpid()
        )
        for folder in (self.added, self.folder / "mail", self.folder / "work"):
            folder.mkdir()

    @property
    def is_running(self) -> bool:
        return bool(self._engines)

    def start(self) -> None:
        from treeport.parity.sessions.engine import Engine  # A replay need not load IPython.

        self._engines.append(Engine(self.program, self.folder, self._janitor))
        self._has_new_files = False

    def stop(self) -> None:
        self._ahead.clear()
        _stop(self._engines)

    def owns(self, file: str) -> bool:
        return Path(file).is_relative_to(self.folder) or Path(file).is_relative_to(DRIVER)

    def install(self, files: Mapping[str, str], replaces: bool = False) -> None:
        names = [name for name in files if replaces or name not in self._installed]
        for folder in {name.rpartition("/")[0] for name in names}:
            (self.added / folder).mkdir(parents=True, exist_ok=True)
        for name in names:
            (self.added / name).write_bytes(files[name].encode())
        self._installed.update(names)
        self._has_new_files |= bool(names)

    def uninstall(self, name: str) -> None:
        (self.added / name).unlink(missing_ok=True)
        self._installed.discard(name)

    def send(self, request: Request) -> list[Any]:
        """The outputs of a call. It raises `EndedEarlier` if Octave is not running."""
        if self._ahead and _are_one(request, self._ahead[0][1]):
            return self._collect(*self._ahead.popleft())
        self._withdraw()
        return self._collect(self._post(request), request)

    def send_ahead(self, request: Request) -> None:
        """Queue a request for a later `send`. Sending any other withdraws the whole queue."""
        number = self._post(request)
        self._ahead.append((number, request))

    def _post(self, request: Request) -> int:
        arguments, classes = wire.dumps_each(request.args)
        for class_name in classes:
            self.install(class_files(class_name))
        if not self._engines:
            raise EndedEarlier("Octave was stopped", "treeport:crash")
        if self._has_new_files:
            self._has_new_files = False
            self.send(Request("rehash", (), nargout=0))
        return self._engines[0].post(request, arguments, self.is_profiled)

    def _withdraw(self) -> None:
        for number, _ in reversed(self._ahead):
            self._engines[0].withdraw(number)
        while self._ahead:
            with contextlib.suppress(TreeportError):
                self._collect(*self._ahead.popleft())

    def _collect(self, number: int, request: Request) -> list[Any]:
        try:
            reply = self._engines[0].collect(number, request)
        except BaseException:  # Ctrl-C too: Octave may be busy for ever.
            self.stop()
            raise
        with needing_room(self.folder):
            if not reply:
                raise EOFError
            remarks, *outputs = wire.loads_each(reply)
        if isinstance(remarks, dict) and (on_remarks := self._on_remarks()):
            on_remarks(remarks, request)
        return outputs


@contextlib.contextmanager
def needing_room(folder: Path) -> Iterator[None]:
    """Name the cause if `folder` fills up. Octave then writes less, and says nothing."""
    try:
        yield
    except (EOFError, OSError) as error:
        if isinstance(error, OSError) and error.errno != errno.ENOSPC:
            raise
        advice = "the temporary folder is full; make room, or name another in TMPDIR"
        raise OSError(errno.ENOSPC, advice, str(folder.parent)) from None


def _are_one(request: Request, other: Request) -> bool:
    """Whether they are the same call, of the very same objects."""
    if request._replace(args=()) != other._replace(args=()):
        return False
    return len(request.args) == len(other.args) and all(map(operator.is_, request.args, other.args))


def _stop(engines: "list[Engine]") -> None:
    while engines:
        engines.pop().stop()


def _release(engines: "list[Engine]", janitor: Janitor, folder: Path, owner: int) -> None:
    if os.getpid() == owner:  # A forked child must leave its parent's Octave alone.
        _stop(engines)
        remove_folder(folder)
        janitor.dismiss()
