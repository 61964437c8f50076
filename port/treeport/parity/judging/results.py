"""What came of one case, of all the cases of a function, and of a whole run."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto

from treeport.messages import counted, option
from treeport.parity.comparison import Comparison

_MOST_REASONS = 3


class Result(Enum):
    """Of one case."""

    AGREES = auto()
    ROUNDED = auto()  # It differs by rounding, and that is accepted.
    BOTH_REFUSE = auto()
    ON_PURPOSE = auto()  # It differs in a way that is documented.
    DIFFERS = auto()
    NOT_COMPARED = auto()


class Status(StrEnum):
    """Of one function."""

    AGREES = "agrees"
    DIFFERS = "differs"
    NO_VERDICT = "no verdict"
    NO_PORT = "no port"
    NO_OUTPUTS = "no outputs"  # It only changes the state of others, and is checked through them.


@dataclass
class Tally:
    """The results of one function's cases. It agrees only if values were compared.

    `comparison` has looked at the values, and so knows whether there were any. `obstacles` forbid
    a pass, whatever the cases show.
    """

    noun: str = "case"
    comparison: Comparison | None = None
    obstacles: list[str] = field(default_factory=list)
    counts: Counter[Result] = field(default_factory=Counter)
    reasons: Counter[str] = field(default_factory=Counter)  # why cases were not compared

    def add(self, result: Result, reason: str = "") -> None:
        self.counts[result] += 1
        if result is Result.NOT_COMPARED:
            self.reasons[reason] += 1

    @property
    def compared(self) -> int:
        """In how many cases the port was held to values."""
        return sum(self.counts[one] for one in (Result.AGREES, Result.ROUNDED, Result.DIFFERS))

    @property
    def rounded(self) -> int:
        return self.counts[Result.ROUNDED]

    @property
    def status(self) -> Status:
        if self.counts[Result.DIFFERS]:
            return Status.DIFFERS
        return Status.NO_VERDICT if self.why_no_pass() else Status.AGREES

    def why_no_pass(self) -> list[str]:
        """All that stands in the way of a pass, besides a difference."""
        found = self.obstacles + [
            f"{self.counted(count)} could not be compared, because {reason}"
            for reason, count in self.reasons.most_common(_MOST_REASONS)
        ]
        if found or self.counts[Result.DIFFERS] or not (why := self.why_nothing_was_compared()):
            return found
        return [f"no value was compared, because {why}"]

    def why_nothing_was_compared(self) -> str:
        if not self.compared and self.counts[Result.BOTH_REFUSE] == self.counts.total() > 0:
            return f"both sides raised an error in every {self.noun}"
        if not self.compared:
            return f"no {self.noun} gave values that could be compared"
        if self.comparison and not self.comparison.arrays:
            return f"{option('ignore')} leaves nothing of the outputs"
        if self.comparison and not self.comparison.elements:
            return f"the outputs were empty in all {self.counted(self.compared)}"
        return ""

    def counted(self, count: int) -> str:
        return counted(count, self.noun)


def exit_status(statuses: Iterable[Status]) -> int:
    """A function with no port, or no outputs, counts for nothing."""
    found = set(statuses) - {Status.NO_PORT, Status.NO_OUTPUTS}
    if Status.DIFFERS in found:
        return 1
    return 0 if found == {Status.AGREES} else 2
