"""A cell is the same category in C and in predict_tree.m as in Python."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import treeport as tp
from tests.formats.c_library import QUICK, Compiled, needs_gcc
from tests.formats.test_way_back import in_octave
from treeport.parity import OctaveError

pytestmark = needs_gcc


def fitted_on(categories, estimator):
    """Each category is a class of its own, and the first is the commonest."""
    sites = pd.Series([*categories * 3, categories[0]], dtype=object).astype("category")
    labels = [f"is {site!r}" for site in sites]
    return estimator.fit(pd.DataFrame({"site": sites}), labels)


def test_sites_coded_as_numbers(run, octave, tmp_path):
    Path("t.csv").write_text("site,kind,y\n" + "1,a,low\n2,a,mid\n3,a,high\n" * 4)
    run("fit t.csv --model c45 --categorical site --out m.json")
    model, rows = tp.load_models("m.json")["m"], np.array([[n, "a"] for n in (1, 2, 3)], object)
    assert model.model_.predict(rows).tolist() == ["low", "mid", "high"]
    assert Compiled(model, tmp_path, QUICK).run(rows)[1] == ["low", "mid", "high"]
    assert in_octave(octave, model, rows, tmp_path)[0] == ["low", "mid", "high"]


@pytest.mark.parametrize("estimator", [tp.ID3Classifier, tp.C45Classifier, tp.BoostClassifier])
@pytest.mark.parametrize(
    ("categories", "cells", "places"),
    [
        (["7", "-1", "0", "many"], [-1, 0, "0", "many", 1, 3, "few"], [1, 2, 2, 3, 0, 0, 0]),
        (["7", "01", "1", "2.0"], [1, "01", "1", 2], [2, 1, 2, 3]),
        (["x", "True", "False"], [1, 0, "True"], [1, 2, 1]),
        ([7.0, 0.0, 2.5], [0, "0", 2.5, "2.5", 1], [1, 1, 2, 2, 0]),
    ],
    ids=str,
)
def test_numbers_and_words_in_one_column(octave, tmp_path, estimator, categories, cells, places):
    model, rows = fitted_on(categories, estimator()), np.array(cells, object)[:, None]
    expected = [f"is {categories[place]!r}" for place in places]
    in_python = model.predict(pd.DataFrame(rows, columns=["site"])).tolist()
    assert Compiled(model, tmp_path, QUICK).run(rows)[1] == in_python
    if estimator is not tp.BoostClassifier:  # It has no rule for unseen cells, and no .m file.
        assert in_octave(octave, model, rows, tmp_path)[0] == in_python == expected


def test_the_m_file_takes_a_matrix_of_coded_sites(octave, tmp_path):
    model = fitted_on(["10", "2", "3"], tp.C45Classifier())
    labels, _ = in_octave(octave, model, np.array([[2.0], [3], [np.nan]]), tmp_path)
    assert labels == ["is '2'", "is '3'", "is '10'"]


@pytest.mark.parametrize("number", [1.5, 1200])
def test_the_m_file_does_not_guess_a_decimal_mark(octave, tmp_path, number):
    model = fitted_on(["7", "1,5", "1.200"], tp.C45Classifier())
    with pytest.raises(OctaveError, match="as text"):
        in_octave(octave, model, np.array([[number]], object), tmp_path)


@pytest.mark.parametrize(
    ("estimator", "name"), [(tp.ID3Classifier, "tree"), (tp.C45Classifier, "c45")]
)
def test_the_m_file_reads_strings_and_categoricals(octave, tmp_path, estimator, name):
    """Octave has neither class, so stand-ins hold a text, or NaN for a missing one."""
    for kind in ("string", "categorical", "duration"):
        folder = tmp_path / f"@{kind}"
        folder.mkdir()
        made = f"function s = {kind}(text)\ns = class(struct('text', text), '{kind}');\nend\n"
        (folder / f"{kind}.m").write_text(made)
        (folder / "char.m").write_text("function text = char(s)\ntext = s.text;\nend\n")
    X = pd.DataFrame({"sky": ["fog", "fog", "sun", "rain", None] * 2})
    model = estimator().fit(X, ["dim", "dim", "go", "stay", "dim" if name == "c45" else "ask"] * 2)
    tp.save_model(model, tmp_path / "m.mat")
    (tmp_path / "by_kind.m").write_text(
        f"function labels = by_kind(kind)\nload('{tmp_path}/m.mat');\n"
        "X = {feval(kind, 'sun'); feval(kind, 'rain'); feval(kind, NaN)};\n"
        f"labels = strjoin(predict_tree({name}, X)', ' ');\nend\n"
    )
    octave.call("addpath", str(tmp_path), nargout=0)
    try:
        for kind in ("string", "categorical"):
            assert octave.call("by_kind", kind) == f"go stay {'dim' if name == 'c45' else 'ask'}"
        with pytest.raises(OctaveError, match="holds a duration"):
            octave.call("by_kind", "duration")
    finally:
        octave.call("rmpath", str(tmp_path), nargout=0)
