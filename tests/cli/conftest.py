import shlex
import shutil
from pathlib import Path
from typing import NamedTuple

import pytest

from treeport.cli import main


class Outcome(NamedTuple):
    out: str
    err: str

    @property
    def rows(self):
        return self.out.splitlines()[1:]


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs a command line in a folder with a copy of examples/, and checks its exit status."""
    shutil.copytree(Path(__file__).parents[2] / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)

    def run(line, status=0):
        with pytest.raises(SystemExit) as ending:
            main(shlex.split(line))
        outcome = Outcome(*capsys.readouterr())
        assert ending.value.code == status, outcome.err
        return outcome

    return run
