"""Each importance measure against an independent reference."""

import io
import re
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as some
from scipy import sparse, stats
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import balanced_accuracy_score

import goforest
from goforest import ForestClassifier
from goforest.enrichment.fdr import benjamini_hochberg
from goforest.enrichment.fisher import fisher_columns
from goforest.explain.fitted import with_training_data
from goforest.figures.agreement import agreement_figure
from goforest.forest.criteria.impurity import grow_class_trees
from goforest.forest.matrix import pack
from goforest.forest.settings import ForestSettings
from goforest.importance.agreement import agreement
from goforest.importance.gini import gini_decrease
from goforest.importance.minimal_depth import chance_depth, depth_threshold
from goforest.importance.permutation import class_rises
from goforest.importance.registry import MEASURES
from goforest.importance.varselrf import set_sizes
from goforest.result import Result, silent
from tests.support.literal import nested_trees, random_data, rules_of

FUNCTIONS = [
    "gini_importance",
    "permutation_importance",
    "conditional_importance",
    "minimal_depth",
    "varselrf",
    "fisher_enrichment",
]
R_CODE = """
d <- read.csv(file("stdin"))
for (kind in c("impurity", "permutation")) for (seed in 1:20) {
  f <- ranger::ranger(x = d[-1], y = factor(d$y), num.trees = 100, importance = kind, seed = 1000 * seed + 1,
                      num.threads = 1)
  cat(f$variable.importance, "\\n")
}
"""


def planted(seed=0, n_rows=1500, n_terms=20):
    """A rare class that terms 0, 1 and 2 each point to."""
    random = np.random.default_rng(seed)
    y = random.random(n_rows) < 0.08
    X = random.random((n_rows, n_terms)) < 0.15
    X[y, :3] = random.random((y.sum(), 3)) < 0.7
    return X.astype(np.float32), y.astype(int)


@given(some.integers(0, 999))
def test_gini_equals_scikit_learns_before_it_normalises(seed):
    X, y = random_data(seed)
    forest = RandomForestClassifier(30, random_state=seed).fit(X, y)
    theirs = [len(y) * tree.tree_.compute_feature_importances(normalize=False) for tree in forest.estimators_]
    np.testing.assert_allclose(
        goforest.gini_importance(forest, X, y)["value"], np.mean(theirs, axis=0), atol=1e-9
    )


def test_gini_and_permutation_agree_with_ranger_within_seed_noise():
    if not shutil.which("Rscript") or subprocess.run(["Rscript", "-e", "library(ranger)"]).returncode:
        pytest.skip("R with ranger is not installed")
    X, y = random_data(1, n_rows=300, n_terms=14, n_numeric=2)
    table = pd.DataFrame(np.column_stack([y, X])).rename(columns={0: "y"}).to_csv(index=False)
    output = subprocess.check_output(["Rscript", "-e", R_CODE.replace("\n", " \n")], input=table, text=True)
    matrix, ours = pack(X), []
    for seed in range(20):
        like_ranger = ForestSettings(100, "sqrt", False, "gini", seed=seed, keep_drawing=False)
        trees = grow_class_trees(matrix, y, like_ranger)
        ours.append([gini_decrease(trees, X.shape[1]), class_rises(trees, matrix, y, seed=seed)[:, -1]])
    theirs = np.loadtxt(io.StringIO(output)).reshape(2, 20, -1).swapaxes(0, 1)
    distance = np.abs(stats.ttest_ind(ours, theirs).statistic)
    print("largest distance from ranger in standard errors:", distance.max(axis=1))
    assert distance.max() < 4


@given(some.integers(0, 999), some.sampled_from([ForestClassifier, RandomForestClassifier]))
def test_minimal_depth_equals_a_literal_version(seed, kind):
    X, y = random_data(seed, n_rows=[9, 80][seed % 2], n_terms=25)
    forest, depths = kind(30, random_state=seed).fit(X, y), []
    for root, _ in nested_trees(forest, len(y)):
        paths = [[feature for feature, *_ in conditions] for conditions, _ in rules_of(root)]
        if deepest := max(map(len, paths)):
            depths.append([min([deepest] + [p.index(f) for p in paths if f in p]) for f in range(X.shape[1])])
    table = goforest.minimal_depth(forest, X, y)
    np.testing.assert_allclose(table["value"], np.mean(depths, axis=0))
    used = {f for root, _ in nested_trees(forest, len(y)) for path, _ in rules_of(root) for f, *_ in path}
    shallow = table["feature"][table["value"] <= table.attrs["threshold"]]
    assert set(table["feature"][table["selected"]]) == set(shallow) & used
    assert table.loc[table["rank"].idxmin(), "value"] == table["value"].min()


def test_minimal_depth_selects_the_planted_terms_and_not_all_others():
    X, y = planted()
    selected = goforest.minimal_depth(ForestClassifier(100, random_state=0).fit(X, y), X, y)["selected"]
    assert selected[:3].all()
    assert not selected.all()


def test_the_depth_threshold():
    assert chance_depth(np.array([1, 2, 4]), 10) == pytest.approx(0.171 + 2 * 0.250703 + 3 * 0.478297)
    random = np.random.default_rng(0)
    chosen = random.integers(10, size=(100_000, 7)) == 0
    simulated = np.where(chosen.any(axis=1), np.array([0, 1, 1, 2, 2, 2, 2])[chosen.argmax(axis=1)], 3)
    assert depth_threshold([np.array([1, 2, 4])], 10) == pytest.approx(simulated.mean(), abs=0.01)
    # Mean depth 3.67, so the average tree has three levels; the trees' own means lie over 0.5 above its mean.
    levels = [np.ones(9), np.ones(1), np.ones(0)]
    assert depth_threshold(levels, 10**9) == pytest.approx(11 / 3 - 0.5)


@given(some.integers(0, 999))
def test_fisher_equals_scipys(seed):
    X, y = random_data(seed)
    X[:, 0] = 0
    found = fisher_columns(pack(X), y)
    assert np.isnan(found["p"][:, [0, -1]]).all()
    for c in range(3):
        tested = [j for j in range(X.shape[1] - 1) if X[:, j].any()]
        tables = [
            [[np.sum((X[:, j] == a) & ((y == c) == b)) for b in (1, 0)] for a in (1, 0)] for j in tested
        ]
        p = [stats.fisher_exact(table, alternative="greater").pvalue for table in tables]
        np.testing.assert_allclose(found["p"][c, tested], p)
        np.testing.assert_allclose(found["fdr"][c, tested], stats.false_discovery_control(p))


def test_fisher_orders_terms_whose_p_is_too_small_for_a_float():
    y = np.arange(6000) < 3000
    X = np.column_stack([np.arange(6000) < 2500, y])
    table = goforest.fisher_enrichment(ForestClassifier(1).fit(X, y), X, y).query("`class`")
    assert table["p"].tolist() == [0, 0]
    assert table["rank"].tolist() == [2, 1]
    assert table["value"].iloc[1] == pytest.approx(np.log10(np.arange(3001, 6001) / np.arange(1, 3001)).sum())


def test_untested_values_do_not_count_in_the_fdr():
    adjusted = benjamini_hochberg(np.array([[0.01, np.nan, 0.04], [np.nan] * 3]))
    np.testing.assert_allclose(adjusted, [[0.02, np.nan, 0.04], [np.nan] * 3])


def test_varselrf_drops_a_fifth_at_a_time():
    assert set_sizes(20) == [20, 16, 13, 10, 8, 6, 5, 4, 3, 2]
    assert set_sizes(1) == [1]


@pytest.mark.parametrize("undersample", [True, False])
def test_varselrf_finds_the_planted_terms_of_a_rare_class(undersample):
    X, y = planted()
    X = np.column_stack([X, np.random.default_rng(0).integers(3, size=len(y))])
    forest = ForestClassifier(1, undersample=undersample).fit(X, y)
    found = goforest.varselrf(forest, X, y, first_trees=400, later_trees=300)
    selected, path = found["selected"], pd.DataFrame(found.attrs["path"])
    assert selected[:3].all()
    assert selected.sum() <= 6  # the error is optimistic, so a few terms that fit by luck may stay
    best = path.loc[path["error"].idxmin()]
    good = path[path["error"] <= best["error"] + best["standard_error"]]
    assert good["features"].min() == path["features"][path["chosen"]].item() == selected.sum()


def test_varselrfs_errors_equal_those_of_scikit_learns_forests():
    X, y = planted(n_terms=8)
    forest = ForestClassifier(1, undersample=False, criterion="gini").fit(X, y)
    found = goforest.varselrf(forest, X, y, first_trees=200, later_trees=200)
    order = np.argsort(-found["importance"].to_numpy())
    for size, error in pd.DataFrame(found.attrs["path"])[["features", "error"]].itertuples(index=False):
        theirs = RandomForestClassifier(100, oob_score=True, random_state=0).fit(X[:, order[:size]], y)
        predicted = (theirs.oob_decision_function_ / np.bincount(y)).argmax(axis=1)
        assert error == pytest.approx(1 - balanced_accuracy_score(y, predicted), abs=0.02)


@pytest.mark.parametrize("name", FUNCTIONS)
@pytest.mark.parametrize("kind", [ForestClassifier, RandomForestClassifier])
def test_each_function_names_the_planted_terms(name, kind):
    X, y = planted(n_rows=600, n_terms=8)
    X, y = pd.DataFrame(X, columns=list("abcdefgh")).assign(never=0), np.where(y, "rare", "common")
    options = {"first_trees": 100, "later_trees": 50} if name == "varselrf" else {}
    table = getattr(goforest, name)(kind(100, max_features=3, random_state=0).fit(X, y), X, y, **options)
    table = table[table["class"] == "rare"] if "class" in table else table
    assert set(table.nsmallest(3, "rank")["feature"]) == {"a", "b", "c"}
    assert name == "varselrf" or pd.isna(table.set_index("feature").loc["never", "rank"])


@pytest.mark.parametrize("key", MEASURES)
def test_each_measure_reports_and_can_be_stopped(key):
    X, y = planted(n_rows=100, n_terms=4)
    fitted = with_training_data(ForestClassifier(30).fit(sparse.csr_array(X), y), X, y)

    def stop(*_):
        raise InterruptedError

    with pytest.raises(InterruptedError):
        MEASURES[key].compute(fitted, ForestSettings(), stop)
    values = MEASURES[key].compute(fitted, ForestSettings(), silent).tables["values"]
    assert list(values)[:4] == ["class", "feature", "value", "rank"]
    assert set(values["class"]) == ({0, 1} if MEASURES[key].per_class else {""})


def test_descriptions_are_read_without_loading_the_engine():
    script = (
        "import sys; from goforest.importance.registry import MEASURES;"
        "print(*(measure.help for measure in MEASURES.values()), sep='\\n');"
        "assert not {'numba', 'numpy', 'pandas'} & set(sys.modules)"
    )
    texts = subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()
    assert len(set(texts)) == len(MEASURES)
    assert texts[0].startswith("How much asking about a feature")
    for text in [*texts, *(measure.methods for measure in MEASURES.values())]:
        assert not re.search(r"\b(gene|term)s?\b", text)


def test_agreement_counts_shared_terms_and_knows_that_small_depth_is_good():
    order = np.arange(1, 9)
    own = {
        "class": "a",
        "feature": order - 1,
        "rank": order,
        "score": -order,
        "ipm_rank": 9 - order,
        "ipm": order,
    }
    depths = np.array([1, 2, 3, 5, 4, 6, 7, 8])
    depth = pd.DataFrame({"class": "", "feature": order - 1, "value": depths, "rank": depths})
    found = agreement(pd.DataFrame(own), {"depth": Result({}, {"values": depth})}, "a")
    assert found.top == 4
    assert found.shared.loc["COMPACT+FV"].tolist() == [4, 0, 3]
    expected = [1, -1, stats.spearmanr(order, depths).statistic]
    np.testing.assert_allclose(found.correlation.loc["COMPACT+FV"], expected)
    assert [list(row) for row in agreement_figure(found).data[0].text] == [["0", ""], ["3", "1"]]
