"""What becomes of a matrix's rows and categories."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier

from goforest.data import load_dataset
from goforest.data.matrix.reading import matrix_dataset, open_matrix
from goforest.errors import InputError
from goforest.io.files import InputFile
from goforest.io.notes import LeftOut
from tests.support.matrices import frame, load, table


def noise(kind, rows=100, seed=0):
    rng = np.random.default_rng(seed)
    columns = {
        "numbers": lambda: pd.DataFrame(rng.normal(size=(rows, 10))),
        "one number": lambda: pd.DataFrame(rng.normal(size=(rows, 1))),
        "scores": lambda: pd.DataFrame(rng.integers(3, size=(rows, 20))),
        "flags": lambda: pd.DataFrame(rng.integers(2, size=(rows, 200))),
        "few flags": lambda: pd.DataFrame(rng.integers(2, size=(rows, 8))),
        "gaps": lambda: pd.DataFrame(rng.normal(size=(rows, 10))).mask(rng.random((rows, 10)) < 0.2),
        "GO": lambda: pd.DataFrame(rng.integers(2, size=(rows, 60))),
    }[kind]()
    columns = columns.rename(columns=lambda i: f"GO:{i:07}" if kind == "GO" else f"x{i}")
    return columns.assign(**{"class": rng.permutation(np.arange(rows) % 2).astype(str)})


def fates(dataset):
    return dataset.report.genes["status"].value_counts().to_dict()


def auroc(dataset):
    """A nearest neighbour scores 1 if a copy of each row is left among the training rows."""
    folds = StratifiedKFold(10, shuffle=True, random_state=0)
    model, X = KNeighborsClassifier(1), dataset.X.toarray()
    return roc_auc_score(dataset.y, cross_val_predict(model, X, dataset.y, cv=folds).astype(int))


@pytest.mark.parametrize("kind", ["numbers", "one number", "scores", "flags", "few flags", "gaps", "GO"])
@pytest.mark.parametrize("index", [False, True])
def test_duplicated_noise_is_the_noise_itself(kind, index):
    once = noise(kind)
    dataset = load(pd.concat([once] * 2, ignore_index=True).to_csv(index=index))
    assert fates(dataset) == {"used": 100, "duplicate": 100}
    assert frame(dataset).equals(frame(load(once))) and dataset.y.tolist() == once["class"].tolist()
    assert auroc(dataset) < 0.65


@pytest.mark.parametrize("kind", ["numbers", "scores", "flags", "GO"])
def test_an_oversampled_class_counts_once(kind):
    once = noise(kind)
    assert fates(load(pd.concat([once, *[once[once["class"] == "1"]] * 3])))["used"] == 100


@pytest.mark.parametrize("options", [{}, {"outcome": "x0"}, {"outcome": "time", "event": "class"}])
def test_a_few_copies_under_other_names(options):
    once = noise("numbers").assign(time=np.arange(100) + 0.5)
    dataset = load(pd.concat([once, once[:3]]).assign(sample=[f"s{i}" for i in range(103)]), **options)
    left = dataset.report.genes.query("status != 'used'")
    assert left[["gene", "detail"]].to_numpy().tolist() == [
        [f"s{100 + i}", f"a copy of s{i}"] for i in range(3)
    ]


@pytest.mark.parametrize(
    ("column", "spelling"),
    [("gene", "g{}"), ("patient", "P{}"), ("subject_id", "{}"), ("", "g{}"), ("", "7{:03}")],
)
@pytest.mark.parametrize("beside", [False, True])
def test_measurements_of_one_subject_count_once(column, spelling, beside):
    given = noise("numbers", 200).assign(**{"class": list("ab") * 100})
    given.insert(0, column, [spelling.format(i % 40) for i in range(200)])
    if beside:
        given["symbol"] = [f"s{i}" for i in range(200)]
    dataset = load(given)
    assert fates(dataset) == {"used": 40, "duplicate": 160}
    assert np.allclose(dataset.X.toarray(), given.filter(like="x")[:40])
    assert len(load(given, drop=["1"]).y) == 200


def test_a_name_in_two_classes_is_in_neither():
    given = noise("numbers", 40).assign(**{"class": list("ab") * 20})
    names = ["g0", "g0", "NA", "NA", *(f"g{i}" for i in range(4, 40))]
    assert fates(load(given.assign(gene=names))) == {"used": 38, "conflicting": 2}
    with pytest.raises(InputError, match=r"share a name in patient.*leave out that column"):
        load(given.assign(patient=[f"P{i // 2}" for i in range(40)]))


def test_row_numbers_that_start_again_name_no_subject():
    dataset = load(pd.concat([noise("numbers"), noise("numbers", seed=1)]).to_csv())
    assert dataset.X.shape == (200, 10)


@pytest.mark.parametrize("named", [False, True])
def test_genes_with_the_same_annotations_are_no_repeats(named):
    once = noise("GO")
    given = pd.concat([once, once if named else once[:30]])
    if named:
        given["gene"] = [f"g{i}" for i in range(len(given))]
    assert fates(load(given)) == {"used": len(given)}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", ["flags", "related flags", "one-hot", "age", "rounded"])
def test_rows_that_agree_by_chance_are_no_repeats(kind, seed):
    rng = np.random.default_rng(seed)
    group = rng.integers(2, size=(400, 1))
    given = pd.DataFrame(
        {
            "flags": rng.integers(2, size=(400, 10)),
            "related flags": group ^ (rng.random((400, 16)) < 0.1),
            "one-hot": np.hstack([np.eye(4)[rng.integers(4, size=400)] for _ in range(3)]),
            "age": rng.integers(20, 90, size=(400, 1)),
            "rounded": np.hstack([group, rng.normal(22, 2, (400, 1)).round(1)]),
        }[kind]
    ).add_prefix("x")
    given["class"] = np.where(given["x0"] > given["x0"].mean(), "a", "b")
    assert given.duplicated().sum() > 20
    assert fates(load(given)) == {"used": 400}


@pytest.mark.parametrize(
    ("cells", "categories"),
    [
        (["AA", "Aa", "aa"], ["AA", "Aa", "aa"]),
        (["AA", "aa"], ["AA", "aa"]),
        (["A", "a"], ["A", "a"]),
        (["AaBb", "aabb", "AAbb"], ["AAbb", "AaBb", "aabb"]),
        (["Sod1/Sod1", "Sod1/sod1", "sod1/sod1"], ["Sod1/Sod1", "Sod1/sod1", "sod1/sod1"]),
        (["Aa", "aa", "other", "Other"], ["Aa", "aa", "other"]),
        (["Case", "Case", "case", "Control"], ["Case", "Control"]),
        (["AA", "AA", "aa", "AG"], ["AA", "AG"]),
        (["M", "M", "m", "F"], ["F", "M"]),
    ],
)
def test_case_is_kept_only_where_it_is_meant(cells, categories):
    given = table(x=list(range(24)), kind=cells)
    assert sorted(set(load(given, outcome="kind", min_class_size=2).y)) == categories
    features = frame(load(given)).filter(like="kind").columns.str.removeprefix("kind: ").tolist()
    assert features == (categories if len(categories) > 2 else categories[1:])


def test_many_numbered_clusters_are_no_amounts():
    given = noise("numbers", 120).drop(columns="class")
    assert set(load(given.assign(cluster=np.arange(120) % 12)).y) == set(map(str, range(12)))
    with pytest.raises(InputError, match="12 numbered classes, or amounts"):
        load(given.assign(y=np.arange(120) % 12))


def test_the_shared_genotypes(shared):
    dataset = load_dataset(matrix=shared.parent / "cases/genotypes.csv")
    counts = frame(dataset).filter(like="genotype").sum().to_dict()
    assert counts == {"genotype: AA": 50, "genotype: Aa": 50, "genotype: aa": 50}


@pytest.mark.parametrize("seed", range(5))
def test_every_row_is_used_or_left_out(seed):
    rng = np.random.default_rng(seed)
    given = noise("numbers", seed=seed).assign(gene=[f"g{i}" for i in rng.integers(300, size=100)])
    given.loc[rng.choice(100, 5), "class"] = rng.choice(["", "7"], 5)
    given.loc[rng.choice(100, 5), "x0"] = np.nan
    matrix = open_matrix(InputFile("m", given.to_csv(index=False).encode()))
    dataset = matrix_dataset(
        replace(matrix, left_out=(LeftOut("Title", "no identifier"),)), missing="drop-rows"
    )
    found = fates(dataset)
    assert (sum(found.values()), found["used"], found["no identifier"]) == (101, len(dataset.y), 1)


def test_the_methods_hold_every_choice():
    given = noise("scores").assign(
        days=np.arange(100) + 0.5, state=["gone", "here"] * 50, site=list("uuuv") * 25
    )
    given.loc[0, "x19"] = np.nan
    dropped = [f"x{i}" for i in range(14)]
    options = {"outcome": "days", "event": "state=gone", "where": ["site=u"], "missing": "drop-rows"}
    methods = " ".join(load(given, drop=dropped, **options).methods)
    for choice in ("column days", "state was gone", "site = u", ", ".join(dropped), "1 with a missing cell"):
        assert choice in methods
    assert "column class, read as classes (0, 1). " in " ".join(load(given, outcome="class").methods)
    assert "median" in " ".join(load(given, outcome="class").methods)
