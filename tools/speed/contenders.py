"""The timed jobs. Each prepares its data, and returns what to time and how to score the result."""

import re
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import treeport as tp

ROOT = Path(__file__).resolve().parents[2]
ROUNDS = 100
TEST_SAMPLES = 10_000


class Job(NamedTuple):
    run: Callable[[], Any]
    test_error: Callable[[Any], float] | None = None
    calls: int = 1  # how many calls one `run` makes
    own_seconds: Callable[[Any], float] | None = None  # for a program that times itself


def spheres(samples: int, features: int = 50, seed: int = 0) -> tuple[Any, Any]:
    """Standard normal rows; the class is whether the first ten squares sum to more than 9.34."""
    X = np.random.default_rng(seed).standard_normal((samples, features))
    return X, (np.einsum("ij,ij->i", X[:, :10], X[:, :10]) > 9.34).astype(int)


def _booster(library: str) -> Any:
    """100 trees of four leaves, each at full weight as in AdaBoost, on every core."""
    if library == "XGBoost exact":
        from xgboost import XGBClassifier

        return XGBClassifier(n_estimators=ROUNDS, max_depth=2, learning_rate=1, tree_method="exact")
    if library == "LightGBM":
        from lightgbm import LGBMClassifier

        return LGBMClassifier(n_estimators=ROUNDS, num_leaves=4, learning_rate=1, verbose=-1)
    if library == "scikit-learn AdaBoost":
        from sklearn.ensemble import AdaBoostClassifier
        from sklearn.tree import DecisionTreeClassifier

        return AdaBoostClassifier(DecisionTreeClassifier(max_leaf_nodes=4), n_estimators=ROUNDS)
    return tp.BoostClassifier(n_estimators=ROUNDS)


def boosting(library: str, samples: int, features: int = 50) -> Job:
    X, y = spheres(samples, features)

    def error(predict: Callable[[Any], Any]) -> float:
        X_test, y_test = spheres(min(TEST_SAMPLES, 5 * samples), features, seed=1)
        return float(np.mean(predict(X_test) != y_test))

    if library == "GentleAdaBoost":
        fit = partial(tp.GentleAdaBoost, tp.tree_node_w(3), X.T, 2.0 * y - 1, ROUNDS)
        return Job(fit, lambda made: error(lambda X: tp.Classify(*made[:2], X.T) > 0))
    if library == "OpenCV Gentle":
        fit = partial(_opencv_gentle, X.astype(np.float32), y.astype(np.int32))
        return Job(fit, lambda made: error(lambda X: made.predict(np.float32(X))[1].ravel()))
    return Job(partial(_booster(library).fit, X, y), lambda made: error(made.predict))


def _opencv_gentle(X: Any, y: Any) -> Any:
    from importlib import import_module

    ml = import_module("cv2").ml
    model = ml.Boost_create()
    model.setBoostType(ml.BOOST_GENTLE)
    model.setWeakCount(ROUNDS)
    model.setMaxDepth(2)
    model.setWeightTrimRate(0)
    model.train(X, ml.ROW_SAMPLE, y)
    return model


def resuming(arguments: int) -> Job:
    X, y = spheres(20_000)

    def run() -> None:
        learners: list[Any] = []
        data = X.copy().T  # A new array, so that no earlier run's sort is reused.
        weights = scores = np.zeros(0)
        for _ in range(ROUNDS):
            old = (weights, learners, scores)[: arguments - 4]
            learners, weights, scores = tp.GentleAdaBoost(
                tp.tree_node_w(3), data, 2.0 * y - 1, 1, *old
            )

    return Job(run)


def one_split(folder: str | None) -> Job:
    """`do_learn_nu` on 50 × 2,000: ours, or in Octave the one in `folder`."""
    X, y = spheres(2_000)
    case = tp.tree_node_w(3), X.T, 2.0 * y[None, :] - 1, np.full((1, len(y)), 1 / len(y))
    if folder is None:
        return Job(lambda: [tp.do_learn_nu(*case) for _ in range(20)], calls=20)
    from treeport.parity import Octave

    return Job(partial(Octave([folder]).call, "do_learn_nu", *case, nargout=3))


def id3(library: str) -> Job:
    from sklearn.tree import DecisionTreeClassifier

    def table(rows: int, seed: int) -> tuple[Any, Any]:
        random = np.random.default_rng(seed)
        X = random.integers(0, 4, (rows, 20)).astype(float)
        return X, (X[:, :4].sum(axis=1) > 6) ^ (random.random(rows) < 0.05)

    (X, y), (X_test, y_test) = table(200_000, 0), table(TEST_SAMPLES, 1)
    if library == "decision_tree":
        fit = partial(tp.decision_tree, X, y, [f"x{i}" for i in range(20)])
        return Job(fit, lambda tree: float(np.mean(tp.predict_tree(tree, X_test) != y_test)))
    ours = library == "ID3Classifier"
    model = tp.ID3Classifier() if ours else DecisionTreeClassifier(criterion="entropy")
    return Job(partial(model.fit, X, y), lambda made: 1 - made.score(X_test, y_test))


def c45(library: str) -> Job:
    tables = spheres(100_000, 20), spheres(TEST_SAMPLES, 20, seed=1)
    if library == "C45Classifier":
        return Job(partial(tp.C45Classifier().fit, *tables[0]), lambda m: 1 - m.score(*tables[1]))

    def run() -> str:
        columns = "".join(f"@attribute x{i} numeric\n" for i in range(20))
        header = f"@relation r\n{columns}@attribute y {{0,1}}\n@data"
        with tempfile.TemporaryDirectory() as folder:
            for name, table in zip(("train.arff", "test.arff"), tables, strict=True):
                rows = np.column_stack(table)
                np.savetxt(Path(folder, name), rows, "%.17g", ",", header=header, comments="")
            j48 = ["java", "-cp", "/usr/share/java/weka.jar", "weka.classifiers.trees.J48"]
            files = ["-t", "train.arff", "-T", "test.arff"]
            return subprocess.check_output([*j48, *files], cwd=folder, text=True)

    return Job(
        run,
        lambda said: (
            int(re.findall(r"Incorrectly Classified Instances +(\d+)", said)[-1]) / TEST_SAMPLES
        ),
        own_seconds=lambda said: float(re.findall(r"build model: ([\d.]+)", said)[0]),
    )


def predicting(library: str, one_at_a_time: bool) -> Job:
    model = _booster(library.replace("XGBoost", "XGBoost exact")).fit(*spheres(20_000))
    score = model.predict
    if library in ("Committee.scores", "Classify"):
        with tempfile.TemporaryDirectory() as folder:
            own = model.committees_[0]
            tp.save_model(tp.Committee(own.learners, own.weights), Path(folder, "model.json"))
            (loaded,) = tp.load_models(Path(folder, "model.json")).values()
        on_columns = loaded.scores
        if library == "Classify":
            on_columns = partial(tp.Classify, loaded.learners, loaded.weights)
        score = lambda X: on_columns(X.T)  # noqa: E731
    X = spheres(100_000, seed=2)[0]
    if one_at_a_time:
        return Job(lambda: [score(X[i : i + 1]) for i in range(2_000)], calls=2_000)
    return Job(partial(score, X))


def small_call(library: str) -> Job:
    if library == "oct2py":
        from oct2py import Oct2Py

        call = Oct2Py().feval
    else:
        from treeport.parity import Octave

        call = Octave().call
    return Job(lambda: [call("plus", 1.0, 2.0) for _ in range(50)], calls=50)


def command(*words: str) -> Job:
    return Job(partial(subprocess.run, words, check=True, stdout=subprocess.DEVNULL))


def first_call(python: str, code: str) -> Job:
    """A process whose kernels are not in Numba's cache yet."""

    def run() -> None:
        with tempfile.TemporaryDirectory() as cache:
            command("env", f"NUMBA_CACHE_DIR={cache}", python, "-c", code).run()

    return Job(run)
