"""`assert_parity`: hold a Python function to a MATLAB one."""

import copy
import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from hypothesis import strategies as st

from treeport.arguments import as_count
from treeport.parity.comparison import Mismatch, compare
from treeport.parity.errors import OctaveCrash, OctaveError, OctaveTimeout, ParityError
from treeport.parity.json_values import to_json
from treeport.parity.literals import matlab_literal
from treeport.parity.scripts import Scripts, matlab_script, python_script
from treeport.parity.search import find_failure
from treeport.parity.session import Case, Session

Errors = Mapping[str, type[Exception]]

_MOST_LISTED = 5


def assert_parity(
    octave: Session,
    function: str,
    port: Callable[..., Any],
    *args: Any,
    nargout: int | Sequence[str] = 1,
    errors: Errors | None = None,
    ulp: int = 0,
    rtol: float = 0.0,
    atol: float = 0.0,
    examples: int = 100,
    seed: int = 0,
    timeout: float = 60,
) -> None:
    """Raise `ParityError` unless `port(*args)` gives what `function(*args)` gives in Octave.

    Each argument is a value or a Hypothesis strategy. `nargout` is the number of outputs, or
    their names; a port returns several as a tuple. `errors` maps an Octave error identifier to
    the exception that the port must then raise; any other error is a failure.
    """
    __tracebackhide__ = True
    if isinstance(nargout, Sequence):
        names = [nargout] if isinstance(nargout, str) else list(nargout)
    else:
        names = [f"out{i + 1}" for i in range(as_count(nargout, "nargout", 1))]

    def test(case: Case) -> tuple[Case, list[Mismatch]] | None:
        try:
            expected = octave_outcome(octave, function, case, len(names), timeout)
        except OctaveError as error:
            error.add_note(f"The arguments were:\n{_list_arguments(case)}")
            raise
        actual = port_outcome(port, case)
        found = compare_outcomes(expected, actual, names, errors or {}, ulp, rtol, atol)
        return (case, found) if found else None

    if any(isinstance(arg, st.SearchStrategy) for arg in args):
        cases = st.tuples(*(a if isinstance(a, st.SearchStrategy) else st.just(a) for a in args))
        failure = find_failure(octave, _series_label(function, args), cases, test, examples, seed)
    else:
        failure = test(args)
    if failure is not None:
        case, mismatches = failure
        scripts = Scripts(
            matlab_script(function, case, len(names), octave.path), python_script(port, case)
        )
        heading = f"The port differs from {function} in Octave {octave.version}."
        raise ParityError(f"{heading}\n{explain(case, mismatches, scripts, function)}")


def octave_outcome(
    octave: Session, function: str, args: Case, nargout: int, timeout: float = 60
) -> Any:
    """The call's result, or the error that the MATLAB code raised."""
    try:
        return octave.call(function, *args, nargout=nargout, timeout=timeout)
    except (OctaveTimeout, OctaveCrash):
        raise
    except OctaveError as error:
        return error


def port_outcome(port: Callable[..., Any], args: Case) -> Any:
    """The port's result or exception. It gets copies, as a MATLAB function does."""
    try:
        return port(*copy.deepcopy(args))
    except Exception as error:
        return error


def compare_outcomes(
    expected: Any,
    actual: Any,
    names: Sequence[str],
    errors: Errors,
    ulp: int = 0,
    rtol: float = 0.0,
    atol: float = 0.0,
) -> list[Mismatch]:
    if isinstance(expected, OctaveError):
        if isinstance(actual, errors.get(expected.identifier, ())):
            return []
        cause = ""
        if expected.identifier == "Octave:undefined-function":
            cause = "the .m file's folder is not on Octave's path"
        elif isinstance(actual, Exception):
            pair = f"{expected.identifier!r}: {type(actual).__name__}"
            cause = f"both fail; if they fail alike, pass errors={{{pair}}}"
        return [Mismatch("the call", "error", _outcome(expected), _outcome(actual), cause=cause)]
    if isinstance(actual, Exception):
        return [Mismatch("the call", "error", _outcome(expected), _outcome(actual))]
    if len(names) == 1:
        expected, actual = [expected], [actual]
    elif not isinstance(actual, tuple | list) or len(actual) != len(names):
        return [Mismatch("the outputs", "size", f"a tuple of {len(names)}", f"{actual!r:.200}")]
    return [
        mismatch
        for name, one, other in zip(names, expected, actual, strict=True)
        for mismatch in compare(one, other, ulp, rtol=rtol, atol=atol, name=name)
    ]


def explain(case: Case, mismatches: list[Mismatch], scripts: Scripts, function: str) -> str:
    """The mismatches and their case, whose scripts this writes."""
    lines = [str(mismatch) for mismatch in mismatches[:_MOST_LISTED]]
    if len(mismatches) > _MOST_LISTED:
        lines.append(f"… and {len(mismatches) - _MOST_LISTED} more")
    matlab, python = scripts.write(function)
    lines += ["Failing case:", _list_arguments(case), "Scripts that run it alone:"]
    return "\n".join([*lines, f"  {matlab}", f"  {python}"])


def _list_arguments(case: Case) -> str:
    literals = map(matlab_literal, case)
    return "\n".join(
        f"  in{i + 1} = {text[:1000]}{'…' * (len(text) > 1000)}" for i, text in enumerate(literals)
    )


def _outcome(outcome: Any) -> str:
    if isinstance(outcome, OctaveError):
        return f"error {outcome.identifier or '(no identifier)'}: {outcome}"
    return f"{type(outcome).__name__}: {outcome}" if isinstance(outcome, Exception) else "a result"


def _series_label(function: str, args: Case) -> str:
    """It covers the fixed arguments, so that editing one makes the recording fail."""
    fixed = [None if isinstance(arg, st.SearchStrategy) else [to_json(arg)] for arg in args]
    return f"{function} {hashlib.sha256(json.dumps(fixed).encode()).hexdigest()[:12]}"
