"""Running a page of the manual as its reader would. docs/contributing/README.md gives the rules."""

import contextlib
import io
import os
import re
import shlex
import subprocess
import sysconfig
from pathlib import Path
from typing import NamedTuple

from tests.processes import run_module

_BLOCK = re.compile(
    r'^```(?P<language>\w*)(?: title="(?P<title>[^"]+)")?\n(?P<code>.*?)^```\n'
    r"(?:\n?```text\n(?P<shown>.*?)^```\n)?",
    re.DOTALL | re.MULTILINE,
)
_PRINTED = re.compile(r"^\s*print\(.*\)  # (.*)$", re.MULTILINE)
_COMMAND = re.compile(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
_MODULES = {"treeport ": "treeport.cli", "pytest ": "pytest", "python -m pytest ": "pytest"}


class Block(NamedTuple):
    language: str
    title: str | None
    code: str
    shown: str | None
    line: int


def blocks(page):
    text = page.read_text(encoding="utf-8")
    return [
        Block(**found.groupdict(), line=text.count("\n", 0, found.start()) + 1)
        for found in _BLOCK.finditer(text)
    ]


def follow(page):
    """Run the page in the current folder. Return its Python names and what it shows wrongly."""
    names, faults = {"__name__": "manual"}, []
    for block in blocks(page):
        place = f"{page.name}, block at line {block.line}"
        if block.title:
            _write(Path(block.title), block.code)
        elif block.language == "python":
            shown = block.shown or "\n".join(_PRINTED.findall(block.code))
            with contextlib.redirect_stdout(io.StringIO()) as output:
                exec(compile("\n" * block.line + block.code, str(page), "exec"), names)
            if not matches(shown, output.getvalue()):
                faults.append(f"{place}, printed:\n{output.getvalue()}")
        elif block.language == "console":
            for line, shown in _COMMAND.findall(block.code):
                if line.startswith("cd "):
                    os.chdir(line.removeprefix("cd "))
                    continue
                command, _, remark = line.partition("  # ")
                status = re.fullmatch(r"status (\d)", remark)
                result = _run(command)
                is_as_shown = not shown.strip() or matches(shown, result.stdout)
                if not is_as_shown or result.returncode != (int(status[1]) if status else 0):
                    faults.append(
                        f"{place}: {command}\n{result.stdout}[status {result.returncode}]"
                    )
    return names, faults


def matches(shown, printed):
    """`...` stands for any text, and the amount of white space does not count."""
    pieces = (re.escape(" ".join(piece.split())) for piece in shown.split("..."))
    return re.fullmatch(".*".join(pieces), " ".join(printed.split())) is not None


def _write(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, encoding="utf-8")


def _run(command):
    environment = {name: value for name, value in os.environ.items() if name != "CI"} | {
        "PATH": os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()]),
        "PYTHONUNBUFFERED": "1",  # The two streams then come in the order that a terminal shows.
        "PYTHONUTF8": "1",
        "COLUMNS": "100",
    }
    for start, module in _MODULES.items():
        if command.startswith(start) and "--version" not in command:  # That tries the real script.
            return run_module(module, shlex.split(command.removeprefix(start)), environment)
    return subprocess.run(
        command,
        shell=True,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )
