import numpy as np
import pandas as pd
import pytest

import treeport as tp


def test_the_tree_and_its_answers_are_the_ported_functions(parcels):
    X, y = parcels
    y = y.mask(np.arange(len(y)) % 7 == 0, "post")  # Noise makes the tree deep and full of ties.
    cells = X.to_numpy(object, na_value=None)
    tree = tp.decision_tree(cells[::2], y[::2].to_numpy(), list(X.columns))
    model = tp.ID3Classifier().fit(X[::2], y[::2])
    assert model.tree_ == tree
    assert model.predict(X).tolist() == tp.predict_tree(tree, cells).tolist()


@pytest.mark.parametrize("seed", range(20))
def test_the_same_on_numbers_with_gaps_and_unseen_values(seed):
    random = np.random.default_rng(seed)
    X, y = random.choice([-1, 0, 0.5, 3, np.nan], (80, 4)), random.integers(0, 3, 80)
    X[60:] = random.choice([-2, -1, 0, 1, 3, np.inf, np.nan], (20, 4))
    tree = tp.decision_tree(X[:60], y[:60], ["x0", "x1", "x2", "x3"])
    model = tp.ID3Classifier().fit(X[:60], y[:60])
    assert model.tree_ == tree
    assert model.predict(X).tolist() == tp.predict_tree(tree, X).tolist()


def test_missing_has_a_branch_and_unseen_gets_the_nodes_shares():
    model = tp.ID3Classifier().fit([["a"], ["a"], ["a"], ["b"], [None]], [0, 0, 1, 0, 1])
    assert model.nodes_.class_counts.tolist() == [[3, 2], [2, 1], [1, 0], [0, 1]]
    probabilities = model.predict_proba([["a"], [None], ["new"]])
    assert probabilities.tolist() == [[2 / 3, 1 / 3], [0, 1], [3 / 5, 2 / 5]]


def test_importance_is_the_share_of_entropy_removed():
    # `high` tells two of the labels' three bits, and `low` the third.
    y = np.arange(8)
    X = pd.DataFrame({"low": y % 2, "constant": 0, "high": y // 2})
    assert tp.ID3Classifier().fit(X, y).feature_importances_ == pytest.approx([1 / 3, 0, 2 / 3])


def test_tree_follows_a_second_fit():
    model = tp.ID3Classifier()
    assert not hasattr(model, "tree_")
    assert model.fit([[0]], ["a"]).tree_ == {"op": "", "kids": [], "class": "a"}
    assert model.fit([[0]], ["b"]).tree_["class"] == "b"


def test_ported_arguments_are_codes():
    X, y = pd.DataFrame({"wind": ["weak", "strong", None], "n": [5, 7, 5]}), ["yes", "no", "yes"]
    matrix, codes, names = tp.ID3Classifier().fit(X, y).ported_arguments(X, y)
    np.testing.assert_array_equal(matrix, [[1, 5], [0, 7], [np.nan, 5]])
    assert (codes.tolist(), names) == ([1, 0, 1], ["wind", "n"])
