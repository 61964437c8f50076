import csv
import io
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from treeport import InputError, limits
from treeport.readers import parsing
from treeport.readers.frames import read_table
from treeport.readers.options import ReadOptions
from treeport.readers.reading import load_table
from treeport.readers.training_set import training_set

NAMES = ["size", "region", "cost", "kind"]
SIZES = [1.5, 2.25, -0.125, 4.0, 5.5, 1e-7, 7.75, 8.5, 9.0, 10.5]
REGIONS = ["NA", "EU", "None"] * 3 + ["EU"]
COSTS = [1200, 35, 35, 7, 1200, 64, 2500, 7, 35, 900]
KINDS = ["01", "1"] * 5
ROWS = [list(map(str, row)) for row in zip(SIZES, REGIONS, COSTS, KINDS, strict=True)]


def joined(rows, separator=",", end="\n"):
    return "".join(separator.join(row) + end for row in rows)


def with_commas(rows):
    return [[cell.replace(".", ",") for cell in row] for row in rows]


def quoted(rows):
    file = io.StringIO()
    csv.writer(file, quoting=csv.QUOTE_ALL).writerows(rows)
    return file.getvalue()


CLEAN = joined([NAMES, *ROWS])
VARIANTS = {
    "clean": CLEAN,
    "tabs": joined([NAMES, *ROWS], "\t"),
    "aligned with spaces": "  " + joined([NAMES, *ROWS], "    ", " \n"),
    "semicolons and decimal commas": joined([NAMES, *with_commas(ROWS)], ";"),
    "tabs and decimal commas": joined([NAMES, *with_commas(ROWS)], "\t"),
    "spaces and decimal commas": joined([NAMES, *with_commas(ROWS)], " "),
    "quoted decimal commas": quoted([NAMES, *with_commas(ROWS)]),
    "thousands": joined([NAMES, *with_commas(ROWS)], ";").replace("1200", "1.200"),
    "byte order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "blank rows": "\n" + CLEAN.replace("\n", "\n \n,,,\n"),
    "title": "Sales of 2024\n\n" + CLEAN,
    "title with a comma": "Sales, north office\n" + CLEAN,
    "padded title": "Sales of 2024,,,\nBy:,sales office,,\n,,,\n" + CLEAN,
    "Excel's separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "comments": "# made by a script\n" + CLEAN + "# end\n",
    "stray spaces": joined([NAMES, *ROWS], " , ", " \n"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators below the header": joined([NAMES]) + joined(ROWS, end=",\n"),
    "two files joined": joined([NAMES, *ROWS[:5], NAMES, *ROWS[5:]]),
    "pandas' index": joined([["", *NAMES]] + [[str(n), *row] for n, row in enumerate(ROWS)]),
    "R's row names": joined([NAMES] + [[str(n), *row] for n, row in enumerate(ROWS, 1)], " "),
    "MATLAB's row ends": CLEAN.replace(",", " ").replace("\n", ";\n"),
    "doubled line ends": CLEAN.replace("\n", "\r\r\n"),
    "one spare separator": CLEAN.replace("7,1\n", "7,1,,\n"),
    "quoted names": quoted([NAMES]) + joined(ROWS),
    "a named total with no label": CLEAN + "Total,,5983,\n",
    "numpy's header": "# " + CLEAN,
    "a total with no label": CLEAN + "49,,5983,\n",
}


@pytest.fixture(autouse=True, params=["one piece", "many pieces"])
def pieces(request, monkeypatch):
    if request.param == "many pieces":
        monkeypatch.setattr(parsing, "_LEAST_PIECE_ROWS", 3)
        is_long = "far_down" in request.node.name
        monkeypatch.setattr(parsing, "_PIECE_BYTES", 2000 if is_long else 20)


def assert_is_the_table(data):
    assert data.features.to_dict("list") == {"size": SIZES, "region": REGIONS, "cost": COSTS}
    assert (data.layout.target, data.labels.tolist()) == ("kind", KINDS)


@pytest.mark.parametrize("variant", VARIANTS)
def test_files_as_users_save_them_read_alike(read, variant):
    assert_is_the_table(read(VARIANTS[variant]))


@pytest.mark.parametrize("separator", [",", ";", "\t", " "])
def test_no_row_is_lost_without_a_header(read, separator):
    data = read(joined(ROWS if separator == "," else with_commas(ROWS), separator))
    assert data.features.to_dict("list") == {"x1": SIZES, "x2": REGIONS, "x3": COSTS}


def test_a_table_of_words_alone_shows_whether_it_has_a_header(read):
    rows = joined([["sun", "hot", "no"], ["sun", "mild", "yes"], ["rain", "hot", "no"]] * 3)
    assert len(read(rows).labels) == len(read("sky,air,play\n" + rows).labels) == 9


def test_a_doubtful_first_row_is_asked_about(read):
    text = "2019,2020,kind\n" + "5,7,a\n6,9,b\n" * 5
    with pytest.raises(InputError, match="--header or --no-header"):
        read(text)
    assert list(read(text, header=True).features) == ["2019", "2020"]


def test_missing_values(read):
    data = read(
        "a,b,c\n1,NA,x\n?,?,y\nNaN,NaN,x\n,,y\nNA,None,x\n-999,-,y\n", missing=["-999", "-"]
    )
    assert data.features["a"].isna().tolist() == [False, True, True, True, True, True]
    assert data.features["b"].isna().tolist() == [False, True, True, True, False, True]


def test_na_with_no_number_beside_it_is_a_word(read):
    data = read("region,y\nNA,NA\nNA,null\n", header=True)
    assert (data.features["region"].tolist(), data.labels.tolist()) == (["NA"] * 2, ["NA", "null"])


def test_whole_labels_sort_as_numbers_and_keep_their_spelling(read):
    data = read("a,y\n1,+1\n5,-1\n2,10\n7,2.0\n9,NA\n")
    assert data.labels.tolist() == [1, -1, 10, 2]
    assert data.spellings == ["-1", "+1", "2.0", "10"]
    assert data.notes == ["left out 1 row with no label, first line 6"]


def test_codes_that_python_could_read_as_numbers_stay_text(read):
    assert read("a,y\n1_2,p\n12,q\n").features["a"].tolist() == ["1_2", "12"]
    assert read("a,y\n01,p\n1,q\n", categorical=["a"]).features["a"].tolist() == ["01", "1"]


def test_values_that_differ_only_in_case_are_pointed_out(read):
    assert "'Yes', 'yes'" in read("a,y\n1,yes\n3,Yes\n7,no\n").notes[0]


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=2, max_size=5))
def test_numbers_are_correctly_rounded(tmp_path_factory, numbers):
    path = tmp_path_factory.getbasetemp() / "exact.csv"
    rows = [[f"{x:.17g}", f"{Decimal(x):.30e}".replace(".", ","), "k"] for x in numbers]
    path.write_text(joined([["a", "b", "y"], *rows], ";"))
    features = read_table(path)
    assert features["a"].tolist() == features["b"].tolist() == numbers


@pytest.mark.parametrize("name", ["id", "编号", "day"])
def test_a_row_number_is_left_out_and_that_is_said(read, name):
    text = joined([[name, *NAMES]] + [[str(n), *row] for n, row in enumerate(ROWS, 1)])
    data = read(text)
    assert_is_the_table(data)
    assert name in data.notes[0]
    assert name in read(text, keep=[name]).features


def test_target_and_ignore_take_names_in_any_case_and_numbers(read):
    data = read(CLEAN, target="REGION", ignore=["1,Kind"])
    assert (list(data.features), data.labels.tolist()) == (["cost"], REGIONS)
    assert read(CLEAN, ignore=["kind"]).layout.target == "cost"


def test_another_encoding_is_named_not_guessed(read):
    content = "色泽,好瓜\n青绿,是\n乌黑,否\n".encode("gbk")
    with pytest.raises(InputError, match=r"not UTF-8 .*--encoding gbk"):
        read(content)
    assert read(content, encoding="gbk").features["色泽"].tolist() == ["青绿", "乌黑"]


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ("", {}, "empty"),
        ("a,b,c\n", {}, "no rows"),
        (CLEAN + "3.5,E", {}, "line 12 has 2 cells"),
        (CLEAN + "3,5,EU,7,1\n", {}, "line 12 has 5 cells"),
        ("1.5,2.5\n" + joined(ROWS), {}, "line 1 has 2 cells"),
        (CLEAN.replace("2.25", '"2.25'), {}, "line 3: a quote is never closed"),
        (CLEAN.replace("2.25", "2.25 kg"), {}, "line 3, column 'size': '2.25 kg'"),
        ("a,y\n" + "".join(f"${n}0,k\n" for n in range(9)), {}, r"'\$00' is not a plain number"),
        (CLEAN.replace("1200", '"1,200"').replace(".", ""), {}, "--decimal"),
        (joined([NAMES, *with_commas(ROWS)], ";").replace("5,5", "5.5"), {}, "'5.5' does not fit"),
        (joined([NAMES, ["cm", "code", "euro", "tag"], *ROWS]), {}, "second header"),
        (CLEAN.replace("cost", "size"), {}, "both called 'size'"),
        (CLEAN, {"target": "price"}, "no column 'price'; the columns are 'size'"),
        (CLEAN, {"encoding": "rot13"}, "not a text encoding"),
        ("a,y\n" + "".join(f"7,{n}.5\n" for n in range(50)), {}, "too many for classes"),
        (b"\x00\x01\x02" * 50, {}, "not a text table"),
        (b"PK\x03\x04 not one", {"name": "table.xlsx"}, "not a workbook"),
        (b"<html><table>", {"name": "table.xls"}, "it is a web page"),
        (b"\x1f\x8b\x08", {}, "gzip"),
        (b"PAR1\x15\x04", {}, "Parquet"),
        ('[{"a": 1}]', {"name": "table.json"}, "JSON"),
        (CLEAN + "#102,EU,7\n", {}, "line 12 has 3 cells"),
        (CLEAN + "#A102,EU,7\n", {}, "line 12 has 3 cells"),
        (CLEAN + ",# a\n", {}, "line 12 has 2 cells"),
        (CLEAN + "#102\n", {}, "line 12 has 1 cell"),
        ("#102,7\n" + joined(ROWS), {}, "line 1 has 2 cells"),
        ("tag,a,y\n#a,1,p\n#b,2\n#c,3,q\n", {}, "line 3 has 2 cells"),
        ('a\tnote\ty\n1\t"noisy\tp\n2\tok\tq\n3\t3"\tp\n', {}, "line 2: .* closes on line 4"),
        ('a,y\n1,"p\n\nq"\n\n2,p,7\n3,q\n4,q\n', {}, "line 6 has 3 cells"),
        ("age;income;y\n30;20.136;p\n41;35.200;q\n", {}, "line 2, column 'income'.*--decimal"),
        ("age;income;y\n30;20,136;p\n41;35,200;q\n", {}, "line 2, column 'income'.*--decimal"),
        ("0,1,2\n5.5,3,2\n6.5,4,1\n7.5,4,2\n", {}, "--header or --no-header"),
        ("0,1\n5.5,1\n6.5,0\n7.5,1\n", {}, "--header or --no-header"),
        ("w,y\n" + "".join(f"1{n}.53kg,k\n" for n in range(9)), {}, "line 2.*'10.53kg' is not"),
        ("LENGTH,WIDTH\nNUT,0.5,1\nNUT,1.5,2\n", {}, "line 1 has 2 cells.*--target 1"),
        ("1,2,3\n4,5\n", {"samples": "columns"}, "line 2 has 2 cells"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) and "\n" not in value else "",
)
def test_what_cannot_be_read_safely_names_the_cause(read, content, options, cause):
    with pytest.raises(InputError, match=cause):
        read(content, **options)


def test_tables_past_the_limits_are_refused(read):
    with pytest.raises(InputError, match="5,000,000 rows"):
        read(b"1,2\n" * (limits.MAX_ROWS + 2))
    with pytest.raises(InputError, match="200,000 columns"):
        read("1," * limits.MAX_COLUMNS + "1\n", separator=",")
    with pytest.raises(InputError, match="500,000,000 cells"):
        read("1," * 99_999 + "1\n" + ",\n" * 6000, separator=",", header=False)
    with pytest.raises(InputError, match="characters in one line"):
        read("1" * (limits.MAX_LINE + 1))


@pytest.mark.parametrize("pieces", ["one piece"], indirect=True)  # Three rows are never parted.
def test_a_face_detectors_width_is_read(read):
    numbers = np.random.RandomState(0).rand(3, 35_802)
    text = joined(
        [*map(repr, row), label] for row, label in zip(numbers.tolist(), "010", strict=True)
    )
    assert np.array_equal(read(text).features.to_numpy(), numbers)


def test_whatever_is_left_out_is_counted(read):
    data = read("Sales\na,y\n5,p\n,\n# checked\n7,\n\n?,?\na,y\n3,q\n")
    assert data.labels.tolist() == ["p", "q"]
    assert data.notes == [
        "skipped line 1: 'Sales'",
        "skipped line 9: the header again",
        "skipped 1 comment, first line 5",
        "left out 2 rows with no value, first line 4",
        "left out 1 row with no label, first line 6",
    ]


def test_spare_separators_in_a_table_of_one_column(tmp_path):
    (tmp_path / "t.csv").write_text("a\n,\n2\n3\n4\n5\n")
    assert read_table(tmp_path / "t.csv")["a"].fillna(0).tolist() == [0, 2, 3, 4, 5]


def test_a_sparse_first_sample_is_no_title(read):
    data = read("snow,,\n" + "sun,hot,no\nrain,mild,yes\n" * 5, header=False)
    assert data.notes == ["left out 1 row with no label, first line 1"]


@pytest.mark.parametrize("index", [False, True])
def test_pandas_numbered_columns_are_a_header_above_words(read, index):
    frame = pd.DataFrame([[5.5, 2, "p"], [6.5, 1, "q"], [0.5, 1, "q"]])
    data = read(frame.to_csv(index=index))
    assert data.features.to_dict("list") == {"0": [5.5, 6.5, 0.5], "1": [2, 1, 1]}


def test_a_long_cell_and_one_of_several_lines(read):
    limit, long, lines = csv.field_size_limit(), "x," * 70_000, "one, two\nthree"
    data = read(quoted([["note", "a", "y"], [long, "1.5", "p"], [lines, "2.5", "q"]]))
    assert data.features["note"].tolist() == [long, lines]
    assert csv.field_size_limit() == limit


@pytest.mark.parametrize(
    ("late", "expected"), [("NA", np.nan), ("#DIV/0!", np.nan), ('"1,234.5"', 1234.5), ("−2", -2)]
)
def test_an_odd_number_far_down_is_read_like_one_at_the_top(read, late, expected):
    numbers = np.random.RandomState(0).rand(2000)
    text = "a,y\n" + "".join(f"{number!r},k\n" for number in numbers.tolist()) + f"{late},k\n"
    np.testing.assert_array_equal(read(text).features["a"], [*numbers, expected])


@pytest.mark.parametrize("late", ["True", "1e", "0x1F", "1_0", "1.5.", "+", "1 2"])
def test_a_word_far_down_stops_with_its_line(read, late):
    text = "a,y\n" + "".join(f"{n}.5,k\n" for n in range(2000)) + f"{late},k\n"
    with pytest.raises(InputError, match="line 2002, column 'a'"):
        read(text)


def test_thousands_far_down_are_not_taken_for_fractions(read):
    with pytest.raises(InputError, match=r"line 1002.*'1\.200' could hold thousands"):
        read("a;y\n" + "7;k\n9;k\n" * 500 + "1.200;k\n")


def test_a_line_of_odd_blanks_in_one_column_is_an_empty_row(tmp_path):
    (tmp_path / "t.csv").write_bytes(b"a\r\n\v\t")
    assert read_table(tmp_path / "t.csv")["a"].isna().tolist() == [True]


def test_two_reads_of_one_column_agree_on_its_rows(read):
    text = "a,b,y\n" + "".join(f"0{n % 3},{n}.5,{'k' * (n > 0)}\n" for n in range(40))
    assert read(text, categorical=["a"]).features["a"].tolist() == ["01", "02", "00"] * 13


@pytest.mark.parametrize("rows", ["sun,yes\nrain,no\n" * 10, "sun,yes\n" * 10 + "rain,no\n" * 10])
def test_a_first_sample_that_recurs_is_no_header(read, rows):
    assert len(read("sky,play\n" + rows).labels) == len(read(rows, header=False).labels) == 20
    with pytest.raises(InputError, match="--header or --no-header"):
        read(rows)


def test_the_units_of_joined_files_are_still_a_second_header(read):
    with pytest.raises(InputError, match="second header"):
        read(joined([NAMES, ["cm", "code", "euro", "tag"], *ROWS] * 2))


@pytest.mark.parametrize("header", ["k,na", "k,sodium"])
def test_a_header_that_lacks_its_last_name(read, samples, header):
    text = (samples / "short_header.csv").read_text().replace("k,na", header)
    with pytest.raises(InputError, match=r"If it is the header, it lacks a name.*--names"):
        read(text)
    for names in ("a,b,state", "a,b"):
        data = read(text, names=[names])
        assert data.features.to_dict("list") == {
            "a": [4.6, 4.5, 3.1, 3.3],
            "b": [138, 141, 150, 149],
        }
        assert data.labels.tolist() == ["well", "well", "ill", "ill"]
        assert data.notes[0].startswith("took line 1 for a header")


def test_a_target_for_regression(tmp_path):
    def labels(text):
        (tmp_path / "t.csv").write_text(text)
        table = load_table(tmp_path / "t.csv", ReadOptions())
        return training_set(table, ReadOptions(), is_regression=True).labels.tolist()

    rows = "".join(f"7;{n},5\n" for n in range(50))
    assert labels(f"a;y\n7;NA\n{rows}") == [n + 0.5 for n in range(50)]
    with pytest.raises(InputError, match="regression needs numbers, but the target 'y' holds 'p'"):
        labels("a,y\n1,p\n2,q\n")
