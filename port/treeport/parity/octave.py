"""One long-lived Octave, called like a Python function."""

import os
import re
import shutil
import tempfile
import threading
import weakref
from pathlib import Path
from typing import Any, Self

from treeport.arguments import as_count
from treeport.errors import InputError
from treeport.parity import wire
from treeport.parity.engine import EndedEarlier, Engine, find_octave
from treeport.parity.errors import OctaveError, UnsupportedValue
from treeport.parity.session import Folders, Session, read_folders
from treeport.parity.values import NAME, encode_text

_FUNCTION_NAME = re.compile(rf"{NAME.pattern}(\.{NAME.pattern})*")


class Octave(Session):
    """A GNU Octave with the folders in `path` on its load path, the first one first.

    It works in a private folder, and is started again after a timeout or a crash. Close it, or
    use it in a `with` block.
    """

    def __init__(
        self, path: Folders = (), executable: str | os.PathLike[str] | None = None
    ) -> None:
        self.path = read_folders(path)
        self._program = find_octave(executable)
        self._lock = threading.Lock()
        self._engines: list[Engine] = []  # the running one, where the finalizer can reach it
        self._folder = Path(tempfile.mkdtemp(prefix="treeport-"))
        self._finalizer = weakref.finalize(self, _release, self._engines, self._folder, os.getpid())
        try:
            self.version = self.call("version")
        except BaseException:
            self.close()
            raise

    def call(self, name: str, *args: Any, nargout: int = 1, timeout: float = 60) -> Any:
        """Call the function `name`. Several outputs come back as a tuple, and none as None."""
        if not isinstance(name, str) or not _FUNCTION_NAME.fullmatch(name):
            raise InputError(f"{name!r} is not a function name; put code in a .m file")
        if timeout is None or not timeout > 0:
            raise InputError(f"timeout must be a positive number of seconds, not {timeout!r}")
        request = wire.dumps([name, as_count(nargout, "nargout", 0), *args])
        with self._lock:
            if not self._finalizer.alive:
                raise InputError("this Octave is closed")
            try:
                reply = self._exchange(*request, name, timeout)
            except BaseException:  # Ctrl-C too: the answer would come to the next caller.
                _stop(self._engines)
                raise
        outputs = _read_reply(name, reply)
        return tuple(outputs) if nargout > 1 else outputs[0] if nargout else None

    def close(self) -> None:
        """Stop Octave and remove its folder."""
        self._finalizer()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _exchange(self, request: bytes, classes: set[str], name: str, timeout: float) -> bytes:
        if self._engines:
            try:
                return self._engines[0].exchange(request, classes, name, timeout)
            except EndedEarlier:
                _stop(self._engines)
        self._engines.append(engine := Engine(self._program, self._folder))
        set_path = wire.dumps(["addpath", 0, str(self._folder / "driver"), *map(str, self.path)])
        _read_reply("addpath", engine.exchange(*set_path, "addpath", 60))
        return engine.exchange(request, classes, name, timeout)


def _read_reply(name: str, reply: bytes) -> list[Any]:
    status, *contents = wire.loads(reply)
    if status == "unsupported":
        raise UnsupportedValue(f"{name} returned what has no Python twin: {contents[0]}")
    if status == "error":
        message, identifier, place = (text if isinstance(text, str) else "" for text in contents)
        message = encode_text(message).decode(errors="replace").strip()
        raise OctaveError(f"{place or name}: {message}", identifier)
    return contents


def _stop(engines: list[Engine]) -> None:
    while engines:
        engines.pop().stop()


def _release(engines: list[Engine], folder: Path, owner: int) -> None:
    if os.getpid() == owner:  # A forked child must leave its parent's Octave alone.
        _stop(engines)
        shutil.rmtree(folder, ignore_errors=True)
