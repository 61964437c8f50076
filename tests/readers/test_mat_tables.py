import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import scipy.io
from scipy.sparse import csc_array

from treeport import InputError
from treeport.matfile.files import Unreadable, mat_io, read_variables
from treeport.readers import mat_grids
from treeport.readers.frames import read_table

X = np.random.RandomState(0).rand(5, 3)
Y = np.array([[1.0, -1, 1, 1, -1]])


@pytest.fixture
def read(tmp_path, learn):
    def read(variables, version="v7", **options):
        mat_io().save_to_mat(str(tmp_path / "data.mat"), variables, version=version)
        return learn(tmp_path / "data.mat", **options)

    return read


def cell(rows):
    return np.array(rows, dtype=object, ndmin=2)


@pytest.mark.parametrize("version", ["v7", "v7.3"])
@pytest.mark.parametrize(
    "variables",
    [
        {"x": X, "y": Y.T},
        {"Data": X.T, "Labels": Y, "count": 5.0, "title": "five samples"},
        {"set": {"features": X.T, "truth": Y.astype(np.int8)}},
        {"x": csc_array(X), "y": Y},
        {"both": np.hstack([X, Y.T])},
    ],
)
def test_the_labels_length_gives_the_orientation(read, variables, version):
    data = read(variables, version)
    assert np.array_equal(data.features.to_numpy(), X)
    assert data.labels.tolist() == Y[0].tolist()


def test_a_square_matrix_is_asked_about(read):
    square = {"x": X[:3], "y": Y[:, :3]}
    with pytest.raises(InputError, match="--samples rows or --samples columns"):
        read(square)
    assert np.array_equal(read(square, samples="columns").features.to_numpy(), X[:3].T)


def test_names_and_text_labels_come_from_cells(read):
    data = read({"X": X, "Y": cell(list("是否是是否")), "labels": cell(["色泽", "b", "c"])})
    assert (list(data.features), "".join(data.labels)) == (["色泽", "b", "c"], "是否是是否")


def test_a_cell_with_its_header_and_a_matlab_table(read):
    rows = [["sky", "wind", "play"], ["sun", 0.5, "no"], ["rain", 2.0, "yes"], ["sun", 0.1, "no"]]
    frame = pd.DataFrame({"sky": pd.Categorical(["sun", "rain", "sun"]), "wind": [0.5, 2, 0.1]})
    for table in (cell(rows), frame.assign(play=pd.Categorical(["no", "yes", "no"]))):
        data = read({"t": table})
        assert data.features.to_dict("list") == frame.to_dict("list")
        assert data.labels.tolist() == ["no", "yes", "no"]


@pytest.mark.parametrize(
    ("variables", "cause", "mend"),
    [
        ({"a": X, "b": X + 1, "y": Y}, "--variable", {"variable": "a"}),
        ({"x": X, "y": Y, "w": Y / 5}, "'y', 'w'.*--target", {"target": "y"}),
        (
            {"x": np.hstack([X, Y.T]), "y": np.ones((1, 7))},
            "fits the length of none",
            {"target": "4"},
        ),
    ],
)
def test_the_user_settles_what_is_open(read, variables, cause, mend):
    with pytest.raises(InputError, match=cause):
        read(variables)
    assert np.array_equal(read(variables, **mend).features.to_numpy(), X)


def test_a_tables_strings_categories_and_truth_values(read):
    frame = pd.DataFrame(
        {
            "sky": pd.array(["sun", "rain", "sun"], dtype="string"),
            "doors": pd.Categorical(["2", "4", None]),
            "new": [True, False, True],
            "y": [1.0, 2, 1],
        }
    )
    features = read({"t": frame}).features.astype(object).fillna("gap").to_dict("list")
    assert features == {"sky": ["sun", "rain", "sun"], "doors": ["2", "4", "gap"], "new": [1, 0, 1]}


def test_a_vector_beside_a_table(read):
    frame = pd.DataFrame({"play": Y[0], "a": X[:, 0], "b": [0.0, 1, 1, 0, 0]})
    copied = read({"T": frame, "Y": Y})
    assert (copied.layout.target, list(copied.features)) == ("play", ["a", "b"])
    assert read({"T": frame, "Y": -Y}, ignore=["Y"]).layout.target == "b"
    with pytest.raises(InputError, match=r"'fold', or a column of T.*--target"):
        read({"T": frame, "fold": -Y})
    assert read({"T": frame, "fold": -Y}, target="b").labels.tolist() == [0, 1, 1, 0, 0]
    assert read({"T": frame, "fold": -Y}, target="fold").labels.tolist() == [-1, 1, -1, -1, 1]


@pytest.mark.parametrize(
    ("options", "flag"),
    [
        ({"header": False}, "--no-header"),
        ({"samples": "columns"}, "--samples columns"),
        ({"skip": 1}, "--skip 1"),
    ],
)
def test_what_a_table_cannot_do_is_refused(read, options, flag):
    with pytest.raises(InputError, match=f"{flag} does not apply"):
        read({"T": pd.DataFrame({"a": X[:, 0], "y": Y[0]})}, **options)


def test_a_huge_sparse_matrix_elsewhere_does_no_harm(read):
    huge = csc_array(([1.0], ([0], [0])), shape=(10**6, 10**4))
    assert read({"x": X, "y": Y, "huge": huge}, variable="x").features.shape == (5, 3)


def test_a_variable_that_fails_harms_no_other(tmp_path, learn):
    scipy.io.savemat(tmp_path / "data.mat", {"x": X, "odd": np.ones((7, 11)), "y": Y})
    shape = np.array([7, 11], np.int32).tobytes()
    content = (tmp_path / "data.mat").read_bytes()
    (tmp_path / "data.mat").write_bytes(
        content.replace(shape, np.array([9, 11], np.int32).tobytes())
    )
    data = learn(tmp_path / "data.mat")
    assert np.array_equal(data.features, X) and "passed over 'odd'" in data.notes[-1]
    with pytest.raises(InputError, match="odd cannot be read"):
        learn(tmp_path / "data.mat", variable="odd")


@pytest.mark.parametrize("version", ["v7", "v73"])
def test_each_of_matlabs_own_tables_is_read_or_refused_by_name(shared, version, monkeypatch):
    path = shared / f"data/tables/matio_tables_{version}.mat"
    expected = mat_io().load_from_mat(str(path), variable_names=["table_numeric"])["table_numeric"]
    assert read_table(path, variable="table_numeric").to_dict("list") == expected.to_dict("list")
    variables = read_variables(path)  # Each call parses the whole file.
    monkeypatch.setattr(mat_grids, "read_variables", lambda _: variables)
    for name in list(variables)[:: 1 if version == "v7" else 8]:
        try:
            assert len(read_table(path, variable=name))
        except InputError as error:
            assert name in str(error)


def test_without_mat_io_plain_files_read_and_the_rest_say_why(tmp_path, learn, monkeypatch):
    plain = {"x": X, "y": cell(list("是否是是否")), "title": "five"}
    mat_io().save_to_mat(str(tmp_path / "plain.mat"), plain, version="v7")
    mat_io().save_to_mat(str(tmp_path / "large.mat"), plain, version="v7.3")
    mixed = plain | {"T": pd.DataFrame({"a": [1.0]}), "z": np.array([[1j, 2]])}
    mat_io().save_to_mat(str(tmp_path / "mixed.mat"), mixed, version="v7")
    kinds = {"x": X, "kind": pd.Categorical(list("ababa"))}
    mat_io().save_to_mat(str(tmp_path / "kinds.mat"), kinds, version="v7")
    monkeypatch.setitem(sys.modules, "matio", None)
    for name in ("plain.mat", "mixed.mat"):
        data = learn(tmp_path / name)
        assert np.array_equal(data.features, X) and "".join(data.labels) == "是否是是否"
    assert isinstance(read_variables(tmp_path / "mixed.mat")["z"], Unreadable)
    for name, variable in (("large.mat", "x"), ("kinds.mat", "x"), ("mixed.mat", "T")):
        with pytest.raises(InputError, match="needs the package mat-io"):
            learn(tmp_path / name, variable=variable)


def test_mat_io_leaves_the_users_pandas_options_alone(samples):
    program = f"""
import warnings, pandas as pd
from treeport.readers.frames import read_table
warnings.simplefilter("ignore")
pd.set_option("future.infer_string", False)
assert read_table({str(samples / "tennis_table.mat")!r}).shape == (14, 5)
assert pd.get_option("future.infer_string") is False
"""
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize(
    ("name", "names"),
    [
        ("old_table.mat", ["size", "weight", "ripe"]),
        ("old_table_words.mat", ["sky", "xy_1", "xy_2"]),  # Its `xy` has two columns.
    ],
)
def test_a_table_that_states_no_version(samples, learn, name, names):
    stored = mat_io().load_from_mat(str(samples / name), raw_data=True)["T"].properties["data"]
    rows = [[np.asarray(each).item() for each in row] for row in np.hstack(stored.ravel())]
    frame = read_table(samples / name)
    assert (list(frame), frame.to_numpy().tolist()) == (names, rows)
    assert learn(samples / name).layout.target == names[-1]


def test_a_table_that_matlab_saved_in_2018(shared):
    frame = read_table(shared / "data/tables/table_r2018.mat")
    assert (list(frame), len(frame)) == (["Var1", "Var2", "Celllularity"], 600)


@pytest.mark.parametrize("kind", ["table", "timetable", "categorical"])
def test_the_insides_of_an_object_that_cannot_be_converted_are_no_data(read, kind):
    from matio.utils.matclass import MatlabOpaque

    insides = {"any": {"data": X}} if kind == "timetable" else {"data": X}
    with pytest.raises(InputError, match="T cannot be read"):
        read({"T": MatlabOpaque(properties=insides, classname=kind, type_system="MCOS")})
