"""Set up this checkout and use it. It needs only Python.

python tools/dev.py demo           learn a tree and a committee, and confirm both in Octave
python tools/dev.py test [ARGS]    run the tests; ARGS go to pytest
python tools/dev.py lint           run Ruff and mypy
"""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
BIN = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = BIN / "python"
WEKA = Path("/usr/share/java/weka.jar")

FIND_OCTAVE = """
import sys
from treeport.parity import Octave, OctaveNotFound
try:
    Octave().close()
except OctaveNotFound as error:
    sys.exit(str(error))
"""


def say(text: str) -> None:
    print(f"\n== {text}", flush=True)


def succeeds(*command: str | Path) -> bool:
    return subprocess.run(command, cwd=ROOT, check=False).returncode == 0


def run(*command: str | Path) -> None:
    if status := subprocess.run(command, cwd=ROOT, check=False).returncode:
        sys.exit(status)


def make_environment(for_development: bool) -> None:
    stamp = VENV / "installed"
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
    installed = stamp.read_text() if stamp.exists() else ""
    if installed == f"{wanted} dev" or (installed == wanted and not for_development):
        return
    say("Installing treeport and its dependencies into .venv")
    run(sys.executable, "-m", "venv", VENV)
    run(PYTHON, "-m", "pip", "install", "--quiet", "-e", ".[dev]" if for_development else ".")
    stamp.write_text(f"{wanted} dev" if for_development else wanted)


def install_with_apt(*packages: str) -> bool:
    if not shutil.which("apt-get") or not (os.geteuid() == 0 or shutil.which("sudo")):
        return False
    sudo = [] if os.geteuid() == 0 else ["sudo"] if sys.stdin.isatty() else ["sudo", "-n"]
    apt = [*sudo, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    say(f"Installing {', '.join(packages)} on this machine with {'sudo ' * bool(sudo)}apt-get")
    succeeds(*apt, "update")  # One stale source fails this, yet the install may work.
    return succeeds(*apt, "install", "-y", "--no-install-recommends", *packages)


def install_octave_with_conda() -> bool:
    conda = next(filter(None, map(shutil.which, ["micromamba", "mamba", "conda"])), None)
    if not conda or os.name == "nt":
        return False
    prefix = ROOT / ".octave"
    say("Installing GNU Octave from conda-forge into .octave")
    channel = ["--override-channels", "-c", "conda-forge"]
    if not succeeds(conda, "create", "-y", "-q", "-p", prefix, *channel, "octave"):
        return False
    link = BIN / "octave-cli"  # treeport also looks for Octave beside Python.
    link.unlink(missing_ok=True)
    link.symlink_to(prefix / "bin/octave-cli")
    return True


def octave_problem() -> str:
    found = subprocess.run([PYTHON, "-c", FIND_OCTAVE], capture_output=True, text=True, check=False)
    return found.stderr.strip() if found.returncode else ""


def provide_octave() -> bool:
    problem = octave_problem()
    is_chosen = "OCTAVE_EXECUTABLE" in os.environ  # Installing another would not help.
    if problem and not is_chosen and (install_with_apt("octave") or install_octave_with_conda()):
        problem = octave_problem()
    if problem and os.environ.get("CI"):
        sys.exit(problem)
    if problem:
        say(f"{problem}\nGoing on with the recordings of Octave's answers.")
    return not problem


def treeport(*arguments: str) -> None:
    say(" ".join(["treeport", *arguments]))
    run(PYTHON, "-m", "treeport.cli", *arguments)


def demo() -> None:
    make_environment(for_development=False)
    check = ["--check"] if provide_octave() else []
    treeport("fit", "examples/tennis.csv", "--model", "id3", *check)
    treeport("fit", "examples/pumps.csv", "--model", "gentle", "--rounds", "10", *check)
    if not check:
        treeport("verify", "--recorded")
    say(f"Next, check every function: {(BIN / 'treeport').relative_to(ROOT)} verify")


def test() -> None:
    make_environment(for_development=True)
    provide_octave()
    if not WEKA.exists() and not install_with_apt("weka"):
        say("Weka is missing, so C4.5 is not compared with J48. On Debian: apt-get install weka")
    if os.environ.get("CI"):  # Elsewhere, the picture tests that need these are skipped.
        install_with_apt("graphviz", "fontconfig", "fonts-wqy-microhei")
    run(PYTHON, "-m", "pytest", "-n", "auto", "--dist", "worksteal", *sys.argv[2:])


def lint() -> None:
    make_environment(for_development=True)
    run(PYTHON, "-m", "ruff", "check")
    run(PYTHON, "-m", "ruff", "format", "--check")
    run(PYTHON, "-m", "mypy")


def main() -> None:
    command = {"demo": demo, "test": test, "lint": lint}.get("".join(sys.argv[1:2]))
    if command is None:
        sys.exit(__doc__)
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"treeport needs Python 3.11 or newer, and this is {sys.version.split()[0]}")
    command()


if __name__ == "__main__":
    main()
