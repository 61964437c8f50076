"""What the three classifiers share: reading tables and labels, and their state as plain data."""

from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from treeport.errors import InputError
from treeport.estimators import columns, targets


class TableClassifier(ClassifierMixin, BaseEstimator):
    """A classifier of tables with numbers, text and gaps.

    Attributes
    ----------
    classes_ : the sorted labels of the rows with weight
    categories_ : {column number from 0: its categories}; numeric columns have no entry
    n_features_in_, feature_names_in_ : as everywhere in scikit-learn
    feature_importances_ : (n_features_in_,), summing to 1, or all 0 without a split
    """

    _booleans_are_categories: ClassVar[bool] = True
    _keeps_declared_categories: ClassVar[bool] = False
    _unseen_code: ClassVar[float] = np.nan

    classes_: np.ndarray
    categories_: columns.Categories
    feature_importances_: np.ndarray
    feature_names_in_: np.ndarray
    n_features_in_: int

    def encode(self, X: Any) -> np.ndarray:
        """The float64 matrix, one row a sample, that the fitted model reads for `X`."""
        fitted = self.__dict__
        if (  # scikit-learn's checks take longer than predicting a row, and this needs none.
            type(X) is np.ndarray
            and X.dtype == np.float64
            and X.shape[1:] == (fitted.get("n_features_in_"),)
            and len(X)
            and "feature_importances_" in fitted
            and "feature_names_in_" not in fitted
            and not self.categories_
        ):
            return X
        check_is_fitted(self)
        table = columns.as_table(X)
        self._check_columns(X, table, reset=False)
        return self._matrix(table)

    def column_names(self) -> list[str]:
        """The training columns' names, or x0, x1, … as scikit-learn calls unnamed ones."""
        if hasattr(self, "feature_names_in_"):
            return self.feature_names_in_.tolist()
        return [f"x{number}" for number in range(self.n_features_in_)]

    def to_state(self) -> dict[str, Any]:
        """The fitted estimator as shallow dicts and lists of text, numbers and None."""
        check_is_fitted(self)
        return {
            "params": {name: _plain_parameter(value) for name, value in self.get_params().items()},
            "names": self.column_names() if hasattr(self, "feature_names_in_") else None,
            "categories": [
                list(self.categories_[number]) if number in self.categories_ else None
                for number in range(self.n_features_in_)
            ],
            "classes": [columns.plain(label) for label in self.classes_],
            "feature_importances": self.feature_importances_.tolist(),
            "model": self._model_state(),
        }

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        """Rebuild what `to_state` described. A damaged state is an `InputError`."""
        try:
            params = {
                name: dict(value) if isinstance(value, list) else value
                for name, value in state["params"].items()
            }
            self = cls(**params)
            self._load_table_state(state)
            self._load_model_state(state["model"])
        except (AttributeError, LookupError, OverflowError, TypeError, ValueError) as error:
            cause = f"{error} is missing" if isinstance(error, KeyError) else error
            raise InputError(f"This is not the state of a {cls.__name__}: {cause}") from error
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return "feature_importances_" in self.__dict__  # `fit` removes it first and sets it last.

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _training_data(
        self, X: Any, y: Any, sample_weight: Any = None, class_weight: Any = None, *, reset: bool
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The matrix, class codes and weights, without the rows of weight zero.

        With `reset`, the columns and classes are learned; without, they must be the known ones.
        """
        if y is None:
            raise InputError(
                f"{type(self).__name__} requires y to be passed, but the target y is None."
            )
        table = columns.as_table(X)
        labels = targets.as_labels(y, len(table))
        weights = targets.as_weights(sample_weight, labels, class_weight)
        if reset:
            self.__dict__.pop("feature_importances_", None)
        self._check_columns(X, table, reset=reset)
        if not weights.all():
            table, labels, weights = table[weights > 0], labels[weights > 0], weights[weights > 0]

        classes, codes = targets.find_classes(labels)
        if reset:
            self.classes_ = classes
            self.categories_ = columns.find_categories(
                table,
                booleans=self._booleans_are_categories,
                as_declared=self._keeps_declared_categories,
            )
        elif classes.tolist() != self.classes_.tolist():
            raise InputError(f"y has the classes {classes}, but the model has {self.classes_}.")
        matrix = self._matrix(table)
        # Unlike `isinf`, these need no array of the table's size. They pass over NaN.
        if np.inf in (np.fmax.reduce(matrix, axis=None), -np.fmin.reduce(matrix, axis=None)):
            name = self._matrix_names()[np.isinf(matrix).any(axis=0).argmax()]
            raise InputError(f"Column {name!r} holds infinity. Use a finite value, or NaN.")
        return matrix, codes, weights

    def _check_columns(self, X: Any, table: columns.Table, *, reset: bool) -> None:
        # Other libraries' data frames have become arrays in `table`, and lost their names.
        validate_data(
            self, X if hasattr(X, "columns") else table, reset=reset, skip_check_array=True
        )

    def _matrix(self, table: columns.Table) -> np.ndarray:
        return columns.encode(table, self.categories_, self._unseen_code)

    def _matrix_names(self) -> list[str]:
        return self.column_names()

    def _load_table_state(self, state: dict[str, Any]) -> None:
        self.n_features_in_ = len(state["categories"])
        self.categories_ = {
            number: list(found)
            for number, found in enumerate(state["categories"])
            if found is not None
        }
        self.classes_ = columns.as_array(state["classes"])
        for values in (state["classes"], *self.categories_.values()):
            require(len(set(values)) == len(values), "a class or a category is listed twice")
        require(self.classes_.ndim == 1 and not pd.isna(self.classes_).any(), "a class is empty")
        self.feature_importances_ = np.array(state["feature_importances"], dtype=np.float64)
        lengths = {self.n_features_in_, len(self.feature_importances_)}
        if state["names"] is not None:
            self.feature_names_in_ = np.array([str(name) for name in state["names"]], dtype=object)
            lengths.add(len(self.feature_names_in_))
        require(len(lengths) == 1, "the lists of columns differ in length")

    def _model_state(self) -> dict[str, Any]:
        raise NotImplementedError

    def _load_model_state(self, model: dict[str, Any]) -> None:
        raise NotImplementedError


def require(condition: Any, otherwise: str) -> None:
    if not condition:
        raise InputError(otherwise)


def check_parameter(estimator: BaseEstimator, name: str, is_valid: Any, allowed: str) -> None:
    require(is_valid, f"{name} must be {allowed}, not {getattr(estimator, name)!r}.")


def as_shares(amounts: np.ndarray) -> np.ndarray:
    """The amounts over their sum, or zeros."""
    return amounts / (amounts.sum() or 1.0)


def _plain_parameter(value: Any) -> Any:
    if isinstance(value, dict):  # As pairs, since JSON would turn the labels into text.
        return [[columns.plain(key), float(item)] for key, item in value.items()]
    return None if value is None else columns.plain(value)
