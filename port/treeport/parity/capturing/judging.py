"""The verdict on one port, from all the captured calls of its function."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from treeport.messages import option
from treeport.parity import wire
from treeport.parity.capturing.calls import Capture
from treeport.parity.capturing.choosing import choose_form
from treeport.parity.capturing.forms import Vectors
from treeport.parity.capturing.private_files import PrivateFiles
from treeport.parity.capturing.repeating import Repeater
from treeport.parity.capturing.replay import Ports, Replay, Trial
from treeport.parity.capturing.state import never_given
from treeport.parity.comparison import Comparison, Rules
from treeport.parity.errors import OctaveError, UnsupportedValue
from treeport.parity.judging.outcomes import mismatches_of
from treeport.parity.judging.results import Result, Status, Tally
from treeport.parity.sessions.randomness import keeping_numpy_state
from treeport.parity.sessions.session import Session
from treeport.parity.tracing import Coverage

_MOST_WITNESSES = 20


@dataclass
class Verdict:
    """How a port did on the calls of one function.

    Attributes
    ----------
    status : Status
        "agrees" only if values were compared, and no call differed or had to be passed over.
    calls, variations : int
        How many calls the script made, and how many were generated from them.
    compared : int
        In how many of both the MATLAB code returned values that the port was held to.
    differing, rounded : int
        How many differed, and how many passed although they differed by rounding.
    only_last_bits, rounding_error : bool, float
        Whether rounding explains all that differed, and the largest absolute error if so.
    agrees_so_far : bool
        Whether there is no verdict, although values were compared and none differed.
    obstacles, notes : list of str
        What forbids a pass, and what else a reader should know.
    explanation : str
        The smallest differing call, and where the port parts from the MATLAB code.
    """

    function: str
    file: Path
    status: Status
    port: str = ""
    calls: int = 0
    variations: int = 0
    compared: int = 0
    differing: int = 0
    rounded: int = 0
    only_last_bits: bool = False
    rounding_error: float = 0.0
    agrees_so_far: bool = False
    coverage: Coverage = field(default_factory=Coverage)
    obstacles: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    explanation: str = ""


@dataclass(frozen=True)
class CaptureJudge:
    """`source` gave the answers. With a `repeater`, a difference is traced to its line."""

    source: Session
    files: PrivateFiles
    rules: Rules
    vectors: Vectors = "auto"
    least_coverage: float | None = None
    repeater: Repeater | None = None

    def judge(self, capture: Capture, new_ports: Callable[[], Ports]) -> Verdict:
        """`new_ports` gives the ports as they are before their first call."""
        verdict = unjudged(capture, Status.NO_VERDICT)
        tally, trials = Tally("call", obstacles=list(capture.obstacles)), list[Trial]()
        if capture.calls:
            with keeping_numpy_state():
                forgives = self.rules.rounding or bool(self.source.other_maths())
                replay = Replay(capture, new_ports, {}, self.files, self.rules, forgives)
                replay, trials, told = choose_form(replay, self.vectors)
                trials = self._without_unsteady(capture, trials)
                if differing := [trial for trial in trials if trial.result is Result.DIFFERS]:
                    verdict.explanation = self._explain(capture, differing)
                unknown = ", ".join(never_given(capture)) if differing else ""
                if differing and not unknown and all(trial.is_rounding for trial in differing):
                    verdict.only_last_bits, verdict.rounding_error = True, _largest_error(differing)
            tally.comparison = replay.comparison
            doubt = f"the port differs, but was never given the value of the global {unknown}"
            for trial in trials:
                if unknown and trial.result is Result.DIFFERS:
                    tally.add(Result.NOT_COMPARED, doubt)
                else:
                    tally.add(trial.result, trial.reason)
            verdict.notes += [*told, *_notes(capture, tally)]
        if not trials:
            if capture.calls and capture.keeps_state and not (capture.outputs or tally.obstacles):
                verdict.status = Status.NO_OUTPUTS
                return verdict
            tally.obstacles.append(f"{capture.function} was never called for a result")
        least = self.least_coverage
        if least and tally.status is Status.AGREES and (capture.coverage.share or 0) < least:
            asked = option("coverage", least)
            tally.obstacles.append(f"less of the code ran than {asked} asks for")
        verdict.status, verdict.obstacles = tally.status, tally.why_no_pass()
        verdict.compared, verdict.rounded = tally.compared, tally.rounded
        verdict.differing = tally.counts[Result.DIFFERS]
        is_open = verdict.status is Status.NO_VERDICT
        verdict.agrees_so_far = is_open and not tally.why_nothing_was_compared()
        return verdict

    def _without_unsteady(self, capture: Capture, results: list[Trial]) -> list[Trial]:
        """An output that Octave itself does not repeat, such as a time, shows no difference."""
        steady: list[Trial] = []
        for number, trial in enumerate(results):
            if trial.result is Result.DIFFERS:
                reason = self._why_unsteady(capture, trial)
                if not reason:
                    return steady + results[number:]
                trial = trial._replace(result=Result.NOT_COMPARED, reason=reason)
            steady.append(trial)
        return steady

    def _why_unsteady(self, capture: Capture, trial: Trial) -> str:
        call, failure, pairing = trial.call, trial.failure, trial.pairing
        if not (self.repeater and failure and pairing) or capture.keeps_state or call.raises:
            return ""
        if call.context.globals.keys() < set(capture.global_names):  # It cannot be given them all.
            return ""
        try:
            again = self.repeater.ask(capture, call)[0].outcome
        except (OctaveError, UnsupportedValue):
            return ""
        if isinstance(again, OctaveError):
            return ""
        first = call.answers[0].outcome
        changes = mismatches_of(Comparison(self.rules), first, again, pairing.names, {})
        changed = {_without_subscript(one.path) for one in changes}
        if {_without_subscript(one.path) for one in failure.mismatches} <= changed:
            return (
                f"Octave itself gives another {', '.join(sorted(changed))} each time; "
                f"leave that out with {option('ignore')}"
            )
        return ""

    def _explain(self, capture: Capture, differing: list[Trial]) -> str:
        """A real difference is shown before one by rounding, and a small call before a large."""
        trial = differing[0] if capture.keeps_state else min(differing, key=_preference)
        call, pairing, failure = trial.call, trial.pairing, trial.failure
        assert pairing and failure
        made = [other for other in capture.calls if not other.is_variation]
        which = (
            "A variation" if call.is_variation else f"Call {made.index(call) + 1:,} of the script"
        )
        source = self.source
        if self.repeater and pairing.may_rerun:
            self.repeater.stand_at(capture, call)
            source = self.repeater.octave
        others = [
            other.failure
            for other in differing
            if other.failure and other.pairing == pairing and other.call.context is call.context
        ]
        return f"{which}: {pairing.describe(source, failure, others[:_MOST_WITNESSES])}"


def unjudged(capture: Capture, status: Status) -> Verdict:
    calls = [call for call in capture.calls if call.has_result]
    variations = sum(call.is_variation for call in calls)
    return Verdict(
        capture.function,
        capture.file,
        status,
        calls=len(calls) - variations,
        variations=variations,
        coverage=capture.coverage,
        obstacles=list(capture.obstacles),
        notes=list(dict.fromkeys(capture.notes)),
    )


def _notes(capture: Capture, tally: Tally) -> list[str]:
    notes = []
    most_outputs = max(max(call.nargout, 1) for call in capture.calls)
    if unasked := [name for name in capture.outputs[most_outputs:] if name != "varargout"]:
        notes.append(f"No call asked for {', '.join(unasked)}, which was therefore not compared.")
    if silent := sum(not call.has_result for call in capture.calls):
        notes.append(f"In {tally.counted(silent)}, there was no result to compare.")
    if refused := tally.counts[Result.BOTH_REFUSE]:
        notes.append(f"In {tally.counted(refused)}, both sides raised an error.")
    if tally.rounded:
        notes.append(f"In {tally.counted(tally.rounded)}, the two differ by rounding.")
    if any(call.is_random for call in capture.calls):
        notes.append("Random calls were made again, with the same random numbers on both sides.")
    return notes


def _largest_error(trials: list[Trial]) -> float:
    failures = (trial.failure for trial in trials if trial.failure)
    return max(one.abs_error or 0.0 for failure in failures for one in failure.mismatches)


def _preference(trial: Trial) -> tuple[bool, bool, int]:
    return trial.is_rounding, trial.call.is_variation, len(wire.dumps(trial.call.args)[0])


def _without_subscript(path: str) -> str:
    return path.rpartition("(")[0] if path.endswith(")") else path
