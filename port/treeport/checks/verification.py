"""Run the checks: goldens first, then generated or recorded cases."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from treeport.checks import id3_checks, shipped, toolbox_checks, training_checks
from treeport.checks.check import ROWS, Check, Reference, Verdict, judge, judge_outcome
from treeport.errors import InputError
from treeport.parity.assertion import explain
from treeport.parity.comparison import Mismatch
from treeport.parity.errors import OctaveError, UnsupportedValue
from treeport.parity.recording import Recorder, Replayer
from treeport.parity.scripts import Scripts, matlab_script, python_script
from treeport.parity.search import find_failure
from treeport.parity.session import Case, Session

CHECKS = [*id3_checks.CHECKS, *training_checks.CHECKS, *toolbox_checks.CHECKS]


@dataclass
class Tally:
    """One check's results. A check stops at its first mismatch, which is then shrunk."""

    function: str
    identical: int = 0
    on_purpose: Counter[int] = field(default_factory=Counter)
    mismatches: list[Mismatch] = field(default_factory=list)  # those of the one failing case
    explanation: str = ""
    scripts: Scripts | None = None

    def as_json(self) -> dict[str, Any]:
        failed = int(bool(self.mismatches))
        return {
            "function": self.function,
            "cases": self.identical + self.on_purpose.total() + failed,
            "identical": self.identical,
            "on_purpose": self.on_purpose.total(),
            "mismatches": failed,
            "rows": [
                {"row": row, "cases": cases, "reason": ROWS[row]}
                for row, cases in sorted(self.on_purpose.items())
            ],
            "differences": list(map(asdict, self.mismatches)),
            "explanation": self.explanation,
            "scripts": self.scripts._asdict() if self.scripts else None,
        }


def select_checks(reference: Reference, only: Sequence[str] = ()) -> list[Check]:
    """The checks of the functions that `reference` has, or those of them named in `only`."""
    if not reference.folder.is_dir():
        raise InputError(f"{reference.folder} is not a folder")
    checks = [check for check in CHECKS if reference.has(check.function)]
    if not checks:
        files = ", ".join(dict.fromkeys(f"{check.function}.m" for check in CHECKS))
        raise InputError(f"{reference.folder} has none of the files that can be checked: {files}")
    names = [check.name for check in checks]
    if unknown := [name for name in only if name not in names]:
        raise InputError(f"there is no check of {unknown[0]}; choose from {', '.join(names)}")
    return [check for check in checks if not only or check.name in only]


def recording_of(check: Check) -> Path:
    return shipped.RECORDINGS / f"{check.name}.jsonl"


def run_check(
    check: Check,
    octave: Session,
    reference: Reference,
    examples: int,
    seed: int,
    advance: Callable[[], object] = lambda: None,
) -> Tally:
    tally = Tally(check.name)
    has_failed = False

    def count(verdict: Verdict) -> Verdict | None:
        nonlocal has_failed
        has_failed |= bool(verdict.mismatches)
        if not has_failed:  # Shrinking is not counted.
            advance()
            tally.identical += verdict.row is None
            tally.on_purpose.update([verdict.row] if verdict.row else [])
        return verdict if verdict.mismatches else None

    def judge_in_octave(case: Case) -> Verdict:
        try:
            return judge(check, case, octave, reference)
        except (OctaveError, UnsupportedValue) as error:
            raise _NoAnswer(case, error) from None

    failure = None
    try:
        for case, expected in check.goldens():
            verdict = judge_outcome(check, case, expected)
            if not verdict.mismatches and not isinstance(octave, Recorder | Replayer):
                verdict = judge_in_octave(case)
            if failure := count(verdict):
                break
        # Even after a golden failed: a generated case shrinks, and so says more.
        smallest = find_failure(
            octave, check.name, check.cases, lambda c: count(judge_in_octave(c)), examples, seed
        )
        failure = smallest or failure
    except _NoAnswer as stopped:
        case, error = stopped.args
        failure = Verdict(case, [Mismatch("the call", "error", str(error), "an answer")])
    if failure:
        _describe_failure(tally, check, failure, reference)
    return tally


class _NoAnswer(Exception):
    """Octave hung or crashed on a case."""


def _describe_failure(tally: Tally, check: Check, failure: Verdict, reference: Reference) -> None:
    sent = reference.arguments(check, failure.case)
    tally.mismatches = failure.mismatches
    tally.scripts = Scripts(
        matlab_script(check.driver or check.function, sent, len(check.outputs), reference.path),
        python_script(check.port, failure.case),
    )
    details = explain(failure.case, failure.mismatches, tally.scripts, check.name)
    tally.explanation = f"{failure.note}\n{details}".strip()
