"""Show that `verify` bites: plant each slip in a copy of the port, and expect a mismatch.

python -m tools.plant_slips [WORD]    WORD picks the slips whose name holds it

A row of `verify` gets the same cases whichever other rows run, so each copy runs only the row
that must fail, at the default settings.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tools.slips import SLIPS, Slip

ROOT = Path(__file__).resolve().parents[1]


def planted(slip: Slip) -> str:
    source = (ROOT / "port/treeport" / slip.file).read_text(encoding="utf-8")
    if source.count(slip.right) != 1:
        raise LookupError(f"{slip.file} must hold {slip.right!r} exactly once")
    return source.replace(slip.right, slip.wrong)


def outcome(slip: Slip) -> str:
    """The path of the first mismatch, or "" if there is none."""
    with tempfile.TemporaryDirectory() as folder:
        for part in ("port", "reference_m", "tests/golden"):
            shutil.copytree(ROOT / part, Path(folder, part))
        Path(folder, "port/treeport", slip.file).write_text(planted(slip), encoding="utf-8")
        command = ["treeport.cli", "verify", "--only", slip.check, "--report", "report.json"]
        run = subprocess.run(
            [sys.executable, "-m", *command],
            cwd=folder,
            env=os.environ | {"PYTHONPATH": str(Path(folder, "port")), "TMPDIR": folder},
            capture_output=True,
            text=True,
            check=False,
        )
        report = Path(folder, "report.json")
        if not report.exists():  # A slip that does not even run proves nothing.
            raise RuntimeError(f"verify broke on {slip.name!r}:\n{run.stderr}")
        differences = json.loads(report.read_text())["functions"][0]["differences"]
    return differences[0]["path"] if differences else ""


def main() -> None:
    slips = [slip for slip in SLIPS if "".join(sys.argv[1:2]) in slip.name]
    caught = 0
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for slip, path in zip(slips, pool.map(outcome, slips), strict=True):
            caught += bool(path)
            print(
                f"{slip.file:24}{slip.name:34}{f'caught at {path}' if path else 'MISSED'}",
                flush=True,
            )
    print(f"{caught} of {len(slips)} slips caught")
    sys.exit(caught < len(slips))


if __name__ == "__main__":
    main()
