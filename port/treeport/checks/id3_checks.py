"""ID3 against the listing, and against `decision_tree_fixed.m`."""

import math
from typing import Any

import numpy as np

from treeport import faithful, id3
from treeport.checks import generators, goldens
from treeport.checks.check import Ask, Check
from treeport.errors import InputError
from treeport.parity.assertion import compare_outcomes, port_outcome
from treeport.parity.comparison import compare
from treeport.parity.session import Case

LISTING_ERRORS: dict[str, type[Exception]] = {
    "Octave:index-out-of-bounds": IndexError,
    "Octave:bad-index": IndexError,
    "Octave:invalid-index": IndexError,
    "Octave:nonconformant-args": ValueError,
    "": TypeError,  # == on a cell of strings, which Octave gives no identifier
}


def ranks(column: Any) -> Any:
    """A column of numbers or strings as 1, 2, …, in the order of its branches: missing is last."""
    cells = np.ravel(column).tolist()
    known = sorted(
        {cell for cell in cells if cell is not None and cell == cell},
        key=lambda cell: (isinstance(cell, str), cell),
    )
    rank = {value: i + 1.0 for i, value in enumerate(known)}
    return np.array([rank.get(cell, len(known) + 1.0) for cell in cells])


def listing_fields(X: Any, Y: Any, labels: Any) -> dict[str, Any]:
    """`treeport.decision_tree`, without the fields that the listing's inner nodes lack."""

    def trim(node: dict[str, Any]) -> dict[str, Any]:
        return {"op": node["op"], "kids": list(map(trim, node["kids"]))} if node["kids"] else node

    return trim(id3.decision_tree(X, Y, labels))


def _has_nan(values: Any) -> bool:
    return any(isinstance(cell, float) and math.isnan(cell) for cell in np.ravel(values).tolist())


def _excuse_measure(case: Case, expected: Any, actual: Any, ask: Ask) -> int | None:
    """Odd input must give what the listing gives for the same thing as columns of ranks."""
    *feature, label = case
    if _has_nan(label):
        return 4 if isinstance(actual, InputError) else None
    row = 4 if label.ndim == 2 or label.dtype == object else 3 if _has_nan(feature) else None
    is_right = (
        row and not isinstance(actual, Exception) and not compare(ask(*map(ranks, case)), actual)
    )
    return row if is_right else None


def _excuse_tree(case: Case, expected: Any, actual: Any, ask: Ask) -> int | None:
    """The listing must show just its known defect, and our tree must be the corrected one."""
    as_published = port_outcome(faithful.decision_tree, case)
    corrected = ask(*case, call="decision_tree_fixed")
    if compare_outcomes(expected, as_published, ["tree"], LISTING_ERRORS):
        return None
    if compare_outcomes(corrected, port_outcome(id3.decision_tree, case), ["tree"], {}):
        return None
    return 3 if _has_nan(case[0]) else 1


_MEASURES: dict[str, dict[str, Any]] = {
    "entropy": {"cases": generators.entropy_cases(), "outputs": ("bits",)},
    "information_gain": {"cases": generators.gain_cases(), "outputs": ("gain",)},
}
_TREE: dict[str, Any] = {"cases": generators.id3_tables(), "outputs": ("tree",)}

CHECKS = [
    *(
        Check(
            *(name, name, getattr(id3, name)),
            goldens=getattr(goldens, name),
            excuse=_excuse_measure,
            **shape,
        )
        for name, shape in _MEASURES.items()
    ),
    Check("decision_tree", "decision_tree", listing_fields, excuse=_excuse_tree, **_TREE),
    Check("decision_tree_fixed", "decision_tree_fixed", id3.decision_tree, **_TREE),
    *(
        Check(
            *(f"faithful.{name}", name, getattr(faithful, name)),
            goldens=getattr(goldens, name),
            errors=LISTING_ERRORS,
            **shape,
        )
        for name, shape in (_MEASURES | {"decision_tree": _TREE}).items()
    ),
]
