"""Which of the user's files go into a kit, and where."""

import re
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from treeport.parity.source.files import reachable_files, with_subfolders, without_comments

_QUOTED_NAME = re.compile(r"""(?<=['"/\\])[^'"/\\\n]+(?=['"])|(?<=\bload )[^\s;,]+""")
_CODE_SUFFIX = re.compile(r"\.(m|p|mlx|oct|mex\w*)", re.IGNORECASE)


class Copies:
    """The code in and below `folders`, and those data files there that it names or has read.

    No other file is taken, since the kit goes to another computer.
    """

    def __init__(self, folders: list[Path], read: Iterable[Path] = ()) -> None:
        read = list(read)
        folders = [*folders, *(file.parent for file in read if file.suffix == ".m")]
        self._tops = [
            top for top in dict.fromkeys(folders) if not any(map(top.parents.__contains__, folders))
        ]
        self._parents = list(dict.fromkeys(top.parent for top in self._tops))
        searched = dict.fromkeys(inner for folder in folders for inner in with_subfolders(folder))
        self.code = [Path(entry) for folder in searched for entry in reachable_files(folder)]
        names = {name for file in self.code for name in _names_in(file)}
        homes = dict.fromkeys([*searched, *(file.parent for file in self.code)])
        named = (file for home in homes for file in home.iterdir() if _is_meant(file, names))
        inside = (file for file in read if any(map(file.is_relative_to, self._tops)))
        self.files = sorted({*self.code, *filter(Path.is_file, [*named, *inside])})
        self._merged: dict[Path, Path] = {}
        self._merge_class_folders(folders)

    def _merge_class_folders(self, folders: list[Path]) -> None:
        """Octave joins the @folders of one class along the path, which MATLAB may not do."""
        first: dict[str, Path] = {}
        for folder in (inner for top in dict.fromkeys(folders) for inner in top.glob("@*")):
            home = first.setdefault(folder.name, folder)
            for file in [file for file in self.files if folder != home and folder in file.parents]:
                target = home / file.relative_to(folder)
                if target in self.files or target in self._merged.values():
                    self.files.remove(file)
                self._merged[file] = target

    def place(self, original: Path) -> PurePosixPath:
        """Where a file or folder goes. Neighbours stay neighbours, so `../lib` still works."""
        original = self._merged.get(original, original)
        top = next(top for top in self._tops if original.is_relative_to(top))
        number = self._parents.index(top.parent) + 1
        return PurePosixPath("code", str(number), original.relative_to(top.parent).as_posix())


def is_code(name: str) -> bool:
    return bool(_CODE_SUFFIX.fullmatch(PurePosixPath(name).suffix))


def _names_in(file: Path) -> list[str]:
    return _QUOTED_NAME.findall(without_comments(file.read_text("utf-8", "surrogateescape")))


def _is_meant(file: Path, names: set[str]) -> bool:
    is_loaded = file.suffix == ".mat" and file.stem in names
    return is_code(file.name) or file.name in names or is_loaded
