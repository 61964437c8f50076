"""`assert_parity`: hold a Python function to a MATLAB one."""

import hashlib
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from hypothesis import strategies as st

from treeport.arguments import as_count, read_names
from treeport.errors import InputError
from treeport.parity.comparison import Comparison, Names, Rules
from treeport.parity.errors import AnswerPending, NothingCompared, ParityError
from treeport.parity.json_values import to_json
from treeport.parity.judging.failures import list_arguments
from treeport.parity.judging.outcomes import Errors, check_errors, matching_keys
from treeport.parity.judging.pairing import Failure, Pairing
from treeport.parity.judging.results import Result, Tally
from treeport.parity.judging.search import find_failure
from treeport.parity.judging.summary import Summary
from treeport.parity.sessions.octave import Octave, live_octave
from treeport.parity.sessions.randomness import keeping_numpy_state
from treeport.parity.sessions.session import Case, Session
from treeport.parity.source.files import check_none_is_misplaced
from treeport.parity.tracing import check_share, watch_coverage

_MOST_FAILURES_KEPT = 20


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
    by_value: bool = False,
    ignore: Names = (),
    one_based: Names = (),
    rounding: bool = False,
    draws: bool = False,
    coverage: float | None = None,
    examples: int = 100,
    seed: int = 0,
    timeout: float = 60,
) -> Summary:
    """Check that `port(*args)` gives what the MATLAB `function(*args)` gives.

    Parameters
    ----------
    octave : Octave, Recorder or Replayer
        What runs the MATLAB side.
    function : str
        The name of the MATLAB function.
    port : callable
        The Python function. It returns several outputs as a tuple.
    *args
        Each is a value or a Hypothesis strategy.
    nargout : int or list of str
        The number of outputs, or their names. Unnamed, they are "out1", "out2" and so on.
    errors : dict, optional
        From an Octave error to the exception that the port must then raise. The error is given by
        its identifier, a piece of its message or a compiled pattern. Any other error fails.
    ulp, rtol, atol, by_value, ignore, one_based
        As in `compare`. `ignore` and `one_based` take the names of outputs too, and
        `one_based` those of arguments, such as "in2", which the port then gets counted from 0.
    rounding : bool
        Whether a difference passes if rounding explains it, as measured on the port.
    draws : bool
        Whether `np.random` gives the port the random numbers that Octave drew.
    coverage : float, optional
        The least share of the lines of the .m files, from 0 to 1, that the cases must run.
    examples : int
        How many distinct cases to generate.
    seed : int
        Chooses the cases, and starts the `rand` stream of both sides in each of them.
    timeout : float
        The seconds that Octave has for each case.

    Returns
    -------
    Summary
        What was compared.

    Raises
    ------
    ParityError
        If the two differ, if no value was compared, or if too few lines ran.

    Examples
    --------
    >>> import numpy as np
    >>> from treeport.parity import Octave
    >>> from treeport.parity.strategies import sizes, vectors
    >>> with Octave() as octave:
    ...     summary = assert_parity(octave, "abs", np.abs, vectors(sizes()), examples=20)
    >>> summary.cases, summary.compared
    (20, 20)
    """
    __tracebackhide__ = True
    if not callable(port):
        raise InputError(f"port must be a Python function, not {port!r:.60}")
    check_errors(errors or {})
    check_share(coverage)
    rules = Rules.given(ulp, rtol, atol, by_value, ignore, one_based, rounding)
    names = _output_names(nargout)
    pairing = Pairing(function, port, names, errors or {}, rules, seed, timeout, draws)
    octave.refresh()
    file, check = _locate(octave, function), _Check(octave, pairing)
    are_generated = any(isinstance(arg, st.SearchStrategy) for arg in args)
    with keeping_numpy_state(), watch_coverage(octave, [function]) as watch:
        if are_generated:
            cases = st.tuples(
                *(a if isinstance(a, st.SearchStrategy) else st.just(a) for a in args)
            )
            label = "" if isinstance(octave, Octave) else _series_label(function, args)
            failure = find_failure(
                octave, label, cases, check.test, examples, seed, pairing.request
            )
        else:
            failure = check.test(args)
    if failure and failure.obstacle:
        details = [
            *map(str, failure.mismatches),
            "The arguments were:",
            list_arguments(failure.case),
        ]
        heading = f"No verdict on {function}, because {failure.obstacle}"
        raise NothingCompared("\n".join([heading, *details]))
    if failure:
        with keeping_numpy_state():
            raise ParityError(pairing.describe(octave, failure, check.first_failures))
    summary = Summary.of(function, file, check.tally, octave.other_maths())
    if check.is_pending:
        return summary
    if problem := check.why_nothing_was_compared(are_generated):
        raise NothingCompared(f"No value of {function} was compared: {problem}")
    watch.result.require(coverage)
    return summary.published(watch.result)


class _Check:
    """Tests cases, and keeps count."""

    def __init__(self, octave: Session, pairing: Pairing) -> None:
        self._octave, self._pairing = octave, pairing
        self._comparison = Comparison(pairing.rules)
        self._forgives_rounding = pairing.rules.rounding or bool(octave.other_maths())
        self._last_outcome: Any = None
        self.tally = Tally(comparison=self._comparison)
        self.first_failures: list[Failure] = []
        self.is_pending = False  # The calls went into a kit, so there is no verdict yet.

    def test(self, case: Case) -> Failure | None:
        try:
            answer = self._pairing.ask(self._octave, case)
        except AnswerPending:
            self.is_pending = True
            return None
        self._last_outcome = answer.outcome
        judge = self._pairing.judge
        result, failure = judge(case, answer, self._comparison, self._forgives_rounding)
        self.tally.add(result)
        if failure and failure.obstacle and self.first_failures:
            return None  # A difference must not shrink to a case that shows none.
        if result is Result.DIFFERS and failure and len(self.first_failures) < _MOST_FAILURES_KEPT:
            self.first_failures.append(failure)
        return failure

    def why_nothing_was_compared(self, are_generated: bool) -> str:
        """One case that was written by hand may be meant to test a named error, or an empty."""
        problem, error = self.tally.why_nothing_was_compared(), self._last_outcome
        if self.tally.compared:
            return problem if are_generated or not self._comparison.arrays else ""
        if not are_generated and any(matching_keys(self._pairing.errors, error)):
            return ""
        return (
            f"{problem}, such as: {error}\n"
            "Give inputs that the function accepts. To test one error, give fixed arguments, "
            "and its identifier or a piece of its message in errors=."
        )


def _output_names(nargout: int | Sequence[str]) -> list[str]:
    if not isinstance(nargout, Sequence):
        return [f"out{i + 1}" for i in range(as_count(nargout, "nargout", 1))]
    if not nargout:
        raise InputError("nargout names no output, so there would be nothing to compare")
    return read_names(nargout)


def _locate(octave: Session, function: str) -> Path | None:
    """The file that will run."""
    if (live := live_octave(octave)) is None:
        return None
    file = live.locate(function)
    if not (file and any(map(file.is_relative_to, live.code_folders()))):
        check_none_is_misplaced(function, octave.path)
    return file


def _series_label(function: str, args: Case) -> str:
    """It covers the fixed arguments, so that editing one makes the recording fail."""
    fixed = [None if isinstance(arg, st.SearchStrategy) else [to_json(arg)] for arg in args]
    return f"{function} {hashlib.sha256(json.dumps(fixed).encode()).hexdigest()[:12]}"
