"""Answer calls from what MATLAB wrote in a kit."""

import hashlib
import struct
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from treeport.parity import maths, wire
from treeport.parity.errors import OctaveError, UnsupportedValue
from treeport.parity.kit import folder as kit
from treeport.parity.kit.copies import is_code
from treeport.parity.kit.folder import KitError
from treeport.parity.sessions.dependencies import Dependency, end_of_way
from treeport.parity.sessions.recording import Replayer
from treeport.parity.sessions.recording_file import Contents
from treeport.parity.sessions.session import Request
from treeport.parity.source.files import File, Folders, source_hash
from treeport.parity.values import layout

_DAMAGE = EOFError, LookupError, ValueError, TypeError, MemoryError, OverflowError, struct.error


class _Part(Contents):
    """One part of a kit, whose answers are the records that MATLAB wrote."""

    def key(self, request: Request) -> str:
        return kit.call_key(request)

    def result(self, request: Request, answer: bytes) -> Any:
        remarks, *outputs = wire.loads_each(answer)
        name = request.function
        if "unsupported" in remarks:
            raise UnsupportedValue(f"{name} {remarks['unsupported']}")
        if "message" in remarks:
            message, identifier = (_text(remarks[key]) for key in ("message", "identifier"))
            raise OctaveError(f"{name}: {message}", identifier, called=name)
        return request.result_of(outputs)


class KitAnswers(Replayer):
    """Answers calls as the program that ran the kit in `folder` did.

    The other parameters must be those that the `KitWriter` had. Put a `Recorder` around it to
    keep the answers as a recording that is stamped with that program's version.

    Raises
    ------
    KitError
        If the kit was not run to its end, if it or your own files have changed, or if MATLAB
        found another file under the name of one of yours.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> from treeport.parity import Octave, assert_parity
    >>> from treeport.parity.kit import KitWriter
    >>> writer = KitWriter()
    >>> _ = assert_parity(writer, "abs", abs, -2.0)
    >>> with TemporaryDirectory() as folder, Octave() as octave:
    ...     _ = writer.save(folder)
    ...     octave.call("run", f"{folder}/run_cases.m", nargout=0)
    ...     assert_parity(KitAnswers(folder), "abs", abs, -2.0).compared
    1
    """

    def __init__(
        self,
        folder: File,
        path: Folders = (),
        packages: str | Iterable[str] = (),
        encoding: str | None = None,
        *,
        subfolders: bool = False,
        setup: File | None = None,
    ) -> None:
        self.folder = Path(folder).expanduser()
        super().__init__("", path, packages, encoding, subfolders=subfolders, setup=setup)
        self._manifest = kit.read_manifest(self.folder)
        self._originals = self._check_originals()
        try:
            self._read_answers()
        except _DAMAGE as error:
            if isinstance(error, KitError):
                raise
            raise self._error(f"has a damaged {kit.ANSWERS}. Run {kit.RUNNER} again") from None

    @property
    def parts(self) -> list[str]:
        return list(self._manifest["parts"])

    def take_dependencies(self) -> list[Dependency]:
        return self._originals

    def switch(self, part: File) -> None:
        """Answer from the part of this name."""
        super().switch(part)
        self._name = str(part)

    def _load(self) -> Contents:
        stored = self._manifest["parts"].get(self._name, {"calls": [], "series": [], "notes": {}})
        part = _Part(self._header, self._manifest["values"])
        for key, record in zip(stored["calls"], self._records[self._name], strict=True):
            part.answers[key].append(record)
        uses: Counter[str] = Counter()
        for label, cases in stored["series"]:
            if cases:
                uses[label] += 1
                references = [[{"ref": number} for number in case] for case in cases]
                part.cases[f"{label} #{uses[label]}"] = references
        for label, notes in stored["notes"].items():
            part.notes |= {f"{label} #{number}": note for number, note in enumerate(notes, 1)}
        return part

    def _check_originals(self) -> list[Dependency]:
        if self._manifest["settings"] != [list(self.packages), self.encoding, bool(self.setup)]:
            raise self._stale("it was written with other packages, encoding or set-up script")
        homes, originals = [*self.path, *([self.setup.parent] if self.setup else [])], []
        if self._manifest["sources"] != source_hash(self.path):
            raise self._stale("it was written for other .m files than those that you have now")
        for number, way, digest in self._manifest["originals"]:
            file = end_of_way(homes, number, way)
            original = Dependency("contents", file)
            if original.digest() != digest:
                raise self._stale(f"{file} has changed since it was written")
            if file.suffix != ".m" or file.parent not in self.path:
                originals.append(original)
        return originals

    def _read_answers(self) -> None:
        file = self.folder / kit.ANSWERS
        if not file.is_file():
            raise self._error(f"has no answers yet. Run its {kit.RUNNER} in MATLAB")
        opening, *records = _split(file.read_bytes())
        header = wire.loads(opening)
        self._header = {
            "program": header["program"],
            "program_version": header["version"],
            "maths": maths.stamp(lambda name, _: header["maths"][name]),
        }
        self._check_files(header)
        parts = self._manifest["parts"]
        calls = [(name, key) for name, part in parts.items() for key in part["calls"]]
        closing = wire.loads_each(records[-1])[0] if records else {}
        if "elsewhere" in closing:
            name, other = closing["elsewhere"]
            raise self._error(
                f"has no answers of your code: for {name}, {self._header['program']} found "
                f"{_text(other) or 'nothing'}. Rename your function, or take the other off the path"
            )
        if len(records) < len(calls):
            part, key = calls[len(records)]
            raise self._error(
                f"was run only in part: it stopped at call {len(records) + 1} of {len(calls)}, of "
                f"{key.split()[0]}{f' in {part}' if part else ''}. Run {kit.RUNNER} again to its "
                "end. If that call never returns, write a kit without it"
            )
        if len(records) != len(calls) + 1 or "files" not in closing:
            raise self._error(f"was not run to its end, or twice at once. Run {kit.RUNNER} again")
        self._check_files(closing)
        self._records: dict[str, list[bytes]] = defaultdict(list)
        for (part, _), record in zip(calls, records[:-1], strict=True):
            self._records[part].append(record)
        if closing["checksum"] != sum(map(kit.checksum, [opening, *records[:-1]])) % 2**44:
            raise ValueError("the answers are not those that were written")

    def _check_files(self, listing: dict[str, Any]) -> None:
        """What MATLAB found in the kit must be what was written there."""
        names, sums = (layout(listing[key]).items for key in ("files", "checksums"))
        found = dict(zip(names, sums, strict=True))
        manifest = kit.checksum((self.folder / kit.MANIFEST).read_bytes())
        if found.get(kit.MANIFEST) != manifest:
            raise self._error(f"holds the answers of another kit. Run its own {kit.RUNNER}")
        written, program = self._manifest["checksums"], self._header["program"]
        # Names are passed over where they are not ASCII, since zip programs respell them.
        for name, total in written.items():
            if found.get(name) != total and (name.isascii() or total not in found.values()):
                raise self._stale(f"its {name} was missing or changed when {program} ran it")
        for name in found.keys() - written.keys():
            if is_code(name) and Path(name).stem.isidentifier() and name.isascii():
                raise self._stale(f"{name} was added to it before {program} ran it")
        cases = self.folder / kit.CASES
        digest = hashlib.sha256(cases.read_bytes()).hexdigest() if cases.is_file() else None
        if digest != self._manifest["cases"]:
            raise self._stale(f"its {kit.CASES} is missing or changed")

    def _lacks(self, what: str) -> KitError:
        return self._stale(f"it has no {what}" + (f" in {self._name}" if self._name else ""))

    def _stale(self, reason: str) -> KitError:
        return self._error(f"does not fit: {reason}. Write a new kit and run it")

    def _error(self, problem: str) -> KitError:
        return KitError(f"The kit {self.folder} {problem}.")


def _split(data: bytes) -> Iterator[bytes]:
    """The whole records. A run that was stopped may leave part of one at the end."""
    position = 0
    while position + 8 <= len(data):
        start = position + 8
        position = start + int(struct.unpack_from("<d", data, position)[0])
        if not start < position <= len(data):
            return
        yield data[start:position]


def _text(value: Any) -> str:
    return value.strip() if isinstance(value, str) else ""
