"""Each way in which `assert_parity` could pass without having earned it."""

import re
import sys

import numpy as np
import pytest
from hypothesis import strategies as st

from treeport import InputError
from treeport.parity import (
    NothingCompared,
    OctaveCrash,
    OctaveTimeout,
    ParityError,
    UnsupportedValue,
    assert_parity,
)
from treeport.parity.strategies import sizes, vectors

NUMBERS = st.integers(-20, 20).map(float)


def refuse(x):
    raise ValueError("no")


def root(x):
    if x < 0:
        raise ValueError("negative")
    return np.sqrt(x)


def test_the_summary_counts_cases_and_names_the_file(toolbox):
    file = toolbox.define("root", "if x < 0, error('x must not be negative'); end\ny = sqrt(x);")
    inputs = st.sampled_from([-2.0, -1.0, 0.0, 1.0, 4.0])
    summary = assert_parity(toolbox.octave, "root", root, inputs, errors={"": ValueError})
    assert (summary.cases, summary.compared, summary.file) == (5, 3, file)
    assert "5 cases, values compared in 3, matching errors in 2" in str(summary)


@pytest.mark.parametrize(
    ("errors", "argument"),
    [({"": ValueError}, NUMBERS), ({"": ValueError}, 1.0), ({"always": ValueError}, NUMBERS)],
)
def test_errors_on_every_case_compare_nothing(toolbox, errors, argument):
    toolbox.define("f", "error('it always fails');")
    with pytest.raises(NothingCompared, match=r"(?s)No value of f was compared.*always fails"):
        assert_parity(toolbox.octave, "f", refuse, argument, errors=errors, examples=5)


@pytest.mark.parametrize("key", ["my:sign", "not be negative", re.compile(r"^x .* -\d")])
def test_an_error_is_matched_by_identifier_text_or_pattern(toolbox, key):
    toolbox.define("root", "error('my:sign', 'x must not be negative: %d', x);")
    summary = assert_parity(toolbox.octave, "root", root, -1.0, errors={key: ValueError})
    assert (summary.cases, summary.compared) == (1, 0)
    with pytest.raises(ParityError, match="error mismatch"):
        assert_parity(toolbox.octave, "root", root, -1.0, errors={key: KeyError})


@pytest.mark.parametrize("key", ["", "my:other", "too large", "root", "line 2"])
def test_another_error_is_not_matched(toolbox, key):
    toolbox.define("root", "error('my:sign', 'x must not be negative');")
    with pytest.raises(ParityError, match="'my:sign': ValueError"):
        assert_parity(toolbox.octave, "root", root, -1.0, errors={key: ValueError})


@pytest.mark.parametrize("name", ["absent", "broken"])
def test_code_that_cannot_run_matches_no_error(toolbox, name):
    toolbox.define("broken", "y = (1 + ;")
    anything = {re.compile(""): Exception, "Octave:undefined-function": Exception}
    with pytest.raises(ParityError, match="error mismatch"):
        assert_parity(toolbox.octave, name, refuse, 1.0, errors=anything)


@pytest.mark.parametrize("strategy", [st.nothing(), NUMBERS.filter(lambda x: x > 99)])
def test_a_strategy_that_gives_no_case_fails(octave, strategy):
    with pytest.raises(NothingCompared, match="no case"):
        assert_parity(octave, "abs", abs, strategy, examples=1)


@pytest.mark.parametrize(
    "options",
    [{"examples": 0}, {"nargout": 0}, {"nargout": []}, {"rtol": np.nan}, {"errors": {"a": "b"}}],
)
def test_options_that_would_check_nothing_are_refused(octave, options):
    with pytest.raises(InputError):
        assert_parity(octave, "abs", abs, NUMBERS, **options)


@pytest.mark.parametrize(("code", "value"), [("[]", None), ("{}", []), ("struct()", {})])
def test_outputs_that_are_always_empty_compare_nothing(toolbox, code, value):
    toolbox.define("f", f"y = {code};")
    with pytest.raises(NothingCompared, match="empty in all 5 cases"):
        assert_parity(toolbox.octave, "f", lambda x: value, NUMBERS, examples=5)
    assert assert_parity(toolbox.octave, "f", lambda x: value, 1.0).compared == 1


@pytest.mark.parametrize("ignore", ["out1", "a"])
def test_ignoring_everything_compares_nothing(toolbox, ignore):
    toolbox.define("f", "y.a = x;")
    with pytest.raises(NothingCompared, match="ignore= leaves nothing"):
        assert_parity(toolbox.octave, "f", lambda x: {"a": "wrong"}, 1.0, ignore=ignore)


def test_a_port_that_raises_shows_its_own_traceback(octave):
    def port(x):
        return refuse(x)

    with pytest.raises(ParityError) as failure:
        assert_parity(octave, "abs", port, 1.0)
    frames = re.findall(r'File "(.*)", line \d+, in (\w+)', str(failure.value))
    assert frames == [(__file__, "port"), (__file__, "refuse")]


@pytest.mark.parametrize(
    ("port", "words"),
    [(lambda x: sys.exit(0), "called exit"), (lambda x: {x}, "set"), (lambda x: None, "size")],
)
def test_a_port_that_exits_or_returns_no_value_fails(octave, port, words):
    with pytest.raises(ParityError, match=words):
        assert_parity(octave, "abs", port, NUMBERS)


def test_a_port_cannot_change_the_case(octave):
    def port(x):
        x[:] = 0
        return x

    with pytest.raises(ParityError, match=r"in1 = 1\.0\n"):
        assert_parity(octave, "abs", port, np.ones(1))


@pytest.mark.parametrize("file", ["helpers/median", "private/median", "Median"])
def test_octaves_own_function_cannot_stand_in_for_a_misplaced_file(toolbox, file):
    meant = toolbox.define(file, "y = 42;")
    with pytest.raises(InputError, match=re.escape(f"would not run {meant}")):
        assert_parity(toolbox.octave, "median", np.median, np.array([1.0, 2, 3]))


@pytest.mark.parametrize("name", ["median", "input", "source", "answer", "read_inputs"])
def test_the_users_file_runs_in_place_of_octaves_and_ours(toolbox, name):
    file = toolbox.define(name, "y = 42;")
    assert assert_parity(toolbox.octave, name, lambda x: 42, 1.0).file == file


def test_an_edit_is_seen_by_the_next_check(toolbox):
    toolbox.define("f", "y = x + 1;")
    assert_parity(toolbox.octave, "f", lambda x: x + 1, 1.0)
    toolbox.define("f", "y = x + 22;")
    with pytest.raises(ParityError, match=r"expected: 23\.0"):
        assert_parity(toolbox.octave, "f", lambda x: x + 1, 1.0)


def test_a_crash_is_pinned_on_its_case(toolbox):
    toolbox.define("f", "if numel(x) == 5, exit(1); end\ny = x;")
    with pytest.raises(OctaveCrash, match=r"in1 = \[([^;]+;){4}[^;]+\]"):
        assert_parity(toolbox.octave, "f", lambda x: x, vectors(sizes()))


def test_lines_that_never_ran_are_reported_and_can_fail_a_check(toolbox):
    file = toolbox.define("cap", "y = x;\nif x > 99\n  y = 99;\nend")
    summary = assert_parity(toolbox.octave, "cap", float, NUMBERS, examples=5, coverage=0.6)
    assert (summary.coverage, summary.missed) == (2 / 3, [(file, 4)])
    with pytest.raises(ParityError, match=r"coverage=1 was not reached.*cap\.m:4"):
        assert_parity(toolbox.octave, "cap", float, NUMBERS, examples=5, coverage=1)
    with pytest.raises(ParityError, match="not measured"):
        assert_parity(toolbox.octave, "abs", abs, 1.0, coverage=0.1)


def test_a_hang_is_pinned_on_its_case_though_later_cases_were_sent(toolbox):
    toolbox.define("f", "while x == 13, end\ny = x;")
    with pytest.raises(OctaveTimeout, match=r"in1 = 13\.0"):
        assert_parity(toolbox.octave, "f", float, NUMBERS, timeout=1)


def test_a_case_that_was_sent_ahead_neither_hides_a_failure_nor_answers_for_another(toolbox):
    seen = []
    toolbox.define("f", "y = x;")
    assert_parity(toolbox.octave, "f", lambda x: seen.append(x) or x, NUMBERS, examples=20)
    toolbox.define("f", f"if x == {seen[9]}, exit(1); end\ny = x;")
    with pytest.raises(ParityError, match=re.escape(f"in1 = {seen[5]}\n")):
        assert_parity(toolbox.octave, "f", lambda x: x + (x == seen[5]), NUMBERS, examples=20)
    assert toolbox.octave.call("f", 99) == 99


def test_a_port_may_itself_call_octave(octave):
    summary = assert_parity(
        octave, "abs", lambda x: octave.call("max", x, -x), NUMBERS.filter(bool)
    )
    assert summary.compared > 30


def test_an_argument_with_no_twin_is_named(octave):
    with pytest.raises(UnsupportedValue, match="a Python function"):
        assert_parity(octave, "feval", lambda f, x: f(x), lambda x: x, NUMBERS)
