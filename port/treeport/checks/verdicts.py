"""The verdict on one case. Nothing is excused until both sides have been checked."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from treeport.checks.check import Arithmetic, Check, Outcome, Statement
from treeport.errors import InputError, TreeportError
from treeport.faithful.rows import Row
from treeport.parity.comparison import Comparison, Rules
from treeport.parity.errors import OctaveError, OctaveTimeout, UnsupportedValue
from treeport.parity.judging.outcomes import mismatches_of, port_outcome
from treeport.parity.judging.results import Result
from treeport.parity.mismatch import Mismatch
from treeport.parity.sessions.session import Case, Session
from treeport.parity.values import StructArray

_HANG_SECONDS = 1  # for a case that takes a millisecond if it ends at all


class Verdict(NamedTuple):
    kind: Result
    case: Case
    row: Row | None = None
    mismatches: Sequence[Mismatch] = ()
    note: str = ""


class NotCompared(TreeportError):
    """The MATLAB code could not be run, so there is no verdict."""


@dataclass(frozen=True)
class Judge:
    """Judges one check's cases against `octave`, whose `arithmetic` may differ from ours."""

    check: Check
    octave: Session
    arithmetic: Arithmetic = Arithmetic.SAME
    timeout: float = 30

    def judge(self, case: Case) -> Verdict:
        return self.judge_answer(case, port_outcome(self.check.port, case))

    def judge_answer(self, case: Case, actual: Outcome) -> Verdict:
        return self._ask_and_weigh(case, actual, self.statement(case))

    def judge_golden(self, case: Case, expected: Outcome, live: "Judge | None" = None) -> Verdict:
        """If the port gives the recorded answer, it is then held to the answer of `live`."""
        actual, statement = port_outcome(self.check.port, case), self.statement(case)
        verdict = self.weigh(case, expected, actual, statement)
        if live is None or verdict.kind is Result.DIFFERS:
            return verdict
        return live._ask_and_weigh(case, actual, statement)

    def _ask_and_weigh(self, case: Case, actual: Outcome, statement: Statement | None) -> Verdict:
        should_hang = statement is not None and statement.row is Row.NAN_IN_TRAINING
        return self.weigh(case, self.answer(case, should_hang), actual, statement)

    def statement(self, case: Case) -> Statement | None:
        return self.check.statement(*case) if self.check.statement else None

    def answer(self, case: Case, should_hang: bool = False) -> Outcome:
        request = self.check.request(case, _HANG_SECONDS if should_hang else self.timeout)
        try:
            outcome = self.octave.outcome(request)
        except (OctaveError, UnsupportedValue) as error:
            if should_hang and isinstance(error, OctaveTimeout):
                return error
            raise NotCompared(str(error)) from None
        if isinstance(outcome, OctaveError) and outcome.could_not_run:
            raise NotCompared(str(outcome))
        return _without_empty_structs(outcome)

    def gave(self, case: Case, expected: Outcome, predicted: Outcome) -> bool:
        return not self.differences(expected, predicted) or self._rounds(case, expected, predicted)

    def weigh(
        self, case: Case, expected: Outcome, actual: Outcome, statement: Statement | None
    ) -> Verdict:
        row = statement.row if statement else None
        wrong = self.differences(statement.right, actual) if statement else []
        if wrong and row:
            note = f"treeport does not give the answer stated in {row.citation}."
            return Verdict(Result.DIFFERS, case, row, wrong, note)

        shared = actual
        if not isinstance(actual, Exception) and not wrong:
            shared = self.check.shared_part(actual)
        is_rightly_refused = statement is not None and isinstance(statement.right, InputError)
        if is_rightly_refused and not wrong and _is_refusal(expected):
            return Verdict(Result.BOTH_REFUSE, case)
        differences = self.differences(expected, shared)
        if not differences and wrong:
            note = "treeport does not give the answer of its plain statement."
            return Verdict(Result.DIFFERS, case, None, wrong, note)
        if not differences:
            return Verdict(Result.BOTH_REFUSE if _is_refusal(expected) else Result.AGREES, case)
        if statement and row and statement.is_shown(expected, self):
            return Verdict(Result.ON_PURPOSE, case, row)
        if not wrong and self._rounds(case, expected, shared):
            return Verdict(Result.ROUNDED, case)
        note = self._explain(case, expected, shared)
        if row and row is not Row.USED_COLUMN_STAYS:  # That row applies to nearly every table.
            note += f"\nThe MATLAB code's answer is also not the one described in {row.citation}."
        return Verdict(Result.DIFFERS, case, row, differences, note.strip())

    def differences(self, expected: Outcome, actual: Outcome) -> list[Mismatch]:
        if isinstance(expected, InputError):
            if isinstance(actual, InputError):
                return []
            return [Mismatch("the call", "error", f"InputError: {expected}", f"{actual!r:.200}")]
        exact = Comparison(Rules.given())
        try:
            return mismatches_of(exact, expected, actual, self.check.outputs, self.check.errors)
        except UnsupportedValue as error:
            return [Mismatch("the answer", "class", "a MATLAB value", str(error))]

    def _rounds(self, case: Case, expected: Outcome, actual: Outcome) -> bool:
        if not self.arithmetic & self.check.sensitive_to:
            return False
        with contextlib.suppress(*_MALFORMED):
            return self.check.is_rounding(case, expected, actual)
        return False

    def _explain(self, case: Case, expected: Outcome, actual: Outcome) -> str:
        if not isinstance(expected, Exception) and not isinstance(actual, Exception):
            with contextlib.suppress(*_MALFORMED):
                return self.check.explain(case, expected, actual)
        return ""


# What reading an answer of the wrong form raises. Such an answer is a plain mismatch.
_MALFORMED = (ValueError, TypeError, LookupError, AttributeError)


def _without_empty_structs(outcome: Outcome) -> Outcome:
    """`faithful` has None for the 0×0 structs among the ID3 listing's kids."""
    if not isinstance(outcome, dict) or not isinstance(outcome.get("kids"), list):
        return None if isinstance(outcome, StructArray) and outcome.shape == (0, 0) else outcome
    return outcome | {"kids": list(map(_without_empty_structs, outcome["kids"]))}


def _is_refusal(outcome: Outcome) -> bool:
    return isinstance(outcome, OctaveError) and not isinstance(outcome, OctaveTimeout)
