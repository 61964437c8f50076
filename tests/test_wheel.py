"""The wheel carries all that `verify` and `fit` need outside the checkout."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.mark.needs_octave
def test_an_installed_wheel_runs_alone(tmp_path):
    site = tmp_path / "site"
    install = ["pip", "install", "--quiet", "--no-deps", "--no-build-isolation", "--target", site]
    subprocess.run([sys.executable, "-m", *install, ROOT], check=True)

    def python(*arguments):
        environment = os.environ | {"PYTHONPATH": str(site)}
        return subprocess.check_output(
            [sys.executable, *arguments], cwd=tmp_path, env=environment, encoding="utf-8"
        )

    where = python("-c", "from treeport.checks import shipped; print(shipped.REFERENCE)")
    assert Path(where.strip()).is_relative_to(site)
    command = "-m", "treeport.cli"
    assert "No mismatch" in python(*command, "verify", "--recorded")
    assert "agrees" in python(
        *command, "fit", ROOT / "examples/tennis.csv", "--model=id3", "--check"
    )
