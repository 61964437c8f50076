"""What a live Octave, a recorder and a replayer have in common."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from treeport.errors import InputError

Folders = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]
Case = tuple[Any, ...]


class Session(ABC):
    path: list[Path]
    version: str

    @abstractmethod
    def call(self, name: str, *args: Any, nargout: int = 1, timeout: float = 60) -> Any:
        """Octave's answer to a call."""

    def open_series(self, label: str) -> list[Case] | None:
        """Begin a run of generated cases. A replayer returns those that were recorded."""
        return None

    def note_case(self, case: Case) -> None:
        """Tell a recorder of one generated case of the open series."""
        return


def read_folders(path: Folders) -> list[Path]:
    given = [path] if isinstance(path, str | os.PathLike) else path
    folders = [Path(folder).expanduser().resolve() for folder in given]
    for folder in folders:
        if not folder.is_dir():
            raise InputError(f"{folder} is not a folder")
        if os.pathsep in str(folder):
            raise InputError(f"Octave's path cannot hold {folder}: its name has {os.pathsep!r}")
    return folders
