"""The wheel: what it holds, what it asks for, and what a user's tools make of it."""

import ast
import os
import shutil
import subprocess
import sys
from importlib.metadata import Distribution, packages_distributions
from pathlib import Path

import jedi
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import treeport
from treeport import parity

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    options = ["--quiet", "--no-deps", "--no-build-isolation", "--no-compile", "--target", folder]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, ROOT], check=True)
    return folder


@pytest.fixture
def python(site, tmp_path):
    def run(*arguments):
        return subprocess.run(
            [sys.executable, *arguments],
            cwd=tmp_path,
            env=os.environ | {"PYTHONPATH": str(site)},
            capture_output=True,
            encoding="utf-8",
        )

    return run


def share_compiled_loops(site):
    """Give the copy this checkout's cache. Older Numbas know a source file by its time."""
    package = ROOT / "port/treeport"
    for file in files_in(package):
        shutil.copystat(package / file, site / "treeport" / file)
    for cache in package.rglob("__pycache__"):
        if (copy := site / "treeport" / cache.relative_to(package)).parent.exists():
            drafts = shutil.ignore_patterns("*.tmp.*", "*.pyc*")
            shutil.copytree(cache, copy, ignore=drafts, dirs_exist_ok=True)


def files_in(folder):
    files = (file for file in folder.rglob("*") if file.is_file())
    return {file.relative_to(folder) for file in files if "__pycache__" not in file.parts}


def test_it_holds_every_file(site):
    shipped = Path("checks/shipped_files")
    expected = files_in(ROOT / "port/treeport")
    for folder in ["reference_m", "tests/golden"]:
        expected |= {shipped / folder / file for file in files_in(ROOT / folder)}
    assert {".m", ".pyi", ".typed"} < {file.suffix for file in expected}
    assert files_in(site / "treeport") == expected


def test_it_asks_for_exactly_what_it_imports(site):
    imported = set()
    for file in (site / "treeport").rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                imported |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                imported.add(node.module.partition(".")[0])
    imported -= {*sys.stdlib_module_names, "treeport", "pytest"}  # Only pytest loads the plugin.
    owners = packages_distributions() | {"matio": ["mat-io"]}  # It may not be installed.
    requirements = map(Requirement, Distribution.at(next(site.glob("*.dist-info"))).requires)
    declared = {each.name for each in requirements if "extra" not in str(each.marker)}
    assert {canonicalize_name(owners[name][0]) for name in imported} == declared


@pytest.mark.needs_octave
def test_it_runs_outside_the_checkout(site, python):
    share_compiled_loops(site)
    where = python("-c", "from treeport.checks import shipped; print(shipped.REFERENCE)")
    assert Path(where.stdout.strip()).is_relative_to(site)
    command = "-m", "treeport.cli"
    some = "--only=RealAdaBoost", "--only=decision_tree", "--only=GetFold"
    assert "No mismatch" in python(*command, "verify", "--recorded", *some).stdout
    fitted = python(*command, "fit", ROOT / "examples/tennis.csv", "--model=id3", "--check")
    assert (fitted.returncode, "agrees" in fitted.stdout) == (0, True)


@pytest.mark.parametrize("module", [treeport, parity], ids=lambda each: each.__name__)
def test_an_editor_offers_every_public_name(module, site, tmp_path, monkeypatch):
    monkeypatch.setattr(jedi.settings, "cache_directory", str(tmp_path))
    project = jedi.Project(tmp_path, sys_path=[str(site)])
    script = jedi.Script(f"import {module.__name__} as tp\ntp.", project=project)
    assert len(module.__all__) > 15
    assert set(module.__all__) <= {completion.name for completion in script.complete()}


def test_mypy_finds_a_misspelt_name(python):
    code = "import treeport as tp\ntp.GentleAdaBost(1)\ntp.tree_node_w(3)\ntp.entropy()"
    bare = "--python-executable", sys._base_executable  # So mypy does not read the libraries.
    first, second, _ = python("-m", "mypy", *bare, "-c", code).stdout.splitlines()
    assert ':2: error: Module has no attribute "GentleAdaBost"; maybe "GentleAdaBoost"' in first
    assert ':4: error: Missing positional argument "label"' in second
