"""`verify` on treeport's own reference: live, replayed, and on another maths library."""

import os
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest
from numpy.random import RandomState

from treeport.checks import shipped, verification
from treeport.checks.verification import CHECKS

BOOSTERS = ["RealAdaBoost", "GentleAdaBoost", "ModestAdaBoost"]
WITHOUT_STANDING_CASES = """
from treeport.checks.running import CheckRun
from treeport.cli import main
CheckRun._run_standing_cases = lambda *_: None
main()
"""


def in_a_process(folder, *arguments, start=("-m", "treeport.cli"), **environment):
    return subprocess.run(
        [sys.executable, *start, "verify", *map(str, arguments)],
        cwd=folder,
        env=os.environ | {"TMPDIR": str(folder)} | environment,
        capture_output=True,
        encoding="utf-8",
    )


@pytest.mark.all_goldens
@pytest.mark.standing_cases
@pytest.mark.needs_octave
def test_every_function_agrees_with_live_octave(verify, tmp_path):
    run = verify("--seed", 7, examples=25)
    assert run.status == 0, run.out + run.err
    assert run.having("agrees") == set(CHECKS) and run.report["mode"] == "live"
    assert all(each["identical"] > 0 == each["rounding"] for each in run.functions.values())
    assert run.functions["train"]["file"] == "@tree_node_w/train.m"
    assert f"GNU Octave {run.report['octave']}" in run.out and "checking train" in run.err
    coverage = run.report["coverage"]
    assert coverage["share"] > 0.95 and "Could not be measured" not in coverage["summary"]
    assert all(line["reason"] for line in coverage["missed"]), coverage
    assert [file.name for file in tmp_path.iterdir()] == ["report.json"]


@pytest.mark.needs_octave
def test_several_octaves_give_the_same_counts(verify, monkeypatch):
    monkeypatch.setattr(verification, "_EXAMPLES_IN_A_SHARE", 15)
    alone, shared = (
        verify("--jobs", jobs, only=["tree_node_w", "get_dim_and_tr"], examples=45)
        for jobs in (1, 2)
    )
    assert shared.status == 0 and shared.report == alone.report
    assert alone.functions["get_dim_and_tr"]["cases"] > 30
    assert alone.functions["tree_node_w"]["cases"] <= 20  # There are no more distinct ones.


@pytest.mark.parametrize("name", BOOSTERS)
@pytest.mark.parametrize("seed", [0, 1, 2])
def test_each_booster_meets_a_long_and_a_large_unseparable_case(name, seed):
    def is_unseparable(data, labels):
        return len(set(map(tuple, data.T))) < len(set(zip(*data, *labels, strict=True)))

    cases = [c for c in CHECKS[name].standing_cases(RandomState(seed)) if is_unseparable(*c[2:4])]
    assert max(case[4].sum() for case in cases) >= 100
    assert max(case[3].size for case in cases) >= 1000


@pytest.mark.all_goldens
@pytest.mark.standing_cases
def test_without_any_octave_it_replays_and_says_so(verify, monkeypatch):
    monkeypatch.delenv("OCTAVE_EXECUTABLE", raising=False)
    monkeypatch.setattr(shutil, "which", lambda *_, **__: None)
    run = verify()
    assert run.status == 0 and run.having("agrees") == set(CHECKS), run.out + run.err
    assert "No Octave was run" in run.out and "apt-get install" in run.out
    rows = {row["row"] for each in run.functions.values() for row in each["rows"]}
    assert rows >= {1, 3, 4, 5, 6, 7, 8, 9, 13, 15, 16}


@pytest.mark.parametrize("program", ["no-such-octave", shutil.which("false")])
def test_a_chosen_octave_that_does_not_run_is_no_reason_to_replay(verify, monkeypatch, program):
    monkeypatch.setenv("OCTAVE_EXECUTABLE", program)
    run = verify()
    assert run.status == 2 and program in run.err and "No mismatch" not in run.out


def test_a_replay_catches_a_wrong_port(verify, monkeypatch):
    wrong = replace(CHECKS["get_dim_and_tr"], port=lambda node: "garbage")
    monkeypatch.setitem(CHECKS, "get_dim_and_tr", wrong)
    assert verify("--recorded", only=["get_dim_and_tr"]).status == 1


def test_a_check_that_compared_no_value_is_no_pass(verify, monkeypatch):
    monkeypatch.setattr("treeport.checks.running.find_failure", lambda *_: None)
    run = verify("--recorded", only=["tree_node_w"])
    assert run.status == 2 and "no case gave values" in run.out and "No mismatch" not in run.out


def test_a_fault_of_treeports_own_is_no_mismatch(verify, monkeypatch):
    monkeypatch.setattr("treeport.checks.running.find_failure", lambda *_: 1 / 0)
    run = verify("--recorded", only=["tree_node_w"])
    assert run.status == 2 and "ZeroDivisionError" in run.err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--reference", "nowhere"], "is not a folder"),
        (["--reference", ".", "--recorded"], "cannot go with"),
        (["--reference", shipped.REFERENCE], "was not found"),
        (["--only", "nothing"], "choose from entropy"),
        (["--report", "report.txt"], ".html or .json"),
    ],
)
def test_bad_set_up_exits_with_2(verify, monkeypatch, arguments, cause):
    monkeypatch.setenv("OCTAVE_EXECUTABLE", "no-such-octave")
    run = verify(*arguments)
    assert run.status == 2 and cause in run.err and "Traceback" not in run.err


def test_a_replay_on_another_maths_library_says_so(other_maths, tmp_path):
    run = in_a_process(tmp_path, "--recorded", **other_maths)
    assert run.returncode == 0, run.stdout + run.stderr
    assert "exp, log, log2 differ here" in run.stdout and "differing by rounding" in run.stdout


@pytest.mark.needs_octave
def test_a_live_run_on_another_maths_library_is_not_held_to_the_goldens_bits(other_maths, tmp_path):
    options = "--only", "RealAdaBoost", "--examples", 3
    run = in_a_process(tmp_path, *options, start=("-c", WITHOUT_STANDING_CASES), **other_maths)
    assert run.returncode == 0 and "differing by rounding" not in run.stdout, run.stdout
