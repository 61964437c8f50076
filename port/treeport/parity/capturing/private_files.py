"""The private copies of the files that a user's code writes, and a port's view of them.

`written/` mirrors the file system, and holds the copies. `taken/` mirrors it too, and holds a mark
for each name that a copy stands for. A mark with no copy is a file that was removed.
`m/treeport_private_file.m` keeps the same folders for Octave.
"""

import builtins
import contextlib
import functools
import io
import os
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from treeport.parity.capturing.calls import Call
from treeport.parity.patching import patched


class PrivateFiles:
    def __init__(self, folder: Path) -> None:
        self._folder, self._home = folder, Path.cwd()
        self._written = folder / "written"
        self._shm_entries = set(Path("/dev/shm").glob("*"))  # These are files, and no devices.
        self.were_read: set[Path] = set()  # in the port's last run

    def real_name(self, name: str) -> str:
        """The file or folder that `name` stands for, if it is in `written/`."""
        if not name.startswith(f"{self._written}{os.sep}"):
            return name
        inner = name.removeprefix(str(self._written))
        return f"{inner[1]}:{inner[2:]}" if os.name == "nt" else inner

    def changed(self) -> list[Path]:
        """The real files that a copy stands for."""
        marks = (self._folder / "taken").rglob("*.taken")
        copies = (self._written / mark.relative_to(self._folder / "taken") for mark in marks)
        names = (Path(self.real_name(str(copy).removesuffix(".taken"))) for copy in copies)
        return sorted(filter(Path.is_file, names))

    def clear(self) -> None:
        """The copies count for nothing without their marks, and Octave may stand among them."""
        shutil.rmtree(self._folder / "taken", ignore_errors=True)

    def restore(self, call: Call) -> None:
        """Make the files that a call reached as they were when it began."""
        for file, state in {Path(): None, **call.files}.items():
            whole = Path(os.path.normpath(call.context.folder / file))
            mark = self._places(whole)[1]
            if (state is None or state.kind == "folder") and whole.is_dir():
                mark.unlink(missing_ok=True)
            elif state is None or state.kind == "folder":
                self._take(whole).mkdir(exist_ok=True)
            elif state.kind == "real":
                mark.unlink(missing_ok=True)
            elif state.kind == "copy":
                with self._take(whole).open("wb") as copy:
                    copy.write(memoryview(state.data)[: state.size])
                    copy.truncate(state.size)
            else:
                shutil.rmtree(self._take(whole), ignore_errors=True)

    @contextlib.contextmanager
    def in_place_of_real_ones(self, folder: Path | None = None) -> Iterator[None]:
        """Within the block, Python's functions for files use the copies, and start in `folder`."""
        global _in_use
        with contextlib.ExitStack() as stack:
            if folder:
                stack.enter_context(contextlib.chdir(self.name_for(folder, "look")))
            for module, replacements in _REPLACEMENTS.items():
                stack.enter_context(patched(module, replacements))
            _in_use, self.were_read = self, set()
            try:
                yield
            finally:
                _in_use = None

    def name_for(self, name: Any, purpose: str) -> Any:
        """The name under which to reach a file: to look, read, write, change, remove or mkdir."""
        whole = self._whole(name)
        if whole is None:
            return name
        private, mark = self._places(whole)
        current = private if _exists(mark) else whole
        if purpose in ("look", "read") or (purpose == "mkdir" and _exists(current)):
            if purpose == "read":
                self.were_read.add(whole)
            if current is whole and not _exists(whole) and _exists(own := self._home / name):
                return str(own)  # The port's own data is named from where it was started.
            is_as_named = current is whole and os.path.abspath(name) == str(whole)  # noqa: PTH100
            return name if is_as_named else str(current)
        if not os.path.isdir(whole.parent):  # noqa: PTH112, which never raises
            return str(self._folder / "nowhere" / whole.name)  # It fails, as it would have.
        if current is whole:
            is_folder = os.path.isdir(whole)  # noqa: PTH112
            data = whole.read_bytes() if purpose == "change" and whole.is_file() else None
            is_there = _exists(whole)
            for inner in list(whole.rglob("*")) if is_folder and purpose == "remove" else ():
                self._take(inner)
            self._take(whole)
            if is_folder:
                private.mkdir(exist_ok=True)
            elif _exists(private):  # a folder that is left from an earlier pass
                shutil.rmtree(str(private))
            elif data is not None or (is_there and purpose == "remove"):
                private.write_bytes(data or b"")
        return str(private)

    def entries(self, name: Any) -> list[os.DirEntry[str]] | None:
        """What is in a folder, or None if that is just what is really there."""
        whole = self._whole(name)
        if whole is None or not _exists(mirror := self._places(whole)[0]):
            return None
        real = _scandir(whole) if _exists(whole) else ()
        kept = [entry for entry in real if not _exists(self._places(whole / entry.name)[1])]
        made = [entry for entry in _scandir(mirror) if _exists(self._places(whole / entry.name)[1])]
        return kept + made

    def _whole(self, name: Any) -> Path | None:
        """The full name, or None for a file descriptor, a device or a file of the sandbox."""
        if not isinstance(name, str | os.PathLike) or not isinstance(name := os.fspath(name), str):
            return None
        folder = "" if os.path.isabs(name) else self.real_name(os.getcwd())  # noqa: PTH109, PTH117
        whole = Path(os.path.normpath(Path(folder, name)))
        is_own = whole.is_relative_to(self._folder) and not _exists(self._places(whole)[1])
        shm_entry = Path(*whole.parts[:4])  # /dev/shm/data, for /dev/shm/data/table.csv
        is_device = whole.is_relative_to("/dev") and shm_entry not in self._shm_entries
        return None if is_own or is_device or not name else whole

    def _places(self, whole: Path) -> tuple[Path, Path]:
        inner = Path(whole.drive.strip(":\\"), *whole.parts[1:])
        return self._written / inner, Path(f"{self._folder / 'taken' / inner}.taken")

    def _take(self, whole: Path) -> Path:
        """Mark a name, and return the place of its copy, which has no file."""
        private, mark = self._places(whole)
        for place in (private, mark):
            place.parent.mkdir(parents=True, exist_ok=True)
        mark.touch()
        if private.is_file():
            private.unlink()
        return private


_in_use: PrivateFiles | None = None
_access, _listdir, _scandir = os.access, os.listdir, os.scandir


def _exists(path: Path) -> bool:
    return _access(path, os.F_OK)


def _diverted(real: Callable[..., Any], *purposes: str | Callable[..., str]) -> Callable[..., Any]:
    """`real`, for whose first arguments there are these purposes, or functions that tell them."""

    @functools.wraps(real)
    def stand_in(*args: Any, **options: Any) -> Any:
        if not args and "file" in options:
            args = (options.pop("file"),)
        if _in_use is None or options.get("dir_fd") is not None:  # A module may have kept this.
            return real(*args, **options)
        names = [
            _in_use.name_for(name, why if isinstance(why, str) else why(*args[1:], **options))
            for name, why in zip(args, purposes, strict=False)
        ]
        return real(*names, *args[len(names) :], **options)

    return stand_in


def _by_mode(mode: str = "r", *_: Any, **__: Any) -> str:
    return "write" if "w" in mode else "change" if set(mode) & set("ax+") else "read"


def _by_flags(flags: int, *_: Any, **__: Any) -> str:
    return "change" if flags & (os.O_WRONLY | os.O_RDWR | os.O_CREAT) else "read"


class _Entries(contextlib.AbstractContextManager["_Entries"]):
    """As what `os.scandir` returns."""

    def __init__(self, entries: list[os.DirEntry[str]]) -> None:
        self._entries = iter(entries)

    def __iter__(self) -> "_Entries":
        return self

    def __next__(self) -> os.DirEntry[str]:
        return next(self._entries)

    def __exit__(self, *_: object) -> None:
        pass


def _scan(path: Any = ".") -> Any:
    entries = _in_use.entries(path) if _in_use else None
    return _scandir(path) if entries is None else _Entries(entries)


def _list(path: Any = ".") -> Any:
    entries = _in_use.entries(path) if _in_use else None
    return _listdir(path) if entries is None else [entry.name for entry in entries]


_OS_PURPOSES: dict[str, tuple[Any, ...]] = {
    **dict.fromkeys(["stat", "lstat", "access", "chdir"], ("look",)),
    **dict.fromkeys(["remove", "unlink", "rmdir"], ("remove",)),
    **dict.fromkeys(["chmod", "utime", "truncate"], ("change",)),
    **dict.fromkeys(["rename", "replace"], ("change", "write")),
    "mkdir": ("mkdir",),
    "open": (_by_flags,),
}
_NUMPY_FILES: Any = np.lib._datasource  # It holds the real `open`.
_REPLACEMENTS = {
    builtins: {"open": _diverted(open, _by_mode)},
    io: {"open": _diverted(open, _by_mode)},
    _NUMPY_FILES: {"open": _diverted(_NUMPY_FILES.open, _by_mode)},
    shutil: {"rmtree": _diverted(shutil.rmtree, "remove")},
    os: {"scandir": _scan, "listdir": _list}
    | {name: _diverted(getattr(os, name), *why) for name, why in _OS_PURPOSES.items()},
}
