"""The regression and survival estimators, the concordance index, and shuffled copies of a matrix."""

import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import cross_val_score
from sklearn.utils.estimator_checks import check_estimator

from goforest.forest._kernels.bits import unpack_rows
from goforest.forest._kernels.concordance import concordance
from goforest.forest.matrix import pack
from goforest.forest.outcomes import survival_times
from goforest.forest.regressor import ForestRegressor, SurvivalForest
from goforest.forest.shuffling import copy_columns, shuffle_columns, with_copies, with_shadows
from tests.support.literal import nested_trees, random_data, rule_for


def test_the_regressor_is_a_scikit_learn_estimator():
    check_estimator(ForestRegressor(20, n_jobs=1), on_skip=None)


def test_predictions_are_means_of_leaves():
    X, codes = random_data(3, n_rows=50)
    forest = ForestRegressor(30, oob_score=True, random_state=0).fit(X, codes + X[:, -1])
    trees = nested_trees(forest, 50)
    leaves = forest.mean_ + np.array([[rule_for(root, row)[1][0] for row in X] for root, _ in trees])
    out_of_bag = np.array([np.isin(np.arange(50), oob) for _, oob in trees])
    assert forest.predict(X) == pytest.approx(leaves.mean(axis=0), abs=1e-5)
    assert forest.oob_prediction_ == pytest.approx(leaves.mean(axis=0, where=out_of_bag), abs=1e-5)


@pytest.mark.parametrize("criterion", ["logrank", "maxstat"])
def test_a_survival_forest_recovers_exponential_curves(criterion):
    random = np.random.default_rng(0)
    x = random.integers(2, size=(4000, 1))
    time, censored = random.exponential(1 / (1 + 2 * x[:, 0])), random.exponential(2, 4000)
    y = pd.DataFrame({"time": np.minimum(time, censored), "event": time < censored})
    forest = SurvivalForest(30, criterion=criterion, random_state=0).fit(x, y)
    assert forest.predict_survival([[0], [1]]) == pytest.approx(
        np.exp(-np.outer([1, 3], forest.times_)), abs=0.035
    )
    assert cross_val_score(forest, x, y, cv=2).min() > 0.6


@pytest.mark.parametrize(
    ("y", "message"),
    [
        (np.arange(3.0), "time and event"),
        ({"time": [1, 2, 3], "event": [1, 2, 1]}, "1 .seen. or 0"),
        ({"time": [1, 2, np.nan], "event": [1, 0, 1]}, "finite"),
        ({"time": [1, 2, 3], "event": [0, 0, 0]}, "at least one event"),
        ({"time": [1, 2], "event": [1, 0]}, "inconsistent"),
    ],
)
def test_a_bad_survival_outcome_is_refused(y, message):
    with pytest.raises(ValueError, match=message):
        SurvivalForest(2).fit(np.eye(3), y)


@given(seed=st.integers(0, 2**31))
def test_concordance_counts_pairs(seed):
    time, event, risk = np.random.default_rng(seed).integers([[6], [2], [5]], size=(3, 30))
    scores = [
        (1 + np.sign(risk[i] - risk[j])) / 2
        for i, j in itertools.permutations(range(30), 2)
        if event[i] and (time[i] < time[j] or (time[i] == time[j] and not event[j]))
    ]
    assert concordance(survival_times(time, event), risk) == pytest.approx(np.mean(scores))


def dense(matrix):
    X = unpack_rows(matrix.columns, matrix.n_rows).astype(np.float32)
    X[matrix.numeric] = matrix.values
    return X.T


@given(seed=st.integers(0, 2**31), n_numeric=st.integers(0, 3))
def test_copied_columns_are_the_packed_form_of_the_moved_table(seed, n_numeric):
    random = np.random.default_rng(seed)
    X = random.random((70, 3 + n_numeric)).astype(np.float32)
    X[:, :3] = X[:, :3] < 0.3
    source, move_of = random.integers(X.shape[1], size=9), random.integers(2, size=9)
    moves = np.array([random.permutation(70) for _ in range(2)])
    expected = pack(
        np.column_stack([X[np.argsort(moves[m]), j] for j, m in zip(source, move_of, strict=True)])
    )
    for ours, theirs in zip(copy_columns(pack(X), source, moves, move_of), expected, strict=True):
        np.testing.assert_array_equal(ours, theirs, strict=True)


def test_shadows_share_one_shuffle_and_copies_do_not():
    X, random = np.tile(np.arange(50.0)[:, None], 2), np.random.default_rng(0)
    for matrix, same_as in (
        (with_shadows(pack(X), random), [0, 0, 2, 2]),
        (with_copies(pack(X), 2, random), [0, 0, 2, 3, 4, 5]),
        (shuffle_columns(pack(X), np.array([1]), random), [0, 1]),
    ):
        columns = dense(matrix).T.tolist()
        assert [columns.index(column) for column in columns] == same_as
        assert columns[0] == sorted(columns[-1]) == list(range(50))


def test_a_large_mean_does_not_round_the_predictions_away():
    X, codes = random_data(3, n_rows=80)
    near, far = (ForestRegressor(30, oob_score=True, random_state=0).fit(X, codes + add) for add in (0, 1e8))
    assert far.predict(X) - 1e8 == pytest.approx(near.predict(X), abs=0.05)
    assert far.oob_score_ == pytest.approx(near.oob_score_, abs=0.02)
