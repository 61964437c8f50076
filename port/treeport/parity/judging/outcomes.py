"""Run one case on each side, and compare what came of it: values, or errors."""

import copy
import re
import traceback
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from treeport.errors import InputError
from treeport.parity.comparison import Comparison, Mismatch
from treeport.parity.errors import OctaveError
from treeport.parity.sessions.session import Case

# From an error's identifier, a piece of its message or a pattern, to what the port must raise.
Errors = Mapping[Any, type[Exception] | tuple[type[Exception], ...]]

# These tell of the port's surroundings, and not of its arithmetic.
_SET_UP_ERRORS = (ImportError, FileNotFoundError, PermissionError, MemoryError)


def port_outcome(port: Callable[..., Any], args: Case) -> Any:
    """The port's result or exception. It gets copies, as a MATLAB function does."""
    copies = copy.deepcopy(args)
    try:
        return port(*copies)
    except Exception as error:
        return error
    except SystemExit as error:  # It would end the whole run, perhaps with status 0.
        return RuntimeError(f"the port called exit({error.code!r})")


def mismatches_of(
    comparison: Comparison, expected: Any, actual: Any, names: Sequence[str], errors: Errors
) -> list[Mismatch]:
    """The differences between two outcomes, whose outputs have these `names`."""
    if isinstance(expected, OctaveError):
        if any(isinstance(actual, errors[key]) for key in matching_keys(errors, expected)):
            return []
        return [_error_mismatch(expected, actual)]
    if isinstance(actual, Exception):
        return [_error_mismatch(expected, actual)]
    if len(names) == 1:
        expected, actual = [expected], [actual]
    elif not isinstance(actual, tuple | list) or len(actual) != len(names):
        return [Mismatch("the outputs", "size", f"a tuple of {len(names)}", f"{actual!r:.200}")]
    return [
        mismatch
        for name, one, other in zip(names, expected, actual, strict=True)
        for mismatch in comparison.of(one, other, name)
    ]


def check_errors(errors: Errors) -> None:
    for key, kinds in errors.items():
        listed = kinds if isinstance(kinds, tuple) else (kinds,)
        are_classes = all(isinstance(one, type) and issubclass(one, Exception) for one in listed)
        if not isinstance(key, str | re.Pattern) or not are_classes:
            raise InputError(
                "errors maps an identifier or a piece of a message to an exception class, "
                f"as in {{'must be positive': ValueError}}; it cannot hold {key!r}: {kinds!r}"
            )


def matching_keys(errors: Errors, error: OctaveError) -> list[Any]:
    """The keys of `errors` that name this error. Code that Octave cannot even run has none."""
    if error.could_not_run:
        return []
    message = error.message
    return [
        key
        for key in errors
        if key == error.identifier
        or (key.search(message) if isinstance(key, re.Pattern) else key and key in message)
    ]


def _error_mismatch(expected: Any, actual: Any) -> Mismatch:
    cause = obstacle = ""
    if isinstance(expected, OctaveError) and expected.could_not_run:
        said = expected.message.partition("\n")[0]
        obstacle = f"the MATLAB code could not run: {said}"
        if expected.message.startswith("feval: function"):
            cause = "its folder is not on Octave's path, or its package is not in packages="
        elif "pkg load" in expected.message:
            cause = "an Octave package is not loaded; name it in packages="
    elif isinstance(expected, OctaveError) and isinstance(actual, Exception):
        key = expected.identifier or expected.message.partition("\n")[0][:60]
        cause = f"both fail; if they fail alike, pass errors={{{key!r}: {type(actual).__name__}}}"
    elif isinstance(actual, _SET_UP_ERRORS):
        obstacle = f"the port could not run: {_described(actual)}"
    found = "the call", "error", _described(expected), _described(actual)
    return Mismatch(*found, cause=cause, traceback=_port_traceback(actual), obstacle=obstacle)


def _described(outcome: Any) -> str:
    if isinstance(outcome, OctaveError):
        callers = (f"called from {at.function}, line {at.line}" for at in outcome.stack[1:6])
        heading = f"error {outcome.identifier or '(no identifier)'}: {outcome}"
        return "\n            ".join([heading, *callers])
    return f"{type(outcome).__name__}: {outcome}" if isinstance(outcome, Exception) else "a result"


def _port_traceback(outcome: Any) -> str:
    if not isinstance(outcome, Exception) or outcome.__traceback__ is None:
        return ""
    inside_the_port = outcome.__traceback__.tb_next
    return "".join(traceback.format_exception(type(outcome), outcome, inside_the_port, limit=-20))
