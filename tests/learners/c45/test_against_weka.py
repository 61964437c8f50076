"""C4.5 against Weka's J48, which is run as a black box."""

import os
import re
import subprocess
from itertools import takewhile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tools.accuracy import TABLE_NAMES, WEKA_TABLES, read_weka_table
from treeport import C45Classifier

WEKA_JAR = Path("/usr/share/java/weka.jar")

pytestmark = pytest.mark.skipif(
    not (WEKA_JAR.exists() and WEKA_TABLES.is_dir()) and not os.environ.get("CI"),
    reason="Debian's weka package is not installed",
)

# Leaves and nodes by Weka 3.6.14; for glass, with RI multiplied by 1000.
J48_SIZES = {
    "iris": (5, 9),
    "weather.numeric": (5, 8),
    "contact-lenses": (4, 7),
    "vote": (6, 11),
    "labor": (3, 5),
    "soybean": (61, 93),
    "breast-cancer": (4, 6),
    "credit-g": (103, 140),
    "diabetes": (20, 39),
    "glass": (26, 51),
    "ionosphere": (18, 35),
    "segment-challenge": (34, 67),
}


def write_arff(path, X, y):
    """Categories go by number, so that nothing needs quoting and the output is easy to read."""
    header, columns = ["@relation table"], {}
    for number, column in enumerate([*(X[name] for name in X), y]):
        kind = "numeric"
        if column.dtype == "category":
            kind = "{" + ",".join(f"c{code}" for code in range(len(column.cat.categories))) + "}"
            column = column.cat.rename_categories(kind[1:-1].split(","))
        header.append(f"@attribute a{number} {kind}")
        columns[number] = column
    rows = pd.DataFrame(columns).to_csv(header=False, index=False, na_rep="?")
    path.write_text("\n".join([*header, "@data", rows]))


@pytest.fixture(scope="module")
def j48():
    """Returns what J48 prints for some options. One Java serves every run."""

    def run(*options):
        print(*options, sep="\t", file=java.stdin, flush=True)
        return "".join(takewhile("DONE\n".__ne__, java.stdout))

    quick_start = "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData"
    command = ["java", *quick_start, "-cp", WEKA_JAR, Path(__file__).with_name("RunJ48.java")]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as java:
        yield run


def assert_same_as_j48(j48, folder, model, X, y, options=(), scale_for_j48=None):
    """Train both on the even rows; compare sizes, and the answers for the odd rows."""
    train, test, saved = folder / "train.arff", folder / "test.arff", folder / "j48.model"
    for_j48 = X.assign(**{name: X[name] * by for name, by in (scale_for_j48 or {}).items()})
    write_arff(train, for_j48[::2], y[::2])
    write_arff(test, for_j48[1::2], y[1::2])
    report = j48("-t", train, "-no-cv", "-d", saved, *options)
    size = re.search(r"Number of Leaves\s*:\s*(\d+)\s*Size of the tree\s*:\s*(\d+)", report)
    listing = j48("-l", saved, "-T", test, "-p", "0")
    answers = re.findall(r"^\s*\d+\s+\S+\s+\d+:c(\d+)\s+\+?\s*([\d.]+)", listing, re.MULTILINE)
    codes, probabilities = np.array(answers, dtype=float).T

    model.fit(X[::2], y[::2])
    assert (model.tree_.leaf_count, model.tree_.node_count) == tuple(map(int, size.groups()))
    assert model.predict(X[1::2]).tolist() == y.cat.categories[codes.astype(int)].tolist()
    # J48 prints three decimals.
    assert model.predict_proba(X[1::2]).max(axis=1) == pytest.approx(probabilities, abs=5.001e-4)


@pytest.mark.parametrize("name", TABLE_NAMES)
def test_size_on_the_whole_table(name):
    tree = C45Classifier().fit(*read_weka_table(name)).tree_
    assert (tree.leaf_count, tree.node_count) == J48_SIZES[name]


@pytest.mark.parametrize("name", TABLE_NAMES)
def test_predictions_after_training_on_half(name, j48, tmp_path):
    # J48 takes values within 1e-5 as equal, and refractive indices are that close.
    scale = {"RI": 1000} if name == "glass" else None
    assert_same_as_j48(j48, tmp_path, C45Classifier(), *read_weka_table(name), scale_for_j48=scale)


def generated_table(seed):
    """Noisy classes from numbers and categories, with gaps and rare or unused categories."""
    random = np.random.default_rng(seed)
    size = int(random.integers(200, 1200))
    numbers = random.normal(size=(size, 3)).round(1 + seed % 2)
    X = pd.DataFrame(numbers, columns=["a", "b", "c"])
    for count in (2, 4, 9):
        codes = np.minimum(random.geometric(0.4, size) - 1, count - 1)
        X[f"of {count}"] = pd.Categorical.from_codes(codes, range(count + seed % 2))
    signal = numbers[:, 0] * numbers[:, 1] + X["of 4"].cat.codes + X["of 9"].cat.codes % 2
    classes = (signal + random.normal(0, 0.5, size)).round().astype(int) % (2 + seed % 3)
    gaps = random.random(X.shape) < (0, 0.05, 0.25, 0)[seed % 4]
    return X.mask(gaps), classes.astype("category")


SETTINGS = [
    ({}, []),
    ({"prune": False}, ["-U"]),
    ({"confidence": 0.05}, ["-C", "0.05"]),
    ({"confidence": 0.5, "min_leaf": 1}, ["-C", "0.5", "-M", "1"]),
    ({"min_leaf": 7}, ["-M", "7"]),
]


@pytest.mark.parametrize("seed", range(10))
def test_generated_tables_and_other_settings(seed, j48, tmp_path):
    parameters, options = SETTINGS[seed % len(SETTINGS)]
    assert_same_as_j48(j48, tmp_path, C45Classifier(**parameters), *generated_table(seed), options)
