"""A kit is written, run in Octave in MATLAB's place, and read."""

import json
import shutil

import numpy as np
import pytest
from scipy.sparse import csc_array

from treeport.errors import InputError
from treeport.parity import (
    MatlabObject,
    Octave,
    OctaveError,
    OctaveTimeout,
    ParityError,
    Recorder,
    RecordingError,
    Replayer,
    UnsupportedValue,
    assert_parity,
    compare,
)
from treeport.parity.errors import AnswerPending
from treeport.parity.kit import KitAnswers, KitError, KitWriter
from treeport.parity.sessions.session import Request
from treeport.parity.strategies import sizes, vectors

pytestmark = pytest.mark.needs_octave

TWICE = "function y = twice(x)\ny = helper(x);\nend\n"
HELPER = "function y = helper(x)\ny = 2 * x;\nend\n"


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def check(session, port=lambda x: 2 * x):
    return assert_parity(session, "twice", port, vectors(sizes()), examples=10)


def write_kit(folder, code):
    writer = KitWriter(code)
    assert check(writer).compared == 0
    assert writer.save(folder) == 10
    return folder


@pytest.fixture(scope="module")
def finished(tmp_path_factory, run_kit):
    home = tmp_path_factory.mktemp("finished")
    code = write(home / "code", {"twice.m": TWICE, "private/helper.m": HELPER, "diary.txt": "x"})
    away = shutil.move(write_kit(home / "kit", code), home / "another [computer] é")
    assert "Finished all 10 calls" in run_kit(away).stdout
    shutil.move(away, home / "kit")
    return home


@pytest.fixture
def home(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "moved")


def test_a_right_port_passes_and_a_wrong_one_fails(home):
    assert check(KitAnswers(home / "kit", home / "code")).compared == 10
    with pytest.raises(ParityError, match="differs from twice in Octave"):
        check(KitAnswers(home / "kit", home / "code"), lambda x: 2 * x + 1)


def test_last_bits_are_told_from_a_real_difference(home, run_kit):
    def rounded(x):
        return np.where(x == 0, 2 * x, np.nextafter(2 * x, np.inf))

    with pytest.raises(ParityError, match="1 ULP apart"):  # Octave's arithmetic is ours.
        check(KitAnswers(home / "kit", home / "code"), rounded)
    run_kit(home / "kit", as_matlab=True)
    assert check(KitAnswers(home / "kit", home / "code"), rounded).rounded > 0
    with pytest.raises(ParityError, match="in MATLAB"):
        check(KitAnswers(home / "kit", home / "code"), lambda x: 2 * x + 1e-9)


def test_answers_become_a_stamped_recording(home, run_kit):
    run_kit(home / "kit", as_matlab=True)
    answers = KitAnswers(home / "kit", home / "code")
    check(recorder := Recorder(answers, home / "twice.jsonl"))
    recorder.save()
    replayer = Replayer(home / "twice.jsonl", home / "code")
    assert (replayer.program, replayer.version) == ("MATLAB", answers.version)
    assert set(replayer.maths) == {"exp", "log", "log2"}
    assert check(replayer).compared == 10


def test_the_kit_holds_no_unrelated_file_and_no_path_of_this_computer(finished):
    files = [file for file in (finished / "kit").rglob("*") if file.is_file()]
    assert "diary.txt" not in {file.name for file in files}
    assert not any(str(finished).encode() in file.read_bytes() for file in files)


def test_a_kit_that_was_not_run(home):
    (home / "kit/answers.bin").unlink()
    with pytest.raises(KitError, match="no answers yet"):
        KitAnswers(home / "kit", home / "code")


def test_answers_that_are_cut_short_or_damaged(home):
    file = home / "kit/answers.bin"
    whole = file.read_bytes()
    flipped = (whole[:at] + bytes([whole[at] ^ 64]) + whole[at + 1 :] for at in (-2000, -3300))
    cut = (whole[:length] for length in (0, 5, 1000, *range(-4000, 0, 97)))
    endless = np.array(np.inf).tobytes() + whole[8:]
    for data in (*flipped, *cut, whole * 2, endless):
        file.write_bytes(data)
        with pytest.raises(KitError, match=r"damaged|in part|not run to its end"):
            KitAnswers(home / "kit", home / "code")


def test_a_run_that_stops_names_the_call(tmp_path, run_kit):
    code = write(tmp_path / "code", {"twice.m": "function y = twice(x)\nexit(0);\n"})
    run_kit(write_kit(tmp_path / "kit", code))
    with pytest.raises(KitError, match="stopped at call 1 of 10, of twice"):
        KitAnswers(tmp_path / "kit", code)


def test_the_answers_of_other_cases(home):
    writer = KitWriter(home / "code")
    assert_parity(writer, "twice", abs, vectors(sizes()), examples=10, seed=1)
    writer.save(home / "other")
    shutil.copy(home / "kit/answers.bin", home / "other")
    with pytest.raises(KitError, match="answers of another kit"):
        KitAnswers(home / "other", home / "code")
    with pytest.raises(KitError, match="no call of twice with these arguments"):
        assert_parity(KitAnswers(home / "kit", home / "code"), "twice", abs, 12345.0)


@pytest.mark.parametrize("name", ["twice.m", "private/helper.m", "new.m"])
def test_the_users_files_changed(home, name):
    write(home / "code", {name: "% edited\n"})
    with pytest.raises(KitError, match=r"other \.m files"):
        KitAnswers(home / "kit", home / "code")


@pytest.mark.parametrize("name", ["private/helper.m", "mtimes.m"])
def test_the_kits_files_changed_while_it_was_away(home, run_kit, name):
    away = shutil.copytree(home / "kit", home / "away")
    write(away / "code/1/code", {name: HELPER.replace("2", "3")})
    run_kit(away)
    shutil.copy(away / "answers.bin", home / "kit")
    with pytest.raises(KitError, match=name):
        KitAnswers(home / "kit", home / "code")


def test_other_line_ends_do_no_harm(home, run_kit):
    for file in (home / "kit").rglob("*.m"):
        file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    run_kit(home / "kit")
    assert check(KitAnswers(home / "kit", home / "code")).compared == 10


def test_a_toolbox_on_the_path_gives_way_but_its_method_is_refused(home, run_kit):
    other = "function y = twice(x)\ny = 7;\nend\n"
    toolbox = write(home / "toolbox", {"twice.m": other})
    run_kit(home / "kit", f"addpath('{toolbox}')")
    assert check(KitAnswers(home / "kit", home / "code")).compared == 10
    write(toolbox, {"@double/twice.m": other})
    assert (
        "would not run the file in this kit"
        in run_kit(home / "kit", f"addpath('{toolbox}')").stderr
    )
    with pytest.raises(KitError, match=r"found @double/twice\.m"):
        KitAnswers(home / "kit", home / "code")


def test_code_that_puts_another_copy_first(tmp_path, run_kit):
    other = write(tmp_path / "other", {"helper.m": HELPER})
    twice = TWICE.replace("y = helper", f"addpath('{other}'); y = helper")
    code = write(tmp_path / "code", {"twice.m": twice, "helper.m": HELPER})
    run_kit(write_kit(tmp_path / "kit", code))
    with pytest.raises(KitError, match="no answers of your code: for helper"):
        KitAnswers(tmp_path / "kit", code)


def test_a_file_off_the_path_is_not_left_to_matlabs_own_function(tmp_path):
    code = write(tmp_path / "code", {"lib/twice.m": TWICE})
    with pytest.raises(InputError, match="must be on the path"):
        write_kit(tmp_path / "kit", code)


def test_values_state_data_and_errors(tmp_path, run_kit):
    files = {
        "same.m": "function x = same(x)\nfclose('all');\nend\n",
        "count.m": "function y = count()\npersistent n\nglobal G\nn = [n 1]; G = G + 1;\n"
        "y = [numel(n), G, rand(), load('table.txt'), +shapes.one(), lib()];\nend\n",
        "refuse.m": "function y = refuse()\nerror('my:id', 'no %s', '色泽');\nend\n",
        "lacks.m": "function y = lacks()\ny = toolbox_function();\nend\n",
        "+shapes/one.m": "function y = one()\ny = 1;\nend\n",
        "@box/box.m": "function b = box()\nb = class(struct('w', 1), 'box');\nend\n",
        "start.m": "global G\nG = 10;\naddpath('lib');\n",
        "lib/lib.m": "function y = lib()\ny = 5;\nend\n",
        "table.txt": "42\n",
    }
    code = write(tmp_path / "code", files)
    values = [-0.0, "色泽", np.int64(2**62 + 1), csc_array(np.eye(2)), {"a": [True, 1j]}]
    values += [np.zeros((0, 3)), MatlabObject("box", {"w": 3.0}), np.arange(2e4)[None]]
    requests = [Request("same", (value,), clean=True) for value in values]
    requests += [Request("count", (), clean=True, seed=seed) for seed in (1, 2)]
    requests += [Request("refuse", ()), Request("lacks", ())]
    writer = KitWriter(code, setup=code / "start.m")
    for request in requests:
        with pytest.raises(AnswerPending):
            writer.answer(request)
    writer.save(tmp_path / "kit")
    result = run_kit(
        tmp_path / "kit",
        "global G; G = 3; before = {path, pwd}",
        "global G; printf('kept %d %d', G, isequal(before, {path, pwd}))",
    )
    assert result.stdout.endswith("kept 3 1"), result.stderr

    answers = KitAnswers(tmp_path / "kit", code, setup=code / "start.m")
    counts = [np.array([[1, 11, np.random.RandomState(s).rand(), 42, 1, 5]]) for s in (1, 2)]
    assert compare([*values, *counts], list(map(answers.answer, requests[:-2]))) == []
    with pytest.raises(OctaveError, match="no 色泽") as caught:
        answers.call("refuse")
    assert caught.value.identifier == "my:id"
    with pytest.raises(OctaveError, match="toolbox_function") as lacking:
        answers.call("lacks")
    assert lacking.value.could_not_run and not caught.value.could_not_run

    recorder = Recorder(answers, tmp_path / "count.jsonl")
    recorder.answer(requests[0])
    recorder.save()
    write(code, {"table.txt": "43\n"})
    with pytest.raises(KitError, match=r"table\.txt has changed"):
        KitAnswers(tmp_path / "kit", code, setup=code / "start.m")
    with pytest.raises(RecordingError, match=r"table\.txt has changed"):
        Replayer(tmp_path / "count.jsonl", code, setup=code / "start.m").answer(requests[0])


def test_text_that_matlab_would_change_is_refused(tmp_path, run_kit):
    writer = KitWriter()
    for text in ("色泽", "a\udcc8"):
        writer.collect(Request("char", (text,)))
    writer.save(tmp_path)
    run_kit(tmp_path, as_matlab=True)
    assert KitAnswers(tmp_path).call("char", "色泽") == "色泽"
    with pytest.raises(UnsupportedValue, match="no MATLAB twin"):
        KitAnswers(tmp_path).call("char", "a\udcc8")


def test_the_folders_of_one_class_are_merged(tmp_path):
    first = write(tmp_path / "first", {"@box/box.m": "% first", "@box/area.m": "% first"})
    second = write(tmp_path / "second", {"@box/area.m": "% second", "@box/lent.m": "% second"})
    writer = KitWriter([first, second])
    writer.collect(Request("box", ()))
    writer.save(tmp_path / "kit")
    (merged,) = (tmp_path / "kit/code").rglob("@box")
    texts = {file.name: file.read_text() for file in merged.iterdir()}
    assert texts == {"box.m": "% first", "area.m": "% first", "lent.m": "% second"}


def test_a_case_that_hangs_the_stand_in_is_left_out(tmp_path):
    code = write(tmp_path / "code", {"slow.m": "function x = slow(x)\nwhile x, end\nend\n"})
    with Octave(code) as octave:
        writer = KitWriter(code, stand_in=octave)
        writer.open_series("slow")
        writer.note_case((0.0,))
        assert writer.call("slow", 0.0) == 0
        writer.note_case((1.0,))
        with pytest.raises(OctaveTimeout):
            writer.call("slow", 1.0, timeout=0.2)
    assert writer.save(tmp_path / "kit") == 1
    manifest = json.loads((tmp_path / "kit/treeport-kit.json").read_text())
    assert manifest["parts"][""]["series"] == [["slow", [[0]]]]


def test_writing_a_kit_loses_nothing(home):
    for folder, problem in (("kit", "with answers"), ("code", "holds your code"), ("", "empty")):
        with pytest.raises(InputError, match=problem):
            write_kit(home / folder, home / "code")
    (home / "kit/answers.bin").unlink()
    write_kit(home / "kit", home / "code")
    write(home / "kit", {"notes.txt": "mine"})
    with pytest.raises(InputError, match=r"notes\.txt was added"):
        write_kit(home / "kit", home / "code")


TESTS = """
from treeport.parity import assert_parity
from treeport.parity.strategies import sizes, vectors
import port

def test_generated(octave):
    assert_parity(octave, "twice", port.twice, 3.0, coverage=1)
    assert assert_parity(octave, "twice", port.twice, vectors(sizes()), examples=5).compared == 5

def test_chained(octave):
    assert octave.call("twice", octave.call("twice", 1.0)) == 4

def test_other():
    assert port.twice(0) == 0
"""


def test_a_users_own_suite(pytester, run_kit, monkeypatch):
    write(pytester.path / "matlab", {"twice.m": TWICE, "helper.m": HELPER})
    pytester.makefile(".ini", pytest="[pytest]\noctave_path = matlab\npythonpath = .")
    pytester.makepyfile(test_twice=TESTS, port="def twice(x): return 3 * x")
    monkeypatch.setenv("TMPDIR", str(pytester.path))
    run = pytester.runpytest
    result = run("--treeport-kit=kit")
    result.assert_outcomes(skipped=2, passed=1)
    assert "Wrote 8 calls" in result.stdout.str()
    assert run("--treeport-answers=kit").ret == pytest.ExitCode.USAGE_ERROR

    run_kit(pytester.path / "kit")
    monkeypatch.setenv("OCTAVE_EXECUTABLE", "no-such-octave")
    run("--treeport-answers=kit").assert_outcomes(failed=1, passed=2)
    pytester.makepyfile(port="def twice(value): return 2 * value")
    run("--treeport-answers=kit", "--octave=record").assert_outcomes(passed=3)
    shutil.rmtree(pytester.path / "kit")
    run("--octave=replay").assert_outcomes(passed=3)
