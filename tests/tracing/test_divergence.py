"""In these texts, `% here` and `# here` mark the lines that the finding must name."""

import itertools
import re
import runpy
import sys
import time
import warnings

import numpy as np
import pytest

from treeport.parity import ParityError, Recorder, Replayer, assert_parity
from treeport.parity.strategies import sizes, vectors

pytestmark = pytest.mark.needs_octave

X = np.array([0.7, -1.9, 3.3, 2.6, 0.4])


@pytest.fixture
def failure(octave_with, write):
    """The message with which the port `g` fails against the MATLAB function `f`."""

    def failure(matlab, python, *args, files=None, **options):
        octave = octave_with({"f.m": matlab} | (files or {}))
        port = runpy.run_path(str(write({"port.py": python}) / "port.py"), {"np": np})["g"]
        with pytest.raises(ParityError) as raised:
            assert_parity(octave, "f", port, *(args or [X]), **options)
        return str(raised.value)

    return failure


@pytest.fixture
def check(failure, folder):
    def check(*args, **options):
        message = failure(*args, **options)
        finding = re.search(r"^The first line that differs is (.*)\.$", message, re.MULTILINE)
        assert finding, message
        named = {
            (folder / name, line)
            for name, first, last in re.findall(r"(\S+\.m):(\d+)-?(\d*)", finding[1])
            for line in range(int(first), int(last or first) + 1)
        }
        assert named == marked(folder.rglob("*.m"), "% here"), message
        for _, line in marked([folder / "port.py"], "# here"):
            assert f"port.py:{line} " in message
        return message

    return check


def marked(files, mark):
    return {
        (file, number)
        for file in files
        for number, line in enumerate(file.read_text().splitlines(), 1)
        if line.endswith(mark)
    }


SPREAD = """
    function y = f(x)
    centre = mean(x);
    spread = std(x);  % here
    z = (x - centre) / spread;
    y = sum(z.^3);
    end
    """
SPREAD_PORT = """
    def g(values):
        mu = values.mean()
        sigma = np.std(values)  # here
        return np.sum(((values - mu) / sigma) ** 3)
    """


def test_both_lines_and_both_values_are_given(check):
    message = check(SPREAD, SPREAD_PORT, np.array([2.0, 2, 2, 6]), rtol=1e-12)
    assert "spread = std(x);" in message
    assert "sigma = np.std(values)" in message
    assert "spread = 2.0 " in message
    assert f"sigma = {3**0.5} " in message


def test_a_shrunk_case_of_zeros_is_explained_with_the_help_of_others(check):
    matlab = """
        function y = f(x)
        a = 2 * x;
        b = a + 1;  % here
        c = x - 1;
        y = b .* c;
        """
    python = """
        def g(x):
            p = 2 * x
            q = p - 1  # here
            r = x - 1
            return q * r
        """
    assert "in1 = 0.0\n" in check(matlab, python, vectors(sizes()))


def test_a_slip_on_a_late_pass_of_a_loop(check):
    matlab = """
        function s = f(x)
        s = 1;
        for i = 1:numel(x)
            t = s * x(i);
            if t > 2  % here
                t = 2;  % here
            end
            s = t + 0.37 * s;
        end
        end
        """
    python = """
        def g(x):
            total = 1.0
            for item in x:
                term = total * item
                if term > 3:
                    term = 2
                total = term + 0.37 * total
            return total
        """
    assert "on pass 4 of 4" in check(matlab, python, np.array([0.7, 1.1, 0.3, 2.3]))


def test_a_vectorised_loop_is_given_as_a_range(check):
    matlab = """
        function y = f(x)
        x = x / 3;
        d = zeros(5, 1);
        for i = 2:5  % here
            step = x(i) - x(i - 1);  % here
            d(i) = step^2;  % here
        end  % here
        y = cumsum(d);
        end
        """
    python = """
        def g(x):
            x = x / 3
            d = np.zeros(5)
            d[1:] = np.abs(np.diff(x))  # here
            return np.cumsum(d)
        """
    check(matlab, python)


def test_the_first_of_two_slips_is_named(check):
    matlab = """
        function y = f(x)
        a = x * 1.7;  % here
        b = a + 0.31;
        c = b / 3;
        d = c - 0.77;
        y = d * 5;
        """
    python = """
        def g(x):
            a = x * 1.6  # here
            b = a + 0.31
            c = b / 3
            d = c + 0.77
            e = d * 5
            return e
        """
    assert "but still fails" in check(matlab, python)


def test_a_harmless_difference_is_passed_over(check):
    matlab = """
        function y = f(x)
        half = x / 7;
        [~, place] = max(x);
        whole = half * 2;
        y = whole * x(place);
        y = y + 0.3;  % here
        end
        """
    python = """
        def g(x):
            double = x * 2
            at = np.argmax(x)
            whole = double / 7
            out = whole * x[at]
            out = out + 0.4  # here
            return out
        """
    check(matlab, python)


def test_a_last_bit_is_traced_to_its_line(check):
    matlab = """
        function y = f(x)
        a = x + 1;
        b = a / 10;  % here
        y = b * 4;
        end
        """
    python = """
        def g(x):
            a = x + 1
            b = a * 0.1  # here
            return b * 4
        """
    check(matlab, python, 2.0)


def test_a_last_bit_that_grows_is_traced_to_where_it_arose(check):
    matlab = """
        function y = f(x)
        b = x / 10;  % here
        y = 100 * (b > 0.3);
        end
        """
    python = """
        def g(x):
            b = x * 0.1  # here
            y = 100.0 * (b > 0.3)
            return y
        """
    check(matlab, python, 3.0)


def test_a_port_that_raises_at_the_slip(check):
    matlab = """
        function y = f(x)
        a = x * 1.3;
        d = a(2:end) - a(1:end - 1);  % here
        y = d * 2;
        end
        """
    python = """
        def g(x):
            a = x * 1.3
            d = a[1:] - a[:-2]  # here
            return d * 2
        """
    assert "the port: raises an exception at line 3" in check(matlab, python)


def test_an_array_changed_through_another_name(check):
    matlab = """
        function y = f(x)
        a = x * 1.3;
        b = a;
        b(1) = 0;
        y = a + b;  % here
        end
        """
    python = """
        def g(x):
            a = x * 1.3
            b = a
            b[0] = 0  # here
            y = a + b
            return y
        """
    assert "also changes a at line 4, through shared memory" in check(matlab, python)


HELPER = "function r = {}(x)\nr = x * 1.3;\nr = r + 0.7;  % here\nr = r / 3;\nend\n"
HELPER_PORT = """
    def helper(x):
        r = x * 1.3
        r = r + 0.6  # here
        return r / 3

    def g(x):
        return helper(x) - 1
    """
CLASS = f"classdef c\nmethods (Static)\n{HELPER.format('h')}end\nend\n"


@pytest.mark.parametrize(
    ("call", "files"),
    [
        ("h(x)", {"private/h.m": HELPER.format("h")}),
        ("p.h(x)", {"+p/h.m": HELPER.format("h")}),
        ("c.h(x)", {"c.m": CLASS}),
    ],
)
def test_the_line_may_be_in_another_file(check, call, files):
    check(f"function y = f(x)\ny = {call} - 1;\nend\n", HELPER_PORT, files=files)


def test_fields_and_globals_are_followed(check):
    matlab = """
        function s = f(x)
        global gain
        prepare(x);
        s.low = min(x);
        s.high = max(x) * gain;

        function prepare(x)
        global gain
        gain = sum(x) / 7;  % here
        return
        """
    python = """
        def g(x):
            settings = {}
            settings["scale"] = x.sum() / 6  # here
            return {"low": x.min(), "high": x.max() * settings["scale"]}
        """
    check(matlab, python)


def test_a_loop_too_long_to_follow_is_taken_whole(check):
    matlab = """
        function y = f(x)
        s = 0;
        for i = 1:3000  % here
            t = x / i;  % here
            s = s + t;  % here
        end  % here
        y = s * 3;
        end
        """
    python = """
        def g(x):
            s = np.sum(x / np.arange(1, 3000))  # here
            return s * 3
        """
    check(matlab, python, 0.7)


def test_a_port_with_nothing_in_common_is_not_blamed_on_a_line(failure):
    steps = "".join(f"y = sin(y) + {number};\n" for number in range(20))
    message = failure(f"function y = f(y)\n{steps}end\n", "def g(x):\n    return x + 1\n")
    assert "Cannot tell which line differs first: too few" in message


@pytest.mark.parametrize(
    ("matlab", "python", "last", "value"),
    [
        ("round(x * 0.5)", "np.round(x * 0.5)", "a + 2", 257.0),
        ("[x, 5e5 / x]", "np.array([x, 1e6 / x])", "3 * a", 2.1e11),
        ("x * 1e-20", "x * 2e-20", "3 * a", 0.7),
    ],
)
def test_numbers_that_only_look_alike_are_traced_to_their_line(check, matlab, python, last, value):
    matlab = f"function y = f(x)\na = {matlab};  % here\ny = {last};\nend\n"
    python = f"def g(x):\n    a = {python}  # here\n    return {last}\n"
    assert "probably" not in check(matlab, python, value)


def test_a_slip_is_traced_past_the_rounding_around_it(check):
    matlab = """
        function s = f(x)
        s.small = x / 1000;
        a = x * 1.3;  % here
        s.large = a + 0.2;
        end
        """
    python = """
        def g(x):
            a = x * 1.4  # here
            return {"small": (1 + x / 1000) - 1, "large": a + 0.2}
        """
    message = check(matlab, python, 0.7, rounding=True)
    assert "the port passes" in message and "Rounding alone explains out1.small." in message
    assert "small: value mismatch" not in message


def test_a_search_that_runs_out_of_time_says_so(failure, monkeypatch):
    clock = itertools.count(step=5)
    monkeypatch.setattr(time, "thread_time", lambda: next(clock))
    message = failure(SPREAD, SPREAD_PORT, rtol=1e-12)
    assert "differs is probably" in message and "search ran out of time" in message


def test_only_the_ports_first_run_is_heard(failure, capsys, caplog):
    python = """
        import logging, sys, warnings
        def g(x):
            print("out")
            print("err", file=sys.stderr)
            logging.getLogger("port").warning("logged")
            warnings.warn("warned")
            y = x + 1
            return y
        """
    with warnings.catch_warnings(record=True, action="always") as caught:
        assert "the port passes" in failure("function y = f(x)\ny = x + 2;\nend\n", python)
    caught = [each for each in caught if each.category is UserWarning]
    assert (len(caught), len(caplog.records), *capsys.readouterr()) == (1, 1, "out\n", "err\n")


def test_a_wrong_number_of_a_wrong_class_is_not_called_the_same(failure):
    message = failure(
        "function y = f(x)\ny = x;\nend\n", "def g(x):\n    return np.int64(8)\n", 9.0
    )
    assert "differs is f.m:2." in message


def test_a_wrong_class_is_not_blamed_on_a_line(failure):
    message = failure(
        "function y = f(x)\ny = x > 1;\nend\n", "def g(x):\n    return 1.0 * (x > 1)\n"
    )
    assert "Cannot tell which line differs first: the port computes the same numbers" in message


def test_code_that_answers_differently_each_time_is_not_blamed_on_a_line(failure):
    message = failure("function y = f(x)\ny = x + time();\nend\n", "def g(x):\n    return x\n")
    assert "Cannot tell which line differs first: f gave another answer" in message


def test_a_replay_and_a_compiled_port_cannot_tell(octave_with, folder):
    recorder = Recorder(octave_with({"f.m": "function y = f(x)\ny = -x;\n"}), folder / "r.jsonl")
    assert_parity(recorder, "f", np.negative, X)
    recorder.save()
    with pytest.raises(ParityError, match=r"Cannot tell .*: that takes a running Octave"):
        assert_parity(Replayer(folder / "r.jsonl", folder), "f", np.abs, X)
    with pytest.raises(ParityError, match=r"Cannot tell .*: the port is not Python source"):
        assert_parity(recorder, "f", np.abs, X)


def test_a_debuggers_trace_function_is_left_as_it_was(check):
    def debugger(frame, event, argument):
        return None

    outer = sys.gettrace()
    sys.settrace(debugger)
    try:
        check(SPREAD, SPREAD_PORT, rtol=1e-12)
        assert sys.gettrace() is debugger
    finally:
        sys.settrace(outer)


def test_a_value_is_not_blamed_when_any_other_would_do(failure):
    matlab = """
        function z = f(x)
        marker = 97;
        spread = std(x);
        z = (x - mean(x)) / (spread + (spread == 0)) + 0 * marker;
        end
        """
    python = """
        def g(x):
            sigma = np.std(x, ddof=1)
            with np.errstate(invalid="ignore"):
                return (x - x.mean()) / sigma
        """
    message = failure(matlab, python, np.zeros(3))
    assert "MATLAB:   marker" not in message
    assert re.search(r"differs is among .*f\.m:(2-)?4\.", message), message


def test_a_library_function_is_followed_when_a_lambda_is_the_port(octave_with):
    octave = octave_with(
        {"f.m": "function y = f(n)\nk = (1 - n:2:n - 1)';\ny = cos(k) / 2;\nend\n"}
    )
    with pytest.raises(ParityError, match=r"(?s)differs is .*f\.m:(2-)?3\..*_impl\.py:\d+"):
        assert_parity(octave, "f", lambda n: np.hanning(n), 5.0)
