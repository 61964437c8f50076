"""`compare` changes no file, and the port finds the files as the MATLAB code did.

`project.compare` checks after each run that the folder is as it was.
"""

import shutil
import tempfile
from pathlib import Path
from types import SimpleNamespace

import pytest

from treeport.parity import Octave
from treeport.parity.capturing import landlock
from treeport.parity.sessions.engine import Engine

pytestmark = pytest.mark.needs_octave

TWICE, PORT = "function y = f(x)\ny = 2 * x;\n", "def f(x): return 2 * x"
needs_landlock = pytest.mark.skipif(not landlock.version(), reason="this system has no Landlock")


@pytest.fixture
def without_landlock(monkeypatch):
    monkeypatch.setattr(landlock, "version", lambda: 0)


@pytest.mark.parametrize("name", ["write_by_handle", "path_reset"])
def test_the_stand_ins_alone_keep_files_safe(project, without_landlock, name):
    project.sample(name, 0)


@needs_landlock
def test_the_system_stops_what_passes_the_stand_ins(project):
    project.write({"a.txt": "a", "b.txt": "b"})
    script = "f(1); builtin('fopen', 'a.txt', 'w'); [~] = builtin('unlink', 'b.txt');"
    script += "[~, ~] = builtin('system', 'echo new > a.txt; touch c.txt');"
    port = "import io\ndef f(x): io.FileIO('a.txt', 'w'); return 2 * x"
    said = project.check(TWICE, script, port, 2)
    assert "builtin('fopen')" in said and "--allow-writes" in said
    assert "the port could not run: PermissionError" in said


def test_another_program_is_stopped_unless_it_is_allowed(project, without_landlock, tmp_path):
    made = tmp_path / "made.txt"
    script = f"f(1);\ntry, unix('echo 1 > \"{made}\"'); end"
    said = project.check(TWICE, script, PORT, 2)
    assert "unix could change your files; allow it with --allow-writes (demo.m:2)" in said
    assert not made.exists()


def test_what_is_allowed_reaches_real_files(project, tmp_path):
    made = tmp_path / "made.txt"
    project.check(TWICE, f"f(1); system('echo 1 > \"{made}\"');", PORT, 0, "--allow-writes")
    assert made.exists()


def test_a_report_replaces_no_input_and_a_kit_takes_no_file_from_a_comment(project):
    assert "config.json" in project.sample("report_and_kit", 2, "--report config.json --kit K")
    (project.folder / "old.json").write_text('{"format": "treeport-compare-report"}')
    project.write({"r/f.jsonl": "mine"})
    assert "f.jsonl exists" in project.sample("report_and_kit", 2, "--report old.json --record r")
    project.sample("report_and_kit", 0, "--kit K")
    names = {file.name for file in (project.folder / "K").rglob("*")}
    assert "f.m" in names and "private.csv" not in names


def test_a_script_lists_the_file_that_it_wrote(project):
    assert "in1 = -1.0" in project.sample("lists_own_file", 1)


@pytest.mark.parametrize(("start", "file"), [("diary log.txt", "log.txt"), ("diary", "diary")])
def test_a_script_finds_its_diary(project, without_landlock, start, file):
    project.write({"log.txt": "old"})
    script = (
        f"{start}\ndisp('new'); diary off\nf(1); if strfind(fileread('{file}'), 'new'), f(2); end"
    )
    project.check(TWICE, script, "def f(x): return 2", 1)


@pytest.mark.skipif(not Path("/dev/shm").is_dir(), reason="this system has no /dev/shm")
def test_a_file_in_shared_memory_is_no_device(project):
    with tempfile.NamedTemporaryFile(dir="/dev/shm") as mine:
        port = f"def f(x):\n    np.savetxt({mine.name!r}, [x])\n    return 2 * x"
        project.check(TWICE, "f(1);", port, 0)
        assert mine.read() == b""


def test_a_full_temporary_folder_is_named(project, monkeypatch):
    with monkeypatch.context() as full:
        full.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=0))
        assert "the temporary folder is full" in project.check(TWICE, "f(1);", PORT, 2)
    with Octave() as octave:
        collect = Engine.collect
        for end in (0, -8):
            monkeypatch.setattr(Engine, "collect", lambda *args, end=end: collect(*args)[:end])
            with pytest.raises(OSError, match="the temporary folder is full"):
                octave.call("ones", 9)
    assert not any((project.folder.parent / "temporary").iterdir())


USING_FILES = """\
import gzip, os, pathlib, shutil, tempfile
def f(x):
    shutil.rmtree("old")
    os.makedirs("old/new")
    pathlib.Path("old/new/c.txt").write_text("x")
    assert [file.name for file in pathlib.Path("old").rglob("*.txt")] == ["c.txt"]
    with tempfile.TemporaryDirectory() as folder, gzip.open("x.gz", "wb"):
        np.save(f"{folder}/x", x)
    np.savetxt("draft.txt", [2 * x])
    os.replace("draft.txt", "kept.txt")
    return float(np.loadtxt("kept.txt"))
"""


def test_a_port_has_private_copies_too(project, without_landlock):
    project.write({"old/k.txt": "1", "kept.txt": "1"})
    project.check(TWICE, "f(1); f(2);", USING_FILES, 0)


def test_a_kit_has_each_calls_files_and_only_the_size_of_a_listed_one(project, run_kit):
    project.write({"g.txt": "2", "v/q.dat": "secret"})
    function = "function y = f(x)\ny = x * load('../g.txt') + numel(dir('*.dat'));"
    script = "mkdir w; cd w; csvwrite('a.dat', 1); f(1); delete a.dat;"
    script += "csvwrite('../g.txt', 5); f(2); cd ../v; f(3);"
    port = "import glob\ndef f(x): return x * np.loadtxt('../g.txt') + len(glob.glob('*.dat'))"
    project.check(function, script, port, 0, "--kit kit --vary 3")
    assert b"secret" not in (project.folder / "kit/cases.bin").read_bytes()
    run_kit(project.folder / "kit", as_matlab=True)
    project.compare("f.m port:f --answers kit", 0)


def test_no_kit_is_written_if_matlab_could_not_find_a_file(project):
    script = "name = fullfile(pwd, 'a.txt'); csvwrite(name, 4); f(name);"
    said = project.check("function y = f(x)\ny = load(x);", script, "f = len", 2, "--kit kit")
    assert "no kit was written" in said and not (project.folder / "kit").exists()
