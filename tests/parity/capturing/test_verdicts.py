"""Status 0 needs compared values that agree, and 1 a real difference. All else is 2."""

import json
import re
import subprocess
import sys

import pytest

pytestmark = pytest.mark.needs_octave

TWICE, PORT = "function y = f(x)\ny = 2 * x;\n", "def f(x): return 2 * x"
PICKY = "function y = f(x)\nif x < 0, error('my:id', 'negative'); end\ny = 2 * x;\n"
TRYING = "try, f(-1); catch, end; "
PICKY_PORT = "def f(x):\n    if x < 0: raise ValueError\n    return 2 * x"


def body(code):
    return f"function y = f(x)\n{code}\n"


@pytest.mark.parametrize(
    ("function", "script", "port", "options", "words"),
    [
        (TWICE, "x = 1;", PORT, "", "never called"),
        (TWICE, "f(1);\noops(2);", PORT, "", "'oops' undefined"),
        (TWICE, "f(1); exit(3);", PORT, "", "status other than 0"),
        (TWICE, "f(1); while true, end", PORT, "--timeout 1", "did not end within 1 s"),
        (TWICE, "f(1); input('?');", PORT, "", "nobody is at the keyboard"),
        (TWICE, "f(1;", PORT, "", "stopped with an error"),
        (TWICE, "f(1);\nfunction y = f(x)\ny = 2 * x;\nend", PORT, "", "f of its own"),
        (TWICE, "f(1);", PORT, "--ignore y", "leaves nothing"),
        (PICKY, "f(1); f(-1);", PORT, "", "(f.m:2, from demo.m:1)"),
        (PICKY, "f(1);", PORT, "--coverage 1", "--coverage 1.0 asks"),
    ],
    ids=lambda value: "",
)
def test_no_verdict(project, function, script, port, options, words):
    assert words in project.check(function, script, port, 2, options)
    assert project.row().endswith("no verdict")


def check_together(project, cases, status, verdict):
    """One run serves all the cases, each of which has its own name in place of `f`."""
    script, port = "", "import numpy as np\n"
    for number, (*texts, _) in enumerate(cases):
        function, calls, python = (re.sub(r"\bf\b", f"f{number}", text) for text in texts)
        project.write({f"m/f{number}.m": function})
        script, port = f"{script}{calls}\n", f"{port}{python}\n"
    project.write({"demo.m": script, "port.py": port})
    project.compare("m port --script demo.m --report report.json", status)
    report = json.loads((project.folder / "report.json").read_text())
    found = {each["function"]: each for each in report["functions"]}
    for number, (*_, words) in enumerate(cases):
        each = found[f"f{number}"]
        assert each["status"] == verdict, each
        assert words in " ".join([*each["obstacles"], each["explanation"]]), each


def test_functions_with_no_verdict(project):
    cases = [
        (body("y = (2 * x;"), "", PORT, "cannot read f0.m"),
        (TWICE, "f([]);", PORT, "outputs were empty"),
        (TWICE, "f(1);", "def f(x): import no_such", "the port could not run"),
        (body("y = toolbox(x);"), "try, f(1); end", PORT, "Octave could not run it"),
        (PICKY, TRYING, PICKY_PORT, "error in every call"),
        ("function f(x)\ndisp(x);\n", "f(1);", "def f(x): pass", "never called for a result"),
        (body("y = x(1);"), "f(@sin);", "def f(x): return x(1)", "hold a function handle"),
        (body("y.g = @sin;"), "f(1);", "def f(x): return {'g': 1}", "name it in --ignore"),
        (body("y = tic;"), "f(1);", "def f(x): return np.uint64(1)", "another y each time"),
        (body("y = load(x);"), "csvwrite('a', 7); f('a');", "f = len", "did not open its private"),
    ]
    check_together(project, cases, 2, "no verdict")


def test_real_differences(project):
    cases = [
        (TWICE, "for i = 1:1100, f(i); end", "def f(x): return 2 * x + (x == 1077)", "Call 1,077"),
        (TWICE, "f([1 2]);", "def f(x): return 2 * x.reshape(-1, 1)", "size mismatch"),
        (TWICE, "f(1);", "def f(x): raise SystemExit(0)", "the port called exit"),
        (TWICE, "f(1);", "def f(x): return 2 * x, 1", "class mismatch"),
        (TWICE, "f(1);", "def f(x): return np.int64(2)", "--by-value accepts"),
        (TWICE, "f(1);", "def f(x): return np.nextafter(2, 3)", "1 ULP apart"),
        (TWICE, "f([1 2 4]);", "def f(x): return 2 * x - 1", "outputs in --one-based"),
        (body("y = x;"), "f('rounding=True');", "def f(x): return 'a'", "'rounding=True'"),
        (PICKY, TRYING + "f(1);", PORT, "error my:id"),
        (TWICE, "f(1); oops", "def f(x): return 3 * x", "expected: 2.0"),
    ]
    check_together(project, cases, 1, "differs")
    assert "differs by rounding" in project.row("f5")


def test_a_difference_is_traced_to_its_line_and_runs_alone(project):
    function = body("a = x + 0.25;\nb = a(:)' * 3;\ny = b - x;")
    port = "def f(x):\n    p = x + 0.25\n    q = p * 3.5\n    return q - x[: len(x)] + 0 * x[2]"
    output = project.check(function, "f([1.5 2.75 7]);", port, 1)
    assert "f.m:3" in output and "port.py:4" in output
    script = next(word for word in output.split() if word.endswith("case_f.py"))
    printed = subprocess.run([sys.executable, "-B", script], capture_output=True, text=True).stdout
    assert "4.625" in printed


def test_the_command_loads_none_of_the_tree_code(project):
    project.write({"f.m": TWICE, "demo.m": "f(1);", "port.py": PORT})
    project.write({"cmd.py": "raise SystemExit('a library took this for its own')"})
    words = "-X importtime -m treeport.cli compare f.m port --script demo.m"
    result = subprocess.run([sys.executable, *words.split()], capture_output=True, text=True)
    assert result.returncode == 0 and "treeport.parity.sessions.octave" in result.stderr
    assert not re.search(r"numba|sklearn|treeport\.(model|boost|id3|c45|checks)", result.stderr)


def test_allowances_are_named_and_go_no_further(project):
    function = "function [y, at] = f(x)\n[y.top, at] = max(x); y.time = 1; y.on = true;\n"
    port = "def f(x): print('noise'); return {'top': x.max() + 1e-9, 'on': 1}, x.argmax()"
    options = "--by-value --ignore time --one-based at --atol"
    project.check(function, "[a, b] = f([1 5 2]);", port, 0, f"{options} 1e-8")
    assert "with --atol 1e-08, --by-value, --ignore time, --one-based at." in project.out
    assert "noise" not in project.out
    project.check(function, "[a, b] = f([1 5 2]);", port, 1, f"{options} 1e-10")


def test_an_error_on_both_sides_is_not_counted_as_compared(project):
    project.check(PICKY, TRYING + "f(1);", PICKY_PORT, 0)
    assert project.row().startswith("2 1 0")


def test_a_script_that_would_run_another_file_of_that_name(project):
    project.write({"old/f.m": TWICE})
    assert "old/f.m here" in project.check(TWICE, "f(1); cd old; f(2);", PORT, 2)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("f.m port:f", "name a script"),
        ("f.m port:f --script none.m", "none.m is not a .m file"),
        ("g.m port:f --script demo.m", "g.m is not a .m file"),
        ("demo.m port:f --script demo.m", "is a script"),
        ("private/f.m port:f --script demo.m", "cannot be captured"),
        ("f.m none:f --script demo.m", "no module none"),
        ("f.m port:g --script demo.m", "has no function g"),
        ("f.m ends:f --script demo.m", "importing ends failed"),
        ("f.m random:f --script demo.m", "give yours another name"),
        (". port:f --script demo.m", "whole module"),
        (". math --script demo.m", "no function named f"),
        (". port --script demo.m --only g", "no function g"),
        ("f.m port:f --script demo.m --report a.txt", ".html or .json"),
        ("f.m port:f --script demo.m --rtol -1", "negative"),
        ("f.m port:f --answers .", "not a kit"),
    ],
)
def test_bad_input(project, words, cause):
    project.write({"f.m": TWICE, "private/f.m": TWICE, "demo.m": "f(1);", "port.py": PORT})
    project.write({"ends.py": "raise SystemExit(0)", "random.py": PORT})
    assert cause in project.compare(words, 2)


def test_a_folder_and_a_module(project):
    files = {"m/f.m": "function y = f(x)\ny = addOne(x) + inner(x);\n", "m/demo.m": "f(1); f(2);"}
    files |= {
        f"m/{name}.m": f"function y = {name}(x)\ny = x + 1;\n" for name in ("addOne", "inner")
    }
    port = "def f(x): return 2 * x + 2\ndef add_one(x): return x + 1\n"
    project.write(files | {"port.py": port})
    assert "No port was found for inner" in project.compare("m port --script m/demo.m", 0)
    rows = [project.row(name) for name in ("f", "addOne", "inner")]
    assert rows == ["2 2 0 3 of 3 agrees", "2 2 0 1 of 1 agrees", "no port"]

    project.write({"m/idle.m": "function y = idle(x)\ny = x;", "port.py": f"{port}idle = abs"})
    project.compare("m port --script m/demo.m --report report.json", 2)
    report = json.loads((project.folder / "report.json").read_text())
    found = {each["function"]: each["status"] for each in report["functions"]}
    assert found == {"addOne": "agrees", "f": "agrees", "idle": "no verdict", "inner": "no port"}
    assert (report["passed"], report["status"]) == (False, 2)

    project.write({"port.py": f"{port}idle = abs\ndef inner(x): return '<script>'"})
    project.compare("m port --script m/demo.m --report report.html", 1)
    page = (project.folder / "report.html").read_text()
    assert "The port differs in inner" in page and "&lt;script&gt;" in page
    assert "<script>" not in page
