"""The grower against an exhaustive search, and its random choices against their exact distributions."""

import itertools
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from goforest.forest._kernels import bags
from goforest.forest.criteria.impurity import grow_class_trees
from goforest.forest.matrix import pack
from goforest.forest.settings import ForestSettings
from goforest.forest.trees import are_well_formed, join_trees
from tests.support.literal import bag_of, nested_trees, random_data, rules_of


def impurity(y, criterion):
    shares = np.bincount(y) / len(y)
    return len(y) * (stats.entropy(shares, base=2) if criterion == "entropy" else 1 - (shares**2).sum())


def gain(y, yes, criterion, min_leaf=1):
    if min(yes.sum(), (~yes).sum()) < min_leaf:
        return 0
    return impurity(y, criterion) - impurity(y[yes], criterion) - impurity(y[~yes], criterion)


@given(
    seed=st.integers(0, 2**31),
    criterion=st.sampled_from(["entropy", "gini"]),
    min_leaf=st.sampled_from([1, 4]),
    mtry=st.sampled_from([1, 9]),
)
def test_splits_are_the_best_candidates_and_leaves_have_no_gain_left(seed, criterion, min_leaf, mtry):
    X, y = random_data(seed, n_rows=150, n_terms=7, n_numeric=2)
    settings = ForestSettings(1, mtry, undersample=False, criterion=criterion, min_leaf=min_leaf, seed=seed)
    [(root, oob)] = nested_trees(grow_class_trees(pack(X), y, settings), len(y))
    bag = bag_of(len(y), seed)
    assert len(bag) == len(y)
    assert set(oob) == set(range(len(y))) - set(bag)

    def check(node, rows):
        cuts = [column > cut for column in X[rows].T for cut in np.unique(column)]
        best = max(gain(y[rows], yes, criterion, min_leaf) for yes in cuts)
        if "counts" in node:
            assert list(node["counts"]) == list(np.bincount(y[rows], minlength=3))
            assert best <= 1e-6 * len(rows)
            return
        column = X[rows, node["feature"]]
        yes = column > node["threshold"]
        achieved = gain(y[rows], yes, criterion, min_leaf)
        assert achieved == pytest.approx(best) if mtry == 9 else achieved > 1e-6 * len(rows)
        assert node["threshold"] == pytest.approx((column[yes].min() + column[~yes].max()) / 2, abs=1e-6)
        check(node["yes"], rows[yes])
        check(node["no"], rows[~yes])

    check(root, bag)


def test_root_features_follow_wekas_rule_with_random_ties():
    y = np.arange(600) % 2
    perfect, weak = y, y * (np.arange(600) < 200)
    X = np.column_stack([perfect, perfect, weak, np.ones(600), np.zeros((600, 3))])
    strength = [2, 2, 1, 0, 0, 0, 0]
    exact = Counter()
    for order in itertools.permutations(range(7)):
        first_useful = next(i for i, feature in enumerate(order) if strength[feature])
        exact[max(order[: max(2, first_useful + 1)], key=strength.__getitem__)] += 1 / 5040
    trees = grow_class_trees(pack(X), y, ForestSettings(6000, mtry=2, max_depth=1))
    assert stats.chisquare(np.bincount(trees.feature), [6000 * exact[f] for f in range(3)]).pvalue > 0.001


def test_limits_on_depth_and_node_size():
    X, y = random_data(0, n_rows=500)
    for root, _ in nested_trees(grow_class_trees(pack(X), y, ForestSettings(5, max_depth=3)), len(y)):
        assert max(len(conditions) for conditions, _ in rules_of(root)) == 3

    def split_sizes(node):
        if "counts" in node:
            return []
        return [
            sum(counts.sum() for _, counts in rules_of(node)),
            *split_sizes(node["yes"]),
            *split_sizes(node["no"]),
        ]

    trees = nested_trees(grow_class_trees(pack(X), y, ForestSettings(30, min_split=20)), len(y))
    assert min(size for root, _ in trees for size in split_sizes(root)) == 20


@pytest.mark.parametrize("most_near", [100, 300])
@pytest.mark.parametrize("options", [{}, {"undersample": False, "min_leaf": 3}, {"max_depth": 3, "mtry": 1}])
def test_far_nodes_split_as_near_ones_do(most_near, options, monkeypatch):
    X, y = random_data(most_near, n_rows=1500, n_terms=40, n_numeric=1)
    X[:, :20] *= np.random.default_rng(0).random((len(y), 20)) < 0.1
    near = grow_class_trees(pack(X), y, ForestSettings(8, **options))
    monkeypatch.setattr(bags, "CACHED_WORDS", 0)
    monkeypatch.setattr(bags, "FEWEST_NEAR", most_near)
    for ours, theirs in zip(grow_class_trees(pack(X), y, ForestSettings(8, **options)), near, strict=True):
        np.testing.assert_array_equal(ours, theirs)


def test_a_forest_grown_in_parts_is_the_same_forest():
    X, y = random_data(1)
    whole = grow_class_trees(pack(X), y, ForestSettings(60))
    parts = [
        grow_class_trees(pack(X), y, ForestSettings(last), first=first) for first, last in ((0, 7), (7, 60))
    ]
    for ours, theirs in zip(whole, join_trees(parts), strict=True):
        np.testing.assert_array_equal(ours, theirs)
    assert not np.array_equal(whole.oob, grow_class_trees(pack(X), y, ForestSettings(60, seed=1)).oob)


@pytest.mark.parametrize(
    ("field", "value"),
    [("feature", 15), ("feature", -1), ("yes_leaves", 0), ("yes_leaves", 2), ("oob", 2**63), ("start", 3)],
)
def test_damaged_trees_are_recognised(field, value):
    X, y = random_data(1)
    trees = grow_class_trees(pack(X), y, ForestSettings(3))
    assert are_well_formed(trees, *X.shape)
    getattr(trees, field).flat[-1] = value
    assert not are_well_formed(trees, *X.shape)
