"""Record Octave's answers, and replay them where there is no Octave.

A recording is JSON, one object a line: a header with the format's version, Octave's version and
a hash of the .m files; then calls with their answers, and generated cases by series. Inputs are
stored, because a seed gives other cases under another Hypothesis.
"""

import hashlib
import json
import os
from collections import Counter
from pathlib import Path
from typing import Any

from treeport.parity.errors import OctaveCrash, OctaveError, OctaveTimeout, RecordingError
from treeport.parity.json_values import from_json, to_json
from treeport.parity.session import Case, Folders, Session, read_folders

FORMAT, VERSION = "treeport-recording", 1

_ERRORS = {kind.__name__: kind for kind in (OctaveError, OctaveTimeout, OctaveCrash)}


def source_hash(folders: list[Path]) -> str:
    """A hash of the .m files that Octave can reach from `folders`, whatever their line ends."""
    digest = hashlib.sha256()
    for folder in folders:
        for file in sorted(_reachable_files(folder), key=Path.as_posix):
            text = file.read_bytes().replace(b"\r\n", b"\n")
            digest.update(os.fsencode(file.relative_to(folder).as_posix()))
            digest.update(hashlib.sha256(text).digest())
    return digest.hexdigest()


def _reachable_files(folder: Path) -> list[Path]:
    files = []
    for entry in folder.iterdir():
        if entry.is_dir() and (entry.name[0] in "@+" or entry.name == "private"):
            files += _reachable_files(entry)
        elif entry.suffix == ".m" and entry.is_file():
            files.append(entry)
    return files


class Recorder(Session):
    """Passes calls on to a live `octave`, and keeps them for `save`."""

    def __init__(self, octave: Session, file: str | os.PathLike[str]) -> None:
        self._octave, self.path, self.version = octave, octave.path, octave.version
        self.switch(file)

    def switch(self, file: str | os.PathLike[str]) -> None:
        """Begin an empty recording for `file`."""
        self.file = Path(file)
        self._lines: list[dict[str, Any]] = []
        self._opened: Counter[str] = Counter()

    def call(self, name: str, *args: Any, nargout: int = 1, timeout: float = 60) -> Any:
        line = _request(name, args, nargout)
        try:
            result = self._octave.call(name, *args, nargout=nargout, timeout=timeout)
        except OctaveError as error:
            message = str(error)
            for (
                folder
            ) in self.path:  # A recording is shared; where it was made is not its business.
                message = message.replace(f"{folder}{os.sep}", "")
            self._lines.append(line | {"error": [type(error).__name__, message, error.identifier]})
            raise
        self._lines.append(line | {"result": to_json(result)})
        return result

    def open_series(self, label: str) -> None:
        self._opened[label] += 1
        self._series = f"{label} #{self._opened[label]}"

    def note_case(self, case: Case) -> None:
        self._lines.append({"series": self._series, "case": to_json(list(case))})

    def save(self) -> None:
        header = {"format": FORMAT, "version": VERSION, "octave": self.version}
        header["sources"] = source_hash(self.path)
        self.file.parent.mkdir(parents=True, exist_ok=True)
        draft = self.file.with_name(f"{self.file.name}.{os.getpid()}.part")
        try:
            draft.write_text("".join(f"{_text(line)}\n" for line in [header, *self._lines]))
            draft.replace(self.file)
        finally:
            draft.unlink(missing_ok=True)


class Replayer(Session):
    """Answers calls from a recording, which must have been made from the .m files in `path`."""

    def __init__(self, file: str | os.PathLike[str], path: Folders = ()) -> None:
        self.path = read_folders(path)
        self.switch(file)

    def switch(self, file: str | os.PathLike[str]) -> None:
        """Answer from `file`, which is read when first needed."""
        self.file = Path(file)
        self._version = ""
        self._answers: dict[str, list[dict[str, Any]]] = {}
        self._cases: dict[str, list[Any]] = {}
        self._opened: Counter[str] = Counter()

    @property
    def version(self) -> str:  # type: ignore[override]
        self._load()
        return self._version

    def call(self, name: str, *args: Any, nargout: int = 1, timeout: float = 60) -> Any:
        self._load()
        answers = self._answers.get(_text(_request(name, args, nargout)))
        if not answers:
            raise self._error(
                f"has no call of {name} with these arguments. Give strategies to assert_parity, "
                "which replays the stored cases; @given makes new ones"
            )
        answer = answers.pop(0) if len(answers) > 1 else answers[0]
        if "error" in answer:
            kind, message, identifier = answer["error"]
            raise _ERRORS.get(kind, OctaveCrash)(message, identifier)
        return from_json(answer["result"])

    def open_series(self, label: str) -> list[Case]:
        self._load()
        self._opened[label] += 1
        cases = self._cases.get(f"{label} #{self._opened[label]}")
        if not cases:
            raise self._error(f"has no cases for {label}")
        return [tuple(from_json(case)) for case in cases]

    def _load(self) -> None:
        if self._version:
            return
        if not self.file.exists():
            raise self._error("is missing")
        try:
            header, *lines = map(json.loads, self.file.read_text().splitlines())
            if header["format"] != FORMAT:
                raise ValueError(f"its format is {header['format']!r}")
            if header["version"] > VERSION:
                raise ValueError(f"format version {header['version']} needs a newer treeport")
            for line in lines:
                if "series" in line:
                    self._cases.setdefault(line["series"], []).append(line["case"])
                else:
                    request = _text({key: line[key] for key in ("call", "args", "nargout")})
                    self._answers.setdefault(request, []).append(line)
            sources, version = header["sources"], header["octave"]
        except (ValueError, KeyError, TypeError) as error:
            raise self._error(f"cannot be read: {error}") from None
        if sources != source_hash(self.path):
            raise self._error("is stale: the .m files have changed since it was made")
        self._version = version

    def _error(self, problem: str) -> RecordingError:
        return RecordingError(
            f"The recording {self.file} {problem}. Record it where Octave is installed "
            "(for a test: pytest --octave=record)."
        )


def _request(name: str, args: Case, nargout: int) -> dict[str, Any]:
    return {"call": name, "args": to_json(list(args), -1), "nargout": nargout}


def _text(line: dict[str, Any]) -> str:
    return json.dumps(line, separators=(",", ":"), allow_nan=False)
