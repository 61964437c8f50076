"""`faithful`, `reference_m/` and the published listings are three copies of one behaviour."""

import numpy as np
import pytest

from treeport import InputError, faithful, tree_node_w
from treeport.checks.check import Reference, judge, judge_outcome
from treeport.checks.verification import CHECKS, run_check, select_checks
from treeport.parity import Octave, compare
from treeport.parity.assertion import octave_outcome

FAITHFUL = {check.function: check for check in CHECKS if check.name.startswith("faithful.")}
NAN = np.nan
ODD_CASES = [
    ("entropy", np.zeros(0)),
    ("entropy", np.array([[1.0, 1.0]])),
    ("entropy", np.array([[1.0, 2.0]])),
    ("entropy", np.array([1.0, NAN])),
    ("information_gain", np.array([[1.0, 2.0]]), np.array([1.0, 2.0])),
    ("information_gain", np.array([NAN, NAN]), np.array([1.0, 2.0])),
    ("decision_tree", np.zeros((0, 2)), np.zeros(0), ["a", "b"]),
    ("decision_tree", np.array([1.0, 2.0]), np.array([[1.0, 2.0]]), ["a"]),
    ("decision_tree", np.array([1.0, 2.0]), np.array([1.0, NAN]), ["a"]),
    ("decision_tree", np.array([1.0, 2.0]), np.array([2.0, 1.0]), []),
    ("decision_tree", np.array([1.0, NAN, NAN]), np.array([1.0, 2.0, 1.0]), ["a"]),
    ("decision_tree", np.array([1.0, 2.0]), np.array(["x", "y"], dtype=object), ["a"]),
    ("decision_tree", np.array([1.0, 2.0]), np.array(["x", "x"], dtype=object), ["a"]),
]


@pytest.fixture(scope="module")
def listings(shared):
    with Octave([shared / "listings"]) as octave:
        yield octave


@pytest.mark.parametrize("function", FAITHFUL)
def test_faithful_matches_every_golden(function):
    check = FAITHFUL[function]
    verdicts = [judge_outcome(check, *golden) for golden in check.goldens()]
    assert len(verdicts) >= 60
    assert [verdict.mismatches for verdict in verdicts if verdict.mismatches] == []


@pytest.mark.parametrize("case", ODD_CASES)
def test_faithful_keeps_the_listing_on_odd_input(octave, case):
    assert judge(FAITHFUL[case[0]], case[1:], octave, Reference()).mismatches == []


@pytest.mark.parametrize("case", ODD_CASES)
def test_our_matlab_text_is_the_listing_on_odd_input(octave, listings, case):
    ours, theirs = (octave_outcome(each, case[0], case[1:], 1) for each in (octave, listings))
    if isinstance(theirs, Exception):
        assert ours.identifier == theirs.identifier
    else:
        assert compare(theirs, ours) == []
        assert repr(ours) == repr(theirs)  # which shows the fields' order too


@pytest.mark.parametrize("kind", ["uint8", "int8", "float32"])
@pytest.mark.parametrize("position", [1, 2, 3])
def test_our_matlab_text_is_the_listing_in_other_classes(octave, listings, kind, position):
    case = [{"max_split": 3}, [[100, 120, 3, 120, 7]], [[1, 0, 1, 0, 0]], [[2.6, 1.3, 0.1, 3, 1.7]]]
    case[1:] = [np.array(each, dtype=float) for each in case[1:]]
    case[position] = case[position].astype(kind)
    ours, theirs = (each.call("do_learn_nu", *case, nargout=3) for each in (octave, listings))
    assert repr(ours) == repr(theirs)


@pytest.mark.needs_octave
def test_the_port_agrees_with_the_published_listings(shared):
    reference = Reference(shared / "listings")
    checks = select_checks(reference)
    with Octave(reference.path) as octave:
        tallies = [run_check(check, octave, reference, examples=15, seed=2) for check in checks]
    assert len(tallies) == 8
    assert [tally.explanation for tally in tallies if tally.mismatches] == []


def test_faithful_refuses_nan_where_the_listing_hangs():
    with pytest.raises(InputError, match="never returns"):
        faithful.do_learn_nu(tree_node_w(1), [[1, NAN]], [1, -1], [0.5, 0.5])
