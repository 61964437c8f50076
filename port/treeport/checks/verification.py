"""Choose the checks for a folder of .m files, share them among Octaves, and gather the results."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

import joblib
from hypothesis.configuration import set_hypothesis_home_dir

from treeport.checks import fold_checks, id3_checks, shipped, toolbox_checks, training_checks
from treeport.checks.check import Check
from treeport.checks.reference import Reference, Source
from treeport.checks.results import Results, findings, heading
from treeport.checks.running import CheckRun
from treeport.checks.tally import CheckResults
from treeport.errors import InputError
from treeport.parity.sessions.octave import Octave
from treeport.parity.sessions.recording import Replayer

# Called with what is being done and its number of steps, it gives the function that takes a step.
Progress = Callable[[str, int | None], Callable[[], object]]

CHECKS = {
    check.name: check
    for module in (id3_checks, training_checks, toolbox_checks, fold_checks)
    for check in module.CHECKS
}
_EXAMPLES_IN_A_SHARE = 1000


class _Share(NamedTuple):
    """Some of one check's cases. They do not depend on how many Octaves there are."""

    check: str
    number: int
    examples: int
    seed: int

    def run(self, octave: Octave, advance: Callable[[], object] = lambda: None) -> CheckResults:
        """Every case is a clean call, so what this Octave has run before makes no difference."""
        run = CheckRun(CHECKS[self.check], octave, advance)
        return run.run(self.examples, self.seed + (self.number << 64), self.number > 0)


def recording_of(check: Check, folder: Path = shipped.RECORDINGS) -> Path:
    return folder / f"{check.name}.jsonl"


def named_checks(only: Sequence[str]) -> list[Check]:
    if unknown := [name for name in only if name not in CHECKS]:
        raise InputError(f"there is no check of {unknown[0]}; choose from {', '.join(CHECKS)}")
    return [check for check in CHECKS.values() if not only or check.name in only]


def plan(
    reference: Reference, only: Sequence[str], source_of: Callable[[str], Source]
) -> tuple[dict[str, CheckResults], list[str]]:
    """An empty tally for each check that the folder has code for, and the functions it lacks."""
    checks = named_checks(only)
    sources = {name: source_of(name) for name in {check.function for check in CHECKS.values()}}
    absent = list(dict.fromkeys(c.function for c in checks if not any(sources[c.function])))
    tallies = {}
    for check in checks:
        if check.function not in absent:
            file, obstacle = sources[check.function]
            borrowed = [name for name in check.needs if file and not sources[name].file]
            tallies[check.name] = CheckResults(
                check.name, file, borrowed, check.needs, obstacle=obstacle
            )
    if not tallies or (only and absent):
        files = ", ".join(f"{function}.m" for function in absent)
        raise InputError(f"{reference.folder} has none of the files to be checked: {files}")
    return tallies, absent


def verify_recorded(only: Sequence[str], progress: Progress) -> Results:
    tallies, reference = [], Reference()
    for check in named_checks(only):
        replayer = Replayer(recording_of(check), reference.path)
        tallies.append(CheckRun(check, replayer, progress(check.name, None)).run(1, 0))
    return heading("recorded", replayer) | findings(tallies, reference)


def verify_live(
    reference: Reference,
    only: Sequence[str],
    examples: int,
    seed: int,
    jobs: int,
    progress: Progress,
) -> Results:
    named_checks(only)  # A misspelt name is refused before Octave is looked for.
    with octave_for_cases(reference) as octave:
        tallies, absent = plan(reference, only, partial(reference.locate, octave))
        results = heading("live", octave) | {"examples": examples, "seed": seed, "absent": absent}
        shares = [
            _Share(name, number, min(_EXAMPLES_IN_A_SHARE, examples - start), seed)
            for name, tally in tallies.items()
            if not tally.obstacle
            for number, start in enumerate(range(0, examples, _EXAMPLES_IN_A_SHARE))
        ]
        in_turn = (share.run(octave, progress(share.check, share.examples)) for share in shares)
        for tally in in_turn if jobs == 1 else _in_parallel(shares, reference, jobs, progress):
            tallies[tally.function].join(tally)
    for tally in tallies.values():
        if set(tally.coverage.lines.get(reference.folder / tally.file, {}).values()) == {"missed"}:
            tally.obstacle = tally.obstacle or f"no line of {tally.file} ran"
    return results | findings(list(tallies.values()), reference)


def _in_parallel(
    shares: list[_Share], reference: Reference, jobs: int, progress: Progress
) -> Iterator[CheckResults]:
    advance = progress("all functions", len(shares))
    tasks = (joblib.delayed(_run_alone)(share, reference) for share in shares)
    for tally in joblib.Parallel(jobs, batch_size=1, return_as="generator")(tasks):
        advance()
        yield tally


def _run_alone(share: _Share, reference: Reference) -> CheckResults:
    with octave_for_cases(reference) as octave:
        return share.run(octave)


@contextmanager
def octave_for_cases(reference: Reference) -> Iterator[Octave]:
    """An Octave whose folder also takes the caches that Hypothesis would leave in the user's."""
    with Octave(reference.path) as octave:
        set_hypothesis_home_dir(octave.folder / "hypothesis")
        try:
            yield octave
        finally:
            set_hypothesis_home_dir(None)
