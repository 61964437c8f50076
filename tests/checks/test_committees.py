import numpy as np
import pytest

import treeport as tp
from treeport.checks.refit import check_booster, check_tree

NODE = tp.tree_node_w(2)
RNG = np.random.default_rng(3)
DATA = RNG.standard_normal((3, 60)).round(2)
LABELS = np.where(DATA[0] * DATA[1] + 0.3 * RNG.standard_normal(60) > 0, 1.0, -1.0)


def gentle(data=DATA, labels=LABELS, rounds=6):
    return tp.Committee(*tp.GentleAdaBoost(NODE, data, labels, rounds)[:2])


def test_equal_committees_have_no_difference():
    assert tp.compare_committees(gentle(), gentle(), DATA, LABELS) is None


def test_a_sum_in_another_order_is_a_near_tie():
    data = np.vstack([DATA, -DATA])  # Mirrored features tie but for rounding.
    other_order = gentle(data[:, ::-1], LABELS[::-1], 20)
    difference = tp.compare_committees(gentle(data, rounds=20), other_order, data, LABELS)
    assert difference.is_near_tie
    assert difference.expected.error == pytest.approx(difference.actual.error, abs=1e-15)
    assert abs(difference.expected.dim - difference.actual.dim) == 3
    assert f"first differ at leaf {difference.leaf}" in str(difference)
    assert "A near-tie" in str(difference)


def test_a_worse_split_is_no_near_tie():
    data, labels = [[1, 2, 3, 4], [1, 3, 2, 4]], [-1, -1, 1, 1]
    good, bad = (([{**NODE, "dim": dim, "right_constrain": 2.5}], [-1]) for dim in (1, 2))
    difference = tp.compare_committees(good, bad, data, labels)
    assert (difference.leaf, difference.expected.error, difference.actual.error) == (1, 0, 0.5)
    assert not difference.is_near_tie
    assert "x(2) at 2.5 at the root: error 0.5" in str(difference)


def test_only_weights_or_lengths_may_differ():
    nudged = gentle()
    nudged.weights[4] = np.nextafter(nudged.weights[4], 9)
    difference = tp.compare_committees(gentle(), nudged, DATA, LABELS)
    assert difference.leaf == 5 and "Weights(5)" in str(difference)
    assert "one committee ends" in str(
        tp.compare_committees(gentle(), gentle(rounds=2), DATA, LABELS)
    )


@pytest.mark.needs_octave
def test_refit_confirms_a_committee_and_catches_a_wrong_one():
    right = check_booster("gentle", 2, 6, DATA, LABELS, gentle())
    assert right.agrees and "identical" in right.summary
    wrong = check_booster("gentle", 2, 6, DATA, LABELS, gentle(DATA[::-1]))
    assert not wrong.agrees and "first differ at leaf 1" in wrong.summary


@pytest.mark.needs_octave
def test_refit_names_the_row_and_the_round():
    data, labels = np.array([[0.0, 0, 1, 1]]), np.array([-1.0, 1, 1, 1])
    refit = check_booster("gentle", 2, 6, data, labels, gentle(data, labels))
    assert refit.agrees and "through round 1 of 6" in refit.summary and "row 9" in refit.summary
    data = np.array([[0.0, np.nan, 1, 1]])
    refit = check_booster("gentle", 2, 6, data, labels, gentle(data, labels))
    assert "Nothing was compared" in refit.summary and "row 7" in refit.summary


@pytest.mark.needs_octave
def test_refit_confirms_a_tree_and_catches_a_wrong_one():
    case = [["a", 1], ["a", 2], [None, 2], ["色", 1]], ["x", "y", "x", "y"], ["p", "q'"]
    tree = tp.decision_tree(*case)
    assert check_tree(*case, tree).agrees
    tree["kids"][-1]["class"] = "y"
    assert not check_tree(*case, tree).agrees
