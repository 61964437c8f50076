"""Write a failing case as a .m script and a Python script, each of which runs alone."""

import re
import sys
import tempfile
from collections.abc import Callable, Sequence
from functools import reduce
from pathlib import Path
from typing import Any, NamedTuple

import cloudpickle

from treeport.parity import wire
from treeport.parity.literals import matlab_literal, python_literal
from treeport.parity.objects import class_files
from treeport.parity.session import Case

_MAKE_OBJECT = """\
function made = make_object(fields, name)
% Only a method may make an object, so lend the class one, and a first object to call it on.
files = class_files().(name);
folder = tempname();
mkdir(fullfile(folder, ['@' name]));
for file_name = fieldnames(files)'
    file = fopen(fullfile(folder, ['@' name], file_name{1}), 'w');
    fputs(file, files.(file_name{1}));
    fclose(file);
end
addpath(folder);
made = treeport_wrap(load(fullfile(folder, ['@' name], 'seed.txt')).seed, fields);
rmpath(folder);
confirm_recursive_rmdir(false, 'local');
rmdir(folder, 's');
end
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


def matlab_script(function: str, args: Case, nargout: int, path: Sequence[Path]) -> str:
    names = [f"in{i + 1}" for i in range(len(args))]
    body = [f"addpath({matlab_literal(str(folder))});" for folder in reversed(path)]
    body += [f"{name} = {matlab_literal(arg)};" for name, arg in zip(names, args, strict=True)]
    outputs = ", ".join(f"out{i + 1}" for i in range(nargout))
    body += ["format long", f"[{outputs}] = {function}({', '.join(names)})"]
    helpers = []
    if classes := wire.dumps(args)[1]:
        files = matlab_literal({name: class_files(name) for name in sorted(classes)})
        helpers = ["1;", _MAKE_OBJECT, f"function files = class_files()\nfiles = {files};\nend\n"]
    return "\n".join(["% A case on which the Python port differs.", *helpers, *body, ""])


def python_script(port: Callable[..., Any], args: Case) -> str:
    names = [f"in{i + 1}" for i in range(len(args))]
    lines = [
        '"""A case on which this port differs from Octave."""',
        "import importlib, pickle, sys",
        "import numpy as np",
        "from treeport.parity.values import CharArray, MatlabObject, StructArray, cell_array",
        "",
        f"sys.path += {_import_folders(port)!r}",
        f"port = {_port_expression(port)}",
        *(f"{name} = {python_literal(arg)}" for name, arg in zip(names, args, strict=True)),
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
    try:
        return (
            f"pickle.loads({cloudpickle.dumps(port)!r})  # a copy: the port has no name to import"
        )
    except Exception as error:
        return f"sys.exit({f'Name the port here; it could not be copied: {error}'!r})"
