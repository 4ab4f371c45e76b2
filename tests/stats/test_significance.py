"""The tests of Nembrini 2019 through the library and the command line."""

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy import sparse

import goforest
from goforest.analysis import load_analysis
from goforest.cli import main
from goforest.data import load_dataset
from goforest.errors import InputError
from goforest.figures.significance import significance_section
from goforest.forest._kernels.concordance import concordance
from goforest.forest.growing import grow_trees
from goforest.forest.matrix import pack
from goforest.forest.outcomes import split_rule_for, survival_times
from goforest.forest.settings import ForestSettings
from goforest.importance._kernels.outcome_errors import error_maker
from goforest.importance.permutation import permutation_rises
from goforest.stats.methods import METHODS, Options
from goforest.stats.methods.xforest import pools_of
from goforest.stats.significance import default_for, default_method, plan_test, read_test, run_test
from goforest.stats.statistics import ranger_settings, too_rare
from goforest.stats.subject import Features, in_classes, make_sample
from tests.support.literal import nested_trees, rule_for
from tests.support.outcomes import go_dataset, planted, write_table

NEMBRINI = [name for name, method in METHODS.items() if not method.per_class]


@pytest.mark.parametrize("kind", ["classes", "numbers", "survival"])
@pytest.mark.parametrize("method", NEMBRINI)
def test_every_method_puts_the_planted_features_first(method, kind):
    X, y = planted(kind, n_features=40 if method == "janitza" else 6)
    table = goforest.significance(
        X, y, method, permutations=19, trees=300 if method in ("xforest", "janitza") else 40, random_state=0
    )
    best = table.nsmallest(2, "p")
    assert table["p"].between(0, 1, inclusive="right").all()
    assert (table["fdr"] >= table["p"]).all()
    assert set(best["feature"]) == {"x0", "x1"}
    assert best["p"].max() <= 0.1


@pytest.mark.parametrize("method", ["xforest", "hapfelmeier-ulm", "outcome-air"])
def test_results_depend_on_the_seed_and_not_on_threads(method):
    X, y = planted("numbers")
    one, two, other = (
        goforest.significance(X, y, method, permutations=9, trees=60, random_state=seed, n_jobs=jobs)
        for seed, jobs in ((1, 1), (1, 2), (2, 1))
    )
    pd.testing.assert_frame_equal(one, two, check_exact=True)
    assert not one["statistic"].equals(other["statistic"])


def test_stopping_early_changes_no_small_p_value():
    X, y = planted("numbers")
    full, early = (
        goforest.significance(
            X, y, "hapfelmeier-ulm", permutations=39, trees=20, random_state=0, stop_early=stop
        )["p"]
        for stop in (False, True)
    )
    assert list(early[full <= 0.1]) == list(full[full <= 0.1]) != []
    assert early[full > 0.1].min() > 0.1
    assert not early.equals(full)


def test_tdni_favours_many_values_and_air_does_not():
    def noise(seed):
        random = np.random.default_rng(seed)
        return np.column_stack([random.integers(2, size=200), random.normal(size=200)]), random.integers(
            2, size=200
        )

    tdni, air = (
        np.array(
            [
                goforest.variable_importance(*noise(s), measure, criterion="gini", trees=25, random_state=s)
                for s in range(80)
            ]
        )
        for measure in ("tdni", "air")
    )
    assert tdni[:, 1].mean() > 10 * tdni[:, 0].mean()
    assert np.all(np.abs(air.mean(axis=0)) < 3 * air.std(axis=0) / np.sqrt(80))


@pytest.mark.parametrize(("kind", "criterion"), [("numbers", "variance"), ("survival", "logrank")])
def test_permutation_importance_is_the_literal_mean_rise_in_error(kind, criterion):
    X, y = planted(kind, n_rows=40, n_features=3)
    X, y = X.to_numpy(np.float32), survival_times(y["time"].round(1), y["event"]) if kind == "survival" else y
    matrix, settings = pack(X), ranger_settings(criterion, y, 3, trees=2)
    trees, random = (
        grow_trees(matrix, split_rule_for(matrix, y, settings), settings),
        np.random.default_rng(0),
    )

    def error(root, rows, table):
        predicted = np.array([rule_for(root, row)[1][0] for row in table])
        return (
            1 - concordance(y[rows], predicted) if kind == "survival" else np.mean((predicted - y[rows]) ** 2)
        )

    def rise(root, rows, feature):
        shuffled = X[rows]
        shuffled[:, feature] = random.permutation(shuffled[:, feature])
        return error(root, rows, shuffled) - error(root, rows, X[rows])

    nested = nested_trees(trees, 40)
    literal = np.array([[np.mean([rise(*tree, j) for tree in nested]) for j in range(3)] for _ in range(150)])
    ours = np.array(
        [permutation_rises(trees, matrix, error_maker(y), seed=seed)[:, 0] for seed in range(1000)]
    )
    assert np.all(
        np.abs(ours.mean(axis=0) - literal.mean(axis=0)) <= 4 * literal.std(axis=0) / np.sqrt(130) + 1e-9
    )
    assert ours.mean(axis=0).max() > 0.05


def test_air_leaves_maxstat_where_a_feature_is_too_rare_for_it():
    rows = np.arange(100)
    X = np.column_stack(
        [rows < 9, rows < 10, rows > 8, 0 * rows, 5 * (rows < 9), 5 * (rows < 10), rows, 0 * rows + 2]
    )
    assert list(too_rare(pack(X))) == [True, False, True, False, True, False, False, False]
    y = (rows < 9) + np.random.default_rng(0).normal(0, 0.1, 100)
    assert goforest.variable_importance(X[:, [0, 3]], y, random_state=0)[0] > 1
    assert goforest.variable_importance(X[:, [0, 3]], y, criterion="maxstat", random_state=0)[0] < 1


@pytest.mark.parametrize("method", ["adjusted", "decoy"])
@pytest.mark.parametrize(("kind", "classes"), [("classes", {"up", "rest"}), ("numbers", {"low", "high"})])
def test_go_data_get_a_test_of_each_class_whatever_the_outcome(tmp_path, kind, classes, method):
    dataset = go_dataset(tmp_path, kind)
    assert default_method(dataset) == "adjusted"
    result = run_test(method, dataset, ForestSettings(trees=100))
    table = result.tables["significance"]
    assert set(table["class"]) == classes
    assert list(table[table["class"].isin(["up", "high"]) & (table["fdr"] <= 0.05)]["feature"]) == [0]
    assert (
        sum(
            "<table>" in part
            for part in significance_section(read_test(result), dataset)
            if isinstance(part, str)
        )
        == 2
    )


def test_a_table_with_a_column_called_total_is_still_a_table(tmp_path):
    X, y = planted("numbers")
    X.rename(columns={"x2": "total"}).assign(y=y).to_csv(tmp_path / "table.csv", index=False)
    assert default_method(load_dataset(matrix=tmp_path / "table.csv", outcome="y")) == "xforest"


@pytest.mark.parametrize(
    ("y", "sizes"),
    [
        (np.arange(100.0), {"low": 27, "middle": 46, "high": 27}),
        (np.arange(10_000.0), {"low": 1000, "middle": 8000, "high": 1000}),
        (np.repeat([0.0, 1, 2], [60, 1, 39]), {"low": 60, "high": 40}),
        (survival_times(np.arange(100), np.ones(100)), {"early": 27, "middle": 46, "late": 27}),
    ],
)
def test_the_ends_of_an_outcome(y, sizes):
    sample = in_classes(
        make_sample(Features(np.zeros((len(y), 1))), y, "survival" if y.dtype.names else "numbers")
    )
    assert dict(zip(sample.classes, np.bincount(sample.y), strict=True)) == sizes
    assert sample.classes[sample.y[0]] == next(iter(sizes))


def test_what_cannot_finish_is_refused_and_the_default_can():
    X = sparse.random_array((5000, 4000), density=0.01, rng=0) > 0
    genes = make_sample(Features(X), np.arange(5000) % 2, "classes", X.sum(axis=1))
    for method, reason in (("xforest", "cells"), ("hapfelmeier-ulm", "of processor time")):
        with pytest.raises(InputError, match=f"{reason}.*Adjusted test suits") as refusal:
            plan_test(method, genes, ForestSettings(), Options())
        assert (refusal.value.options, refusal.value.example) == (("method",), "adjusted")


@pytest.mark.parametrize(
    ("shape", "decimals", "method"),
    [
        ((100, 30), 6, "xforest"),
        ((60, 5000), 6, "xforest"),
        ((60, 5000), 1, "janitza"),
        ((40_000, 20), 1, "outcome-air"),
    ],
)
def test_the_default_for_a_table_is_one_that_can_run(shape, decimals, method):
    random = np.random.default_rng(0)
    table = make_sample(
        Features(random.normal(size=shape).round(decimals)), random.normal(size=shape[0]), "numbers"
    )
    assert default_for(table) == plan_test(method, table, ForestSettings(), Options()).method.name


@pytest.mark.parametrize(("decimals", "copies"), [(6, 100), (1, 240)])
def test_by_default_xforest_can_pass_a_lone_feature(decimals, copies):
    X, y = planted("numbers", n_features=12)
    sample = make_sample(Features(X.to_numpy().round(decimals)), y, "numbers")
    usual, papers = (
        plan_test("xforest", sample, ForestSettings(), Options(own_copies=own)) for own in (False, True)
    )
    assert (usual.permutations, usual.fewest_discoveries) == (copies, 1)
    assert (papers.permutations, papers.fewest_discoveries) == (100, 3)


def test_copies_are_pooled_among_columns_with_the_same_ties():
    rows = np.arange(100)
    columns = [
        rows,
        -(rows**2),
        rows.clip(5),
        rows < 30,
        rows >= 70,
        rows < 31,
        rows % 3,
        9 * (rows % 3),
        rows.clip(50),
    ]
    pools = pools_of(pack(np.column_stack(columns))).tolist()
    assert [pools.index(pool) for pool in pools] == [0, 0, 0, 3, 3, 5, 6, 6, 8]


@pytest.mark.parametrize("kind", ["classes", "numbers", "survival"])
def test_the_command_writes_its_table_and_keeps_the_result(tmp_path, kind):
    data = write_table(tmp_path, kind)
    run = CliRunner().invoke(main, ["test", *data, "--out", str(tmp_path), "--trees", "1500"])
    assert run.exit_code == 0, run.output
    table = pd.read_csv(tmp_path / "significance.tsv", sep="\t")
    assert list(table)[:5] == ["class", "term", "statistic", "p", "fdr"]
    assert table["class"].isna().all()
    assert set(table["term"][:2]) == {"x0", "x1"}
    assert table["fdr"][1] <= 0.05 < table["fdr"][3]
    analysis = load_analysis(tmp_path / "analysis.goforest")
    assert analysis.results["test-xforest"].meta["settings"]["trees"] == 1500
    assert analysis.settings == ForestSettings(until_settled=True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--criterion", "gini"], "variance or maxstat"),
        (["--permutations", "0"], "from 2 to"),
        (["--method", "pimp", "--mtry", "7"], "only 6 features"),
        (["--method", "hapfelmeier-ulm", "--permutations", "99999", "--trees", "9999"], "--method xforest"),
    ],
)
def test_the_command_refuses_in_one_line(tmp_path, arguments, message):
    run = CliRunner().invoke(
        main, ["test", *write_table(tmp_path, "numbers"), "--out", str(tmp_path / "out"), *arguments]
    )
    assert (run.exit_code, run.stderr.count("\n")) == (2, 1)
    assert message in run.stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("y", "message"),
    [
        (np.ones(4), "same outcome"),
        (np.array([1, 2, np.nan, 3]), "missing"),
        (pd.DataFrame({"time": [1, 2, 3, 4], "event": 0}), "censored"),
    ],
)
def test_an_outcome_with_nothing_to_test_is_refused(y, message):
    with pytest.raises(InputError, match=message):
        goforest.significance(np.eye(4), y)


def test_permutation_importance_ignores_the_outcomes_offset():
    X, y = planted("numbers")
    near, far = (
        goforest.variable_importance(X, y + offset, "permutation", trees=50, random_state=0)
        for offset in (0, 1e9)
    )
    assert list(far) == pytest.approx(list(near), abs=1e-4)
