import re
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import confusion_matrix
from sklearn.model_selection import PredefinedSplit, cross_val_predict

import treeport as tp
from treeport.cli.cross_validation import stratified_folds


def test_the_tallies_are_scikit_learns(run):
    out = run("cv examples/pumps.csv --model gentle --rounds 7 --folds 4 --seed 2").out
    X = pd.read_csv("examples/pumps.csv")
    y = X.pop("state").to_numpy(dtype=object)
    split = PredefinedSplit(stratified_folds(y, 4, 2))
    for rounds in (2, 7):
        predicted = cross_val_predict(tp.BoostClassifier(n_estimators=rounds), X, y, cv=split)
        assert re.search(rf"^ +{rounds} +{np.mean(predicted != y):.1%}$", out, re.MULTILINE)
    assert f"({np.sum(predicted == y)} of 200) in 4 folds" in out
    rows = [line.split()[1:] for line in out.splitlines() if line.startswith(("good", "worn"))]
    assert np.array(rows, dtype=int).tolist() == confusion_matrix(y, predicted).tolist()


def test_folds_share_out_every_class_evenly():
    labels = np.array([0] * 23 + [1] * 9 + [2])
    counts = pd.crosstab(labels, stratified_folds(labels, 5, 0))
    assert (counts.max(axis=1) - counts.min(axis=1)).max() == 1
    assert sorted(counts.sum()) == [6, 6, 7, 7, 7]


def test_held_out_rows_are_not_learned_from(run):
    random = np.random.RandomState(0)
    pd.DataFrame({"a": random.rand(200), "y": random.randint(0, 2, 200)}).to_csv("noise.csv")
    assert "Right on 200 of 200" in run("fit noise.csv --model id3").out
    assert int(re.search(r"\((\d+) of 200", run("cv noise.csv --model id3").out)[1]) < 130


def test_several_models_and_one_plot(run):
    line = "cv examples/tennis.csv --model id3,c45 --model real,gentle,modest --rounds 3"
    out = run(f"{line} --plot errors.svg").out
    names = re.findall(r"^(\w+): accuracy", out, re.MULTILINE)
    assert names == [
        "id3",
        "c45",
        "real",
        "gentle",
        "modest",
    ]
    assert all(
        f">{name}<" in Path("errors.svg").read_text() for name in ("real", "gentle", "modest")
    )
