"""Run a test on generated cases, or on recorded ones, and find the smallest that fails."""

import contextlib
from collections.abc import Callable
from typing import TypeVar

import hypothesis
from hypothesis import HealthCheck, Phase, Verbosity
from hypothesis.strategies import SearchStrategy

from treeport.arguments import as_count
from treeport.parity.session import Case, Session

Failure = TypeVar("Failure")

_MOST_SHRINK_STEPS = 500  # Each one calls Octave.


class _Stop(BaseException):
    """Leaves Hypothesis, which would otherwise go on shrinking."""


class _Failed(Exception):
    pass


def find_failure(
    octave: Session,
    label: str,
    cases: SearchStrategy[Case],
    test: Callable[[Case], Failure | None],
    examples: int,
    seed: int,
) -> Failure | None:
    """What `test` returned for the smallest failing case, or None if it always returned None.

    An exception from `test` ends the search at once: a hang is too slow to shrink.
    """
    recorded = octave.open_series(label)
    if recorded is not None:
        return next((failure for failure in map(test, recorded) if failure is not None), None)

    failures: list[Failure] = []
    errors: list[Exception] = []
    shrink_steps = 0

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=as_count(examples, "examples", 1),
        phases=[Phase.generate, Phase.shrink],
        database=None,
        deadline=None,
        derandomize=False,
        verbosity=Verbosity.quiet,
        suppress_health_check=list(HealthCheck),
    )
    @hypothesis.given(cases)
    def run(case: Case) -> None:
        nonlocal shrink_steps
        shrink_steps += bool(failures)
        if shrink_steps > _MOST_SHRINK_STEPS:
            raise _Stop
        try:
            octave.note_case(case)
            failure = test(case)
        except Exception as error:
            errors.append(error)
            raise _Stop from None
        if failure is not None:
            failures.append(failure)
            raise _Failed

    with contextlib.suppress(_Stop, _Failed, hypothesis.errors.Flaky):
        run()
    if errors and not failures:
        raise errors[0]
    return failures[-1] if failures else None
