"""One function's parity property, and the verdict on one case."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from hypothesis.strategies import SearchStrategy

from treeport.checks import shipped
from treeport.parity.assertion import Errors, compare_outcomes, octave_outcome, port_outcome
from treeport.parity.comparison import Mismatch
from treeport.parity.errors import RecordingError
from treeport.parity.session import Case, Session
from treeport.parity.values import MatlabObject, StructArray

Ask = Callable[..., Any]  # ask(*case, call=None): Octave's outcome on another case

ROWS = {
    1: "the listing drops a used name but keeps its column",
    3: "NaN in an ID3 feature is one more value",
    4: "ID3 labels as a row or as strings work; none, or a NaN, is an error",
    5: "the toolbox crashes with more features than samples",
    6: "the toolbox's sample weights underflow or overflow",
    7: "do_learn_nu never returns on NaN",
    8: "the toolbox scores NaN and Inf as NaN",
    9: "the toolbox repeats a useless split at a feature's maximum",
    10: "boosting labels must be -1 and +1",
    11: "integer and single inputs are computed in double",
    12: "the toolbox's threshold overflows",
    13: "the toolbox's threshold between adjacent doubles loses samples",
    14: "all-zero weights are not divided",
}


@dataclass(frozen=True)
class Check:
    name: str
    function: str  # the .m file under test
    port: Callable[..., Any]
    cases: SearchStrategy[Case]
    outputs: tuple[str, ...]
    driver: str = ""  # what Octave is asked to call, if not `function`
    errors: Errors = field(default_factory=dict)
    goldens: Callable[[], Iterable[tuple[Case, Any]]] = tuple
    # Given (case, expected, actual, ask) that differ: the row of ROWS that accounts for it.
    excuse: Callable[[Case, Any, Any, Ask], int | None] | None = None
    explain: Callable[[Case, Any, Any], str] | None = None

    def mismatches(self, expected: Any, actual: Any) -> list[Mismatch]:
        return compare_outcomes(expected, actual, self.outputs, self.errors)


class Verdict(NamedTuple):
    case: Case
    mismatches: list[Mismatch]  # empty if identical, or different on purpose
    row: int | None = None
    note: str = ""


class Reference:
    """A folder of .m files to check against. What it lacks comes from `reference_m/`."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder or shipped.REFERENCE
        self.path = list(dict.fromkeys([self.folder, shipped.REFERENCE, shipped.DRIVERS]))

    def has(self, function: str) -> bool:
        homes = (".", "@tree_node_w", "@crossvalidation")
        return any((self.folder / home / f"{function}.m").is_file() for home in homes)

    def arguments(self, check: Check, case: Case) -> Case:
        """The case as this folder's code takes it: nodes are objects for a class's methods."""
        is_plain = check.function == "do_learn_nu" and (self.folder / "do_learn_nu.m").is_file()
        if is_plain or not (self.folder / "@tree_node_w").is_dir():
            return case
        return tuple(map(_as_objects, case))


def judge(
    check: Check, case: Case, octave: Session, reference: Reference, timeout: float = 30
) -> Verdict:
    def ask(*args: Any, call: str = "") -> Any:
        function, sent = call or check.driver or check.function, reference.arguments(check, args)
        return _as_dicts(octave_outcome(octave, function, sent, len(check.outputs), timeout))

    return judge_outcome(check, case, ask(*case), ask)


def judge_outcome(check: Check, case: Case, expected: Any, ask: Ask | None = None) -> Verdict:
    """Without `ask`, as for a golden, nothing is excused."""
    actual = port_outcome(check.port, case)
    mismatches = check.mismatches(expected, actual)
    if not mismatches:
        return Verdict(case, [])
    try:
        if ask and check.excuse and (row := check.excuse(case, expected, actual, ask)):
            return Verdict(case, [], row)
    except RecordingError:  # The port that was recorded had no need of this excuse.
        pass
    both_answered = not isinstance(expected, Exception) and not isinstance(actual, Exception)
    note = check.explain(case, expected, actual) if check.explain and both_answered else ""
    return Verdict(case, mismatches, note=note)


def _as_objects(value: Any) -> Any:
    if isinstance(value, dict):
        return MatlabObject("tree_node_w", {key: _as_objects(item) for key, item in value.items()})
    return list(map(_as_objects, value)) if isinstance(value, list) else value


def _as_dicts(value: Any) -> Any:
    """Objects as dicts, and a 0×0 struct as None, which is how the port has them."""
    match value:
        case MatlabObject():
            return _as_dicts(value.fields)
        case StructArray(shape=(0, 0)):
            return None
        case dict():
            return {key: _as_dicts(item) for key, item in value.items()}
        case list() | tuple():
            return type(value)(map(_as_dicts, value))
    return value
