"""Write a failing case as a .m script and a Python script, each of which runs alone."""

import re
import sys
import tempfile
from collections.abc import Callable, Sequence
from functools import reduce
from pathlib import Path
from typing import Any, NamedTuple

from treeport.parity import wire
from treeport.parity.literals import matlab_literal, python_literal
from treeport.parity.sessions.objects import class_files
from treeport.parity.sessions.randomness import numpy_seed
from treeport.parity.sessions.session import DRIVER, Case, Session

_OCTAVE_RNG = """\
state = uint64({});  % These lines start RAND where MATLAB's RNG does.
for k = 1:623
    state(k + 1) = mod(1812433253 * bitxor(state(k), bitshift(state(k), -30)) + k, 2^32);
end
rand('state', [double(state), 1]);
"""


class Scripts(NamedTuple):
    matlab: str
    python: str

    def write(self, function: str) -> list[Path]:
        """Put both in a new temporary folder."""
        folder = Path(tempfile.mkdtemp(prefix="parity-failure-"))
        stem = "case_" + re.sub(r"\W", "_", function)
        files = [folder / f"{stem}.m", folder / f"{stem}.py"]
        for file, text in zip(files, self, strict=True):
            file.write_text(text, encoding="utf-8")
        return files


def matlab_script(
    function: str, args: Case, nargout: int, path: Sequence[Path], opening: Sequence[str] = ()
) -> str:
    """A script that makes one call, after the lines of `opening`."""
    names = [f"in{i + 1}" for i in range(len(args))]
    literals = list(map(matlab_literal, args))
    body = [f"addpath({matlab_literal(str(folder))});" for folder in reversed(path)]
    body += opening
    if any("treeport_make_object(" in literal for literal in literals):
        body += _object_lines(wire.dumps(args)[1])
    body += [f"{name} = {literal};" for name, literal in zip(names, literals, strict=True)]
    outputs = ", ".join(f"out{i + 1}" for i in range(nargout))
    body += ["format long", f"[{outputs}] = {function}({', '.join(names)})"]
    return "\n".join(["% A case on which the Python port differs.", *body, ""])


def opening_lines(octave: Session, seed: int) -> list[str]:
    """MATLAB code that sets up what `octave` has besides its path, and seeds `rand`."""
    in_octave = [f"pkg('load', {matlab_literal(package)});" for package in octave.packages]
    if octave.encoding:
        in_octave += [
            "setters = {'__mfile_encoding__', 'mfile_encoding'};",
            f"feval(setters{{1 + (exist('mfile_encoding') > 0)}}, '{octave.encoding}');",
        ]
    lines = _by_program(in_octave, []) if in_octave else []
    if octave.setup:
        lines.append(f"run({matlab_literal(str(octave.setup))});")
    number = numpy_seed(seed)
    return lines + _by_program(_OCTAVE_RNG.format(number).splitlines(), [f"rng({number});"])


def _by_program(in_octave: list[str], in_matlab: list[str]) -> list[str]:
    lines = ["if exist('OCTAVE_VERSION', 'builtin')", *(f"    {line}" for line in in_octave)]
    if in_matlab:
        lines += ["else", *(f"    {line}" for line in in_matlab)]
    return [*lines, "end"]


def _object_lines(classes: set[str]) -> list[str]:
    """Code that writes what `treeport_make_object` needs into a temporary folder."""
    lines = ["folder = tempname();"]
    for class_name in sorted(classes):
        for file, text in class_files(class_name).items():
            lines.append(f"[~] = mkdir(fileparts(fullfile(folder, '{file}')));")
            lines.append(f"file = fopen(fullfile(folder, '{file}'), 'w');")
            lines.append(f"fwrite(file, {matlab_literal(text)}); fclose(file);")
    if classes:
        lines.append("addpath(folder);")
    return [*lines, f"addpath({matlab_literal(str(DRIVER))}, '-end');"]


def python_script(port: Callable[..., Any], args: Case, seed: int = 0) -> str:
    names = [f"in{i + 1}" for i in range(len(args))]
    lines = [
        '"""A case on which this port differs from Octave."""',
        "import importlib, pickle, sys",
        "import numpy as np",
        "from treeport.parity import CharArray, MatlabMap, MatlabObject, StructArray",
        "from treeport.parity.json_values import from_json",
        "from treeport.parity.values import cell_array",
        "",
        f"sys.path += {_import_folders(port)!r}",
        f"port = {_port_expression(port)}",
        *(f"{name} = {python_literal(arg)}" for name, arg in zip(names, args, strict=True)),
        f"np.random.seed({numpy_seed(seed)})",
        'np.set_printoptions(floatmode="unique", threshold=sys.maxsize)',
        f"print(repr(port({', '.join(names)})))",
    ]
    return "\n".join([*lines, ""])


def _import_folders(port: Callable[..., Any]) -> list[str]:
    """Where the port and its own imports are found, apart from the installed packages."""
    folders = [str(Path(folder).absolute()) for folder in sys.path]
    name = getattr(port, "__module__", None) or ""
    if file := getattr(sys.modules.get(name), "__file__", None):
        folders += map(str, Path(file).parents[name.count(".") :][:1])
    installed = (sys.prefix, sys.base_prefix)
    return [folder for folder in dict.fromkeys(folders) if not folder.startswith(installed)]


def _port_expression(port: Callable[..., Any]) -> str:
    """An import where there is one, so that the script runs the port as it is after a fix."""
    module, name = getattr(port, "__module__", ""), getattr(port, "__qualname__", "")
    found = reduce(
        lambda at, step: getattr(at, step, None), name.split("."), sys.modules.get(module)
    )
    if found is port and module != "__main__":
        return f"importlib.import_module({module!r}).{name}"
    import cloudpickle

    try:
        return (
            f"pickle.loads({cloudpickle.dumps(port)!r})  # a copy: the port has no name to import"
        )
    except Exception as error:
        return f"sys.exit({f'Name the port here; it could not be copied: {error}'!r})"
