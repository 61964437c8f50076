"""Other people's Statistics Toolbox models, against the results that MATLAB left beside them."""

import warnings
from functools import cache
from unittest import mock

import numpy as np
import pytest

import treeport as tp
from treeport.formats.statistics.records import Record, labels
from treeport.matfile import files


@pytest.fixture(scope="module")
def opened(shared):
    """A file's models, and its variables."""

    @cache
    def opened(stem, folder="data/models/statistics"):
        path = shared / folder / f"{stem}.mat"
        read_once = cache(files.read_variables)
        with (
            warnings.catch_warnings(action="ignore"),  # The apps' files hold other models too.
            mock.patch.object(files, "read_variables", read_once),
        ):
            return tp.load_models(path), read_once(path)

    return opened


def app_entry(opened, stem, number):
    models, variables = opened(stem)
    entry = Record(Record(variables["SessionData"])["ModelList"][number - 1, 0])
    return models[f"SessionData.ModelList{{{number}}}"], entry


@pytest.mark.parametrize(
    ("stem", "agreement"),
    [
        ("tree", "300 training rows"),
        ("tree_text_classes", "293 training rows"),
        ("app_categorical_tree", "15,680 training rows"),
        ("app_regression_tree", "196 training rows"),
        ("adaboost_m1", "1,200 training rows in 30 of 30 trees"),
        ("treebagger_regression", "3,671 training rows in 6 of 6 trees"),
    ],
)
def test_node_sizes(opened, stem, agreement):
    (model,) = opened(stem)[0].values()
    assert model.note.endswith(f"agree with {agreement}")


def test_lsboost_bit_for_bit(opened):
    models, variables = opened("lsboost")
    for rows, answers in [("in_training", "pre_train"), ("in_test", "pre_tast")]:
        assert models["bc"].predict(variables[rows]).tobytes() == variables[answers].tobytes()


@pytest.mark.parametrize("number", [7, 16, 17, 18, 19, 29, 34])
def test_the_learner_apps_test_results_bit_for_bit(opened, number):
    model, entry = app_entry(opened, "learner_app", number)
    table = entry.part("RawTestResult", "TrueDataset", "DecoratedDataset")["Table"]
    result = entry.part("RawTestResult", "Prediction")
    assert model.scores(table).tolist() == result["Scores"].tolist()
    assert model.predict(table).tolist() == labels(
        result.part("PredictedResponse")["ClassLabel"], ""
    )


def test_a_treebagger_with_surrogates_gives_its_training_labels(opened):
    models, variables = opened("treebagger_surrogates")
    saved = Record(variables["Mdl"])
    assert models["Mdl"].predict(saved["PrivateX"]).tolist() == saved.labels("Y")


def test_a_coder_struct(opened):
    model = opened("coder_tree")[0]["compactStruct"]
    assert (model.predictor.node_count, len(model.classes)) == (77, 10)
    assert model.classes[0] == "Add fertiliser"


def rounds(model, saved):
    """Each learner's scores, weight and error as MATLAB stored it, and where the truth is."""
    is_true = np.array(saved.labels("PrivY"))[:, None] == model.classes
    errors = saved.part("ModelParams", "Modifier").vector("FullFitInfo")
    scores = [each.score_rows(saved.matrix("PrivX")) for each in model.predictor.members]
    assert len(scores) == 30
    return zip(scores, model.predictor.weights, errors, strict=True), is_true


def test_adaboost_m1s_weighted_errors(opened):
    models, variables = opened("adaboost_m1")
    saved = Record(variables["ClassificationEnsemble"])
    each_round, is_true = rounds(models["ClassificationEnsemble"], saved)
    weights = saved.vector("W")
    for scores, alpha, error in each_round:
        assert weights[scores[is_true] < 0].sum() / weights.sum() == pytest.approx(error, rel=1e-12)
        weights = weights * np.exp(-alpha * scores[is_true])


def test_adaboost_m2s_pseudo_losses(opened):
    model, entry = app_entry(opened, "learner_app_m2", 14)
    saved = entry.part("TrainedModel", "DecoratedTrainedModel", "DecoratedTrainedModel", "Ensemble")
    each_round, is_true = rounds(model, saved)
    weights = saved.matrix("W") * ~is_true
    for scores, alpha, loss in each_round:
        margins = scores[is_true][:, None] - scores
        assert (weights * (1 - margins)).sum() / weights.sum() / 2 == pytest.approx(loss, rel=1e-12)
        weights = weights * np.exp(-alpha * margins)


def test_logitboost_gives_matlabs_labels(opened):
    models, variables = opened("logitboost", "matlab-trees")
    model = models["mdl"]
    expected = labels(variables["mPred"], "")
    assert (model.predict(variables["Xp"]).tolist(), len(expected)) == (expected, 104)
    assert tp.audit(model).passed


@pytest.mark.parametrize(
    "stem", ["tree", "tree_text_classes", "app_regression_tree", "lsboost", "treebagger_regression"]
)
def test_the_audit_regrows_every_bit(opened, stem):
    (model,) = opened(stem)[0].values()
    assert tp.audit(model).is_exact


def test_the_audit_of_what_is_not_exact(opened):
    (exchanged,) = opened("app_categorical_tree")[0].values()
    assert str(tp.audit(exchanged)).startswith("Passed: the cuts of 115 nodes agree")
    with_ties = tp.audit(app_entry(opened, "learner_app_m2", 14)[0])
    assert (with_ties.passed, with_ties.ties[0].place) == (True, "node 8 of tree 4")
    from_2017 = tp.audit(opened("adaboost_m1")[0]["ClassificationEnsemble"]).objection
    assert from_2017.place == "node 1 of tree 2"
    assert "releases before about 2019" in from_2017.reason


def test_an_opened_tree_has_matlabs_methods(opened):
    (tree,) = opened("app_regression_tree")[0].values()
    regrown = tp.fitrtree(tree.X, tree.Y, MinLeafSize=4)
    # The one has MATLAB's own SplitGain and PruneList.
    assert tree.predictorImportance() == pytest.approx(regrown.predictorImportance(), rel=1e-12)
    assert tree.prune(Level=9).NodeSize.tolist() == regrown.prune(Level=9).NodeSize.tolist()
    assert tree.resubLoss() == pytest.approx(tree.NodeRisk[~tree.IsBranchNode].sum())
    assert tree.crossval(KFold=3).KFold == 3


def test_an_opened_forest_has_matlabs_importance_and_default(opened):
    models, variables = opened("treebagger_regression")
    forest, saved = models["net"], Record(variables["net"])
    assert forest.DefaultYfit == pytest.approx(saved.part("Compact").vector("DefaultYfit")[0])
    assert forest.OOBIndices.tolist() == saved["OOBIndices"].tolist()
    assert forest.OOBPermutedPredictorDeltaError.shape == (10,)
