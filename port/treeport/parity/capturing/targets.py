"""Find the MATLAB functions to check, and their ports."""

import contextlib
import importlib
import importlib.util
import sys
import traceback
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from treeport.errors import InputError
from treeport.parity.capturing.calls import Capture
from treeport.parity.capturing.keywords import plain
from treeport.parity.source.routines import Routine, read_source
from treeport.parity.source.toolbox import Toolbox


class Port(NamedTuple):
    """A Python function, by name."""

    module: str
    attribute: str

    def __str__(self) -> str:
        return f"{self.module}:{self.attribute}"

    def load(self) -> Callable[..., Any]:
        found: Any = import_module(self.module)
        for step in self.attribute.split("."):
            if not hasattr(found, step):
                place = getattr(sys.modules[self.module], "__file__", None) or self.module
                raise InputError(f"{place} has no function {self.attribute}")
            found = getattr(found, step)
        if not callable(found):
            raise InputError(f"{self} is not a function")
        return found


def read_port_name(text: str) -> tuple[str, str]:
    """The module and any function in `MODULE:FUNCTION`. Its folder goes on Python's path."""
    module, colon, attribute = text.rpartition(":")
    if not colon or not attribute.replace(".", "_").isidentifier():  # C:\port.py has a colon too.
        module, attribute = text.removesuffix(":"), ""
    folder = Path.cwd()
    if module.endswith(".py") or Path(module).name != module:
        file = Path(module).resolve()
        if not file.exists():
            raise InputError(f"{module} does not exist")
        folder, module = file.parent, file.name.removesuffix(".py")
    if not module or module.startswith("."):
        raise InputError(f"{text!r} names no module; write it as in my_port:smooth")
    # The engine's libraries load now, before a user's file, such as code.py, could hide one.
    importlib.import_module("treeport.parity.sessions.engine")
    sys.path[:0] = dict.fromkeys([str(folder), str(Path.cwd())])
    top = module.partition(".")[0]
    own = [folder / f"{top}.py", folder / top / "__init__.py"]
    loaded = Path(getattr(sys.modules.get(top), "__file__", None) or "")
    if top in sys.modules and any(map(Path.is_file, own)) and loaded not in own:
        raise InputError(f"Python has a module named {top} already; give yours another name")
    return module, attribute


def import_module(name: str) -> ModuleType:
    try:
        return importlib.import_module(name)
    except (Exception, SystemExit) as error:
        if isinstance(error, ModuleNotFoundError) and f"{name}.".startswith(f"{error.name}."):
            raise InputError(f"there is no module {name} in {Path.cwd()} or installed") from None
        frames = traceback.extract_tb(error.__traceback__)
        place = f" at {frames[-1].filename}:{frames[-1].lineno}" * ("<" not in frames[-1].filename)
        said = f"{type(error).__name__}: {error}"
        raise InputError(f"importing {name} failed{place}: {said}") from None


def function_in(file: Path) -> Capture:
    """An empty capture of the function that `file` defines."""
    if file.suffix != ".m" or not file.is_file():
        raise InputError(f"{file} is not a .m file or a folder")
    file = file.parent.resolve() / file.name
    if file.parent.name == "private" or file.parent.name.startswith("@"):
        raise InputError(
            f"the calls of a function in {file.parent.name}/ cannot be captured; "
            "name a function that calls it, or use assert_parity"
        )
    if not (routine := main_function(file)) or not file.stem.isidentifier():
        raise InputError(f"{file} is a script or a class, and not a function that does something")
    packages = file.parent.relative_to(outside_packages(file.parent)).parts
    return Capture(".".join([*(name[1:] for name in packages), file.stem]), file, routine.outputs)


def outside_packages(folder: Path) -> Path:
    """The folder that must be on the path for the functions in `folder` to be found."""
    folder = folder.resolve()
    return outside_packages(folder.parent) if folder.name.startswith("+") else folder


def functions_in(folders: Iterable[Path], scripts: Iterable[Path]) -> list[Capture]:
    found = []
    for file in Toolbox(folders).functions.values():
        if not any(map(file.samefile, scripts)):
            with contextlib.suppress(InputError):
                found.append(function_in(file))
    return found


def main_function(file: Path) -> Routine | None:
    """None for a script or a class."""
    source = read_source(file)
    first = source.routines[0] if source.routines and not source.is_classdef else None
    return first if first and first.header else None


def twins_of(functions: Sequence[str], module: ModuleType) -> dict[str, Port]:
    """The ports of those that have one. A shortened name counts only if it fits one function."""
    exact = {name: port for name in functions if (port := twin_of(name, module))}
    prefix = common_prefix(functions)
    found = {name: port for name in functions if (port := twin_of(name, module, prefix))}
    claims = Counter(found.values())
    return {name: port for name, port in found.items() if name in exact or claims[port] == 1}


def common_prefix(functions: Sequence[str]) -> str:
    """What more than half of them begin with, such as `sw_`."""
    counts = Counter(name.partition("_")[0] + "_" for name in functions if "_" in name)
    return next((prefix for prefix, count in counts.items() if 2 * count > len(functions)), "")


def twin_of(function: str, module: ModuleType, prefix: str | None = None) -> Port | None:
    """The function of the same name, or the only one that differs just in case and underscores.

    A package may be a submodule. With a `prefix`, the port's name may lack that, or its package.
    """
    package, _, stem = function.partition(".")
    inner = f"{module.__name__}.{package}"
    if stem and hasattr(module, "__path__") and importlib.util.find_spec(inner):
        return twin_of(stem, import_module(inner), prefix)
    names = [name for name in dir(module) if callable(getattr(module, name, None))]
    short = [] if prefix is None else [function.rpartition(".")[2], function.removeprefix(prefix)]
    for wanted in [function, *short]:
        alike = [name for name in names if plain(name) == plain(wanted) and name[0] != "_"]
        if wanted in names or len(alike) == 1:
            return Port(module.__name__, wanted if wanted in names else alike[0])
    return None
