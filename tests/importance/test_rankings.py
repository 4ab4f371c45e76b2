import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse, stats
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier

from goforest import ForestClassifier, compact_fv, ipm, rankings
from goforest.forest._kernels.bits import pack_rows
from goforest.forest.matrix import pack
from goforest.forest.trees import Trees
from goforest.importance.compact_fv import compact_columns, precision_intervals
from goforest.importance.tally import tally_trees
from tests.support.literal import algorithm_1, intervention, nested_trees, random_data

FORESTS = [
    lambda seed: ForestClassifier(6, random_state=seed),
    lambda seed: ForestClassifier(4, undersample=False, criterion="gini", max_features=5, random_state=seed),
    lambda seed: ForestClassifier(
        30, max_depth=2, min_samples_leaf=20, random_state=seed
    ),  # some are root only
    lambda seed: RandomForestClassifier(4, random_state=seed),
    lambda seed: RandomForestClassifier(4, max_leaf_nodes=12, max_samples=0.5, random_state=seed),
    lambda seed: ExtraTreesClassifier(3, bootstrap=True, random_state=seed),
]


def test_the_papers_worked_example():
    organelle, exocytosis, _projection, _chemical = range(4)
    leaves = [  # a gene's terms, and the out-of-bag genes of classes N, O and U, as in the paper's Figure 1
        ([1, 1, 1, 0], [35, 0, 1]),
        ([1, 1, 0, 1], [2, 9, 0]),
        ([1, 1, 0, 0], [145, 2, 3]),
        ([1, 0, 0, 0], [40, 4, 4]),
        ([0, 1, 0, 0], [7, 0, 3]),
        ([0, 0, 0, 0], [50, 5, 5]),
    ]
    X = np.array([terms for terms, counts in leaves for _ in range(sum(counts))])
    y = np.concatenate([np.repeat(range(3), counts) for _, counts in leaves])
    tree = Trees(
        start=np.array([0, 5]),
        feature=np.int32([organelle, exocytosis, _projection, _chemical, exocytosis]),
        threshold=np.full(5, 0.5, np.float32),
        yes_leaves=np.int32([4, 3, 1, 1, 1]),
        value=np.eye(3, dtype=np.float32)[[0, 1, 0, 0, 0, 0]],
        oob=pack_rows(np.ones((1, len(y)), bool)),
    )
    matrix = pack(X)
    result = compact_columns(tally_trees(tree, matrix, y).covered, matrix, y, 1)
    assert (result["hits"][0, exocytosis], result["coverage"][0, exocytosis]) == (187, 196)
    assert round(result["precision"][0, exocytosis], 4) == 0.9541


@pytest.mark.parametrize("make_forest", FORESTS)
@given(seed=st.integers(0, 2**31), n_rows=st.integers(60, 140), n_classes=st.integers(2, 4))
def test_both_measures_equal_their_literal_definitions(make_forest, seed, n_rows, n_classes):
    X, y = random_data(seed, n_rows, n_terms=9, n_classes=n_classes)
    forest = make_forest(seed).fit(X, y)
    trees = nested_trees(forest, n_rows)
    table = rankings(forest, X, y)

    hits, coverage, rows = algorithm_1(trees, X, y)
    m = 5 * len(trees) / 300
    for row in table[table.feature < 9].to_dict("records"):
        key, prior = (row["feature"], row["class"]), np.mean(y == row["class"])
        assert (row["hits"], row["coverage"], row["genes"]) == (hits[key], coverage[key], len(rows[key]))
        expected = [np.nan] * 3
        if coverage[key]:
            precision = hits[key] / coverage[key]
            expected = [precision, precision / prior, (hits[key] + m * prior) / (coverage[key] + m)]
        np.testing.assert_allclose([row["precision"], row["lift"], row["score"]], expected)

    np.testing.assert_allclose(table.ipm, intervention(trees, X, y).ravel(), atol=1e-12)
    annotated = table.ipm_annotated.to_numpy().reshape(n_classes, -1)
    np.testing.assert_allclose(annotated[:, :9], intervention(trees, X, y, [True])[:, :9], atol=1e-12)


def test_a_numeric_feature_has_an_ipm_and_nothing_else():
    X, y = random_data(0)
    table = rankings(ForestClassifier(50, random_state=0).fit(X, y), X, y)
    numeric = table[table.feature == X.shape[1] - 1]
    assert (numeric.ipm > 0).all()
    assert numeric[["hits", "coverage", "precision", "score", "genes", "rank"]].isna().all(axis=None)


def test_ranks_follow_their_measure_then_coverage():
    X, y = random_data(1, n_terms=60)
    table = rankings(ForestClassifier(5, random_state=0).fit(X, y), X, y)
    for rank, keys in {
        "rank": ["score", "coverage"],
        "precision_rank": ["precision", "coverage"],
        "ipm_rank": ["ipm"],
    }.items():
        for _, rows in table.dropna(subset=keys).groupby("class"):
            assert list(rows.sort_values(keys, ascending=False, kind="stable")[rank]) == list(
                range(1, len(rows) + 1)
            )


def test_arrays_sparse_matrices_and_frames_agree():
    X, codes = random_data(2)
    y = np.array(["up", "down", "same"])[codes]
    frame = pd.DataFrame(X).add_prefix("f")
    tables = [
        rankings(ForestClassifier(30, random_state=0).fit(x, y), x, y)
        for x in (X, sparse.csc_matrix(X), frame)
    ]
    pd.testing.assert_frame_equal(tables[0], tables[1], check_exact=True)
    pd.testing.assert_frame_equal(tables[0].drop(columns="feature"), tables[2].drop(columns="feature"))
    assert list(tables[2].feature[:2]) == ["f0", "f1"]
    assert list(tables[2]["class"].unique()) == ["down", "same", "up"]


def test_threads_do_not_change_a_single_bit():
    X, y = random_data(3, n_rows=400, n_terms=80)
    forests = [ForestClassifier(260, random_state=7, oob_score=True, n_jobs=n).fit(X, y) for n in (1, 2)]
    pd.testing.assert_frame_equal(*(rankings(forest, X, y) for forest in forests), check_exact=True)
    np.testing.assert_array_equal(*(forest.oob_decision_function_ for forest in forests))


def test_a_planted_term_wins():
    random = np.random.default_rng(0)
    X = random.random((2000, 200)) < 0.04
    y = random.random(2000) < np.where(X[:, 17], 0.6, 0.05)
    forest = ForestClassifier(600, random_state=0).fit(X, y)
    for table, measure in ((compact_fv(forest, X, y), "score"), (ipm(forest, X, y), "ipm")):
        assert table[table["class"]].nlargest(1, measure).feature.item() == 17


def test_other_data_than_the_training_data_is_refused():
    X, y = random_data(4)
    forest = ForestClassifier(5).fit(X, y)
    with pytest.raises(ValueError, match="same rows"):
        compact_fv(forest, X[::-1], y[::-1])
    with pytest.raises(ValueError, match="fitted on 120"):
        ipm(RandomForestClassifier(2).fit(X, y), X[:100], y[:100])
    with pytest.raises(ValueError, match="bootstrap=True"):
        ipm(RandomForestClassifier(2, bootstrap=False).fit(X, y), X, y)


@pytest.mark.parametrize(("n_hits", "n_misses"), [(2, 0), (3, 9), (40, 160)])
def test_genes_of_equal_weight_get_jeffreys_interval_however_many_trees_count_them(n_hits, n_misses):
    is_hit = np.arange(n_hits + n_misses) < n_hits
    by_gene = sparse.csr_array(np.outer([1, 1000, 0], np.ones(len(is_hit), np.uint32)))
    once, often, never = precision_intervals(by_gene, is_hit).T
    levels = stats.beta(n_hits + 0.5, n_misses + 0.5).cdf(once)
    np.testing.assert_allclose(levels, [0.025, 0.975], atol=0.02)
    np.testing.assert_allclose(once, often, rtol=1e-4)
    assert np.isnan(never).all()


@pytest.mark.parametrize(("n_hits", "n_misses"), [(4, 900), (150, 150), (900, 60)])
def test_intervals_over_many_unequal_genes_agree_with_a_long_bayesian_bootstrap(n_hits, n_misses):
    random, is_hit = np.random.default_rng(0), np.arange(n_hits + n_misses) < n_hits
    times = np.ceil(random.lognormal(3, 0.8, len(is_hit)))
    weighted = random.standard_exponential((4000, len(is_hit))) * times
    hits, misses = (
        weighted[:, side].sum(axis=1) + times.mean() * random.standard_gamma(0.5, 4000)
        for side in (is_hit, ~is_hit)
    )
    ends = precision_intervals(sparse.csr_array(times[None]), is_hit).ravel()
    np.testing.assert_allclose(
        [(hits / (hits + misses) < end).mean() for end in ends], [0.025, 0.975], atol=0.02
    )


@pytest.mark.parametrize("n_features", [2, 3, 9, 15])
def test_by_default_ipm_finds_the_signal_in_a_small_table(n_features):
    random = np.random.default_rng(0)
    X = random.normal(size=(400, n_features))
    y = X[:, 1] + 0.5 * random.normal(size=400) > 0
    shares = ipm(ForestClassifier(200, random_state=0).fit(X, y), X, y).groupby("feature").ipm.mean()
    assert shares[1] > 1.3 * shares.drop(1).max()


@pytest.mark.parametrize("options", [{}, {"max_depth": 1}, {"class_weight": "balanced"}])
def test_a_scikit_learn_forest_is_refused_with_its_rows_in_another_order(options):
    random = np.random.default_rng(0)
    X, y = random.integers(0, 2, (200, 30)), random.integers(0, 2, 200)
    forest, order = RandomForestClassifier(20, random_state=0, **options).fit(X, y), random.permutation(200)
    assert compact_fv(forest, X, y)["coverage"].sum() > 0
    for other_X, other_y in ((X[order], y[order]), (X[order], y), (X, y[order])):
        with pytest.raises(ValueError, match="same order"):
            compact_fv(forest, other_X, other_y)


def test_a_scikit_learn_forest_with_weighted_rows_is_accepted():
    random = np.random.default_rng(0)
    X, y = random.integers(0, 2, (200, 30)), random.integers(0, 2, 200)
    forest = RandomForestClassifier(20, random_state=0).fit(X, y, sample_weight=random.integers(0, 4, 200))
    assert compact_fv(forest, X, y)["coverage"].sum() > 0


def test_small_bags_still_tell_the_number_of_training_rows():
    X, y = random_data(4)
    for seed in range(5):
        assert len(ipm(RandomForestClassifier(2, max_samples=5, random_state=seed).fit(X, y), X, y))
    forest = RandomForestClassifier(30, max_samples=0.5, random_state=0).fit(X[:100], y[:100])
    for n_rows in (99, 110):
        with pytest.raises(ValueError, match="fitted on 100"):
            ipm(forest, X[:n_rows], y[:n_rows])
