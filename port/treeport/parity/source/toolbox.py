"""The .m files on a path, and which of them each function can call."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from treeport.parity.source.routines import Routine, read_source

_CALLS_BY_TEXT = {"feval", "str2func", "eval", "evalc", "evalin", "inline"}
# Watching a file makes Octave parse it, so `feval(name)` must not bring in a whole large toolbox.
_MOST_GUESSED_FILES = 100
_WORD = re.compile(r"[A-Za-z_][\w.]*")


class Callees(NamedTuple):
    named: set[Path]  # called by name, so a line of theirs that never ran is a gap
    possible: set[Path]  # also methods, and names in strings, which may never be meant


class Toolbox:
    """Finds files by name as Octave does: private ones first, then the first folder's."""

    def __init__(self, folders: Iterable[Path]) -> None:
        self.names: dict[Path, str] = {}  # every file, and what a call of it looks like
        self.functions: dict[str, Path] = {}  # the file that each name runs, methods apart
        self._methods: dict[str, set[Path]] = defaultdict(set)
        self._private: dict[Path, dict[str, Path]] = defaultdict(dict)
        self._class_files: dict[Path, set[Path]] = defaultdict(set)
        for folder in folders:
            self._scan(folder, "")

    def find(self, name: str) -> set[Path]:
        """The files that a call from outside may run."""
        function = self._find_function(name)
        return self._methods.get(name, set()) | ({function} if function else set())

    def public_files(self) -> set[Path]:
        return set(self.functions.values()).union(*self._methods.values())

    def callees(self, routine: Routine) -> Callees:
        private = self._private.get(_owner(routine.file), {})
        local = {other.name for other in read_source(routine.file).routines}
        names, words = _mentions(routine)
        if names & _CALLS_BY_TEXT and len(self.names) <= _MOST_GUESSED_FILES:
            words |= {*self.functions, *self._methods, *private}
        named, possible = set(), {routine.file, *self._class_files.get(routine.file.parent, ())}
        for name in (names | words) - local:
            possible |= self._methods.get(name, set())
            if file := private.get(name) or self._find_function(name):
                possible.add(file)
                if name in names and (name not in self._methods or file in self._methods[name]):
                    named.add(file)
        return Callees(named, possible)

    def _find_function(self, name: str) -> Path | None:
        """In `shapes.circle.area`, the file may be a class and the rest its method."""
        while name and name not in self.functions:
            name = name.rpartition(".")[0]
        return self.functions.get(name)

    def _scan(self, folder: Path, package: str) -> None:
        for entry in folder.glob("@*"):
            self._scan_class(entry, package)
        for file in _m_files(folder):
            if self.functions.setdefault(package + file.stem, file) == file:
                self.names[file] = package + file.stem
        for entry in sorted(folder.glob("+*")):
            self._scan(entry, f"{package}{entry.name[1:]}.")
        self._scan_private(folder)

    def _scan_class(self, folder: Path, package: str) -> None:
        class_name = package + folder.name[1:]
        for file in _m_files(folder):
            self.names[file] = f"@{class_name}/{file.stem}"
            self._methods[file.stem].add(file)
            self._class_files[folder].add(file)
            if file.stem == folder.name[1:]:
                self.functions.setdefault(class_name, file)
        self._scan_private(folder)

    def _scan_private(self, folder: Path) -> None:
        for file in _m_files(folder / "private"):
            self.names[file] = file.stem
            self._private[folder][file.stem] = file


def is_private(file: Path) -> bool:
    return file.parent.name == "private"


def _owner(file: Path) -> Path:
    return file.parent.parent if is_private(file) else file.parent


def _m_files(folder: Path) -> list[Path]:
    return sorted(
        file for file in folder.glob("*.m") if file.stem.isidentifier() and file.is_file()
    )


def _mentions(routine: Routine) -> tuple[set[str], set[str]]:
    """The functions that it names, and the words in its strings and after its dots."""
    names, words = set(), set()
    for statement in routine.statements:
        dotted = ""
        for token in statement.tokens:
            if token.kind == "string":
                words.update(_WORD.findall(token.text))
            elif token.kind == "field":
                words.add(token.text)
                dotted = dotted and f"{dotted}.{token.text}"
            elif token.text != ".":
                is_function = token.kind == "name" and token.text not in routine.variables
                dotted = token.text if is_function else ""
            names.add(dotted)
    return names - {""}, words
