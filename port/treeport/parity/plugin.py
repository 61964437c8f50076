"""The pytest plugin. It imports nothing heavy until a test asks for `octave`."""

import hashlib
import re
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any

import pytest

MODES = ("live", "record", "replay")

_RECORDING = pytest.StashKey[Any]()  # the Recorder or Replayer
_CURRENT_TEST = pytest.StashKey[pytest.Item]()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("treeport").addoption(
        "--octave",
        choices=MODES,
        help="live: call Octave; record: also save its answers; replay: use the saved answers",
    )
    parser.addini("octave_mode", "the default for --octave", default="live")
    parser.addini("octave_path", "folders of .m files, from this file's folder", type="paths")
    parser.addini("octave_executable", "the Octave program to run")


@pytest.fixture(scope="session")
def octave(pytestconfig: pytest.Config) -> Iterator[Any]:
    """An Octave with `octave_path` on its path, or its recorded answers."""
    from treeport import parity

    mode = pytestconfig.getoption("--octave") or pytestconfig.getini("octave_mode")
    if mode not in MODES:
        pytest.fail(f"octave_mode must be one of {', '.join(MODES)}, not {mode!r}", pytrace=False)
    path, file = pytestconfig.getini("octave_path"), _file_of(pytestconfig.stash[_CURRENT_TEST])
    if mode == "replay":
        yield pytestconfig.stash.setdefault(_RECORDING, parity.Replayer(file, path))
        return
    try:
        live = parity.Octave(path, pytestconfig.getini("octave_executable") or None)
    except parity.OctaveNotFound as error:
        advice = "Or use recorded answers: pytest --octave=replay"
        raise pytest.fail.Exception(f"{error}\n{advice}", pytrace=False) from None
    with live:
        if mode == "record":
            yield pytestconfig.stash.setdefault(_RECORDING, parity.Recorder(live, file))
        else:
            yield live


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item: pytest.Item) -> None:
    item.config.stash[_CURRENT_TEST] = item
    if _RECORDING in item.config.stash:
        item.config.stash[_RECORDING].switch(_file_of(item))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, Any, Any]:
    result = yield  # A failing test raises here, and keeps its old recording.
    recording: Any = item.config.stash.get(_RECORDING, None)
    if hasattr(recording, "save") and "octave" in getattr(item, "fixturenames", ()):
        recording.save()
    return result


def _file_of(item: pytest.Item) -> Path:
    """One file a test, so that xdist's workers never share one."""
    test = item.nodeid.partition("::")[2]
    name = re.sub(r"[^a-z0-9_]+", "-", test.lower())[:80].strip("-")
    if name != test:
        name += "-" + hashlib.sha256(test.encode()).hexdigest()[:8]
    return item.path.parent / "recordings" / item.path.stem / f"{name}.jsonl"
