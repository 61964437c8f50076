import json
import os
import shutil
import subprocess
import sys

import pytest

from treeport.checks import shipped
from treeport.checks.verification import CHECKS
from treeport.parity import Octave


@pytest.fixture
def verify(tmp_path):
    def run(*arguments, **environment):
        return subprocess.run(
            [sys.executable, "-m", "treeport.cli", "verify", *map(str, arguments)],
            cwd=tmp_path,
            env=os.environ | {"TMPDIR": str(tmp_path)} | environment,
            capture_output=True,
            encoding="utf-8",
        )

    return run


def edit(file, right, wrong):
    assert right in file.read_text()
    file.write_text(file.read_text().replace(right, wrong))


@pytest.mark.needs_octave
def test_every_function_agrees_with_live_octave(verify, tmp_path):
    run = verify("--examples", 25, "--seed", 7, "--report", "report.json")
    assert run.returncode == 0, run.stdout + run.stderr
    report = json.loads((tmp_path / "report.json").read_text())
    assert (report["mode"], report["passed"]) == ("live", True)
    assert [each["function"] for each in report["functions"]] == [check.name for check in CHECKS]
    assert all(each["identical"] > each["on_purpose"] for each in report["functions"])
    assert f"GNU Octave {report['octave']}" in run.stdout
    assert "[1/" in run.stderr
    assert [file.name for file in tmp_path.iterdir()] == ["report.json"]


def test_without_octave_it_replays_and_says_so(verify):
    run = verify(OCTAVE_EXECUTABLE="no-such-octave")
    assert run.returncode == 0, run.stdout + run.stderr
    for words in ("No Octave was run", "apt-get install", "ModestAdaBoost", "No mismatch"):
        assert words in run.stdout


@pytest.mark.needs_octave
def test_a_users_changed_file_is_caught_and_reproduced(verify, tmp_path):
    folder = tmp_path / "<b>it's 我的"
    folder.mkdir()
    shutil.copy(shipped.REFERENCE / "do_learn_nu.m", folder)
    edit(folder / "do_learn_nu.m", "pos + neg(end) - neg", "pos + (neg(end) - neg)")
    run = verify("--reference", folder, "--only", "do_learn_nu", "--report", "report.html")
    assert run.returncode == 1
    assert "Mismatch in do_learn_nu" in run.stdout and "entropy" not in run.stdout
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;it&#x27;s 我的" in page and "<b>" not in page and "http" not in page
    matlab, python = sorted(tmp_path.glob("parity-failure-*/*"))
    with Octave() as octave:
        assert "out3 =" in octave.call("evalc", f"source('{matlab}')")
    assert "right_constrain" in subprocess.check_output([sys.executable, python], text=True)


@pytest.mark.needs_octave
def test_a_toolbox_folder_runs_its_own_methods(verify, tmp_path):
    folder = shutil.copytree(shipped.REFERENCE, tmp_path / "toolbox")
    plain = (folder / "calc_output.m").read_text().replace("x < tree", "x <= tree")
    for name in ("calc_output", "do_learn_nu", "get_dim_and_tr"):
        (folder / f"{name}.m").replace(folder / f"@tree_node_w/{name}.m")
    arguments = "--reference", folder, "--examples", 20, "--only", "calc_output"
    assert verify(*arguments, "--only", "do_learn_nu", "--only", "train").returncode == 0
    (folder / "@tree_node_w/calc_output.m").write_text(plain)
    assert "Mismatch in calc_output" in verify(*arguments).stdout


@pytest.mark.needs_octave
def test_a_file_that_ends_octave_is_a_mismatch(verify, tmp_path):
    (tmp_path / "entropy.m").write_text("function e = entropy(x)\nexit(0);\nend\n")
    run = verify("--reference", ".", "--only", "entropy")
    assert run.returncode == 1 and "called exit" in run.stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--reference", "nowhere"], "is not a folder"),
        (["--reference", "."], "none of the files"),
        (["--reference", ".", "--recorded"], "cannot go with"),
        (["--reference", shipped.REFERENCE], "was not found"),
        (["--only", "nothing"], "choose from entropy"),
        (["--report", "report.txt"], ".html or .json"),
    ],
)
def test_bad_set_up_exits_with_2(verify, arguments, cause):
    run = verify(*arguments, OCTAVE_EXECUTABLE="no-such-octave")
    assert run.returncode == 2 and cause in run.stderr and "Traceback" not in run.stderr
