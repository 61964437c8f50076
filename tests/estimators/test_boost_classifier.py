import json
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, recall_score
from sklearn.model_selection import cross_val_predict

import treeport as tp
from treeport import BoostClassifier, InputError
from treeport.learners.boost.boosters import BOOSTERS

GOLDENS = Path(__file__).parents[1] / "golden" / "original" / "boosting.jsonl"
each_variant = pytest.mark.parametrize("variant", BOOSTERS)


def test_the_toolboxs_recorded_bits():
    cases = [json.loads(line) for line in GOLDENS.read_text().splitlines()]
    assert cases
    for case in cases:
        variant = case["function"].removesuffix("AdaBoost").lower()
        model = BoostClassifier(variant, case["max_split"], case["rounds"])
        model.fit(np.transpose(case["Data"]), np.where(np.ravel(case["Labels"]) > 0, "yes", "no"))
        (committee,) = model.committees_
        assert [tp.get_dim_and_tr(leaf).tolist() for leaf in committee.learners] == case["leaves"]
        assert committee.weights.tolist() == case["Weights"]
        assert model.decision_function(np.transpose(case["Test"])).tolist() == case["scores"]


@each_variant
@pytest.mark.parametrize("weights", [None, np.linspace(0.1, 3, 300)], ids=["plain", "weighted"])
def test_each_class_against_the_rest_is_the_ported_function(rings, variant, weights):
    X, y = rings(3)
    model = BoostClassifier(variant, 2, 15).fit(X, y, sample_weight=weights)
    for label in range(3):
        learners, alphas, scores = BOOSTERS[variant](
            tp.tree_node_w(2), X.T, np.where(y == label, 1, -1), 15, weights=weights
        )
        assert model.committees_[label].learners == learners
        assert model.committees_[label].weights.tolist() == alphas.tolist()
        assert model.decision_function(X)[:, label].tolist() == scores.tolist()


def test_huge_whole_weights_are_not_repeated(rings):
    X, y = rings()
    assert BoostClassifier().fit(X, y, sample_weight=np.full(len(y), 10**12)).score(X, y) > 0.95


def test_categories_become_indicator_columns_in_place():
    X = pd.DataFrame({"a": [1.5, np.nan, 3], "zone": ["s", "n", None], "b": [True, False, True]})
    model = BoostClassifier(n_estimators=2).fit(X, ["x", "y", "x"])
    assert model.encoded_names() == ["a", "zone=n", "zone=s", "b"]
    data, (labels,) = model.ported_arguments(X, ["x", "y", "x"])
    np.testing.assert_array_equal(data.T, [[1.5, 0, 1, 1], [np.nan, 1, 0, 0], [3, 0, 0, 1]])
    assert labels.tolist() == [-1, 1, -1]
    assert not model.encode(X.assign(zone="w"))[:, 1:3].any()


def test_a_column_of_identifiers_is_refused():
    X = pd.DataFrame({"id": [f"p{n}" for n in range(30_000)]})
    with pytest.raises(InputError, match="'id' has 30,000 categories"):
        BoostClassifier().fit(X, np.arange(30_000) % 2)


@pytest.mark.parametrize("heavier", ["low", "high"])
def test_a_score_of_zero_still_names_a_class(heavier):
    y = np.array(["low", "low", "high", "high"])
    model = BoostClassifier(max_split=1, n_estimators=3)
    model.fit([[0], [0], [2], [2]], y, sample_weight=np.where(y == heavier, 3, 1))
    on_threshold_and_missing = [[1], [np.nan]]
    assert model.decision_function(on_threshold_and_missing).tolist() == [0, 0]
    assert model.predict(on_threshold_and_missing).tolist() == ["low", heavier]
    assert next(model.staged_predict(on_threshold_and_missing)).tolist() == ["low", heavier]
    probabilities = model.predict_proba(on_threshold_and_missing)
    assert model.classes_[probabilities.argmax(axis=1)].tolist() == ["low", heavier]
    assert probabilities[1].max() == 0.75


def test_equal_scores_go_to_the_heaviest_of_several_classes():
    model = BoostClassifier().fit([[0], [1], [1], [2]], list("abbc"))
    assert model.predict([[np.nan]]).tolist() == ["b"]


@each_variant
@pytest.mark.parametrize("class_count", [2, 3])
def test_stages_and_warm_starts_have_the_bits_of_one_fit(rings, variant, class_count):
    X, y = rings(class_count)
    full = BoostClassifier(variant, n_estimators=12).fit(X, y)
    scores, classes = list(full.staged_decision_function(X)), list(full.staged_predict(X))
    assert len(scores) == len(classes) == 12
    warm = BoostClassifier(variant, warm_start=True)
    for rounds in (1, 5, 5, 12):
        warm.set_params(n_estimators=rounds).fit(X, y)
        assert (warm.decision_function(X) == scores[rounds - 1]).all()
        assert (warm.predict(X) == classes[rounds - 1]).all()
    assert warm.to_state()["model"] == full.to_state()["model"]


def test_a_warm_start_runs_only_the_new_rounds_and_reports_them(rings):
    X, y = rings(3)
    model = BoostClassifier(n_estimators=2, warm_start=True, n_jobs=2).fit(X, y)
    seen = []
    model.set_params(n_estimators=4).fit(
        X, y, monitor=lambda k, done: seen.append((k, done.number))
    )
    assert sorted(seen) == [(0, 3), (0, 4), (1, 3), (1, 4), (2, 3), (2, 4)]


def test_a_warm_start_refuses_what_it_cannot_continue(rings):
    X, y = rings()
    model = BoostClassifier(n_estimators=5, warm_start=True).fit(X, y)
    with pytest.raises(InputError, match="classes"):
        model.fit(X, y + 1)
    with pytest.raises(ValueError, match="expecting 4 features"):
        model.fit(X[:, :3], y)
    with pytest.raises(InputError, match="at least the 5 rounds done"):
        model.set_params(n_estimators=4).fit(X, y)


@pytest.fixture
def overlapping():
    """Two unit normals, 2 apart, with one row in ten in the second."""
    random = np.random.default_rng(3)
    y = (random.random(6000) < 0.1).astype(int)
    return random.normal(size=(6000, 1)) + 2 * y[:, None], y


def test_class_weight_is_a_sample_weight_by_class(rings):
    X, y = rings()
    by_class = BoostClassifier(class_weight={1: 2.5}).fit(
        X, y, sample_weight=1 + np.arange(300) % 2
    )
    by_row = BoostClassifier().fit(X, y, sample_weight=(1 + np.arange(300) % 2) * (1 + 1.5 * y))
    assert (by_class.decision_function(X) == by_row.decision_function(X)).all()


@each_variant
def test_balanced_weights_find_the_rare_class(overlapping, variant):
    X, y = overlapping
    plain, balanced = (
        BoostClassifier(variant, 1, 10, class_weight=weight).fit(X[::2], y[::2])
        for weight in (None, "balanced")
    )
    assert balanced.class_prior_ == pytest.approx([0.5, 0.5])
    # The best rules' recalls are 46% and 84%.
    assert recall_score(y[1::2], plain.predict(X[1::2])) < 0.6
    assert recall_score(y[1::2], balanced.predict(X[1::2])) > 0.75


@pytest.mark.parametrize("variant", ["real", "gentle"])
def test_scores_are_half_the_log_odds(overlapping, variant):
    X, y = overlapping
    model = BoostClassifier(variant, 1, 10).fit(X, y)
    assert model.predict_proba(X)[:, 1] == pytest.approx(expit(2 * model.decision_function(X)))


def test_modests_probabilities_are_as_good_as_platts_scaling(overlapping):
    X, y = overlapping
    model = BoostClassifier("modest").fit(X[::2], y[::2])
    scores = model.decision_function(X)[:, None]
    platt = LogisticRegression(C=1e6).fit(scores[::2], y[::2])
    assert log_loss(y[1::2], model.predict_proba(X[1::2])) <= log_loss(
        y[1::2], platt.predict_proba(scores[1::2])
    )


@pytest.mark.parametrize("classes", [["01", "1"], [0.5, 1.5]])
def test_class_weight_takes_any_labels_and_refuses_a_typo(classes):
    model = BoostClassifier(class_weight={classes[0]: 3}).fit([[0], [1]], classes)
    assert model.class_prior_.tolist() == [0.75, 0.25]
    with pytest.raises(InputError, match="class_weight lists"):
        BoostClassifier(class_weight={"other": 3}).fit([[0], [1]], classes)


def test_importances_of_a_long_table_ignore_the_noise_columns(rings):
    importances = BoostClassifier(n_estimators=20).fit(*rings(2, 5000)).feature_importances_
    assert importances[:2].min() > 0.4


def assert_serial_bits_under(backend, X, y):
    def run(n_jobs):
        model = BoostClassifier(n_estimators=10, n_jobs=n_jobs)
        folds = cross_val_predict(model, X, y, cv=3, method="decision_function", n_jobs=n_jobs)
        return folds.tolist(), model.fit(X, y).to_state()["model"]

    serial = run(1)
    with joblib.parallel_config(backend=backend):
        assert run(2) == serial


@pytest.mark.parametrize("backend", ["threading", "loky"])
def test_joblib_gives_the_serial_bits(parcels, backend):
    assert_serial_bits_under(backend, *parcels)


def test_dask_gives_the_serial_bits(parcels, distributed):
    with distributed.get_task_stream() as stream:
        assert_serial_bits_under("dask", *parcels)
    tasks = " ".join(str(task["key"]) for task in stream.data)
    assert "_fit_and_predict" in tasks  # folds
    assert "boost_further" in tasks  # classes
