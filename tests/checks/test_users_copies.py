"""`verify --reference`: the verdict is about the code that the user named."""

import shutil
import subprocess
import sys

import pytest

from treeport.checks import shipped
from treeport.parity import Octave

pytestmark = pytest.mark.needs_octave

NODES = {"tree_node_w", "calc_output", "get_dim_and_tr", "do_learn_nu", "faithful.do_learn_nu"}
FOLDS = {"crossvalidation", "Initialize", "GetFold", "CatFold"}
BOOSTERS = {"RealAdaBoost", "GentleAdaBoost", "ModestAdaBoost"}
TOOLBOX = NODES | FOLDS | BOOSTERS | {"train", "Classify", "TranslateToC"}


@pytest.fixture
def folder(tmp_path):
    made = tmp_path / "mine"
    made.mkdir()
    return made


@pytest.mark.standing_cases(*FOLDS)
def test_version_03_passes(verify, toolbox):
    run = verify("--reference", toolbox())
    assert run.status == 0 and run.having("agrees") == TOOLBOX, run.out
    assert not any(each["borrowed"] for each in run.functions.values())
    assert "@crossvalidation/GetFold.m" in run.out and "row 15" in run.out and "row 16" in run.out
    assert "entropy" in run.report["absent"] and "Not checked" in run.out


def test_version_02_gets_a_full_table_that_names_its_differences(verify, toolbox):
    run = verify("--reference", toolbox("0.2"))
    differing = {"get_dim_and_tr", "Initialize", "ModestAdaBoost"}
    assert run.status == 1 and run.having("mismatch") == differing, run.out
    assert run.having("agrees") == TOOLBOX - differing - {"TranslateToC"}
    assert all("as version 0.2" in run.functions[name]["explanation"] for name in differing)
    assert "TranslateToC" in run.report["absent"]


@pytest.mark.parametrize("copy", ["classdef", "classdef in one file"])
def test_a_classdef_node_passes_and_can_fail(verify, toolbox, edit, copy):
    mine = toolbox(copy)
    names = NODES | {"train", "GentleAdaBoost", "Classify", "TranslateToC"}
    run = verify("--reference", mine, only=names, examples=4)
    assert run.status == 0 and run.having("agrees") == names, run.out
    edit(mine / run.functions["calc_output"]["file"], "< obj.right", "<= obj.right")
    assert verify("--reference", mine, only=["calc_output"], examples=50).status == 1


def test_the_published_listings_pass(verify, shared):
    run = verify("--reference", shared / "listings")
    assert run.status == 0 and len(run.having("agrees")) == 8, run.out


@pytest.mark.parametrize("name", ["train", "Initialize", "GetFold", "CatFold", "calc_output"])
@pytest.mark.parametrize("beside", ["nothing", "a toolbox"])
def test_a_plain_file_that_only_raises_is_run_and_fails(verify, toolbox, folder, name, beside):
    if beside == "a toolbox":
        folder = toolbox()
        next(folder.glob(f"@*/{name}.m")).unlink()
    (folder / f"{name}.m").write_text(f"function varargout = {name}(varargin)\nerror('no');\nend\n")
    run = verify("--reference", folder, only=[name])
    assert run.status == 1 and run.functions[name]["file"] == f"{name}.m", run.out


def test_a_plain_train_works_on_borrowed_nodes(verify, folder):
    shutil.copy(shipped.REFERENCE / "@tree_node_w/train.m", folder)
    run = verify("--reference", folder)
    assert run.status == 0 and run.having("agrees") == {"train"}, run.out
    assert run.functions["train"]["borrowed"] == ["tree_node_w", "do_learn_nu", "calc_output"]


@pytest.mark.parametrize("place", ["gentleAdaBoost.m", "toolbox/GentleAdaBoost.m"])
def test_a_file_that_octave_will_not_find_is_named(verify, folder, place):
    (folder / "toolbox").mkdir()
    shutil.copy(shipped.REFERENCE / "Classify.m", folder)
    shutil.copy(shipped.REFERENCE / "GentleAdaBoost.m", folder / place)
    run = verify("--reference", folder)
    assert run.status == 2 and "No mismatch" not in run.out
    assert (run.having("agrees"), run.having("not checked")) == ({"Classify"}, {"GentleAdaBoost"})
    assert f"{place} was not run" in run.out and "calc_output, for Classify" in run.out


def test_a_folder_with_nothing_to_check_is_refused(verify, folder):
    run = verify("--reference", folder)
    assert run.status == 2 and "none of the files" in run.err
    shutil.copy(shipped.REFERENCE / "Classify.m", folder)
    run = verify("--reference", folder, only=["Classify", "train"])
    assert run.status == 2 and "train.m" in run.err


@pytest.mark.parametrize(
    ("body", "cause"),
    [("exit(0);", "called exit"), ("e = (;", "syntax error"), ("e = lacking(x);", "lacking")],
)
def test_a_function_that_cannot_be_run_stops_no_other(verify, folder, body, cause):
    (folder / "entropy.m").write_text(f"function e = entropy(x)\n{body}\nend\n")
    shutil.copy(shipped.REFERENCE / "get_dim_and_tr.m", folder)
    run = verify("--reference", folder)
    assert run.status == 2 and run.having("agrees") == {"get_dim_and_tr"}
    assert cause in run.functions["entropy"]["obstacle"]


def test_a_broken_step_is_not_laid_on_the_functions_that_need_it(verify, toolbox, edit):
    mine = toolbox()
    edit(mine / "@crossvalidation/Initialize.m", "both = [X; y];", "error('broken');")
    run = verify("--reference", mine, only=FOLDS)
    assert run.status == 1 and run.having("mismatch") == {"Initialize"}
    assert "it needs Initialize, which failed: broken" in run.functions["GetFold"]["obstacle"]


@pytest.mark.parametrize(
    "slip",
    [
        "if step > 50, alpha = alpha / 2; end",
        "if numel(y) > 400, alpha = -alpha; end",
        "if any(y == 0), alpha = -1; end",
    ],
)
@pytest.mark.standing_cases
def test_a_slip_that_shows_only_late_at_size_or_under_a_row_is_caught(verify, toolbox, edit, slip):
    mine = toolbox()
    edit(mine / "private/run_rounds.m", "L{end + 1} =", f"{slip}; L{{end + 1}} =")
    examples = 100 if "y == 0" in slip else 1
    assert verify("--reference", mine, only=["GentleAdaBoost"], examples=examples).status == 1


def test_a_changed_file_is_caught_and_reproduced(verify, edit, tmp_path):
    folder = tmp_path / "<b>it's 我的"
    folder.mkdir()
    shutil.copy(shipped.REFERENCE / "do_learn_nu.m", folder)
    edit(folder / "do_learn_nu.m", "pos + neg(end) - neg", "pos + (neg(end) - neg)")
    run = verify("--reference", folder, "--report", "report.html", only=["do_learn_nu"])
    assert run.status == 1
    assert "Mismatch in do_learn_nu" in run.out and "entropy" not in run.out
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;it&#x27;s 我的" in page and "<b>" not in page and "http" not in page
    assert "tree_node_w, for do_learn_nu" in page
    matlab, python = sorted(tmp_path.glob("parity-failure-*/*"))
    with Octave() as octave:
        assert "out3 =" in octave.call("evalc", f"source('{matlab}')")
    assert "right_constrain" in subprocess.check_output([sys.executable, python], text=True)
