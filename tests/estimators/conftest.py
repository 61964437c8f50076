import numpy as np
import pandas as pd
import pytest

from treeport import BoostClassifier, C45Classifier, ID3Classifier


@pytest.fixture(params=[ID3Classifier, C45Classifier, BoostClassifier])
def model(request):
    return request.param()


@pytest.fixture
def parcels():
    """A table with every kind of column and gaps in each. The class follows `size` and `zone`."""
    random = np.random.default_rng(0)
    count = 240
    X = pd.DataFrame(
        {
            "size": random.integers(1, 5, count).astype(float),
            "zone": random.choice(["north", "south", "东"], count),
            "speed": pd.Categorical(
                random.choice(["slow", "fast"], count), ["slow", "fast", "jet"]
            ),
            "fragile": pd.array(random.random(count) < 0.5, dtype="boolean"),
            "stops": pd.array(random.integers(0, 3, count), dtype="Int64"),
        }
    )
    y = pd.Series(np.where(X["size"] > 2, "van", np.where(X["zone"] == "东", "post", "bike")))
    return X.mask(random.random(X.shape) < 0.03), y


@pytest.fixture
def rings():
    """Makes numeric rows, with a few gaps, whose class is their distance from the origin."""

    def make(class_count=2, count=300):
        random = np.random.default_rng(1)
        X = random.normal(size=(count, 4))
        ranks = np.hypot(X[:, 0], X[:, 1]).argsort().argsort()
        X[random.random(X.shape) < 0.02] = np.nan
        return X, ranks * class_count // count

    return make
