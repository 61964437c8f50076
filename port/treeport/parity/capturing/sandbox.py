"""A place in which the user's code, MATLAB or Python, changes none of the user's files."""

import contextlib
import contextvars
import ctypes
import os
import tempfile
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from pathlib import Path
from typing import TypeVar

from treeport.parity.capturing import landlock
from treeport.parity.capturing.calls import Setting
from treeport.parity.capturing.private_files import PrivateFiles
from treeport.parity.capturing.stand_ins import audioread_file, sandbox_files
from treeport.parity.patching import patched
from treeport.parity.sessions.janitor import Janitor, remove_folder
from treeport.parity.sessions.octave import Octave
from treeport.parity.sessions.process import needing_room
from treeport.parity.sessions.watchers import functions

Value = TypeVar("Value")

_SECONDS_TO_END = 5


class Sandbox:
    """`folder` holds the private copies, the script's log and all temporary files."""

    def __init__(self, folder: Path, allows_writes: bool) -> None:
        self.folder, self.allows_writes = folder, allows_writes
        self.files = PrivateFiles(folder)
        (folder / "kept").mkdir()

    def run(self, job: Callable[[], Value]) -> Value:
        """Do `job` in a thread that can write only here, if the system can see to that."""
        ending: Future[Value] = Future()

        def work() -> None:
            try:
                if not self.allows_writes:
                    landlock.allow_writes_only_in([self.folder, Path("/dev")])
                with needing_room(self.folder):
                    ending.set_result(job())
            except BaseException as error:
                ending.set_exception(error)

        thread = threading.Thread(target=contextvars.copy_context().run, args=[work], daemon=True)
        with patched(tempfile, {"tempdir": str(self.folder)}):
            thread.start()
            try:
                while not ending.done():
                    wait([ending], 0.2)  # Windows delivers Ctrl-C only between waits.
            except BaseException:  # Only the main thread is told of Ctrl-C.
                arguments = ctypes.c_ulong(thread.ident or 0), ctypes.py_object(KeyboardInterrupt)
                ctypes.pythonapi.PyThreadState_SetAsyncExc(*arguments)
                thread.join(_SECONDS_TO_END)
                raise
        return ending.result()

    def start(self, setting: Setting, more_files: dict[str, str] | None = None) -> Octave:
        """An Octave with our stand-ins. Call this within `run`."""
        octave = Octave(setting.path, None, setting.packages, setting.encoding)
        octave.watch_data_files()
        as_bytes = list(os.fsencode(self.folder))  # No setting of the encoding can spoil these.
        files = functions("treeport_sandbox", f"varargout = {{{{char({as_bytes})}}}};")
        octave.install(sandbox_files(self.allows_writes) | files | (more_files or {}), True)

        def prepare() -> None:
            octave.install(audioread_file(), True)
            # Octave would read a new file again after a `cd`, and empty its persistent variables.
            octave.call("ignore_function_time_stamp", "all", nargout=0)

        prepare()
        octave.on_reset.append(prepare)
        return octave


@contextlib.contextmanager
def new_sandbox(allows_writes: bool = False) -> Iterator[Sandbox]:
    """Afterwards only the scripts of failing cases are left."""
    folder = Path(tempfile.mkdtemp(prefix="treeport-sandbox-")).resolve()
    janitor = Janitor(folder)
    try:
        yield Sandbox(folder, allows_writes)
    finally:
        scripts = set(folder.glob("parity-failure-*"))
        for entry in set(folder.iterdir()) - scripts if scripts else [folder]:
            remove_folder(entry) if entry.is_dir() else entry.unlink()
        janitor.dismiss()
