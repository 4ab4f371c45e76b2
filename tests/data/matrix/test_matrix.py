"""Ready matrices."""

import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.io import arff

from goforest.errors import InputError
from tests.support.matrices import frame, load, table

HEAD = """% a remark
@RELATION 'a test'
@attribute GO:0006915 {0,1}
@attribute 'odd, name' NUMERIC
@attribute back {1,0}
@attribute kind {'N o', O, '?'}
@DATA
"""


@pytest.mark.parametrize(
    "rows",
    [
        "0,0,1,'N o'\n1, -2.5, 0, O % why\n",
        '{}\n{0 1, 1 -2.5,2 0,3 "O"}, {5}\n',
        "0\t0\t1\t'N o'\n\n{3 O, 0 1, 2 0, 1 -25e-1}\n",
    ],
)
def test_arff_omitted_values_are_the_first_declared(rows):
    dataset = load(HEAD + rows * 12)
    assert dataset.y.tolist() == ["N o", "O"] * 12
    assert frame(dataset)[:2].to_dict("list") == {
        "GO:0006915": [0, 1],
        "odd, name": [0, -2.5],
        "back": [1, 0],
    }
    assert dataset.features["name"][0] == "apoptotic process"


@given(st.integers(0, 2**32 - 1))
def test_arff_equals_scipys_reader(seed):
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(30, 4)).round(3) * (rng.random((30, 4)) < 0.5)
    head = (
        "@relation r\n" + "".join(f"@attribute x{i} real\n" for i in range(4)) + "@attribute c {p,q}\n@data\n"
    )
    rows = [[*row, "pq"[i % 2]] for i, row in enumerate(values.tolist())]
    dense = head + "\n".join(",".join(map(str, row)) for row in rows)
    thin = head + "\n".join("{" + ",".join(f"{j} {v}" for j, v in enumerate(row) if v) + "}" for row in rows)
    expected = pd.DataFrame(arff.loadarff(io.StringIO(dense))[0]).iloc[:, :4].to_numpy(np.float32)
    for content in (dense, thin):
        assert np.array_equal(load(content).X.toarray(), expected)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("0,0,1", "line 8: it has 3 values for 4"),
        ("2,0,1,O", '"2" is not a declared value of GO:0006915'),
        ("0,x,1,O", '"x" is not a number'),
        ("{9 1}", "index below 4"),
        ("{0 1,0 1}", "index is repeated"),
        ("{0 1,", "brace is not closed"),
    ],
)
def test_arff_faults_name_their_line(row, cause):
    with pytest.raises(InputError, match=cause):
        load(HEAD + row)


def test_csv_and_parquet_type_their_columns_alike():
    given = table(
        gene=[f"g{i}" for i in range(24)],
        x=[0.1, 2e-7, -3],
        flag=[True, False],
        stage=["I", "II", "ii ", "III"],
    )
    for dataset in (load(given), load(given.to_parquet()), load(given.to_csv(sep=";", decimal=","))):
        assert dataset.genes["gene"].tolist() == given["gene"].tolist()
        assert frame(dataset).columns.tolist() == ["x", "flag", "stage: I", "stage: II", "stage: III"]
        assert (
            dataset.X[:3].toarray().tolist()
            == np.float32([[0.1, 1, 1, 0, 0], [2e-7, 0, 0, 1, 0], [-3, 1, 0, 1, 0]]).tolist()
        )


def test_a_matrix_is_neither_propagated_nor_remapped():
    dataset = load(table(**{"GO:0019952": [1, 0], "GO:0006915": [0, 0, 1]}))  # an alt_id of GO:0022414
    assert dataset.features[["term", "retired"]].to_numpy().tolist() == [
        ["GO:0019952", True],
        ["GO:0006915", False],
    ]
    assert dataset.ontology.replacements("GO:0019952") == ["GO:0022414"]
    assert "GO:0008150" in dataset.ontology.around(["GO:0022414"])


def test_missing_cells():
    given = table(x=[1, 2, 9, 9, 9, None, 9, 9, 9, 9, 9, 9], marked=[1, None], kind=["u", "v", "w", "NA"])
    filled = frame(load(given))
    assert (filled["x"][5], filled["marked"][1], filled["kind: missing"].sum()) == (9, 0, 6)
    assert len(load(given, missing="drop-rows", drop=["marked", "kind"]).y) == 22
    with pytest.raises(InputError, match="20 missing cells, in x, marked, kind"):
        load(given, missing="refuse")


@pytest.mark.parametrize(
    ("cell", "cause"), [("about 3", "not a number"), ("inf", "finite"), ("1,234", "decimals or")]
)
def test_a_doubtful_number_is_not_guessed(cell, cause):
    with pytest.raises(InputError, match=f'row 4, column x has "{cell}".*{cause}'):
        load(table(x=[1, 2, cell, *range(21)]))


def test_row_numbers_are_no_feature():
    given = table(symbol=[f"g{i}" for i in range(24)], entrez=list(range(100, 124)), x=[1, 2])
    assert frame(load(given.to_csv())).columns.tolist() == ["x"]


def test_kinds_of_outcome():
    given = table(grade=[1, 2], time=[0.5, 3, 8], state=["dead", "alive", "alive", ""], code=[1, 2, 2])
    assert load(given, outcome="grade").y[:2].tolist() == ["1", "2"]
    assert load(given, outcome="grade", task="numbers").y[:2].tolist() == [1.0, 2.0]
    assert load(given, outcome="time").task == "numbers"
    survival = load(given, outcome="time", event="state")
    assert (survival.task, len(survival.y)) == ("survival", 18)
    assert survival.y[:3].tolist() == [(0.5, True), (3, False), (8, False)]
    assert "state" not in " ".join(survival.features["term"])
    with pytest.raises(
        InputError, check=lambda error: (error.options, error.example) == (("event",), "code=2")
    ):
        load(given, outcome="time", event="code")
    assert load(given, outcome="time", event="code=2").y["event"].sum() == 16
    with pytest.raises(InputError, match=r"Which column .* is the outcome"):
        load(given.drop(columns="class"))


def test_a_stray_class_is_left_out():
    given = table(x=[1, 2, 3])
    given.loc[0, "class"] = "c"
    dataset = load(given)
    assert (set(dataset.y), dataset.X.shape, dataset.X[0, 0]) == ({"a", "b"}, (23, 1), 2)


def test_class_names_that_only_look_like_slips():
    assert load(table(x=[1, 2, 3]).assign(**{"class": ["+", "-"] * 12})).y[:2].tolist() == ["+", "-"]
    assert load(table(x=[1, 2, 3]).assign(**{"class": ["yes", "no"] * 12})).y[:2].tolist() == ["yes", "no"]
    declared = "@relation r\n@attribute x real\n@attribute c {a,A}\n@data\n" + "1,a\n2,A\n" * 12
    assert load(declared).y[:2].tolist() == ["a", "A"]


def test_a_column_of_two_words_names_the_one_that_counts():
    given = table(famhist=["Absent", "Present"], smoker=["yes", "no", "NA"], sex=["F", "M"], flag=[0, 1])
    dataset = load(given)
    assert dataset.features["name"].tolist() == ["famhist: Present", "smoker: yes", "sex: M", "flag"]
    assert dataset.X[:2].toarray().tolist() == [[0, 1, 0, 0], [1, 0, 1, 1]]
    for levels in ("Absent,Present", "Present,Absent"):
        arff = f"@relation r\n@attribute h {{{levels}}}\n@attribute c {{a,b}}\n@data\n"
        dataset = load(arff + "Present,a\nAbsent,b\n" * 12)
        assert (dataset.features["name"].item(), dataset.X[0, 0], dataset.X[1, 0]) == ("h: Present", 1, 0)


def test_a_go_term_of_true_and_false_keeps_its_name():
    dataset = load(table(**{"GO:0008150": ["TRUE", "FALSE"], "age": [30, 40, 50]}))
    assert dataset.features["name"].tolist() == ["biological_process", "age"]


def test_a_measurement_called_total_is_no_annotation_count():
    dataset = load(table(total=[4.5, 6.1, 5.2], age=[30, 40]))
    assert dataset.features["name"].tolist() == ["total", "age"]
    assert not dataset.is_annotated
