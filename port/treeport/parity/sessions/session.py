"""What a live Octave, a recorder and a replayer have in common."""

import codecs
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

from treeport.arguments import read_names
from treeport.errors import InputError
from treeport.parity.errors import OctaveCrash, OctaveError, OctaveTimeout, UnsupportedValue
from treeport.parity.sessions.dependencies import Dependency
from treeport.parity.source.files import File, Folders, read_folders
from treeport.parity.values import Opaque

Case = tuple[Any, ...]

DRIVER = Path(__file__).resolve().parent / "m"  # our own .m files, which every Octave has
_WITH_DRAWS, _AS_STATEMENT = "treeport_with_draws", "treeport_as_statement"


class Request(NamedTuple):
    """One call of a MATLAB function.

    A `clean` call finds the persistent variables empty and `rand` where MATLAB's `rng(seed)` puts
    it, and it leaves nothing behind for the next call.
    """

    name: str
    args: Case
    nargout: int = 1
    timeout: float = 60
    clean: bool = False
    seed: int = 0

    @property
    def function(self) -> str:
        """The user's function, whichever of ours stand before it."""
        names = (self.name, *self.args)
        return str(next(name for name in names if name not in (_WITH_DRAWS, _AS_STATEMENT)))

    @property
    def has_draws(self) -> bool:
        return self.name == _WITH_DRAWS

    def with_draws(self) -> Self:
        """The same call, with the random numbers that it drew as one more output."""
        args = (self.name, *self.args)
        return self._replace(name=_WITH_DRAWS, args=args, nargout=self.nargout + 1)

    def as_statement(self) -> Self:
        """The same call with `nargout` 0, giving what it would leave in `ans`."""
        return self._replace(name=_AS_STATEMENT, args=(self.name, *self.args), nargout=1)

    def result_of(self, outputs: Sequence[Any]) -> Any:
        """Several outputs as a tuple, and none as None."""
        if outputs and all(isinstance(output, Opaque) for output in outputs):
            what = outputs[0].class_name
            raise UnsupportedValue(f"{self.function} returned what has no Python twin: a {what}")
        return tuple(outputs) if len(outputs) > 1 else outputs[0] if outputs else None


class Session(ABC):
    """Something that answers calls of the MATLAB functions in the folders of `path`."""

    path: list[Path]
    version: str
    program: str = "Octave"  # or "MATLAB"
    packages: Sequence[str] = ()
    encoding: str | None = None
    setup: Path | None = None
    inner: "Session | None" = None  # the one to which it passes calls on

    @abstractmethod
    def answer(self, request: Request) -> Any:
        """The outputs of a call, or its `OctaveError`, raised."""

    def call(self, name: str, *args: Any, nargout: int = 1, timeout: float = 60) -> Any:
        """Call the function `name`. Several outputs come back as a tuple, and none as None."""
        self.refresh()
        return self.answer(Request(name, args, nargout, timeout))

    def outcome(self, request: Request) -> Any:
        """As `answer`, but an error of the MATLAB code is returned. A hang or a crash is raised."""
        try:
            return self.answer(request)
        except (OctaveTimeout, OctaveCrash):
            raise
        except OctaveError as error:
            return error

    def refresh(self) -> None:
        """Take notice of .m files that were edited since the last call."""
        return

    @property
    def maths(self) -> Mapping[str, str]:
        """The stamp of the maths library that computes the answers; empty if it is not known."""
        return {}

    def other_maths(self) -> list[str]:
        """Those of exp, log and log2 that have other bits here than in recorded answers."""
        return []

    def take_dependencies(self) -> list[Dependency]:
        """What the calls since the last time depended on, besides the code in `path`."""
        return []

    def open_series(self, label: str) -> list[Case] | None:
        """Begin a run of generated cases. A replayer returns those that were recorded."""
        return None

    def note_case(self, case: Case) -> None:
        """Tell a recorder of one generated case of the open series."""
        return

    def remember(self, label: str, value: Any) -> Any:
        """Return the JSON `value`. A recorder keeps it, and a replayer returns the kept one."""
        return value

    def _take_settings(
        self,
        path: Folders,
        packages: str | Iterable[str],
        encoding: str | None,
        subfolders: bool,
        setup: File | None,
    ) -> None:
        self.path, self.setup = read_folders(path, subfolders), read_setup(setup)
        self.packages, self.encoding = read_names(packages), read_encoding(encoding)


def read_setup(setup: File | None) -> Path | None:
    script = None if setup is None else Path(setup).expanduser().resolve()
    if script and not script.is_file():
        raise InputError(f"the set-up script {script} is not a file")
    return script


def read_encoding(encoding: str | None) -> str | None:
    """A name for the encoding that Python and Octave both know, or None for UTF-8."""
    try:
        name = codecs.lookup(encoding or "utf-8").name
    except LookupError:
        raise InputError(f'{encoding!r} is not an encoding; try "gbk" or "windows-1252"') from None
    if name in ("utf-8", "utf-8-sig"):
        return None
    return name.replace("iso8859", "iso-8859").replace("euc_", "euc-")
