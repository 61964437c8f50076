"""The lines that a repair leaves under suspicion."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from treeport.parity.tracing.coverage import short_name
from treeport.parity.tracing.divergence.flow import Block, Event, unmatched_sources
from treeport.parity.tracing.divergence.repairs import Repair
from treeport.parity.tracing.divergence.snapshots import is_telling

_MOST_FOLDED = 3


class Span(NamedTuple):
    """Lines of one file, with both ends included."""

    file: Path
    first: int
    last: int

    def __str__(self) -> str:
        start = f"{short_name(self.file)}:{self.first}"
        return f"{start}-{self.last}" if self.last > self.first else start


class Suspects(NamedTuple):
    matlab: set[Event]
    python: set[Event]
    folded: set[Event]  # MATLAB's steps that the port's one line does on the way


def suspects_of(repair: Repair) -> Suspects:
    """The repair's own events, and all the unmatched ones behind them."""
    twins = repair.twins
    python = unmatched_sources(
        repair.python, lambda event: twins.is_matched(event) and not event.is_side_effect
    )
    matlab = unmatched_sources(repair.matlab, twins.is_matched)
    for end in repair.matlab:
        if end.ends_block and not is_telling(end.value):  # The line that set it matches by chance.
            matlab |= {source for source in end.sources if source.node.name == end.node.name}
    behind = matlab - set(repair.matlab)
    is_one_line = repair.passes and len({event.node.place for event in python}) == 1
    are_few = len({event.node.place for event in behind}) <= _MOST_FOLDED
    if is_one_line and are_few and all(map(_is_plain_step, behind)):
        return Suspects(set(repair.matlab), python, behind)
    return Suspects(matlab, python, set())


def spans_of(events: Iterable[Event]) -> list[Span]:
    """A loop is given whole if half of it is there, and so is a block that stands alone."""
    places = {event.node.place for event in events}
    lines = {(place.file, line) for place in places for line in place.lines}
    for block in sorted(places, key=lambda place: -place.lines[0]):
        if isinstance(block, Block):
            whole = {(block.file, line) for line in range(block.line, block.end_line + 1)}
            if len(places) == 1 or (block.is_loop and 2 * len(whole & lines) >= len(whole)):
                lines |= whole
    spans: list[Span] = []
    for file, line in sorted(lines):
        if spans and spans[-1] == (file, spans[-1].first, line - 1):
            spans[-1] = spans[-1]._replace(last=line)
        else:
            spans.append(Span(file, line, line))
    return spans


def _is_plain_step(event: Event) -> bool:
    """False for an update of a variable, which the port may have left out altogether."""
    is_update = any(source.node.name == event.node.name for source in event.sources)
    return not (is_update or event.ends_block or event.is_choice)
