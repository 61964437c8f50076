"""Set up this checkout and use it. This script needs only Python.

python tools/dev.py demo           get MATLAB's published number, and check ports in Octave
python tools/dev.py test [ARGS]    run the tests; ARGS go to pytest
python tools/dev.py lint           run Ruff and mypy
python tools/dev.py dependencies   test the lowest versions of the dependencies
python tools/dev.py wheels         check that they have wheels for every system
"""

from __future__ import annotations  # An old Python must get as far as the message that it is old.

import hashlib
import io
import os
import shutil
import subprocess
import sys
from pathlib import Path

IS_WINDOWS = sys.platform == "win32"
ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
BIN = VENV / ("Scripts" if IS_WINDOWS else "bin")
PYTHON = BIN / ("python.exe" if IS_WINDOWS else "python")
LOG = VENV / "install.log"
WEKA = Path("/usr/share/java/weka.jar")

# Outside CI, the few tests that need one of these are skipped without it.
CI_PACKAGES = "fontconfig fonts-wqy-microhei gcc graphviz libc6-dev octave-signal weka"

# The tests start a thousand processes. With these, each asks the system for memory less often.
ALLOCATOR = ":".join(
    f"glibc.malloc.{setting}"
    for setting in (
        "hugetlb=1",
        "top_pad=0x1000000",
        "mmap_threshold=0x2000000",
        "tcache_count=2000",
    )
)

FIND_OCTAVE = """
import sys
from treeport.parity import Octave, OctaveNotFound
try:
    Octave().close()
except OctaveNotFound as error:
    sys.exit(str(error))
"""


def say(text: str) -> None:
    print(text, flush=True)


def run(*command: str | Path, status: int = 0) -> None:
    ended = subprocess.run(command, cwd=ROOT, check=False).returncode
    if ended != status:
        sys.exit(ended or f"This should have ended with status {status}.")


def run_quietly(*command: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        command,
        cwd=ROOT,
        env=os.environ | {"PYTHONIOENCODING": "utf-8"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        check=False,
    )


def install(*command: str | Path, may_fail: bool = False) -> bool:
    """Run a package manager. Its output goes to the log, and is shown only if it fails."""
    result = run_quietly(*command)
    text = f"$ {' '.join(map(str, command))}\n{result.stdout}"
    VENV.mkdir(exist_ok=True)
    with LOG.open("a", encoding="utf-8") as log:
        log.write(text)
    if result.returncode and not may_fail:
        say(f"That failed:\n{text}")
    return result.returncode == 0


def make_environment(for_development: bool) -> None:
    stamp = VENV / "installed"
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
    installed = stamp.read_text(encoding="ascii") if stamp.exists() else ""
    if installed == f"{wanted} dev" or (installed == wanted and not for_development):
        return
    what = "treeport and the tools that test it" if for_development else "treeport"
    say(f"Installing {what} into .venv, which takes a minute (log: {LOG.relative_to(ROOT)}).")
    has_pip = PYTHON.exists() and run_quietly(PYTHON, "-m", "pip", "--version").returncode == 0
    if not has_pip and not install(sys.executable, "-m", "venv", VENV):
        sys.exit(1)
    target = ".[dev]" if for_development else "."
    if not install(PYTHON, "-m", "pip", "install", "--prefer-binary", "--no-compile", "-e", target):
        sys.exit("docs/guides/installing.md lists the versions of Python that each system can use.")
    stamp.write_text(f"{wanted} dev" if for_development else wanted, encoding="ascii")


def install_with_apt(*packages: str) -> bool:
    if not shutil.which("apt-get") or not (os.geteuid() == 0 or shutil.which("sudo")):
        return False
    sudo = [] if os.geteuid() == 0 else ["sudo"] if sys.stdin.isatty() else ["sudo", "-n"]
    apt = [*sudo, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get"]
    say(f"Installing {', '.join(packages)} on this machine with {'sudo ' * bool(sudo)}apt-get.")
    install(*apt, "update", may_fail=True)  # One stale source fails this, yet the rest may work.
    return install(*apt, "install", "-y", "--no-install-recommends", *packages)


def install_octave_with_conda() -> bool:
    conda = next(filter(None, map(shutil.which, ["micromamba", "mamba", "conda"])), None)
    if not conda or IS_WINDOWS:
        return False
    prefix = ROOT / ".octave"
    say("Installing GNU Octave from conda-forge into .octave.")
    channel = ["--override-channels", "-c", "conda-forge"]
    if not install(conda, "create", "-y", "-p", prefix, *channel, "octave"):
        return False
    link = BIN / "octave-cli"  # treeport also looks for Octave beside Python.
    link.unlink(missing_ok=True)
    link.symlink_to(prefix / "bin/octave-cli")
    return True


def octave_problem() -> str:
    result = run_quietly(PYTHON, "-c", FIND_OCTAVE)
    return result.stdout.strip() if result.returncode else ""


def provide_octave() -> bool:
    problem = octave_problem()
    if problem and os.environ.get("OCTAVE_EXECUTABLE"):  # Installing another would not help.
        sys.exit(problem)
    if problem and (install_with_apt("octave") or install_octave_with_conda()):
        problem = octave_problem()
    if problem and os.environ.get("CI"):
        sys.exit(problem)
    if problem:
        say(f"{problem}\nGoing on with recordings of Octave's answers.")
    return not problem


def treeport(heading: str, line: str, status: int = 0) -> None:
    say(f"\n== {heading}\n$ treeport {line}")
    run(PYTHON, "-m", "treeport.cli", *line.split(), status=status)


def demo() -> None:
    make_environment(for_development=False)
    say("\n== Run a seeded MATLAB script, moved to Python.\n$ python examples/seeded_tree.py")
    run(PYTHON, "examples/seeded_tree.py")
    fit = "fit examples/tennis.csv --model id3"
    if provide_octave():
        treeport("Learn a tree, and confirm every bit of it in Octave.", f"{fit} --check")
        treeport(
            "Catch the slip in a Python port of a MATLAB function.",
            "compare examples/despike/despike.m examples/despike/first_port.py:despike "
            "--script examples/despike/quiet_day.m --vary 100",
            status=1,
        )
        say("\nThat slip was put there for this demo, and docs/guides/prove-a-port.md mends it.")
    else:
        treeport("Learn a tree.", fit)
        treeport("Check every function against what Octave answered.", "verify --recorded")
        say("\nWith Octave, this demo also catches a slip in a port and names its line.")
    activate = r".venv\Scripts\activate" if IS_WINDOWS else "source .venv/bin/activate"
    say(f"To use the treeport command yourself, first run: {activate}")


def test() -> None:
    make_environment(for_development=True)
    provide_octave()
    if os.environ.get("CI"):
        packages = CI_PACKAGES.split()
        is_ready = run_quietly("dpkg", "--status", *packages).returncode == 0
        if not is_ready and not install_with_apt(*packages):
            sys.exit(f"CI needs Debian's {CI_PACKAGES}.")
    elif not WEKA.exists():
        say("Without Debian's weka package, the tests that compare C4.5 with Weka are skipped.")
    say("Running the tests, which takes about five minutes on two cores.")
    os.environ.setdefault("GLIBC_TUNABLES", ALLOCATOR)
    options = "-q", "-n", "auto", "--dist", "worksteal", "--durations", "15"
    run(PYTHON, "-m", "pytest", *options, *sys.argv[2:])


def lint() -> None:
    make_environment(for_development=True)
    run(PYTHON, "-m", "ruff", "check")
    run(PYTHON, "-m", "ruff", "format", "--check")
    run(PYTHON, "-m", "mypy")


def dependencies() -> None:
    make_environment(for_development=True)
    provide_octave()
    run(PYTHON, "-m", "tools.dependencies")


def wheels() -> None:
    make_environment(for_development=True)
    run(PYTHON, "-m", "tools.dependencies", "wheels")


def main() -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"treeport needs Python 3.11 or newer, and this is {sys.version.split()[0]}.")
    if isinstance(sys.stdout, io.TextIOWrapper):  # A code page may lack a letter of a log.
        sys.stdout.reconfigure(errors="backslashreplace")
    commands = {each.__name__: each for each in (demo, test, lint, dependencies, wheels)}
    command = commands.get("".join(sys.argv[1:2]))
    if command is None:
        sys.exit(__doc__)
    # pip compiles nothing here, so without this every process would compile all that it imports.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    try:
        command()
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
