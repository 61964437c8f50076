"""Collect the calls that checks make, and write them as a kit."""

import hashlib
import json
import struct
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from treeport.errors import InputError
from treeport.parity import maths, wire
from treeport.parity.errors import AnswerPending, OctaveCrash, OctaveTimeout
from treeport.parity.json_values import to_json
from treeport.parity.kit import folder as kit
from treeport.parity.kit.copies import Copies
from treeport.parity.sessions.dependencies import Dependency, way_between
from treeport.parity.sessions.objects import class_files
from treeport.parity.sessions.randomness import numpy_seed, twister_state
from treeport.parity.sessions.session import DRIVER, Case, Request, Session
from treeport.parity.source.files import File, Folders, check_none_is_misplaced, source_hash
from treeport.parity.source.toolbox import Toolbox

_OWN_TOOLS = Path(__file__).parent / "m"
_SHARED_NAMES = (
    "as_statement",
    "clean_call",
    "feval",
    "full_path",
    "global",
    "kinds",
    "make_object",
    "read_value",
    "set_up",
    "with_draws",
    "write_reply",
    "write_value",
)


@dataclass
class _Part:
    calls: list[Request] = field(default_factory=list)  # their arguments are numbers of values
    keys: list[str] = field(default_factory=list)
    series: list[tuple[str, list[list[int]]]] = field(default_factory=list)
    notes: dict[str, list[Any]] = field(default_factory=dict)


class KitWriter(Session):
    """Collects calls, until `save` writes them and the .m files as a kit for MATLAB.

    The first five parameters are those of `Octave`. `assert_parity` needs no answers from a
    writer: it generates its cases and gives no verdict.

    Parameters
    ----------
    stand_in : Octave or Replayer, optional
        It answers meanwhile, for code that needs one answer to make the next call. Without it,
        each call raises `AnswerPending`. A case on which it hangs or crashes is left out, since
        MATLAB has no time limit.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> from treeport.parity import assert_parity
    >>> writer = KitWriter()
    >>> _ = assert_parity(writer, "abs", abs, -2.0)
    >>> with TemporaryDirectory() as folder:
    ...     writer.save(folder)
    1
    """

    program, version = "MATLAB", "unknown"

    def __init__(
        self,
        path: Folders = (),
        packages: str | Iterable[str] = (),
        encoding: str | None = None,
        *,
        subfolders: bool = False,
        setup: File | None = None,
        stand_in: Session | None = None,
    ) -> None:
        self._take_settings(path, packages, encoding, subfolders, setup)
        self.inner = stand_in
        self._parts: dict[str, _Part] = {}
        self._arguments: dict[bytes, int] = {}
        self._case_values: dict[str, int] = {}
        self._classes: set[str] = set()
        self._files: set[Path] = set()
        self.switch("")

    def switch(self, part: str) -> None:
        """Put the calls from now on into the part of this name."""
        self._part = self._parts.setdefault(part, _Part())
        self._unanswered: list[list[int]] | None = None  # the series whose last case is being run

    def include(self, file: File) -> None:
        """Take a data file too, if it is in or below a folder of the code."""
        self._files.add(Path(file).resolve())

    @property
    def maths(self) -> Mapping[str, str]:
        return self.inner.maths if self.inner else {}

    def answer(self, request: Request) -> Any:
        self.collect(request)
        if self.inner is None:
            raise AnswerPending(f"{request.name} has no answer until MATLAB has run the kit")
        try:
            return self.inner.answer(request)
        except (OctaveTimeout, OctaveCrash):
            self._part.calls.pop()
            self._part.keys.pop()
            if self._unanswered:
                self._unanswered.pop()
                self._unanswered = None
            raise

    def collect(self, request: Request) -> None:
        """Add a call to the kit without asking for its answer."""
        numbers = []
        for argument in request.args:
            data, classes = wire.dumps_each([argument])
            self._classes |= classes
            numbers.append(self._arguments.setdefault(data, len(self._arguments)))
        self._part.calls.append(request._replace(args=tuple(numbers)))
        self._part.keys.append(kit.call_key(request))

    def open_series(self, label: str) -> list[Case] | None:
        self.keep_series(label, ())
        return self.inner.open_series(label) if self.inner else None

    def note_case(self, case: Case) -> None:
        texts = (json.dumps(to_json(value, 0, pack=True)) for value in case)
        numbers = [self._case_values.setdefault(text, len(self._case_values)) for text in texts]
        self._unanswered = self._part.series[-1][1]
        self._unanswered.append(numbers)

    def keep_series(self, label: str, cases: Iterable[Case]) -> None:
        self._part.series.append((label, []))
        for case in cases:
            self.note_case(case)

    def keep(self, label: str, value: Any) -> None:
        """Store the JSON `value` in this part, for `KitAnswers.remember`."""
        self._part.notes.setdefault(label, []).append(value)

    def save(self, folder: File) -> int:
        """Write the kit into a new or empty folder, and return its number of calls."""
        folder = Path(folder).expanduser().resolve()
        parts = {name: part for name, part in self._parts.items() if part.calls}
        if not parts:
            raise InputError("no MATLAB function was called, so there is nothing to put in a kit")
        outdated = check_destination(folder, self.path)
        homes = [*self.path, *([self.setup.parent] if self.setup else [])]
        copies = Copies(homes, sorted(self._files))
        places = {str(copies.place(file)): file for file in copies.files}
        contents = {name: file.read_bytes() for name, file in places.items()} | self._tools()
        contents[kit.CASES] = self._cases(parts, copies)
        manifest = {
            "format": kit.FORMAT,
            "version": kit.VERSION,
            "sources": source_hash(self.path),
            "settings": [list(self.packages), self.encoding, bool(self.setup)],
            "originals": [
                [*way_between(homes, file), Dependency("contents", file).digest()]
                for file in places.values()
            ],
            "checksums": {name: kit.checksum(data) for name, data in contents.items()},
            "cases": hashlib.sha256(contents[kit.CASES]).hexdigest(),
            "values": list(map(json.loads, self._case_values)),
            "parts": {
                name: {"calls": part.keys, "series": part.series, "notes": part.notes}
                for name, part in parts.items()
            },
        }
        contents[kit.MANIFEST] = json.dumps(manifest, separators=(",", ":")).encode()
        for file in outdated:
            file.unlink(missing_ok=True)
        for name, data in contents.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(data)
        return sum(len(part.calls) for part in parts.values())

    def _tools(self) -> dict[str, bytes]:
        tools = {file.name: file for file in _OWN_TOOLS.glob("treeport_*.m")}
        tools |= {f"treeport_{n}.m": DRIVER / f"treeport_{n}.m" for n in _SHARED_NAMES}
        tools |= {f"draws/{file.name}": file for file in DRIVER.glob("draws/*.m")}
        contents = {f"tools/{name}": file.read_bytes() for name, file in tools.items()}
        for files in map(class_files, self._classes):
            contents |= {f"tools/{name}": text.encode() for name, text in files.items()}
        return contents | {kit.RUNNER: (_OWN_TOOLS / kit.RUNNER).read_bytes()}

    def _cases(self, parts: dict[str, _Part], copies: Copies) -> bytes:
        offsets = np.cumsum([0.0, *map(len, self._arguments)])
        calls = [(name, call) for name, part in parts.items() for call in part.calls]
        functions = Toolbox(self.path).functions
        functions.pop("Contents", None)  # Every toolbox has such a help page.
        names = list(dict.fromkeys(call.name for _, call in calls))
        for name in () if self.setup else sorted(names - functions.keys()):
            check_none_is_misplaced(name, self.path)
        seeds = list(dict.fromkeys(call.seed for _, call in calls))
        plan = {
            "path": [str(copies.place(folder)) for folder in self.path],
            "setup": str(copies.place(self.setup)) if self.setup else "",
            "packages": list(self.packages),
            "encoding": self.encoding or "utf-8",
            "functions": list(functions),
            "files": [str(copies.place(file)) for file in functions.values()],
            "has_persistent": any(b"persistent" in file.read_bytes() for file in copies.code),
            "maths": list(maths.FUNCTIONS),
            "probes": maths.probes(),
            "seeds": np.array(list(map(numpy_seed, seeds)), float),
            "rand_states": list(map(twister_state, seeds)),
            "parts": list(parts),
            "names": names,
            "calls": [
                np.array(
                    [
                        *(number, names.index(call.name) + 1, call.nargout),
                        call.clean * (seeds.index(call.seed) + 1),
                        *offsets[list(call.args)],
                    ]
                )
                for number, part in enumerate(parts.values(), 1)
                for call in part.calls
            ],
        }
        return b"".join([*self._arguments, wire.dumps(plan)[0], struct.pack("<d", offsets[-1])])


def check_destination(folder: Path, path: Iterable[Path] = ()) -> list[Path]:
    """Raise `InputError` unless a kit can go in `folder`. Return the files of an unused one."""
    if folder.resolve() in path:
        raise InputError(f"{folder} holds your code; give the kit a folder of its own")
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file, and a kit is a folder")
    if not folder.exists() or not any(folder.iterdir()):
        return []
    if not (folder / kit.MANIFEST).exists():
        raise InputError(f"{folder} is not empty; name a new folder for the kit")
    if (folder / kit.ANSWERS).exists():
        raise InputError(f"{folder} holds a kit with answers; remove it or name a new folder")
    listed = kit.read_manifest(folder)["checksums"]
    files = {
        file.relative_to(folder).as_posix(): file for file in folder.rglob("*") if file.is_file()
    }
    for name, file in files.items():
        if name != kit.MANIFEST and listed.get(name) != kit.checksum(file.read_bytes()):
            raise InputError(f"{file} was added or changed; remove the kit or name a new folder")
    return list(files.values())
