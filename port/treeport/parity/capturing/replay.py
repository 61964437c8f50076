"""Take a port through a function's log, and say of each call how it went."""

import contextlib
import functools
import inspect
import itertools
import os
import re
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from treeport.parity.capturing.calls import Call, Capture
from treeport.parity.capturing.forms import SNAKE_CASE, ArgumentForm
from treeport.parity.capturing.keywords import bind_error, signature_of, with_keywords
from treeport.parity.capturing.private_files import PrivateFiles
from treeport.parity.capturing.targets import main_function
from treeport.parity.comparison import Comparison, Mismatch, Rules
from treeport.parity.judging.pairing import Answer, Failure, Pairing
from treeport.parity.judging.results import Result
from treeport.parity.rounding import in_mode, is_rounding, measured, other_modes
from treeport.parity.sessions.session import Case

Ports = Mapping[str, Callable[..., Any]]  # by the name of the MATLAB function

_ANY_ERROR = {re.compile(""): Exception}


class Trial(NamedTuple):
    call: Call
    result: Result
    reason: str = ""  # why it was not compared
    pairing: Pairing | None = None
    failure: Failure | None = None
    line: int = 0  # at which the port raised an exception

    @property
    def is_rounding(self) -> bool:
        return bool(self.failure and is_rounding(self.failure.mismatches))


@dataclass
class CalledPort:
    """The port, called with MATLAB's arguments, and returning as many outputs as were asked for.

    Each run finds the files as `call` did, and changes no real one.
    """

    __wrapped__: Callable[..., Any]
    form: ArgumentForm
    signature: inspect.Signature | None
    first_pair: int | None  # where name-value pairs may begin
    nargout: int
    count: int  # of the outputs that are wanted
    most: float  # that the MATLAB function has
    fields: frozenset[str]  # of its one output, if that is a struct
    call: Call | None = None  # if it reached for files
    files: PrivateFiles | None = field(default=None, compare=False)
    line: int = field(default=0, compare=False)  # at which it last raised an exception

    def arguments(self, args: Case) -> tuple[Case, dict[str, Any]]:
        args, keywords = self.form.of(args), dict[str, Any]()
        if self.signature and self.first_pair is not None:
            in_snake_case = SNAKE_CASE in self.form.choices
            args, keywords = with_keywords(args, self.first_pair, self.signature, in_snake_case)
        if self.signature and "nargout" in self.signature.parameters:
            keywords["nargout"] = self.nargout
        return args, keywords

    def misfit(self, args: Case) -> str:
        """Why the port cannot take these arguments, if it cannot."""
        args, keywords = self.arguments(args)
        if self.signature and (error := bind_error(self.signature, args, keywords)):
            return f"its arguments do not fit the port's signature {self.signature}: {error}"
        return ""

    def __call__(self, *args: Any) -> Any:
        args, keywords = self.arguments(args)
        with self._among_files():
            try:
                result = self.__wrapped__(*args, **keywords)
            except Exception as error:
                inner = error.__traceback__ and error.__traceback__.tb_next
                self.line = inner.tb_lineno if inner else 0
                raise
        are_outputs = isinstance(result, tuple if self.count == 1 else tuple | list)
        are_outputs &= self.fields.isdisjoint(getattr(result, "_fields", ()))  # of a named tuple
        if are_outputs and self.most > 1 and 0 < self.count <= len(result) <= self.most:
            return result[: self.count] if self.count > 1 else result[0]
        return result if self.count else None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"call": None, "files": None}  # for the script of a failing case

    def _among_files(self) -> contextlib.AbstractContextManager[None]:
        if self.files is None:
            return contextlib.nullcontext()
        if self.call:
            self.files.restore(self.call)
        return self.files.in_place_of_real_ones(self.call.context.folder if self.call else None)


@dataclass
class Replay:
    """One pass through the log, in one form of the arguments, with new ports for each script."""

    capture: Capture
    new_ports: Callable[[], Ports]
    forms: Mapping[str, ArgumentForm]
    files: PrivateFiles
    rules: Rules
    forgives_rounding: bool

    def __post_init__(self) -> None:
        self.comparison = Comparison(self.rules)
        self.has_other_failed = False  # whether the port of another function raised an error
        self.has_keywords = False  # whether name-value pairs went to the port as keywords

    def __iter__(self) -> Iterator[Trial]:
        """A trial for each call of the function. One that rightly returned nothing has none."""
        for _, calls in itertools.groupby(self.capture.log, lambda call: call.script):
            self.files.clear()
            with self.files.in_place_of_real_ones():
                self._ports = self.new_ports()
            self._signatures = {name: signature_of(port) for name, port in self._ports.items()}
            lost = ""  # why the port's state no longer follows Octave's
            for call in calls:
                if call.function != self.capture.function:
                    lost = lost or self._follow(call)
                    continue
                trial = self._try(call, call.doubt or lost)
                if self.capture.keeps_state and trial.result is Result.NOT_COMPARED:
                    lost = lost or "the port's state may differ after a call that was not compared"
                if call.has_result or trial.result is not Result.AGREES:
                    yield trial

    def with_state(self) -> list[Trial]:
        """All the trials of a port that keeps state, whose rounding only a whole pass can show."""
        started = time.monotonic()
        trials = list(self)
        seconds = time.monotonic() - started

        @functools.cache
        def mismatches_in(mode: int) -> dict[Call, list[Mismatch]]:
            again = in_mode(mode, lambda: list(replace(self, forgives_rounding=False)), seconds)
            return {one.call: one.failure.mismatches if one.failure else [] for one in again or ()}

        for number, (call, result, _, pairing, failure, _) in enumerate(trials):
            if failure and result is Result.DIFFERS:
                runs = ((mismatches_in(mode).get(call), mode) for mode in other_modes())
                failure = failure._replace(mismatches=measured(failure.mismatches, call.args, runs))
                trials[number] = Trial(call, result, "", pairing, failure)
                if self.forgives_rounding and trials[number].is_rounding:
                    trials[number] = Trial(call, Result.ROUNDED)
        return trials

    @functools.cached_property
    def first_pair(self) -> int | None:
        """The place of `varargin` among the MATLAB function's inputs, if it has that."""
        routine = main_function(self.capture.file) if self.capture.file.is_file() else None
        names = routine.parameters if routine else []
        return names.index("varargin") if "varargin" in names else None

    def _follow(self, call: Call) -> str:
        """Make a call of another function. Return why the port's state could not follow it."""
        problem = call.obstacle if call.function in self._ports else "it has no port"
        if not problem:
            answer = call.answers[-1]
            outcome = self._pairing(call, answer).run_port(call.args, answer)
            if isinstance(outcome, Exception) and not call.raises:
                self.has_other_failed, problem = True, f"its port raised {outcome!r}"
        return problem and f"{call.function} changed the state that they share, and {problem}"

    def _try(self, call: Call, doubt: str) -> Trial:
        if call.obstacle:
            return Trial(call, Result.NOT_COMPARED, call.obstacle)
        comparison = self.comparison if call.has_result else Comparison(self.rules)
        failures = []
        for answer in call.answers:
            pairing = self._pairing(call, answer)
            result, failure = pairing.judge(call.args, answer, comparison, self.forgives_rounding)
            if file := self._outdated_file(call):
                reason = f"the port reads {file.name}, unlike the call, and the script changes it"
                return Trial(call, Result.NOT_COMPARED, reason)
            if failure is None:
                return Trial(call, result)
            failures.append((pairing, failure))
        pairing, failure = min(reversed(failures), key=lambda pair: badness(pair[1]))
        port = pairing.port
        assert isinstance(port, CalledPort)
        misfit = port.misfit(call.args) if failure.mismatches[0].kind == "error" else ""
        reason = misfit or doubt or failure.obstacle or self._unseen_file(call)
        reason = reason or self._draws_apart(call, pairing)
        result = Result.NOT_COMPARED if reason else Result.DIFFERS
        return Trial(call, result, reason, pairing, failure, port.line)

    def _pairing(self, call: Call, answer: Answer) -> Pairing:
        outputs, names = self.capture.outputs, self.capture.output_names(call.nargout)
        port = CalledPort(
            self._ports[call.function],
            self.forms[call.function],
            self._signatures[call.function],
            self.first_pair if call.function == self.capture.function else 0,
            call.nargout,
            len(names) if call.has_result else 0,
            np.inf if "varargout" in outputs else len(outputs),
            frozenset(answer.outcome if type(answer.outcome) is dict else ()),
            call if call.files or _names_a_file(call) else None,
            self.files,
        )
        if port.first_pair is not None:
            self.has_keywords |= bool(port.arguments(call.args)[1].keys() - {"nargout"})
        return Pairing(
            call.function,
            port,
            names,
            _ANY_ERROR,
            self.rules,
            call.seed,
            draws=answer.drawn is not None,
            is_statement=call.nargout == 0,
            may_rerun=not self.capture.keeps_state,
        )

    def _outdated_file(self, call: Call) -> Path | None:
        """Only the files that the MATLAB code reached are as they were at the call."""
        if not self.files.were_read:
            return None
        reached = {Path(os.path.normpath(call.context.folder / file)) for file in call.files}
        return min(
            self.files.were_read.intersection(self.capture.changed_files) - reached, default=None
        )

    def _unseen_file(self, call: Call) -> str:
        """Compiled code opens files by itself, and so passes by the private copies."""
        for file, state in call.files.items():
            whole = Path(os.path.normpath(call.context.folder / file))
            if state.kind == "copy" and state.is_read and whole not in self.files.were_read:
                return f"the script wrote {file}, and the port did not open its private copy"
        return ""

    def _draws_apart(self, call: Call, pairing: Pairing) -> str:
        """Given no random numbers, a port that takes them from `np.random` runs out."""
        if not call.is_random or call.raises:
            return ""
        if not call.answers[-1].drawn:
            return "it draws other random numbers than those of rand, randn, randi and randperm"
        outcome = replace(pairing, draws=True).run_port(call.args, Answer(None, []))
        if isinstance(outcome, Exception):
            return ""
        return (
            "the MATLAB code draws random numbers, and the port takes none from the functions of "
            "np.random or from np.random.default_rng, where it would be given the same ones"
        )


def _names_a_file(call: Call) -> bool:
    """A port that is given a file's name must look for it where the script would."""
    texts = (arg for arg in call.args if isinstance(arg, str) and arg)
    return any(os.path.exists(call.context.folder / text) for text in texts)  # noqa: PTH110


def badness(failure: Failure) -> tuple[int, int, float]:
    """An exception is further from right than a wrong size, and that than a wrong number."""
    kinds = ["value", "class", "fields", "size", "error"]
    worst = max(kinds.index(one.kind) for one in failure.mismatches)
    return worst, len(failure.mismatches), max(one.abs_error or 0.0 for one in failure.mismatches)
