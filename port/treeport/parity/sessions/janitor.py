"""A small process that ends Octave and removes its folder once its owner is done, or dead.

A signal handler could not do this: a library must not install one, and SIGKILL allows none. This
file is also run by that process, so it imports only the standard library.
"""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

# A child in a process group of its own is spared our signals, and ends with all that it started.
IN_OWN_GROUP: dict[str, Any] = {
    "stdin": subprocess.PIPE,
    "bufsize": 0,
    "start_new_session": True,
    "creationflags": getattr(subprocess, "CREATE_NO_WINDOW", 0),
}

# Its input ends when the owner does. Most janitors are dismissed before, so it loads nothing first.
_SCRIPT = """\
import _signal as signal, sys
signal.signal(signal.SIGINT, signal.SIG_IGN)
signal.signal(signal.SIGTERM, signal.SIG_IGN)
last_pid = [0, *map(int, sys.stdin)][-1]
import runpy
runpy.run_path(sys.argv[1])["tidy"](last_pid, sys.argv[2])
"""


class Janitor:
    def __init__(self, folder: Path) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-I", "-S", "-c", _SCRIPT, __file__, folder],
            cwd=folder.parent,  # Windows could not remove the user's folder while this is in it.
            stdout=subprocess.DEVNULL,
            **IN_OWN_GROUP,
        )

    def watch(self, pid: int) -> None:
        """Name the Octave to end, or 0 for none."""
        assert self._process.stdin
        with contextlib.suppress(OSError):
            self._process.stdin.write(b"%d\n" % pid)

    def dismiss(self) -> None:
        """The owner has tidied up by itself."""
        with self._process:
            self._process.kill()


def end_process_tree(pid: int) -> None:
    """End a process and whatever it started."""
    with contextlib.suppress(OSError):
        if sys.platform == "win32":
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(pid)], capture_output=True)
        else:
            os.killpg(pid, signal.SIGKILL)


def remove_folder(folder: str | os.PathLike[str]) -> None:
    for _ in range(50):  # Windows keeps a folder for a moment after its last user has ended.
        shutil.rmtree(folder, ignore_errors=True)
        if not os.path.lexists(folder):
            return
        time.sleep(0.1)


def tidy(pid: int, folder: str) -> None:
    if pid:
        end_process_tree(pid)
    remove_folder(folder)
