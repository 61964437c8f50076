"""Put the result of a search for the diverging line into words."""

import linecache
from dataclasses import dataclass, field

import numpy as np

from treeport.parity.source.routines import read_source
from treeport.parity.tracing.divergence.flow import Block, Event
from treeport.parity.tracing.divergence.python_sites import RETURNED
from treeport.parity.tracing.divergence.repairs import Repair
from treeport.parity.tracing.divergence.snapshots import Closeness, Value, arrangements, differing
from treeport.parity.tracing.divergence.suspects import Span, spans_of, suspects_of

# More than this is no answer.
_MOST_SPANS = 4
_MOST_LINES = 15
_MOST_LINES_QUOTED = 8
_MOST_ELEMENTS_SHOWN = 6


@dataclass(frozen=True)
class Divergence:
    """Where a port first parts from the MATLAB code. `str` gives it in words.

    Attributes
    ----------
    lines, port_lines : list of Span
        The lines of each side, one of which holds the difference. Empty if we cannot tell.
    why_not : str
        Why we cannot tell.
    is_sure : bool
        False where the evidence is of a kind that has misled before.
    """

    lines: list[Span] = field(default_factory=list)
    port_lines: list[Span] = field(default_factory=list)
    details: list[str] = field(default_factory=list)
    why_not: str = ""
    is_sure: bool = True

    def __str__(self) -> str:
        start = f"The first line that differs is{'' if self.is_sure else ' probably'}"
        if not self.lines:
            heading = f"Cannot tell which line differs first: {self.why_not}."
        elif len(self.lines) == 1 and self.lines[0].first == self.lines[0].last:
            heading = f"{start} {self.lines[0]}."
        else:
            heading = f"{start} among {', '.join(map(str, self.lines))}."
        return "\n  ".join([heading, *self.details])


def describe(repairs: list[Repair]) -> Divergence:
    suspects = list(map(suspects_of, repairs))
    lines = spans_of(event for each in suspects for event in each.matlab)
    port_lines = spans_of(event for each in suspects for event in each.python)
    named = {event.node.place for each in suspects for event in each.matlab}
    folded = spans_of(
        event for each in suspects for event in each.folded if event.node.place not in named
    )
    repair = repairs[0]
    if have_the_same_numbers(repair):
        return Divergence(
            why_not="the port computes the same numbers, but returns them in another form"
        )
    if not lines or len(lines) > _MOST_SPANS or _count(lines) > _MOST_LINES:
        why_not = "too few of the port's values match MATLAB's on the way"
        if not repair.was_lacking:
            return Divergence(why_not=why_not)
        (ours,), (theirs,) = spans_of(repair.matlab)[-1:], spans_of(repair.python)[-1:]
        latest = f"The two differ at the latest at {ours} and {theirs}."
        return Divergence(details=[latest, *_evidence(repair)], why_not=why_not)
    details = [*_quote(lines), *_quote(port_lines), *_evidence(repair)]
    side_effects = {
        event.node: event for each in suspects for event in each.python if event.is_side_effect
    }
    details += sorted(
        f"The port also changes {_name(event)} {_place(event)}, through shared memory."
        for event in side_effects.values()
    )
    if folded:
        listed = ", ".join(map(str, folded))
        details.append(f"The port keeps no value of {listed}, so its line may stand for that too.")
    return Divergence(lines, port_lines, details, is_sure=all(map(_is_sure, repairs)))


def _is_sure(repair: Repair) -> bool:
    """False for the kinds of evidence that also fit a slip on another line."""
    if repair.pair is None:
        return True
    # Changing a value that the port had right may only make up for a later slip, and a repair at a
    # block's end covers up whatever went wrong on the way there.
    return repair.passes and repair.was_lacking and not repair.matlab[0].ends_block


def have_the_same_numbers(repair: Repair) -> bool:
    """Whether no repair was found, and the outputs that differ look alike to the search."""
    outputs = _valued(repair.matlab + repair.python)
    return not repair.pair and all(map(repair.twins.is_matched, outputs))


def _valued(events: list[Event]) -> list[Event]:
    return [event for event in events if not event.is_choice]


def _count(spans: list[Span]) -> int:
    return sum(span.last - span.first + 1 for span in spans)


def _quote(spans: list[Span]) -> list[str]:
    if _count(spans) > _MOST_LINES_QUOTED:
        return [", ".join(map(str, spans))]
    quoted = []
    for file, first, last in spans:
        text = read_source(file).lines if file.suffix == ".m" else linecache.getlines(str(file))
        for line in range(first, min(last, len(text)) + 1):
            quoted.append(f"{Span(file, line, line)}  {text[line - 1].strip():.100}")
    return quoted


def _evidence(repair: Repair) -> list[str]:
    twins = repair.twins
    matlab, python = (
        [each for each in _valued(events) if repair.pair or not twins.is_matched(each)]
        for events in (repair.matlab, repair.python)
    )
    if repair.pair is None and (len(matlab) != 1 or len(python) != 1):
        return []  # They are the outputs, which the mismatches show.
    ours, theirs = matlab[0], python[0]
    shift = repair.pair.shift if repair.pair else 0
    shown = _differing_values(ours.value, theirs.value, twins.closeness, shift)
    passes = len(twins.matlab[0].series[ours.node])
    when = f", on pass {ours.number + 1} of {passes}" if passes > 1 else ""
    counting = ", counting from 0" if shift else ""
    lines = [
        f"MATLAB:   {_name(ours)}{shown[0]} {_place(ours)}{when}",
        f"the port: {_name(theirs)}{shown[1]} {_place(theirs)}{counting}",
    ]
    if theirs.has_failed:
        lines[1] = f"the port: raises an exception {_place(theirs)}"
    if repair.pair:
        result = "passes" if repair.passes else "agrees for longer, but still fails"
        lines.append(f"Given MATLAB's value there, the port {result}.")
    return lines


def _name(event: Event) -> str:
    variable, *fields = (part for part in event.node.name if part != "(")
    return "the result" if variable == RETURNED else ".".join([variable, *fields])


def _place(event: Event) -> str:
    place = event.node.place
    if isinstance(place, Block):
        return f"after lines {place.line}-{place.end_line}"
    return f"at line {place.lines[0]}"


def _differing_values(
    matlab: Value | None, python: Value | None, closeness: Closeness, shift: int
) -> tuple[str, str]:
    """Both values, each to follow a name. Of large arrays, the first element that differs."""
    if not isinstance(matlab, np.ndarray) or not isinstance(python, np.ndarray):
        return _show(matlab), _show(python)
    for form in arrangements(python, matlab.shape) if matlab.size > _MOST_ELEMENTS_SHOWN else ():
        differs = differing(matlab, form + shift if shift else form, closeness)
        place = np.unravel_index(differs.ravel(order="F").argmax(), matlab.shape, order="F")
        ours = f"({','.join(str(i + 1) for i in place)})"
        theirs = f"[{', '.join(map(str, place))}]" if form is python else ", at that element,"
        return f"{ours} = {matlab[place]}", f"{theirs} = {form[place]}"
    return _show(matlab), _show(python)


def _show(value: Value | None) -> str:
    if value is None:
        return " is set"
    if isinstance(value, np.ndarray) and value.size > _MOST_ELEMENTS_SHOWN:
        return f" has {'×'.join(map(str, value.shape))} elements"
    return f" = {np.asarray(value).tolist()}"
