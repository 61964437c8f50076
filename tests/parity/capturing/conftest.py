import shlex
import sys
import tempfile
import tomllib
from pathlib import Path

import pytest

from tests.parity.kit.conftest import run_kit as run_kit
from treeport.cli import main

PROJECTS = tomllib.loads(Path(__file__).with_name("projects.toml").read_text("utf-8"))


def snapshot(folder):
    return {file: file.is_file() and file.read_bytes() for file in folder.rglob("*")}


class Project:
    """A user's folder, in which `treeport compare` runs."""

    def __init__(self, folder, capsys):
        self.folder, self._capsys = folder, capsys

    def write(self, files):
        for name, text in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_bytes(text.encode() if isinstance(text, str) else text)

    def compare(self, words, status):
        """Check the exit status, and that no file changed. Return all that was printed."""
        before, modules = snapshot(self.folder), set(sys.modules)
        with pytest.raises(SystemExit) as ending:
            main(["compare", "--timeout=60", *shlex.split(words)])
        for name in sys.modules.keys() - modules:
            if self.folder in Path(getattr(sys.modules[name], "__file__", None) or "").parents:
                del sys.modules[name]
        self.out, error = self._capsys.readouterr()
        assert ending.value.code == status, self.out + error
        assert "Traceback" not in error
        after = snapshot(self.folder)
        asks_for_files = any(option in words for option in ("--kit", "--record", "--report"))
        assert before.items() <= after.items() if asks_for_files else before == after
        return self.out + error

    def check(self, function, script, port, status, options=""):
        self.write({"f.m": function, "demo.m": script, "port.py": f"import numpy as np\n{port}"})
        return self.compare(f"f.m port:f --script demo.m {options}", status)

    def sample(self, name, status, options="", words="f.m p:f --script s.m"):
        self.write(PROJECTS[name])
        return self.compare(f"{words} {options}", status)

    def row(self, function="f"):
        line = next(line for line in self.out.splitlines() if line.startswith(f"{function} "))
        return " ".join(line.split()[1:])


@pytest.fixture
def project(tmp_path, monkeypatch, capsys):
    for name in ("my project é", "temporary"):
        (tmp_path / name).mkdir()
    monkeypatch.chdir(tmp_path / "my project é")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    monkeypatch.setenv("MPLBACKEND", "Agg")
    return Project(Path.cwd(), capsys)
