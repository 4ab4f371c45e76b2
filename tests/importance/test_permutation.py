"""Both permutation importances against their exact means over all shuffles, worked out row by row."""

import numpy as np
import pytest
from scipy.stats import chi2_contingency
from scipy.stats.contingency import crosstab
from sklearn.ensemble import RandomForestClassifier

from goforest import ForestClassifier
from goforest.explain.fitted import with_training_data
from goforest.forest.trees import join_trees
from goforest.importance.conditional import conditional_rises
from goforest.importance.permutation import class_rises
from tests.support.literal import nested_trees, random_data, rules_of

SHUFFLES = 1500


def predict(node, X):
    if "counts" in node:
        return np.full(len(X), np.argmax(node["counts"]))
    yes, predicted = X[:, node["feature"]] > node["threshold"], np.empty(len(X), int)
    predicted[yes], predicted[~yes] = predict(node["yes"], X[yes]), predict(node["no"], X[~yes])
    return predicted


def cells_of(root, X, feature, threshold):
    """Each row's cell, as permimp forms them."""
    cuts = {}
    for conditions, _ in rules_of(root):
        for tested, cut, _ in conditions:
            cuts.setdefault(tested, set()).add(cut)
    bins = {f: (X[:, [f]] > np.array(list(values))).sum(axis=1) for f, values in cuts.items()}
    given = [np.zeros(len(X))]
    for other in set(bins) - {feature} if feature in bins else ():
        table = crosstab(bins[feature], bins[other]).count
        if min(table.shape) > 1 and 1 - chi2_contingency(table, correction=False).pvalue > threshold:
            given.append(bins[other])
    return np.unique(np.column_stack(given), axis=0, return_inverse=True)[1].ravel()


def exact_rises(root, X, y, threshold, features=None):
    """A shuffle gives a row the value of each row of its cell with equal chance."""
    rises, wrong_before = [], predict(root, X) != y
    for feature in features or range(X.shape[1]):
        cells = cells_of(root, X, feature, threshold) if threshold < 1 else np.zeros(len(X))
        rows, donors = np.nonzero(cells[:, None] == cells)
        shuffled = X[rows]
        shuffled[:, feature] = X[donors, feature]
        rise = np.bincount(rows, predict(root, shuffled) != y[rows]) / np.bincount(rows) - wrong_before
        rises.append([*(rise[y == c].mean() for c in range(3)), rise.mean()])
    return np.array(rises)


def related_data(seed):
    """Terms with parents and near copies, and numeric columns that follow terms and each other."""
    X, y = random_data(seed, n_rows=330, n_terms=9, n_numeric=3)
    X[:, 0] = np.maximum(X[:, 0], X[:, 1])
    X[::2, 2] = X[::2, 3]
    X[:, 9] += 2 * X[:, 4]
    X[:, 10] += X[:, 11]
    return X, y


@pytest.mark.parametrize("threshold", [1, 0.95, 0.6])
@pytest.mark.parametrize("seed", range(4))
def test_the_mean_over_shuffles_is_the_exact_one(seed, threshold):
    X, y = related_data(seed)
    kind = RandomForestClassifier if seed == 3 else ForestClassifier
    forest = kind(1, max_depth=[4, 6, None, 7][seed], random_state=seed).fit(X, y)
    fitted, ((root, oob),) = with_training_data(forest, X, y), nested_trees(forest, len(y))
    copies = join_trees([fitted.trees] * SHUFFLES)
    if threshold < 1:
        found = conditional_rises(copies, fitted.matrix, y, threshold=threshold)
    else:
        found = class_rises(copies, fitted.matrix, y)
    expected = exact_rises(root, X[oob], y[oob], threshold)
    assert np.abs(expected).max() > 0.02
    np.testing.assert_allclose(found[:, :3], expected[:, :3], atol=0.006)
    np.testing.assert_allclose(found[:, 3], expected[:, 3], atol=0.002)


def test_cells_are_right_in_a_tree_with_more_terms_than_a_word_has_bits():
    X, y = random_data(0, n_rows=500, n_terms=110, n_numeric=0)
    forest = ForestClassifier(1, max_features=1, undersample=False, random_state=0).fit(X, y)
    fitted, ((root, oob),) = with_training_data(forest, X, y), nested_trees(forest, len(y))
    assert len(set(fitted.trees.feature)) > 64
    found = conditional_rises(join_trees([fitted.trees] * 400), fitted.matrix, y)
    some = list(dict.fromkeys(fitted.trees.feature))[::9]
    np.testing.assert_allclose(
        found[some, 3], exact_rises(root, X[oob], y[oob], 0.95, some)[:, 3], atol=0.002
    )


def test_conditioning_takes_the_credit_from_a_stand_in():
    random = np.random.default_rng(0)
    X = random.random((1500, 6)) < 0.4
    X[:, 1] = X[:, 0] ^ (random.random(1500) < 0.1)
    y = X[:, 0] ^ (random.random(1500) < 0.1)
    fitted = with_training_data(ForestClassifier(200, random_state=0).fit(X, y), X, y)
    free, given = (
        f(fitted.trees, fitted.matrix, fitted.codes)[:, -1] for f in (class_rises, conditional_rises)
    )
    assert free[1] > 0.015
    assert abs(given[1]) < 0.003
    assert given[0] > 0.05


@pytest.mark.parametrize("rises", [class_rises, conditional_rises])
def test_threads_change_nothing_and_the_seed_does(rises):
    X, y = related_data(0)
    trees, matrix, *_ = with_training_data(ForestClassifier(80, random_state=0).fit(X, y), X, y)
    one = rises(trees, matrix, y, n_jobs=1)
    np.testing.assert_array_equal(one, rises(trees, matrix, y, n_jobs=3))
    assert not np.array_equal(one, rises(trees, matrix, y, seed=1))


@pytest.mark.parametrize("rises", [class_rises, conditional_rises])
def test_trees_without_splits_or_out_of_bag_rows(rises):
    X, y = np.array([[0, 0.5, 0], [1, 2.5, 0], [1, 3.5, 0]]), np.array([0, 1, 1])
    trees, matrix, *_ = with_training_data(ForestClassifier(100, random_state=0).fit(X, y), X, y)
    assert not trees.oob.all() and not np.diff(trees.start).all()
    np.testing.assert_array_equal(rises(trees, matrix, y), np.zeros((3, 3)))
