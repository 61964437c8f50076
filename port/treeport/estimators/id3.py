"""`decision_tree` as a scikit-learn classifier."""

import math
from functools import cached_property
from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from treeport.estimators import flat_trees
from treeport.estimators.base import TableClassifier, require
from treeport.estimators.id3_nodes import ID3Nodes, flatten
from treeport.id3 import decision_tree


class ID3Classifier(TableClassifier):
    """ID3: a branch for each value of a column, numbers included, and no pruning.

    Missing is one more value. A value without a branch gets that node's class shares.

    Attributes
    ----------
    tree_ : dict
        What `decision_tree` gives for the table, with its names, values and classes.
    nodes_ : ID3Nodes
        The same tree as arrays, with class counts in the order of `classes_`.
    """

    _unseen_code = -1.0  # No category's code, and unlike NaN not the missing values' either.

    def fit(self, X: Any, y: Any) -> Self:
        """Learn the tree."""
        matrix, codes, _ = self._training_data(X, y, reset=True)
        tree = decision_tree(matrix, codes, self.column_names())
        self.nodes_ = flatten(tree, matrix, codes, len(self.classes_))
        self.__dict__.pop("tree_", None)
        self.feature_importances_ = flat_trees.entropy_importances(self.nodes_, matrix.shape[1])
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """The class shares of the training rows in the node where each row ends."""
        matrix = self.encode(X)
        counts = self.nodes_.class_counts[self.nodes_.reached(matrix)]
        return counts / counts.sum(axis=1, keepdims=True)

    def predict(self, X: Any) -> np.ndarray:
        """The most frequent class there; the first of equals."""
        places = self.predict_proba(X).argmax(axis=1)
        return self.classes_[places]

    def ported_arguments(self, X: Any, y: Any) -> tuple[np.ndarray, np.ndarray, list[str]]:
        """The `X`, `Y` and `labels` that `fit` hands to `decision_tree`: categories as codes."""
        check_is_fitted(self)
        matrix, codes, _ = self._training_data(X, y, reset=False)
        return matrix, codes, self.column_names()

    @cached_property
    def tree_(self) -> dict[str, Any]:
        check_is_fitted(self)
        nodes, names = self.nodes_, self.column_names()
        classes = self.classes_[nodes.class_counts.argmax(axis=1)].tolist()
        trees = [{"op": "", "kids": [], "class": label} for label in classes]
        for node in np.flatnonzero(nodes.child_count).tolist():
            column, children = int(nodes.feature[node]), nodes.children(node)
            trees[node].update(
                op=names[column],
                kids=[trees[child] for child in children],
                dim=column + 1,
                values=[self._decode(column, nodes.value[child]) for child in children],
            )
        return trees[0]

    def __getstate__(self) -> dict[str, Any]:
        # Pickle would recurse once for each level of the dicts, which `nodes_` can rebuild.
        return {name: value for name, value in super().__getstate__().items() if name != "tree_"}

    def _decode(self, column: int, value: float) -> Any:
        if math.isnan(value):
            return math.nan
        return self.categories_[column][int(value)] if column in self.categories_ else float(value)

    def _model_state(self) -> dict[str, Any]:
        return flat_trees.nodes_to_state(self.nodes_)

    def _load_model_state(self, model: dict[str, Any]) -> None:
        nodes = flat_trees.nodes_from_state(
            ID3Nodes, model, self.n_features_in_, len(self.classes_)
        )
        require(nodes.class_counts.any(axis=1).all(), "a node holds no training row")
        parents = np.repeat(np.arange(len(nodes.feature)), nodes.child_count)
        values, tested = nodes.value[1:], nodes.feature[parents]
        is_known = ~np.isnan(values)
        ascends = (values[:-1] < values[1:]) | (is_known[:-1] & ~is_known[1:])
        require((ascends | (parents[:-1] != parents[1:])).all(), "branch values are out of order")
        for column, categories in self.categories_.items():
            codes = values[is_known & (tested == column)]
            require(np.isin(codes, range(len(categories))).all(), "a branch has no category")
        self.nodes_ = nodes
