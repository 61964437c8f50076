"""Run one check: its goldens, its standing cases, then generated or recorded ones."""

import os
import re
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import partial

from numpy.random import RandomState

from treeport import compiled
from treeport.checks.check import Arithmetic, Check
from treeport.checks.tally import CheckResults
from treeport.checks.verdicts import Judge, NotCompared, Verdict
from treeport.parity import maths
from treeport.parity.judging.failures import explain
from treeport.parity.judging.results import Result
from treeport.parity.judging.scripts import Scripts, matlab_script, python_script
from treeport.parity.judging.search import case_identity, find_failure
from treeport.parity.kit import KitAnswers, KitWriter
from treeport.parity.sessions.octave import Octave
from treeport.parity.sessions.session import Case, Session
from treeport.parity.tracing import watch_coverage

_STANDING_SECONDS = 600  # Octave needs a few seconds, and a user's copy may be far slower.


def arithmetic_of(octave: Session) -> Arithmetic:
    if isinstance(octave, KitAnswers):  # Nothing is known of how that program adds.
        return Arithmetic.MATHS_LIBRARY | Arithmetic.SUM_ORDER
    return Arithmetic.MATHS_LIBRARY if maths.differing_functions(octave.maths) else Arithmetic.SAME


def _kernels(mode: compiled.Mode) -> AbstractContextManager[None]:
    """Both modes are checked, unless the user has chosen one."""
    is_chosen = os.environ.get("TREEPORT_KERNELS") in ("plain", "compiled")
    return nullcontext() if is_chosen else compiled.forced(mode)


class CheckRun:
    """One check against one Octave or recording. `advance` is called after each case."""

    def __init__(
        self, check: Check, octave: Session, advance: Callable[[], object] = lambda: None
    ) -> None:
        if check.errors and octave.program == "MATLAB":  # Its identifiers are not Octave's.
            check = replace(check, errors={re.compile(""): (IndexError, TypeError, ValueError)})
        self._check, self._octave, self._advance = check, octave, advance
        self._judge = Judge(check, octave, arithmetic_of(octave))
        self._failure: Verdict | None = None
        self._tally = CheckResults(check.name, needs=check.needs)

    def run(self, examples: int, seed: int, only_generated: bool = False) -> CheckResults:
        check, octave = self._check, self._octave
        functions = {check.function, *check.needs, check.driver or check.function}
        with watch_coverage(octave, functions) as watch, _kernels("compiled"):
            try:
                if not only_generated:
                    self._run_goldens()
                    self._run_standing_cases(seed)
                # Even after a failure: a generated case shrinks, and so says more.
                self._failure = self._search(examples, seed) or self._failure
            except NotCompared as obstacle:
                self._tally.obstacle = str(obstacle)
        self._tally.coverage = watch.result
        if self._failure:
            self._describe(self._failure)
        return self._tally

    def _run_goldens(self) -> None:
        other_maths = Arithmetic.MATHS_LIBRARY if maths.differing_functions() else Arithmetic.SAME
        original = replace(self._judge, arithmetic=other_maths)
        octave = self._octave
        live = self._judge if isinstance(octave, Octave | KitAnswers) else None
        for case, expected in self._check.goldens():
            if isinstance(octave, KitWriter):  # The shipped recordings could not answer these.
                octave.collect(self._check.request(case))
            if self._count(original.judge_golden(case, expected, live)):
                break

    def _run_standing_cases(self, seed: int) -> None:
        cases: Iterable[Case] = list(self._check.standing_cases(RandomState(seed % 2**32)))
        if not cases:
            return
        patient = replace(self._judge, timeout=_STANDING_SECONDS)
        for case in self._octave.open_series(f"{self._check.name}, standing") or cases:
            if self._failure:
                break
            self._octave.note_case(case)
            self._count(patient.judge(case))

    def _search(self, examples: int, seed: int) -> Verdict | None:
        check, request_of = self._check, partial(self._check.request, timeout=self._judge.timeout)
        test = self._run_generated
        return find_failure(self._octave, check.name, check.cases, test, examples, seed, request_of)

    def _run_generated(self, case: Case) -> Verdict | None:
        """A quarter of the cases run the kernels as plain Python, as a user's small inputs do."""
        with _kernels("plain" if case_identity(case)[0] % 4 == 0 else "compiled"):
            return self._count(self._judge.judge(case))

    def _count(self, verdict: Verdict) -> Verdict | None:
        if verdict.kind is Result.DIFFERS:
            self._failure = self._failure or verdict
            return verdict
        if not self._failure:  # Shrinking is not counted.
            self._tally.count(verdict)
            self._advance()
        return None

    def _describe(self, failure: Verdict) -> None:
        check, tally = self._check, self._tally
        request = check.request(failure.case)
        tally.mismatches = failure.mismatches
        tally.scripts = Scripts(
            matlab_script(request.name, request.args, request.nargout, self._octave.path),
            python_script(check.port, failure.case),
        )
        details = explain(failure.case, list(failure.mismatches), tally.scripts, check.name)
        tally.explanation = f"{failure.note}\n{details}".strip()
