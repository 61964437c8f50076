"""The one adapter over octave-kernel: an Octave process that touches only its own folder.

`OctaveEngine` by itself would delete the user's `octave-workspace`, set TERM and logging in our
process, shell-split the executable's path and swallow Ctrl-C. The overrides below stop that.
"""

import atexit
import contextlib
import logging
import os
import secrets
import shutil
import signal
import sys
import time
from pathlib import Path
from typing import Any

from metakernel import REPLWrapper, pexpect
from octave_kernel.kernel import OctaveEngine

from treeport.parity.errors import OctaveCrash, OctaveNotFound, OctaveTimeout
from treeport.parity.objects import class_files

_START_SECONDS = 60
_OPTIONS = ["--no-gui", "--interactive", "--quiet", "--norc", "--no-history", "--no-line-editing"]
_SETTINGS = "more off; crash_dumps_octave_core(false); sighup_dumps_octave_core(false)"
_ASKS_THE_USER = ["input", "keyboard", "kbhit", "yes_or_no"]
_REFUSAL = """function varargout = {0}(varargin)
error('treeport:interactive', '{0} waits for an answer, and nobody is at the keyboard');
end
"""


def find_octave(executable: str | os.PathLike[str] | None = None) -> Path:
    """The given program, else OCTAVE_EXECUTABLE, else Octave on PATH or beside Python."""
    chosen = executable or os.environ.get("OCTAVE_EXECUTABLE")
    folders = os.pathsep.join([*os.get_exec_path(), str(Path(sys.executable).parent)])
    for name in [chosen] if chosen else ["octave-cli", "octave"]:
        if found := shutil.which(os.fspath(name), path=folders):
            return Path(found).absolute()
    raise OctaveNotFound(f"GNU Octave was not found{f' at {chosen}' if chosen else ''}.")


class EndedEarlier(OctaveCrash):
    """Octave ended before it took the request, which is therefore safe to send again."""


class _Repl(REPLWrapper):
    def _expect_prompt(self, timeout: int | None = None) -> Any:
        return super()._expect_prompt(timeout or _START_SECONDS)


class Engine(OctaveEngine):
    """A running Octave. `folder` holds its driver, its mail and its working directory."""

    def __init__(self, program: Path, folder: Path) -> None:
        self._program, self._folder = program, folder
        self._child: Any = None
        for name in ("driver", "mail", "work"):
            (folder / name).mkdir(exist_ok=True)
        shutil.copyfile(
            Path(__file__).parent / "m/treeport_serve.m", folder / "driver/treeport_serve.m"
        )
        for name in _ASKS_THE_USER:
            (folder / f"driver/{name}.m").write_text(_REFUSAL.format(name))
        try:
            super().__init__(executable="octave", logger=logging.getLogger(__name__))
        except BaseException as error:
            self._cleanup()
            if not isinstance(error, Exception):
                raise
            said = str(getattr(self._child, "before", None) or type(error).__name__)[-500:]
            raise OctaveNotFound(f"{program} did not start as Octave: {said.strip()}") from None

    def exchange(self, request: bytes, classes: set[str], name: str, timeout: float) -> bytes:
        """Have the driver answer one request. After an exception, this engine is of no use."""
        is_new_class = False
        for class_name in classes:
            methods = self._folder / f"driver/@{class_name}"
            if not methods.exists():
                is_new_class = True
                methods.mkdir()
                for file, text in class_files(class_name).items():
                    (methods / file).write_text(text)
        tag = secrets.token_hex(8)
        asked, answered = (self._folder / f"mail/{tag}.{end}" for end in ("request", "reply"))
        try:
            asked.write_bytes(request)
            printed = self._run(
                "rehash; " * is_new_class + f"treeport_serve('{tag}')", name, timeout
            )
            if not answered.exists():
                raise OctaveCrash(f"Octave gave no answer to {name}: {printed}", "treeport:crash")
            return answered.read_bytes()
        except OctaveCrash as crash:
            raise EndedEarlier(str(crash), crash.identifier) if asked.exists() else crash from None
        finally:
            asked.unlink(missing_ok=True)
            answered.unlink(missing_ok=True)

    def stop(self) -> None:
        self._cleanup()

    def _run(self, command: str, name: str, timeout: float) -> str:
        """Run one short line and return the end of what it printed.

        A fresh marker, not the prompt, ends the wait, so no earlier output can pass for this
        call's. Only a tail is kept, so endless printing costs no memory.
        """
        marker, tail = secrets.token_hex(8), ""
        deadline = time.monotonic() + timeout
        try:
            self.repl.sendline(
                f"try, {command}; catch, disp(lasterr); end, disp(['{marker[:8]}' '{marker[8:]}'])"
            )
            while marker not in tail:
                if (remaining := deadline - time.monotonic()) <= 0:
                    raise pexpect.TIMEOUT("")
                tail = tail[-500:] + self._child.read_nonblocking(65536, min(remaining, 1e6))
        except pexpect.TIMEOUT:
            raise OctaveTimeout(
                f"{name} did not return within {timeout:g} s, so Octave was stopped; "
                "it may loop for ever, wait for input, or need a larger timeout",
                "treeport:timeout",
            ) from None
        except (pexpect.EOF, OSError):
            raise OctaveCrash(
                f"Octave ended during {name}: the code called exit or quit, or Octave crashed or "
                f"was killed. {self._readable(tail)}".strip(),
                "treeport:crash",
            ) from None
        return self._readable(tail.partition(marker)[0])

    def _readable(self, output: str) -> str:
        return output.replace(self.repl.prompt_regex or "", "").strip()[-500:]

    def _validate_executable(self, executable: str) -> str:
        return ""  # The original starts a second Octave, in the user's folder, with no timeout.

    def _get_temp_dir(self) -> str:
        return str(self._folder)

    def _create_repl(self) -> REPLWrapper:
        work = str(self._folder / "work")
        environment = {**os.environ, "TERM": "dumb", "TMPDIR": work}
        prefix = self._program.resolve().parent.parent
        if (prefix / "conda-meta").is_dir():  # conda-forge's build needs this when not activated.
            environment["OCTAVE_HOME"] = str(prefix)
        self._child = pexpect.spawn(
            str(self._program),
            [*_OPTIONS, "--path", str(self._folder / "driver")],
            timeout=_START_SECONDS,
            cwd=work,
            env=environment,
            echo=False,
            codec_errors="replace",
        )
        self._child.delaybeforesend = self._child.delayafterread = None
        repl = _Repl(self._child, "octave.*>", "PS1('{0}'); PS2('{1}')")
        atexit.unregister(repl.terminate)
        return repl

    def _startup(self) -> None:
        self._has_startup = True
        self._run(_SETTINGS, "start-up", _START_SECONDS)

    def _cleanup(self) -> None:
        atexit.unregister(self._cleanup)
        child, self._child = self._child, None
        if child is None:
            return
        if not hasattr(os, "killpg"):
            child.kill(signal.SIGTERM)
            return
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(child.pid, signal.SIGKILL)  # the group, for whatever `system` started
        child.ptyproc.delayafterclose = 0
        with contextlib.suppress(Exception):
            child.wait()
        child.close()
