"""The user's .m files: which there are, which keep state, and which Octave would misread."""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

from treeport.errors import InputError

File = str | os.PathLike[str]
Folders = File | Iterable[File]

KIT_MANIFEST = "treeport-kit.json"

# Comments are matched so as to be dropped, and strings so that a % inside one starts no comment.
_COMMENT_OR_STRING = re.compile(
    r"""(^[ \t]*[%#]\{[ \t]*$(?s:.*?)^[ \t]*[%#]\}[ \t]*$ | (?:[%#]|\.\.\.).*)
      | (?<![\w)\]}.'"]) '(?:[^'\n]|'')*' | "(?:[^"\n\\]|\\.)*" """,
    re.MULTILINE | re.VERBOSE,
)
_UNDECODED = re.compile("[\udc80-\udcff]")


def read_folders(path: Folders, subfolders: bool = False) -> list[Path]:
    given = [path] if isinstance(path, str | os.PathLike) else path
    folders = [Path(folder).expanduser().resolve() for folder in given]
    for folder in folders:
        if not folder.is_dir():
            raise InputError(f"{folder} is not a folder")
    if subfolders:
        folders = list(dict.fromkeys(inner for top in folders for inner in with_subfolders(top)))
    for folder in folders:
        if os.pathsep in str(folder):
            raise InputError(f"Octave's path cannot hold {folder}: its name has {os.pathsep!r}")
    return folders


def with_subfolders(top: Path) -> list[Path]:
    """As MATLAB's `genpath`, without hidden folders and those that Python and the harness make."""
    folders = []
    for folder, inner, files in os.walk(top):
        if "pyvenv.cfg" in files or KIT_MANIFEST in files:
            inner.clear()
            continue
        folders.append(Path(folder))
        skipped = ("private", "__pycache__", "recordings")
        inner[:] = sorted(name for name in inner if name[0] not in "@+." and name not in skipped)
    return folders


def check_none_is_misplaced(function: str, path: Iterable[Path]) -> None:
    """For a name that no file on `path` has. A built-in must not stand in for the user's file."""
    for folder in (inner for top in path for inner in with_subfolders(top)):
        for meant in [*folder.glob("*.[mM]"), *folder.glob("private/*.m")]:
            if meant.stem.lower() == function.lower():
                raise InputError(
                    f"Octave and MATLAB would not run {meant} for {function!r}. The file must be "
                    f"named {function}.m, and its folder must be on the path; subfolders=True (for "
                    "pytest, the octave_subfolders setting) puts all but private/ there."
                )


def reachable_files(folder: Path) -> Iterator[os.DirEntry[str]]:
    """The .m files that Octave can call when `folder` is on its path."""
    try:
        entries = list(os.scandir(folder))
    except OSError:
        return
    for entry in entries:
        if entry.name.endswith(".m") and entry.is_file():
            yield entry
        elif (entry.name[0] in "@+" or entry.name == "private") and entry.is_dir():
            yield from reachable_files(Path(entry))


def source_hash(folders: Iterable[Path]) -> str:
    """A hash of the .m files that Octave can reach from `folders`, whatever their line ends."""
    digest = hashlib.sha256()
    for folder in folders:
        for file in sorted(map(Path, reachable_files(folder)), key=Path.as_posix):
            text = file.read_bytes().replace(b"\r\n", b"\n")
            digest.update(os.fsencode(file.relative_to(folder).as_posix()))
            digest.update(hashlib.sha256(text).digest())
    return digest.hexdigest()


def without_comments(code: str) -> str:
    return _COMMENT_OR_STRING.sub(lambda found: "" if found[1] else found[0], code)


class State(IntEnum):
    """What a function keeps between calls."""

    NONE = 0
    PERSISTENT = 1  # `clear` removes it.
    LOCKED = 2  # Only a restart removes it, since `munlock` cannot reach a private function.


class _Source(NamedTuple):
    name: str  # of the function
    signature: tuple[int, int]
    state: State
    is_misread: bool


class Sources:
    """The .m files that a live Octave can reach, as they were when last looked at."""

    def __init__(self, folders: Iterable[Path], encoding: str) -> None:
        self._encoding = encoding
        self._folders: list[Path] = []
        self._files: dict[str, _Source] = {}
        self.needs_watching = False  # whether it matters which of the files a call runs
        self.add(folders)

    def add(self, folders: Iterable[Path]) -> None:
        if new := [folder for folder in folders if folder not in self._folders]:
            self._folders += new
            self._keep(self._files | self._read(new))

    def changed(self) -> list[Path]:
        """Look at the files again, and return those that were added, edited or removed."""
        before = self._files
        self._keep(self._read(self._folders))
        return [Path(file) for file, _ in before.items() ^ self._files.items()]

    def state_left_by(self, ran: set[str]) -> State:
        states = (source.state for source in self._files.values() if source.name in ran)
        return max(states, default=State.NONE)

    def check_readable(self, ran: set[str]) -> None:
        for file, source in self._files.items():
            if source.is_misread and source.name in ran:
                raise InputError(
                    f"{file} has text that is not {self._encoding}, which Octave would misread. "
                    'Give the encoding of your .m files, such as encoding="gbk" or '
                    '"windows-1252" (for pytest, the octave_encoding setting).'
                )

    def _keep(self, files: dict[str, _Source]) -> None:
        self._files = files
        self.needs_watching = any(one.state or one.is_misread for one in files.values())

    def _read(self, folders: list[Path]) -> dict[str, _Source]:
        files = {}
        for entry in (entry for folder in folders for entry in reachable_files(folder)):
            status, known = entry.stat(), self._files.get(entry.path)
            signature = status.st_mtime_ns, status.st_size
            if known is None or known.signature != signature:
                known = self._examine(Path(entry), signature)
            files[entry.path] = known
        return files

    def _examine(self, file: Path, signature: tuple[int, int]) -> _Source:
        code = file.read_text(self._encoding, "surrogateescape")
        if "persistent" in code or "mlock" in code or _UNDECODED.search(code):
            code = without_comments(code)
        words = set(re.findall(r"\b(?:persistent|mlock)\b", code))
        state = State.LOCKED if "mlock" in words else State.PERSISTENT if words else State.NONE
        return _Source(file.stem, signature, state, bool(_UNDECODED.search(code)))
