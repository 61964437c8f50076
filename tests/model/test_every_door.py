"""Generated tables get one answer by every door, with columns in any order and rows singly."""

import csv
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import treeport as tp
from tests.formats.c_library import QUICK, Compiled, needs_gcc
from tests.formats.test_way_back import in_octave
from treeport.model.model import as_model
from treeport.parity import Octave

pytestmark = [needs_gcc, pytest.mark.filterwarnings("ignore:the model never predicts")]

WORDS = ["north", "é", "a b", "色", "01", "1", "x,y"]
COLUMNS = {  # Each makes the cells to learn from, or with `is_new` those to predict.
    "size": lambda random, rows, is_new: random.integers(-6, 7, rows) / (8 if is_new else 4),
    "tiny": lambda random, rows, is_new: random.integers(0, 4, rows) * 1e-7 / 3,
    "doors": lambda random, rows, is_new: random.integers(2, 5 + is_new, rows).astype(float),
    "zone": lambda random, rows, is_new: random.choice(WORDS + ["west"] * is_new, rows),
    "wind": lambda random, rows, is_new: random.choice(["weak", "strong"], rows),
}
SETTINGS = {"id3": "", "c45": "", **dict.fromkeys(["real", "gentle", "modest"], "--rounds 6")}
STATISTICS = {
    "fitctree": {"MinParentSize": 4},
    "fitcensemble": {"NumLearningCycles": 6, "MaxNumSplits": 3, "ScoreTransform": "logit"},
    "treebagger": {"NumTrees": 6},
    "fitrtree": {"MinLeafSize": 2},
    "fitrensemble": {"NumLearningCycles": 6, "Method": "Bag"},
}


def generated(seed):
    random = np.random.default_rng(seed)
    names = random.choice(list(COLUMNS), random.integers(2, 6), replace=False).tolist()

    def table(rows, is_new):
        cells = pd.DataFrame({name: COLUMNS[name](random, rows, is_new) for name in names})
        return (
            cells.mask(random.random(cells.shape) < 0.08).dropna(how="all").reset_index(drop=True)
        )

    X = table(60, False)
    ranks = sum(pd.factorize(X[name], sort=True)[0] for name in names[:2])
    places = (ranks // 2 + (random.random(len(X)) < 0.15)) % random.integers(2, 4)
    return X, np.array(["no", "yes", "01"], dtype=object)[places], table(25, True), random


def estimator(method):
    trees = {"id3": tp.ID3Classifier(), "c45": tp.C45Classifier()}
    return trees[method] if method in trees else tp.BoostClassifier(method, n_estimators=6)


def check_the_ported_function(method, model, X, y, new):
    if method == "id3":
        tree = tp.decision_tree(X, y, X.columns)
        for rows in (new, new.iloc[:, ::-1], new.to_numpy(object)):
            assert tp.predict_tree(tree, rows).tolist() == model.predict(new).tolist()
    elif method != "c45":
        booster = getattr(tp, f"{method.capitalize()}AdaBoost")
        Data, each_Labels = model.ported_arguments(X, y)
        scores = model.decision_function(new).reshape(len(new), -1).T
        for Labels, own in zip(each_Labels, scores, strict=True):
            Learners, Weights, _ = booster(tp.tree_node_w(3), Data, Labels, 6)
            assert tp.Classify(Learners, Weights, model.encode(new).T).tolist() == own.tolist()


@pytest.mark.parametrize("method", SETTINGS)
@pytest.mark.parametrize("seed", range(4))
def test_one_answer(run, tmp_path, method, seed):
    X, y, new, random = generated(seed * len(SETTINGS) + list(SETTINGS).index(method))
    model = estimator(method).fit(X, y)
    score = getattr(model, "decision_function", model.predict_proba)
    labels, scores = model.predict(new).tolist(), score(new).reshape(len(new), -1).tolist()
    expected = [
        ",".join([label, *map(repr, own)]) for label, own in zip(labels, scores, strict=True)
    ]
    shuffled = new[random.permutation(new.columns)].assign(remark="spare")

    check_the_ported_function(method, model, X, y, new)
    assert model.predict(shuffled).tolist() == labels
    assert [score(shuffled[n : n + 1]).ravel().tolist() for n in range(len(new))] == scores
    in_c = Compiled(model, tmp_path, QUICK).run(new.to_numpy(object))
    assert (in_c[0].tolist(), in_c[1]) == (scores, labels)

    tp.save_model(model, "python.json")
    tp.save_model(model, "python.mat")
    assert tp.load_models("python.json")["python"].predict(shuffled).tolist() == labels
    dialect = {"sep": ";", "decimal": ","} if seed % 2 else {}
    X.assign(y=y).to_csv("train.csv", index=False, **dialect)
    shuffled.to_csv("new.csv", index=False, **dialect)
    run(f"fit train.csv --model {method} {SETTINGS[method]} --out command.mat")
    run("convert command.mat command.json")
    for name in ("python.json", "python.mat", "command.mat", "command.json"):
        assert run(f"predict {name} new.csv --scores").rows == expected
    header, *lines = Path("new.csv").read_text().splitlines()
    for row in random.choice(len(new), 6, replace=False):
        Path("one.csv").write_text(f"{header}\n{lines[row]}\n")
        assert run("predict command.json one.csv --scores").rows == [expected[row]]


@pytest.mark.parametrize("learner", STATISTICS)
@pytest.mark.parametrize("seed", range(2))
def test_one_answer_of_the_statistics_toolbox(run, octave, tmp_path, learner, seed):
    X, y, new, random = generated(100 + seed * len(STATISTICS) + list(STATISTICS).index(learner))
    options, is_regression = STATISTICS[learner], learner.startswith("fitr")
    y = pd.factorize(y)[0] + random.integers(0, 8, len(y)) / 4 if is_regression else y
    kind = tp.StatisticsRegressor if is_regression else tp.StatisticsClassifier
    fitted = kind(learner, seed, **options).fit(X, y)
    model, rows = fitted.model_, new.to_numpy(object)
    answers, scores = model.predict(new).tolist(), model.scores(new).tolist()
    expected = [
        repr(answer) if is_regression else ",".join([answer, *map(repr, own)])
        for answer, own in zip(answers, scores, strict=True)
    ]
    shuffled = new[random.permutation(new.columns)].assign(remark="spare")

    assert fitted.predict(shuffled).tolist() == tp.predict_tree(model, rows).tolist() == answers
    assert [model.scores(shuffled.iloc[n])[0].tolist() for n in range(len(new))] == scores
    in_c, in_m = (
        Compiled(model, tmp_path, QUICK).run(rows),
        in_octave(octave, model, rows, tmp_path),
    )
    assert (in_c[0].tolist(), in_m[1].tolist(), in_m[0]) == (scores, scores, answers)
    assert is_regression or in_c[1] == answers

    tp.save_model(model, "python.json")
    dialect = {"sep": ";", "decimal": ","} if seed % 2 else {}
    X.assign(y=y).to_csv("train.csv", index=False, **dialect)
    shuffled.to_csv("new.csv", index=False, **dialect)
    pairs = " ".join(f"--set {name}={value}" for name, value in options.items())
    run(f"fit train.csv --model {learner} {pairs} --seed {seed} --out command.mat")
    run("convert command.mat command.json --compact")
    for name in ("python.json", "out.mat", "command.mat", "command.json"):
        assert run(f"predict {name} new.csv --scores").rows == expected
    assert run("audit command.mat").out.startswith("Passed: every bit")


STEPS = pd.DataFrame({"a": [1, 1.25, 1.5, 1200] * 3, "y": ["one", "1.2", "1.5", "1200"] * 3})
STEPS["y"] = "is " + STEPS["y"]
DOUBT = "could hold thousands or decimals"


@pytest.mark.parametrize("method", ["c45", "gentle"])
@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ({"a": ["1,200"]}, DOUBT),
        ({"a": ["1.200"]}, ["is 1.2"]),
        ({"a": ["1,5"]}, ["is 1.5"]),
        ({"a": ["True"]}, ["is one"]),
        ({"a": ["True", "1,5", "NA"], "b": ["x"] * 3}, ["is one", "is 1.5"]),
        ({"a": ["1,200", "1,5"]}, ["is 1.2", "is 1.5"]),
        ({"a": ["1,200", "1.5"]}, ["is 1200", "is 1.5"]),
        ({"a": ["1,200"], "b": ["0,5"]}, ["is 1.2"]),
        ({"a": ["1.200", "1,5"]}, DOUBT),
        ({"a": ["1.5", "1,5"]}, "does not fit the decimal mark"),
    ],
    ids=str,
)
def test_text_among_numbers_has_one_reading(run, method, cells, expected):
    model = estimator(method).fit(STEPS[["a"]], STEPS["y"])
    tp.save_model(model, "m.json")
    new = pd.DataFrame(cells)
    new.to_csv("new.csv", index=False, quoting=csv.QUOTE_ALL)
    if isinstance(expected, str):
        assert expected in run("predict m.json new.csv", status=2).err
        with pytest.raises(tp.InputError, match=expected):
            model.predict(new)
    else:
        assert run("predict m.json new.csv").rows[: len(expected)] == expected
        assert model.predict(new).tolist()[: len(expected)] == expected


@pytest.fixture(scope="module")
def octave():
    with Octave(Path(__file__).parents[2] / "reference_m") as session:
        yield session


@pytest.mark.parametrize("method", ["id3", "c45"])
@pytest.mark.parametrize("taught_by", ["file", "frame"])
@pytest.mark.parametrize(
    "sites",
    [["1,200", "1.200", "1,5", "True"], [1, 2, 3, 10]],
    ids=str,
)
def test_categories_that_look_like_numbers(run, octave, tmp_path, method, taught_by, sites):
    labels = ["low", "mid", "high", "top"]
    X = pd.DataFrame({"site": pd.Categorical(sites * 5), "kind": "a"})
    if taught_by == "file":
        X.assign(y=labels * 5).to_csv("t.csv", index=False)
        run(f"fit t.csv --model {method} --categorical site --out m.mat")
    else:
        tp.save_model(estimator(method).fit(X, labels * 5), "m.mat")
    (model,) = tp.load_models("m.mat").values()
    new = pd.DataFrame({"site": sites, "kind": "a"})
    new.to_csv("new.csv", index=False)
    rows = new.to_numpy(object)

    assert as_model(model).predict(new).tolist() == labels
    assert run("predict m.mat new.csv").rows == labels
    assert Compiled(model, tmp_path, QUICK).run(rows)[1] == labels
    assert in_octave(octave, model, rows, tmp_path)[0] == labels
