"""C4.5 as a scikit-learn classifier."""

from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd

from treeport import c45
from treeport.estimators import flat_trees
from treeport.estimators.base import TableClassifier, check_parameter, require


class C45Classifier(TableClassifier):
    """Quinlan's C4.5: gain ratio, numeric thresholds, missing values and pruning.

    Parameters
    ----------
    min_leaf : float, default=2
        The weight that at least two branches of a test must hold. A row weighs 1 unless
        `sample_weight` says otherwise.
    confidence : float in (0, 0.5], default=0.25
        A lower value prunes more.
    prune : bool, default=True
        False keeps every subtree that saves a training error, as J48's `-U` does.

    Attributes
    ----------
    tree_ : treeport.c45.Tree
        The nodes as arrays, with class counts in the order of `classes_`.
    tie_order_ : (classes,) places in `classes_`
        The first of equally likely classes wins. A pandas categorical `y` declares the order.
    """

    _keeps_declared_categories = True

    def __init__(self, min_leaf: float = 2, confidence: float = 0.25, prune: bool = True) -> None:
        self.min_leaf = min_leaf
        self.confidence = confidence
        self.prune = prune

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Grow and prune the tree. A weight of 3 counts as three rows."""
        self._check_parameters()
        matrix, codes, weights = self._training_data(X, y, sample_weight, reset=True)
        # `classes_` stays sorted whatever y declares: scikit-learn's scorers rely on that.
        is_declared = isinstance(getattr(y, "dtype", None), pd.CategoricalDtype)
        declared = y.dtype.categories if is_declared else pd.Index(self.classes_)
        self.tie_order_ = np.argsort(declared.get_indexer(self.classes_))

        tree = c45.grow(
            matrix,
            codes,
            weights,
            self._category_counts(),
            min_leaf=float(self.min_leaf),
            declared_classes=len(declared),
        )
        tree = c45.collapse(tree)
        if self.prune:
            tree = c45.prune(tree, matrix, codes, weights, float(self.confidence))
        self.tree_ = tree
        self.feature_importances_ = flat_trees.entropy_importances(tree, self.n_features_in_)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """The leaves' class shares. A missing or unseen value goes down every branch."""
        matrix = self.encode(X)
        return self.tree_.probabilities(matrix)

    def predict(self, X: Any) -> np.ndarray:
        """The most probable class of each row."""
        probabilities = self.predict_proba(X)[:, self.tie_order_]
        is_best = probabilities >= probabilities.max(axis=1, keepdims=True) - c45.EQUAL_WITHIN
        return self.classes_[self.tie_order_[is_best.argmax(axis=1)]]

    def _check_parameters(self) -> None:
        is_valid = isinstance(self.min_leaf, Real) and 0 < float(self.min_leaf) < np.inf
        check_parameter(self, "min_leaf", is_valid, "a positive number")
        is_valid = isinstance(self.confidence, Real) and 0 < float(self.confidence) <= 0.5
        check_parameter(self, "confidence", is_valid, "above 0 and at most 0.5")
        check_parameter(self, "prune", self.prune in (True, False), "True or False")

    def _category_counts(self) -> np.ndarray:
        numbers = range(self.n_features_in_)
        return np.array([len(self.categories_.get(number, ())) for number in numbers], np.int64)

    def _model_state(self) -> dict[str, Any]:
        return {**flat_trees.nodes_to_state(self.tree_), "tie_order": self.tie_order_.tolist()}

    def _load_model_state(self, model: dict[str, Any]) -> None:
        class_count = len(self.classes_)
        tree = flat_trees.nodes_from_state(c45.Tree, model, self.n_features_in_, class_count)
        inner = np.flatnonzero(tree.child_count)
        category_counts = self._category_counts()[tree.feature[inner]]
        is_categorical = category_counts > 0
        require(
            (np.isnan(tree.threshold[inner]) == is_categorical).all()
            and (tree.child_count[inner] == np.where(is_categorical, category_counts, 2)).all(),
            "a node's branches do not fit its column",
        )
        require(sorted(model["tie_order"]) == list(range(class_count)), "tie_order is no order")
        self.tree_, self.tie_order_ = tree, np.array(model["tie_order"], np.int64)
