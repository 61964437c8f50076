"""Import a port again, so that nothing is left of its earlier calls."""

import os
import sys
import sysconfig
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from treeport.parity.patching import patched

_LIBRARIES = (sysconfig.get_path("stdlib"), f"{Path(__file__).parents[2]}{os.sep}")


@contextmanager
def importing_anew(cache: Path) -> Iterator[Callable[..., Any]]:
    """Yield `anew(load, package)`, which forgets the user's modules and then returns `load()`.

    An installed `package` counts as the user's if it is named. `cache` takes the compiled code.
    Afterwards the modules are those that they were.
    """
    before = dict(sys.modules)
    forgotten: set[str] = set()
    spared: dict[str, set[str]] = {}  # by package, as there are thousands to look at

    def anew(load: Callable[[], Any], package: str = "") -> Any:
        for name in sys.modules.keys() - spared.get(package, {"__main__"}):
            if _is_the_users(sys.modules[name], name.partition(".")[0] == package):
                forgotten.add(name)
                del sys.modules[name]
        spared[package] = set(sys.modules)
        with patched(sys, {"pycache_prefix": str(cache), "dont_write_bytecode": False}):
            return load()

    try:
        yield anew
    finally:
        sys.modules.update({name: before[name] for name in forgotten if name in before})


def _is_the_users(module: object, may_be_installed: bool) -> bool:
    """Compiled modules never are, since they cannot be loaded twice."""
    names = getattr(module, "__dict__", {})
    folders = getattr(names.get("__path__"), "_path", None) or [""]  # of a package with no file
    place = names.get("__file__") or folders[0]
    if not isinstance(place, str) or not place or place.endswith((".so", ".pyd")):
        return False
    if "site-packages" in place or "dist-packages" in place:
        return may_be_installed and not place.startswith(_LIBRARIES[1])
    return not place.startswith(_LIBRARIES)
