"""Rows are routed in blocks of 4,096. These forests cross the blocks' edges."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier

from goforest import ForestClassifier, rankings
from goforest.explain.fitted import with_training_data
from goforest.explain.groups import term_rules
from goforest.explain.rule_genes import cover
from goforest.forest._kernels.bits import pack_rows, unpack_rows
from goforest.forest._kernels.blocks import ROWS
from goforest.forest._kernels.compiling import kernel
from goforest.forest._kernels.grouping import make_route, route_tree
from goforest.forest.averaging import average_leaves
from goforest.forest.convert import from_sklearn
from goforest.forest.matrix import pack
from goforest.forest.trees import Trees, join_trees
from goforest.forest.voting import sum_votes, to_probabilities
from goforest.importance.tally import tally_trees
from tests.support.literal import algorithm_1, intervention, nested_trees, random_data

SIZES = [ROWS - 1, ROWS, ROWS + 1, 2 * ROWS + 700]


@kernel
def _route(matrix, trees, tree, route):
    return route_tree(matrix, trees, tree, route)


def theirs_and_ours(n_rows, n_numeric=1):
    X, y = random_data(n_rows, n_rows, n_terms=12, n_numeric=n_numeric)
    forest = RandomForestClassifier(3, random_state=0).fit(X, y)
    return X, y, forest, from_sklearn(forest, n_rows)


@pytest.mark.parametrize("n_rows", SIZES)
def test_both_measures_equal_their_literal_definitions(n_rows):
    X, y = random_data(n_rows, n_rows, n_terms=7)
    forest = ForestClassifier(3, max_depth=5, random_state=0).fit(X, y)
    trees, table = nested_trees(forest, n_rows), rankings(forest, X, y)
    hits, coverage, rows = algorithm_1(trees, X, y)
    for row in table[table.feature < 7].to_dict("records"):
        key = row["feature"], row["class"]
        assert (row["hits"], row["coverage"], row["genes"]) == (hits[key], coverage[key], len(rows[key]))
    np.testing.assert_allclose(table.ipm, intervention(trees, X, y).ravel(), atol=1e-12)


def test_more_classes_than_one_vector_holds_are_tallied_as_defined():
    X, y = random_data(0, 400, n_terms=7)
    y = 3 * y + np.arange(len(y)) % 3
    forest = RandomForestClassifier(4, max_depth=6, random_state=0).fit(X, y)
    trees, table = nested_trees(forest, len(y)), rankings(forest, X, y)
    hits, coverage, _ = algorithm_1(trees, X, y)
    for row in table[table.feature < 7].to_dict("records"):
        key = row["feature"], row["class"]
        assert (row["hits"], row["coverage"]) == (hits[key], coverage[key])
    np.testing.assert_allclose(table.ipm, intervention(trees, X, y).ravel(), atol=1e-12)
    votes = sum_votes(from_sklearn(forest, len(y)), pack(X))
    np.testing.assert_allclose(to_probabilities(votes), forest.predict_proba(X), atol=1e-6)


@pytest.mark.parametrize("n_numeric", [0, 3])
@pytest.mark.parametrize("n_rows", SIZES)
def test_deep_trees_predict_as_in_scikit_learn(n_rows, n_numeric):
    X, _, forest, trees = theirs_and_ours(n_rows, n_numeric)
    np.testing.assert_allclose(
        to_probabilities(sum_votes(trees, pack(X))), forest.predict_proba(X), atol=1e-6
    )
    shares = trees._replace(value=trees.value / trees.value.sum(axis=1, keepdims=True))
    np.testing.assert_allclose(average_leaves(shares, pack(X)), forest.predict_proba(X), atol=1e-6)


@pytest.mark.parametrize("n_rows", SIZES)
def test_rows_are_grouped_and_counted_by_the_leaf_that_scikit_learn_finds(n_rows):
    X, y, forest, trees = theirs_and_ours(n_rows)
    fitted, tree = with_training_data(forest, X, y), forest.estimators_[1]
    oob = np.flatnonzero(unpack_rows(trees.oob[1], n_rows))
    leaves = np.flatnonzero(tree.tree_.children_left < 0)  # theirs are in the reverse of our order
    leaf_of = len(leaves) - 1 - np.searchsorted(leaves, tree.apply(X[oob]))

    route = make_route(fitted.matrix, trees)
    assert _route(fitted.matrix, trees, 1, route) == len(leaves)
    np.testing.assert_array_equal(route.rows[: len(oob)], oob[np.argsort(leaf_of, kind="stable")])
    np.testing.assert_array_equal(
        np.diff(route.leaf_start[: len(leaves) + 1]), np.bincount(leaf_of, minlength=len(leaves))
    )

    counts, times = cover(fitted, trees.start[1] + 1 + np.arange(0, len(leaves), 2))
    expected = np.zeros((len(leaves), 3), int)
    np.add.at(expected, (leaf_of, y[oob]), 1)
    np.testing.assert_array_equal(counts, expected[::2])
    np.testing.assert_array_equal(np.flatnonzero(times), oob[leaf_of % 2 == 0])


def test_a_terms_rules_add_up_to_its_hits_when_its_genes_fill_several_blocks():
    X, y = random_data(0, 4 * ROWS)
    forest = ForestClassifier(30, max_depth=7, random_state=0).fit(X, y)
    table, fitted = rankings(forest, X, y).set_index(["feature", "class"]), with_training_data(forest, X, y)
    assert X[:, :-1].sum(axis=0).max() > ROWS
    for term in range(X.shape[1] - 1):
        rules = term_rules(fitted, term, 0).rules
        assert (
            rules[["hits", "coverage"]].sum().tolist() == table.loc[(term, 0), ["hits", "coverage"]].tolist()
        )


def test_threads_change_no_bit_and_progress_counts_each_tree_once():
    X, y = random_data(0, 2 * ROWS + 9)
    forests = [ForestClassifier(131, max_depth=6, random_state=0, n_jobs=n).fit(X, y) for n in (1, 3)]
    pd.testing.assert_frame_equal(*(rankings(forest, X, y) for forest in forests), check_exact=True)
    steps = []
    tally_trees(forests[0].trees_, pack(X), y, n_jobs=2, progress=steps.append)
    assert len(steps) > 3
    assert sum(steps) == 131


def stump(threshold, n_rows):
    return Trees(
        start=np.array([0, 1]),
        feature=np.int32([0]),
        threshold=np.float32([threshold]),
        yes_leaves=np.int32([1]),
        value=np.float32([[0, 1], [1, 0]]),
        oob=pack_rows(np.ones((1, n_rows), bool)),
    )


def test_a_gene_can_be_covered_more_than_65_535_times(monkeypatch):
    monkeypatch.setattr(
        "goforest.forest._kernels.sweeping.TASKS", 1
    )  # as with many blocks, which need no more tasks
    y, trees = np.array([0, 1]), join_trees([join_trees([stump(0.5, 2)] * 700)] * 100)
    assert tally_trees(trees, pack(y[:, None]), y).covered.tolist() == [[0], [70_000]]


@pytest.mark.parametrize(("threshold", "n_yes"), [(-1, 4), (0, 2), (1, 0), (np.nan, 0)])
def test_any_threshold_on_a_column_of_0_and_1_is_followed(threshold, n_yes):
    y = np.array([0, 1, 0, 1])
    tally = tally_trees(stump(threshold, 4), pack(y[:, None]), y)
    assert tally.votes[:, 1].sum() == n_yes
    assert tally.covered.sum() == (2 if threshold == 0 else 0)
