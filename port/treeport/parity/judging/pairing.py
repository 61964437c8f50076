"""A MATLAB function and its port, run side by side on one case at a time."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

from treeport.messages import option
from treeport.parity.comparison import Comparison, Mismatch, Rules
from treeport.parity.errors import OctaveError, UnsupportedValue
from treeport.parity.judging.failures import explain, list_arguments
from treeport.parity.judging.outcomes import Errors, mismatches_of, port_outcome
from treeport.parity.judging.positions import counted_from_zero
from treeport.parity.judging.remedies import proven_cause
from treeport.parity.judging.results import Result
from treeport.parity.judging.scripts import Scripts, matlab_script, opening_lines, python_script
from treeport.parity.judging.summary import other_maths_note
from treeport.parity.rounding import disturbed_runs, is_rounding, may_be_rounding, measured
from treeport.parity.sessions.octave import live_octave
from treeport.parity.sessions.randomness import DrawsDiffer, HandedDraws, restart_numpy
from treeport.parity.sessions.session import Case, Request, Session
from treeport.parity.tracing import Divergence, FailingCase, find_divergence


class Answer(NamedTuple):
    """What Octave made of a case."""

    outcome: Any  # its outputs, or its OctaveError
    drawn: Sequence[Any] | None = None  # its random numbers, if the port is to have them

    @classmethod
    def of(cls, outcome: Any, has_draws: bool) -> Self:
        """From the outcome of a request, which may be one `with_draws`."""
        if not has_draws or isinstance(outcome, OctaveError):
            return cls(outcome)
        return cls(outcome[0] if len(outcome) == 2 else outcome[:-1], outcome[-1])


class Failure(NamedTuple):
    case: Case
    answer: Answer
    mismatches: list[Mismatch]

    @property
    def obstacle(self) -> str:
        """Why it shows no fault of the port, if it does not."""
        return self.mismatches[0].obstacle if all(one.obstacle for one in self.mismatches) else ""


@dataclass(frozen=True)
class Pairing:
    """The fields are the arguments of `assert_parity`."""

    function: str
    port: Callable[..., Any]
    names: Sequence[str]  # of the outputs
    errors: Errors
    rules: Rules
    seed: int = 0
    timeout: float = 60
    draws: bool = False
    is_statement: bool = False  # The MATLAB function is to see `nargout` 0.
    may_rerun: bool = True  # Not if the answers depend on earlier calls.

    def request(self, case: Case) -> Request:
        request = Request(self.function, case, len(self.names), self.timeout, True, self.seed)
        request = request.as_statement() if self.is_statement else request
        return request.with_draws() if self.draws else request

    def ask(self, octave: Session, case: Case) -> Answer:
        try:
            return Answer.of(octave.outcome(self.request(case)), self.draws)
        except OctaveError as error:
            error.add_note(f"The arguments were:\n{list_arguments(case)}")
            raise

    def judge(
        self, case: Case, answer: Answer, comparison: Comparison, forgives_rounding: bool
    ) -> tuple[Result, Failure | None]:
        """The result of one case, however the case and its answer were come by."""
        mismatches = self.mismatches(case, answer, comparison)
        if not mismatches:
            is_refused = isinstance(answer.outcome, OctaveError)
            return Result.BOTH_REFUSE if is_refused else Result.AGREES, None
        if self.may_rerun:
            runs = disturbed_runs(
                mismatches, case, lambda args: self.mismatches(args, answer, Comparison(self.rules))
            )
            mismatches = measured(mismatches, case, runs)
        if forgives_rounding and is_rounding(mismatches):
            return Result.ROUNDED, None
        failure = Failure(case, answer, mismatches)
        return Result.NOT_COMPARED if failure.obstacle else Result.DIFFERS, failure

    def run_port(self, case: Case, answer: Answer) -> Any:
        """The port's outcome. This seeds NumPy, so call it inside `keeping_numpy_state`."""
        restart_numpy(self.seed)
        is_handed = answer.drawn is not None
        try:
            with (
                HandedDraws(answer.drawn or ()).in_place_of_numpy() if is_handed else nullcontext()
            ):
                return port_outcome(self.port, counted_from_zero(case, self.rules.one_based))
        except DrawsDiffer as error:
            return RuntimeError(str(error))

    def mismatches(self, case: Case, answer: Answer, comparison: Comparison) -> list[Mismatch]:
        return self._mismatches_in(self.run_port(case, answer), answer, comparison)

    def _mismatches_in(self, actual: Any, answer: Answer, comparison: Comparison) -> list[Mismatch]:
        try:
            return mismatches_of(comparison, answer.outcome, actual, self.names, self.errors)
        except UnsupportedValue as error:
            obstacle = f"the port's result cannot be compared: {error}"
            return [
                Mismatch("the outputs", "class", "MATLAB values", str(error), obstacle=obstacle)
            ]

    def describe(self, octave: Session, failure: Failure, others: Sequence[Failure] = ()) -> str:
        """The text of a failure. `others` are more failing cases, which help to find the line."""
        case, answer, mismatches = failure
        real = [mismatch for mismatch in mismatches if not mismatch.is_rounding]
        rounded = [mismatch.path for mismatch in mismatches if mismatch.is_rounding and real]
        failure = failure._replace(mismatches=(mismatches := real or mismatches))
        other_maths = octave.other_maths()
        if cause := self._proven_cause(case, answer):
            mismatches = [replace(mismatch, cause="") for mismatch in mismatches]
            mismatches[0] = replace(mismatches[0], cause=cause)
        opening = opening_lines(octave, self.seed)
        scripts = Scripts(
            matlab_script(self.function, case, len(self.names), octave.path, opening),
            python_script(self.port, counted_from_zero(case, self.rules.one_based), self.seed),
        )
        findings = str(self._divergence(octave, failure, others))
        if is_rounding(mismatches):
            findings += (
                f"\nRounding explains this difference, so {option('rounding', True)} accepts it."
            )
        if rounded:
            findings += f"\nRounding alone explains {', '.join(rounded):.200}."
        if other_maths:
            findings += f"\n{other_maths_note(other_maths)}"
        heading = f"The port differs from {self.function} in {octave.program} {octave.version}."
        return f"{heading}\n{explain(case, mismatches, scripts, self.function, findings)}"

    def _divergence(
        self, octave: Session, failure: Failure, others: Sequence[Failure]
    ) -> Divergence:
        if not self.may_rerun:
            return Divergence(why_not="the answer depends on the calls before this one")
        if (live := live_octave(octave)) is None:
            return Divergence(
                why_not="that takes a running Octave, and these answers were recorded"
            )
        if isinstance(failure.answer.outcome, OctaveError):
            return Divergence(why_not="the MATLAB code itself stops with an error")
        cases = [
            self._traceable(live, each)
            for each in [failure, *(other for other in others if other is not failure)]
            if not isinstance(each.answer.outcome, OctaveError)
        ]
        return find_divergence(live, self.function, self.port, self.rules.tolerance, cases)

    def _traceable(self, octave: Session, failure: Failure) -> FailingCase:
        case, answer, mismatches = failure
        outputs = [answer.outcome] if len(self.names) == 1 else answer.outcome
        own = Comparison(replace(self.rules, one_based=()))
        overlooks_rounding = self.rules.rounding and not may_be_rounding(mismatches, case)

        def passes(actual: object) -> bool:
            left = self._mismatches_in(actual, answer, Comparison(self.rules))
            return not left or (overlooks_rounding and may_be_rounding(left, case))

        return FailingCase(
            case,
            dict(zip(self.names, outputs, strict=True)),
            mismatches,
            lambda: not self._mismatches_in(self.ask(octave, case).outcome, answer, own),
            lambda: self.run_port(case, answer),
            passes,
        )

    def _proven_cause(self, case: Case, answer: Answer) -> str:
        if isinstance(answer.outcome, OctaveError) or not self.may_rerun:
            return ""  # A remedy that broke the port would "help" to match an error.
        return proven_cause(lambda: not self.mismatches(case, answer, Comparison(self.rules)))
