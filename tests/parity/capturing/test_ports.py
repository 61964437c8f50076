"""Ports as people write them. Each run of `compare` checks a whole folder, which saves time."""

import contextlib
import io
import json
import re
import shutil
import sys
import tempfile
from pathlib import Path

import pytest

from treeport.cli import main
from treeport.parity import ParityError, assert_captured

pytestmark = pytest.mark.needs_octave


@pytest.fixture(scope="module")
def findings(tmp_path_factory):
    """The text of the report on `ports/`, and its findings by function."""
    folder = tmp_path_factory.mktemp("ports")
    shutil.copytree(Path(__file__).with_name("ports"), folder, dirs_exist_ok=True)
    with pytest.MonkeyPatch.context() as patch, contextlib.redirect_stdout(io.StringIO()) as out:
        patch.chdir(folder)
        patch.setattr(tempfile, "tempdir", str(tmp_path_factory.getbasetemp()))
        patch.setattr(sys, "path", list(sys.path))
        patch.setattr(sys, "dont_write_bytecode", False)
        patch.setenv("MPLBACKEND", "Agg")
        with pytest.raises(SystemExit, match="1"):
            main(["compare", ".", "port", "--script=demo.m", "--report=report.json"])
    del sys.modules["port"]
    functions = json.loads((folder / "report.json").read_text())["functions"]
    return out.getvalue(), {each["function"]: each for each in functions}


ROUNDING = r"differs by rounding, up to \d\S*e-1\d"
FLAT, UPRIGHT = "port was given vectors as 1-D", "port was given vectors as 2-D"


@pytest.mark.parametrize(
    ("function", "verdict", "phrases"),
    [
        ("rho", f"{ROUNDING}|agrees", [FLAT, "2-D arrays, it differs: r is nan"]),
        ("tapered", "differs", [FLAT, "actual:   1.444", "2-D arrays, it differs: e is 1.185"]),
        ("diagonal", "differs", [FLAT, "actual:   AttributeError", "it gives ValueError"]),
        ("projector", "agrees", [UPRIGHT, "Given vectors as 1-D arrays, it differs: P("]),
        ("beam", "differs", ["differs is beam.m:3."]),
        ("window_size", "differs", ["differs is window_size.m:2."]),
        ("stamp", "differs", ["largest error: 1 absolute", "differs is stamp.m:2."]),
        ("fitcurve", ROUNDING, ["--rounding accepts it"]),
        ("turn", ROUNDING, ["--rounding accepts it"]),
        ("cheaper", "differs", ["differs is probably"]),
        ("smooth3pt", "agrees", ["name-value pairs as keywords"]),
        ("summary2", "agrees", []),
        ("steps", "agrees", []),
        ("flow", "agrees", ["given vectors as 2-D arrays and sparse matrices as csr_matrix."]),
        ("twice", "agrees", ["The port was given whole numbers as float."]),
    ],
)
def test_each_port_gets_its_verdict_and_its_reason(findings, function, verdict, phrases):
    text, functions = findings
    assert re.search(rf"^{function} .* of \d+  ({verdict})$", text, re.MULTILINE), text
    said = "\n".join([*functions[function]["notes"], functions[function]["explanation"]])
    assert all(phrase in said for phrase in phrases), said
    assert ("ounding explains" in said) == functions[function]["only_last_bits"]


def test_real_differences_come_first(findings):
    rows = re.findall(r" of \d+  (differs by|differs|agrees)", findings[0])
    assert rows == sorted(rows, key=["differs", "differs by", "agrees"].index)
    assert findings[0].index("\ntapered:") < findings[0].index("\nfitcurve:")


def functions(**bodies):
    return {f"{name}.m": f"function {text}\nend\n" for name, text in bodies.items()}


CONVENTIONS = functions(
    sw_scale="y = sw_scale(x, varargin)\ny = x * varargin{2} + numel(varargin);",
    sw_any="y = sw_any(varargin)\ny = varargin{2};",
    sw_mode="y = sw_mode(kind, n)\ny = n * numel(kind);",
    sw_area="y = sw_area(s)\ny = s.width * s.inner.height;",
    sw_total="y = sw_total(items)\ny = sum([items.cost]);",
    sw_pick="y = sw_pick(x, n, m, at)\ny = x(at) * n / m;",
    sw_ends="[s, n] = sw_ends(x)\ns.low = min(x);\ns.high = max(x);\nn = 1;",
    sw_left="y = sw_left(x)\ny = x / 1000;",
    sw_drift="y = sw_drift(x)\npersistent s\ns = [s, x];\ny = sum(s) - 0.1 * numel(s) + 1e-4;",
)
CONVENTIONAL_PORT = """
import collections, math
def ends(x): return collections.namedtuple("Ends", "low high")(x.min(), x.max())
def scale(x, max_gain=1, lambda_=0): return x * max_gain + 4
def sw_any(**options): return options["max_iter"]
def mode(kind="", n=0): return n * len(kind)
def area(s): return s.width * s.inner.height
def total(items): return sum(item["cost"] for item in items)
def pick(x, n, m, at): return x[at] * n / m
def left(x): return (1 + x / 1000) - 1
seen = []
def drift(x):
    seen.append(x)
    return math.fsum(seen) + 1e-4 - 0.1 * len(seen)
"""
CONVENTIONAL_SCRIPT = """
sw_scale(2, 'MaxGain', 3, 'Lambda', 1); sw_any('MaxIter', 5); sw_mode('n', 2);
sw_area(struct('width', 2, 'inner', struct('height', 3))); sw_total(struct('cost', {1, 2}));
sw_pick([5 6 7], 2, 4, [3 1]); sw_left(0.7); sw_ends([1 2]);
for k = 1:5, sw_drift(0.1); end
"""


def test_pythons_conventions_need_no_adapter(project):
    project.write(CONVENTIONS | {"port.py": CONVENTIONAL_PORT, "demo.m": CONVENTIONAL_SCRIPT})
    said = project.compare(". port --script demo.m --one-based in4 --rounding --record kept", 0)
    assert "with --rounding, --one-based in4." in said and "No port" not in said
    for words in ("structs as objects", "struct arrays as lists", "keywords in snake_case"):
        assert re.search(f"The port was given .*{words}", said)
    for name in ("sw_left", "sw_drift"):
        assert project.row(name).endswith("agrees up to rounding")

    def left(x):
        return (1 + x / 1000) - 1

    assert assert_captured("kept/sw_left.jsonl", left, rounding=True).rounded == 1
    with pytest.raises(ParityError, match="rounding=True accepts it"):
        assert_captured("kept/sw_left.jsonl", left)
    with pytest.raises(ParityError, match="value mismatch"):
        assert_captured("kept/sw_left.jsonl", lambda x: left(x) * 1.000001, rounding=True)


def test_a_late_error_a_misfit_and_functions_that_were_never_called(project):
    names = "early", "narrow", "idle", "later", "plot_early", "plot_wrong", "wrong"
    project.write(functions(**{name: f"y = {name}(x, n)\ny = 2 * x;" for name in names}))
    port = "early = idle = later = lambda x, n: 2 * x\nwrong = max\ndef narrow(x): return 2 * x"
    script = "early(1, 2); narrow(1, 2); oops; later(1, 2);"
    project.write({"port.py": port, "demo.m": script})
    said = project.compare(". port --script demo.m", 2)
    assert project.row("early") == "1 1 0 1 of 1 agrees so far, no verdict"
    assert project.row("narrow") == "1 0 0 1 of 1 no verdict"
    assert "do not fit the port's signature (x): too many positional arguments" in said
    assert "\nThese were never called for a result: idle, later, wrong.\n" in said
    assert not re.search(r"^(idle|later)\b", said, re.MULTILINE)
    assert project.row("plot_wrong") == "no port"


def test_functions_in_a_package(project, octave):
    if not octave.version.startswith("7."):
        pytest.skip("Octave 10 prefers the package in the current folder to its stand-ins")
    files = {
        "+geo/mean.m": "function [y, n] = mean(x)\ny = mean(x) + geo.flat.lift(1);\nn = 2;\nend\n",
        "+geo/+flat/lift.m": "function y = lift(x)\ny = x + 0.5;\ny = 3 * y;\nend\n",
        "lib/unused.m": "function y = unused(x)\ny = x;\nend\n",
        "port/__init__.py": "",
        "port/geo.py": "def mean(x): return x.mean() + 4.5, 2\n"
        "def lift(x):\n    y = x + 0.25\n    return 3 * y\n",
        "demo.m": """
            geo.mean([1 2]); clear all; addpath lib; [a, b] = geo.mean([3 4]); mean([5 6]);
            cellfun(@geo.mean, {1, 2}); cd lib; feval('geo.mean', 7); cd ..; geo.mean(8);
            """,
    }
    project.write(files)
    said = project.compare(". port --script demo.m", 1)
    assert project.row("geo.mean") == "6 6 0 4 of 4 agrees"
    assert project.row("geo.flat.lift").startswith("6 6 6")
    assert re.search(r"differs is \S*lift\.m:2\.", said)

    project.write({"hiding.m": "geo.mean(1:2); addpath lib; rmpath lib; geo.mean(1:3);"})
    said = project.compare("+geo/mean.m port.geo:mean --script hiding.m", 2)
    assert "hid calls of geo.mean" in said
