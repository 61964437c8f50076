"""The one adapter over octave-kernel: an Octave process that touches only its own folder.

`OctaveEngine` by itself would delete the user's `octave-workspace`, set TERM and logging in our
process, shell-split the executable's path and swallow Ctrl-C. The overrides below stop that.
"""

import atexit
import contextlib
import logging
import os
import queue
import re
import secrets
import struct
import subprocess
import sys
import threading
import time
import warnings
from functools import lru_cache
from pathlib import Path

from pexpect.popen_spawn import PopenSpawn
from pexpect.spawnbase import SpawnBase

from treeport.parity.errors import EndedEarlier, OctaveCrash, OctaveNotFound, OctaveTimeout
from treeport.parity.sessions.janitor import IN_OWN_GROUP, Janitor, end_process_tree
from treeport.parity.sessions.randomness import twister_state
from treeport.parity.sessions.session import DRIVER, Request

with warnings.catch_warnings():  # These import IPython, which adds warning filters.
    from metakernel import REPLWrapper
    from octave_kernel.kernel import OctaveEngine

_OPTIONS = ["--no-gui", "--interactive", "--quiet", "--norc", "--no-history", "--no-line-editing"]
_SERVE = (  # The name shows if a user's file hid a function that the loop needs.
    "PS1(''); try, treeport_serve('{}'); catch failure, if numel(failure.stack), "
    "printf('%s: ', failure.stack(1).name); end, disp(failure.message); end, exit(1)\n"
)
_MOST_UNREAD_CHUNKS = 1000  # of 1 KB. Octave then waits.
_GLANCE_SECONDS = 0.2  # Windows delivers Ctrl-C only between waits.


class _Child(PopenSpawn):
    """Octave on pipes, which work alike on every system."""

    echo = False

    def __init__(self, command: list[str], folder: str, environment: dict[str, str]) -> None:
        """The original forks, which is slow in a process that holds much memory."""
        SpawnBase.__init__(self)
        self.proc = subprocess.Popen(
            command,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            cwd=folder,
            env=environment,
            **IN_OWN_GROUP,
        )
        self._read_queue: queue.Queue[bytes | None] = queue.Queue(_MOST_UNREAD_CHUNKS)
        self._read_thread = threading.Thread(target=self._read_incoming, daemon=True)
        self._read_thread.start()

    def end(self) -> None:
        end_process_tree(self.proc.pid)
        self.proc.kill()
        self.proc.wait()
        with self._read_queue.not_full:  # Otherwise the thread that reads might never end.
            self._read_queue.maxsize = sys.maxsize
            self._read_queue.not_full.notify()
        self._read_thread.join(_GLANCE_SECONDS)
        with contextlib.suppress(OSError):
            self.proc.__exit__(None, None, None)  # It closes the pipes.

    def wait_for_output(self, seconds: float) -> bytes:
        """Unlike `read_nonblocking`, this sleeps while there is none."""
        try:
            output = self._read_queue.get(timeout=seconds)
        except queue.Empty:
            output = b"" if self.proc.poll() is None else None
        if output is None:
            raise EOFError
        return output


class _Repl(REPLWrapper):
    def _expect_prompt(self, timeout: int | None = None) -> int:
        return 0  # The answer to the first request shows that Octave is ready.


class Engine(OctaveEngine):
    """A running Octave. `folder` holds its added files, its mail and its working directory."""

    def __init__(self, program: Path, folder: Path, janitor: Janitor) -> None:
        self._program, self._folder, self._janitor = program, folder, janitor
        self._secret = secrets.token_hex(8)
        self._marker = re.compile(rb"<%b (\d+)>" % self._secret.encode())
        self._posted = self._answered = 0
        self._tail = b""
        self._child: _Child | None = None
        try:
            super().__init__(executable="octave", logger=logging.getLogger(__name__))
        except BaseException as error:
            self.stop()
            if isinstance(error, OSError):
                raise OctaveNotFound(f"{program} did not start as Octave: {error}") from None
            raise
        atexit.unregister(self._cleanup)  # Its owner stops it, which a forked child must not.

    def post(self, request: Request, arguments: bytes, is_profiled: bool) -> int:
        """Queue a request for `m/treeport_serve.m`, and return its number."""
        assert self._child
        name, rand_state = (
            request.name.encode(),
            _rand_state(request.seed) if request.clean else b"",
        )
        lengths = len(name), len(rand_state) // 8, len(request.args)
        head = struct.pack("5d", request.nargout, is_profiled, *lengths)
        self._posted += 1
        self._letter("request", self._posted).write_bytes(head + name + rand_state + arguments)
        with contextlib.suppress(OSError):  # If Octave has ended, its last words will say why.
            self._child.send(".")
        return self._posted

    def withdraw(self, number: int) -> None:
        """Have Octave skip a request, unless it has begun."""
        with contextlib.suppress(OSError):
            self._letter("request", number).unlink()

    def collect(self, number: int, request: Request) -> bytes:
        """Wait for the reply. After an exception, call `stop`."""
        try:
            self._wait_for(number, request)
        except EOFError:
            last_words = self._tail.decode(errors="replace").strip()
            kind = EndedEarlier if self._letter("request", number).exists() else OctaveCrash
            crash = kind(
                f"Octave ended during {request.name}: the code called exit or quit, or Octave "
                f"crashed or was killed. {last_words}".strip(),
                "treeport:crash",
            )
            crash.last_words = last_words
            raise crash from None
        letter = self._letter("reply", number)
        reply = letter.read_bytes()
        letter.unlink()
        return reply

    def stop(self) -> None:
        """End Octave and wait for it, since Windows cannot remove a folder that is in use."""
        child, self._child = self._child, None
        if child:
            child.end()
            self._janitor.watch(0)

    def _letter(self, kind: str, number: int) -> Path:
        return self._folder / f"mail/{kind}{number}"

    def _wait_for(self, number: int, request: Request) -> None:
        """Octave prints a secret word and the number, so no other output can end the wait.

        Only a tail of the output is kept, so endless printing costs no memory.
        """
        assert self._child
        deadline = time.monotonic() + request.timeout
        while self._answered < number:
            if (remaining := deadline - time.monotonic()) <= 0:
                raise OctaveTimeout(
                    f"{request.name} did not return within {request.timeout:g} s, so Octave was "
                    "stopped; it may loop for ever, wait for input, or need a larger timeout",
                    "treeport:timeout",
                )
            output = self._tail + self._child.wait_for_output(min(remaining, _GLANCE_SECONDS))
            *earlier, latest = self._marker.split(output)
            self._tail = latest[-500:]
            if earlier:
                self._answered = int(earlier[-1])

    def _validate_executable(self, executable: str) -> str:
        return ""  # The original starts a second Octave, in the user's folder, with no timeout.

    def _get_temp_dir(self) -> str:
        return str(self._folder)

    def _create_repl(self) -> REPLWrapper:
        work = str(self._folder / "work")
        environment = os.environ | {"TERM": "dumb"} | dict.fromkeys(["TMPDIR", "TMP", "TEMP"], work)
        prefix = self._program.resolve().parent.parent
        if (prefix / "conda-meta").is_dir():  # conda-forge's build needs this when not activated.
            environment["OCTAVE_HOME"] = str(prefix)
        command = [str(self._program), *_OPTIONS, "--path", str(DRIVER)]
        self._child = _Child(command, work, environment)
        self._janitor.watch(self._child.proc.pid)
        repl = _Repl(self._child, "", None)
        atexit.unregister(repl.terminate)
        return repl

    def _startup(self) -> None:
        assert self._child
        self._has_startup = True
        with contextlib.suppress(OSError):  # The first request will find that it has ended.
            self._child.send(_SERVE.format(self._secret))

    def _cleanup(self) -> None:
        self.stop()


@lru_cache(maxsize=8)
def _rand_state(seed: int) -> bytes:
    return twister_state(seed).tobytes()
