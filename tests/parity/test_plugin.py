"""A user's project, tested live, recorded and replayed."""

import subprocess
import sys

import pytest

TESTS = """
import pytest
from treeport.parity import assert_parity
from treeport.parity.strategies import matrices, sizes

@pytest.mark.parametrize("offset", [1, 2.5])
def test_generated(octave, offset):
    assert_parity(octave, "twice", lambda x, b: 2 * x + b, matrices(sizes(), 2), offset, examples=9)

def test_one_call(octave):
    assert octave.call("twice", 1, 1) == 3

def test_unrelated():
    assert True
"""


@pytest.fixture(autouse=True)
def quick_start(pytester, monkeypatch):
    """pytest would otherwise rewrite the asserts of all of Hypothesis in each run."""
    monkeypatch.setenv("PYTEST_ADDOPTS", "--assert=plain")


@pytest.fixture
def project(pytester):
    pytester.makeini("[pytest]\noctave_path = matlab")
    pytester.makefile(".m", **{"matlab/twice": "function y = twice(x, b)\ny = 2 * x + b;\nend"})
    pytester.makepyfile(test_port=TESTS)
    return pytester


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


@pytest.mark.needs_octave
def test_record_then_replay_without_octave(project, monkeypatch):
    def replay(**outcomes):
        result = project.runpytest("--octave=replay")
        result.assert_outcomes(**outcomes)
        return result.stdout.str()

    project.runpytest().assert_outcomes(passed=4)
    assert "is missing" in replay(passed=1, failed=3)
    project.runpytest_subprocess("--octave=record", "-n", "2").assert_outcomes(passed=4)
    recordings = list(project.path.glob("recordings/test_port/*"))
    assert len(recordings) == 3 and str(project.path) not in recordings[0].read_text()

    monkeypatch.setenv("OCTAVE_EXECUTABLE", "no-such-octave")
    project.runpytest("--octave=replay", "-n", "2").assert_outcomes(passed=4)
    edit(project.path / "test_port.py", "2 * x + b,", "2 * x + b * (x < 1),")
    edit(project.path / "test_port.py", "1, 1) == 3", "1, 2) == 4")
    output = replay(passed=1, failed=3)
    assert "The port differs from twice" in output and "has no call of twice" in output
    edit(project.path / "matlab/twice.m", "2 * x", "x + x")
    assert "is stale" in replay(passed=1, failed=3)


def test_live_without_octave_fails_and_says_what_to_do(project, monkeypatch):
    monkeypatch.setenv("OCTAVE_EXECUTABLE", "no-such-octave")
    result = project.runpytest()
    result.assert_outcomes(passed=1, errors=3)
    assert "--octave=replay" in result.stdout.str()


@pytest.mark.needs_octave
def test_every_setting_reaches_octave_and_the_summary_is_printed(pytester):
    pytester.makeini(
        "[pytest]\noctave_path = 'my code'\noctave_subfolders = true\noctave_encoding = gbk\n"
        "octave_setup = start.m\noctave_mode = record"
    )
    code = "function y = f(x)\nglobal K\n"
    code += "if x > 0\n  y = '红';\nelseif x < 0\n  y = K;\nelse\n  y = 0;\nend\n"
    (pytester.mkdir("my code") / "inner").mkdir()
    (pytester.path / "my code/inner/f.m").write_text(code, encoding="gbk")
    pytester.makefile(".m", start="global K; K = 7;")
    pytester.makepyfile(
        """
        import pytest
        from treeport.parity import assert_parity

        @pytest.mark.parametrize(("x", "y"), [(1, "红"), (-1, 7)])
        def test_f(octave, x, y):
            assert_parity(octave, "f", lambda x: y, x)
        """
    )
    for options in ([], ["--octave", "replay"]):
        result = pytester.runpytest(*options)
        result.assert_outcomes(passed=2)
        result.stdout.fnmatch_lines(["f: 2 cases, values compared in 2*", "*Never ran: f.m:8."])
    result = pytester.runpytest("--octave=live", "-o", "octave_packages=absent")
    result.stdout.fnmatch_lines(["*package absent is not installed*"])


@pytest.mark.parametrize("folder", [".", "deep/down"])
def test_a_project_keeps_its_own_octave_option(pytester, folder):
    conftest = "def pytest_addoption(parser):\n    parser.addoption('--octave', default='4')"
    wanted = "5" if folder == "." else "4"  # pytest finds a deep conftest.py too late for options.
    test = (
        f"def test_it(pytestconfig):\n    assert pytestconfig.getoption('--octave') == '{wanted}'"
    )
    pytester.makepyfile(**{f"{folder}/conftest": conftest, f"{folder}/test_music": test})
    pytester.runpytest(*["--octave=5"] * (folder == ".")).assert_outcomes(passed=1)


def test_the_plugin_loads_where_hooks_have_only_the_options_of_pluggy_1_0():
    script = """
import pytest
new = pytest.hookimpl
def old(function=None, hookwrapper=False, optionalhook=False, tryfirst=False, trylast=False):
    return new(function, hookwrapper, optionalhook, tryfirst, trylast)
pytest.hookimpl = old
del pytest.StashKey, pytest.Parser, pytest.Config
import treeport.parity.plugin
"""
    subprocess.run([sys.executable, "-c", script], check=True)
