"""Octave survives bad code, and leaves no trace."""

import gc
import os
import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from treeport import InputError
from treeport.parity import Octave, OctaveCrash, OctaveError, OctaveNotFound, OctaveTimeout
from treeport.parity.sessions.finding import find_octave

pytestmark = pytest.mark.needs_octave

BODIES = {
    "forever": "while true, end",
    "forever_printing": "while true, disp(repmat('x', 1, 999)); end",
    "reads_a_line": "y = fgetl(stdin);",
    "pauses": "pause; y = 1;",
    "leaves": "exit(3);",
    "asks": "y = input('how many? ');",
    "debugs": "keyboard; y = 1;",
    "broken": "y = (1 + ;",
    "fails": "error('mine:own', '坏了 %d', 7);",
    "silent": "",
    "shouts": "for i = 1:5000, disp(repmat('PEXPECT_PROMPT> ', 1, 64)); end; y = 5;",
    "tidies": "clear all; fclose all; cd ..; y = 5;",
    "litters": "fclose(fopen('litter', 'w')); fclose(fopen(tempname(), 'w')); y = 5;",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("code") / 'it\'s "my" 代码 $HOME; exit'
    folder.mkdir()
    for name, body in BODIES.items():
        (folder / f"{name}.m").write_text(f"function y = {name}()\n{body}\nend\n", encoding="utf-8")
    return folder


@pytest.fixture(scope="module")
def octave(folder):
    with Octave([folder]) as live:
        yield live


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    (tmp_path / "temp 临时's").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temp 临时's"))
    return tmp_path / "temp 临时's"


def has_ended(pid):
    try:
        return psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def soon(condition):
    return any(condition() or time.sleep(0.05) for _ in range(400))


@pytest.mark.parametrize(
    ("name", "kind", "words"),
    [
        ("forever", OctaveTimeout, "did not return within 0.3 s"),
        ("forever_printing", OctaveTimeout, "did not return"),
        ("reads_a_line", OctaveError, "stdin"),
        ("pauses", OctaveTimeout, "wait for input"),
        ("leaves", OctaveCrash, "called exit"),
        ("asks", OctaveError, "input waits for an answer"),
        ("debugs", OctaveError, "keyboard waits for an answer"),
        ("broken", OctaveError, "syntax error"),
        ("silent", OctaveError, "undefined"),
        ("absent", OctaveError, "'absent' not found"),
    ],
)
def test_bad_code_gives_a_clear_error_and_the_next_call_its_own_answer(octave, name, kind, words):
    octave.call("plus", 0, 0)
    with pytest.raises(kind, match=words):
        octave.call(name, timeout=0.3 if kind is OctaveTimeout else 60)
    assert [octave.call("plus", i, 1) for i in range(2)] == [1, 2]


def test_a_late_answer_never_reaches_the_next_call(octave):
    with pytest.raises(OctaveTimeout):
        octave.call("evalc", "pause(0.5)", timeout=0.2)
    assert octave.call("evalc", "pause(0.5); disp(2)") == "2\n"


@pytest.mark.parametrize("name", ["shouts", "tidies"])
def test_rude_code_still_gives_its_result(octave, name):
    assert (octave.call(name), octave.call("plus", 1, 2)) == (5, 3)


def test_an_error_keeps_its_identifier_and_place(octave):
    with pytest.raises(OctaveError, match="fails, line 2: 坏了 7") as caught:
        octave.call("fails")
    assert caught.value.identifier == "mine:own"


def test_outputs(octave):
    assert octave.call("deal", 1, "a", nargout=2) == (1, "a")
    assert octave.call("disp", 1, nargout=0) is None


def test_a_killed_octave_is_replaced(octave):
    os.kill(int(octave.call("getpid")), signal.SIGKILL)
    assert octave.call("shouts") == 5
    with pytest.raises(OctaveCrash):
        octave.call("kill", octave.call("getpid"), 9)
    assert octave.call("plus", 1, 2) == 3


def test_threads_each_get_their_own_answer(octave):
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda i: octave.call("uminus", i), range(1, 21))) == [
            -i for i in range(1, 21)
        ]


@pytest.mark.parametrize("name", ["exit;", "disp(1)", "a b", "", "f\nexit", "色", "@(x) x", None])
def test_a_name_is_never_code(octave, name):
    with pytest.raises(InputError, match="not a function name"):
        octave.call(name)


def test_an_argument_is_never_code(octave):
    pid, text = octave.call("getpid"), "'); exit; %\n\"; exit"
    assert octave.call("deal", {text: text}) == {text: text}
    assert octave.call("getpid") == pid


@pytest.mark.parametrize("ending", ["close", "garbage"])
def test_nothing_outlives_the_object(folder, temporary, ending):
    octave = Octave([folder])
    octave.call("litters")
    pids = octave.call("getpid"), octave.call("system", "exec sleep 600", False, "async")
    assert list(temporary.iterdir())
    if ending == "close":
        octave.close()
        with pytest.raises(InputError, match="closed"):
            octave.call("plus", 1, 2)
    del octave
    gc.collect()
    assert soon(lambda: all(map(has_ended, pids)))
    assert not list(temporary.iterdir())


def test_ctrl_c_is_heard_and_leaves_the_user_alone(folder, tmp_path):
    home, temporary = tmp_path / "home", tmp_path / "temporary"
    home.mkdir(), temporary.mkdir()
    files = {"octave-workspace": "a crash dump", ".octaverc": "exit(1)"}
    for name, text in files.items():
        (home / name).write_text(text)
    script = """
import logging, os, signal, sys
from treeport.parity import Octave
signal.signal(signal.SIGINT, signal.default_int_handler)
octave = Octave([sys.argv[1]])
octave.call("litters")
print(octave.call("getpid"), os.environ["TERM"], len(logging.root.handlers), flush=True)
octave.call("forever")
"""
    environment = os.environ | {"HOME": str(home), "TMPDIR": str(temporary), "TERM": "mine"}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    command = [sys.executable, "-c", script, folder]
    with subprocess.Popen(command, cwd=home, env=environment, **pipes) as child:
        try:
            pid, *settings = child.stdout.readline().split()
            time.sleep(0.3)
            child.send_signal(signal.SIGINT)
            assert "KeyboardInterrupt" in child.communicate(timeout=30)[1]
        finally:
            child.kill()
    assert settings == ["mine", "0"]
    assert has_ended(float(pid))
    assert not list(temporary.iterdir())
    assert {file.name: file.read_text() for file in home.iterdir()} == files
    assert len(list(folder.iterdir())) == len(BODIES)


def test_the_executable_may_have_any_path(tmp_path):
    link = tmp_path / "my octave's 程序"
    link.symlink_to(find_octave())
    with Octave(executable=link) as octave:
        assert octave.call("version") == octave.version


def test_a_missing_or_false_octave_is_named(temporary):
    with pytest.raises(OctaveNotFound, match=r"(?s)not found at nowhere.*apt-get"):
        Octave(executable="nowhere")
    with pytest.raises(OctaveNotFound, match="did not start as Octave"):
        Octave(executable="false")
    with pytest.raises(InputError, match="is not a folder"):
        Octave(["nowhere"])
    assert not list(temporary.iterdir())
