import itertools
import json
from concurrent.futures import CancelledError

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse, stats

from goforest import InputError, decoy_significance
from goforest.enrichment.fisher import fisher_columns
from goforest.enrichment.strata import FEWEST_GENES, WIDTH, class_shares, shuffle_within, stratify
from goforest.figures.decoy import decoy_figure
from goforest.forest.criteria.impurity import grow_class_trees
from goforest.forest.matrix import pack
from goforest.forest.settings import ForestSettings
from goforest.importance.tally import tally_trees
from goforest.stats.decoy import decoy_test, like_sized_baseline, plan_decoy_test, pooled_p
from goforest.stats.decoy_forest import Design, precision_z, score_shuffle

SMALL = ForestSettings(trees=60)


def studied_genes(seed, n_genes=500, n_terms=120):
    """Terms, in pairs as alike as a parent and its child, on genes that differ widely in how well they are studied."""
    random = np.random.default_rng(seed)
    chance = np.outer(random.lognormal(0, 0.9, n_genes), random.uniform(0.02, 0.15, n_terms // 2))
    children = random.random(chance.shape) < chance
    X = np.hstack([children, children | (random.random(chance.shape) < chance / 4)])
    return X.astype(np.float32), random


def drawn_by_count(X, random):
    counts = X.sum(axis=1)
    return (random.random(len(X)) < 0.3 * counts / counts.mean()).astype(np.int64)


@pytest.fixture(scope="module")
def planted():
    """Feature 0 is a planted term, the last but one annotates no gene, and the last is the annotation count."""
    X, random = studied_genes(0)
    codes = drawn_by_count(X, random)
    X[:, 0] = random.random(len(X)) < 0.1
    codes[X[:, 0] == 1] = 1
    X = np.column_stack([X, np.zeros(len(X)), X.sum(axis=1)])
    return X, codes, decoy_test(pack(X), codes, ["rest", "hit"], SMALL, counts=X[:, -1], n_jobs=1)


def test_the_planted_term_is_found_for_its_class_alone(planted):
    table = planted[2].tables["significance"]
    assert table.loc[table["fdr"] <= 0.05, ["class", "feature"]].to_numpy().tolist() == [["hit", 0]]
    assert table["p"].min() == planted[2].meta["smallest_p"] == 1 / (1 + 40 * 121)


def test_every_term_has_a_p_and_no_other_feature(planted):
    table = planted[2].tables["significance"].set_index("feature")
    assert table.loc[121, ["statistic", "p", "fdr"]].isna().all(axis=None)
    assert table.loc[120, "p"].tolist() == [1, 1]
    for _, terms in table.drop(121).groupby("class"):
        assert len(terms) == 121 and terms["p"].gt(0).all()
        np.testing.assert_allclose(terms["fdr"], stats.false_discovery_control(terms["p"]))
    assert json.loads(json.dumps(planted[2].meta))["settings"]["trees"] == 60


def test_the_seed_decides_the_result_and_threads_do_not(planted):
    X, codes, serial = planted
    same, other = (
        decoy_test(pack(X), codes, ["rest", "hit"], ForestSettings(60, seed=seed), counts=X[:, -1], n_jobs=3)
        for seed in (0, 1)
    )
    for name, table in serial.tables.items():
        pd.testing.assert_frame_equal(table, same.tables[name], check_exact=True)
        assert not table.equals(other.tables[name])


def test_well_studied_genes_fool_fishers_test_but_not_this_one():
    ours, fishers, low_p = 0, 0, []
    for seed in range(12):
        X, random = studied_genes(seed)
        matrix, codes = pack(X), drawn_by_count(X, random)
        table = decoy_test(matrix, codes, [0, 1], SMALL, shuffles=20).tables["significance"]
        ours += table["fdr"].min() <= 0.05
        low_p.append(np.mean(table["p"] <= 0.05))
        fishers += np.sum(fisher_columns(matrix, codes)["fdr"] <= 0.05) > 50
    assert fishers == 12 and ours <= 1 and np.mean(low_p) <= 0.05


def test_a_count_that_is_given_is_allowed_for():
    random = np.random.default_rng(0)
    studied = random.random(400) < 0.5
    X = random.random((400, 80)) < 0.3
    X[:, 0] = random.random(400) < np.where(studied, 0.6, 0.05)
    y = random.random(400) < np.where(studied, 0.9, 0.1)
    without, with_counts = (
        decoy_significance(X, y, counts=counts, n_estimators=60, random_state=0).set_index(
            ["class", "feature"]
        )
        for counts in (None, 1 + 9 * studied)
    )
    assert without["fdr"][True, 0] <= 0.05 < with_counts["fdr"][True, 0]


def test_terms_that_cause_a_class_do_not_lend_the_others_to_its_opposite():
    X = np.random.default_rng(0).random((600, 12)) < np.r_[0.15, 0.15, np.linspace(0.1, 0.5, 10)]
    table = decoy_significance(X, X[:, :2].any(axis=1), n_estimators=60, random_state=0)
    assert table.loc[table["fdr"] <= 0.05, ["class", "feature"]].to_numpy().tolist() == [[True, 0], [True, 1]]


def test_under_the_null_a_real_term_and_its_decoy_are_alike():
    scores = []
    for seed in range(60):
        X, random = studied_genes(seed, 300, 40)
        codes, strata = drawn_by_count(X, random), stratify(X.sum(axis=1))
        design = Design(sparse.csr_array(X), codes, strata, class_shares(strata, codes, 2), SMALL)
        scores.append(score_shuffle(design, seed)[:, 1])
    for summary in (np.mean, np.std, np.max):
        real, decoy = summary(scores, axis=2).T
        assert stats.wilcoxon(real, decoy).pvalue > 0.01


def test_z_is_the_signed_root_of_the_g_statistic():
    X, random = studied_genes(1, 200, 60)
    matrix, codes, strata = pack(X), random.integers(0, 3, len(X)), stratify(X.sum(axis=1))
    covered = tally_trees(grow_class_trees(matrix, codes, ForestSettings(4)), matrix, codes).covered
    z = precision_z(covered, matrix, codes, class_shares(strata, codes, 3))
    assert 0 < np.sum(z == 0) < z.size / 2
    for c in range(3):
        share = pd.Series(codes == c).groupby(strata).transform("mean")
        for term, weights in enumerate(np.sqrt(matrix.by_term(covered[c]).toarray())):
            if not weights.any():
                assert z[c, term] == 0
                continue
            n = weights.sum() ** 2 / (weights**2).sum()
            seen, expected = (n * np.average(values, weights=weights) for values in (codes == c, share))
            g = stats.power_divergence(
                [seen, max(n - seen, 0)], [expected, n - expected], lambda_=0
            ).statistic
            assert z[c, term] == pytest.approx(np.sign(seen - expected) * np.sqrt(abs(g)), abs=1e-6)


def test_the_baseline_comes_from_like_sized_decoys():
    random = np.random.default_rng(0)
    sizes = random.integers(0, 60, 50)
    decoys = random.normal(sizes / 20 - 1, 0.5 + sizes / 40, (8, 50))
    alike = [decoys[:, (sizes >= size / 1.2) & (sizes <= size * 1.2)] for size in sizes]
    expected = [max(values.mean(), 0) for values in alike], [max(values.std(), 1) for values in alike]
    np.testing.assert_allclose(like_sized_baseline(decoys, sizes), expected)


def test_ties_count_against_a_term():
    null = np.array([[-1, 0, 1.0], [0.3, 2, -3]])
    assert pooled_p(np.array([5, 2, 0.1 + 0.2, 0, -1]), null).tolist() == [1 / 7, 2 / 7, 4 / 7, 1, 1]


@given(st.integers(0, 999), st.integers(1, 2000), st.sampled_from([0, 0.1, 1.5]))
def test_strata_are_narrow_and_shuffles_stay_inside_them(seed, n_genes, spread):
    random = np.random.default_rng(seed)
    counts = random.lognormal(3, spread, n_genes).round()
    strata = stratify(counts)
    groups = [np.sort(counts[strata == stratum]) for stratum in range(strata.max() + 1)]
    assert min(map(len, groups)) >= min(FEWEST_GENES, n_genes)
    for lower, group in itertools.pairwise(groups):
        assert lower[-1] < group[0]
        assert group[-1] <= WIDTH * group[0] + 1e-9 or np.sum(group > group[0]) < FEWEST_GENES
    finer = stratify(counts, random.integers(1, 9, n_genes))
    permutation = shuffle_within(finer, random)
    assert sorted(permutation) == list(range(n_genes))
    assert np.array_equal(finer[permutation], finer) and np.array_equal(strata[permutation], strata)
    assert n_genes < 100 or np.mean(permutation == np.arange(n_genes)) < 0.25


def test_the_plan_grows_fewer_trees_where_they_are_large():
    matrix, codes = pack(np.arange(20_000)[:, None] % 2), (np.arange(20_000) < 100).astype(np.int64)
    settings = [ForestSettings(), ForestSettings(trees=7), ForestSettings(undersample=False)]
    assert [plan_decoy_test(matrix, codes, each).trees_per_forest for each in settings] == [1500, 7, 20]
    assert plan_decoy_test(matrix, codes, ForestSettings(), 20) == (20, 1500, 30_000, 1 / 21)


def test_the_library_call_takes_any_matrix_and_keeps_names(planted):
    X, codes, result = planted
    frame = pd.DataFrame(X).add_prefix("GO:")
    options = {"counts": X[:, -1], "n_estimators": 60, "random_state": 0}
    named, plain = (decoy_significance(each, codes, **options) for each in (frame, sparse.csc_array(X)))
    assert named["feature"].tolist() == 2 * frame.columns.tolist()
    for table in (named, plain):
        np.testing.assert_array_equal(table["p"], result.tables["significance"]["p"])


@pytest.mark.parametrize("codes", [[0, 1] * 3, [0] * 5 + [1], [0, 2] * 3])
def test_tiny_data_and_classes_without_genes_give_nothing(codes):
    result = decoy_test(pack(np.eye(6)), np.array(codes), list("abc"), ForestSettings(1))
    assert result.tables["significance"]["fdr"].gt(0.05).all()
    assert not decoy_figure(*result.tables.values(), "c").layout.shapes


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"X": np.arange(12.0).reshape(6, 2)}, "needs columns of 0 and 1"),
        ({"y": ["a"] * 6}, "two classes"),
        ({"counts": [1, 2]}, "6 finite numbers"),
        ({"counts": [np.nan] * 6}, "6 finite numbers"),
        ({"shuffles": 1}, "from 2 to 1,000"),
        ({"max_features": 7}, "only 6 features"),
    ],
)
def test_bad_input_is_named(change, message):
    with pytest.raises(InputError, match=message):
        decoy_significance(**{"X": np.eye(6), "y": list("ababab")} | change)


def test_the_reporter_sees_progress_and_can_stop_the_test(planted):
    seen = []

    def report(_stage, done, total):
        seen.append((done, total))
        if done == 2:
            raise CancelledError

    with pytest.raises(CancelledError):
        decoy_test(pack(planted[0]), planted[1], [0, 1], SMALL, report=report)
    assert seen == [(0, 40), (1, 40), (2, 40)]


def test_the_figure_shows_the_discoveries_beyond_the_decoys(planted):
    _, decoys, others, found = decoy_figure(
        *planted[2].tables.values(), "hit", names=["<b>first"] + ["other"] * 121
    ).data
    assert (found.text, found.y.tolist(), found.name) == (("&lt;b&gt;first",), [1], "1 significant")
    assert found.x[0] > max(decoys.x) and min(others.y) == 2
    assert decoys.y[-1] == pytest.approx(1 / 40) and np.all(np.diff(decoys.y) <= 0)
