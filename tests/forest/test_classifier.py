import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import cross_val_score
from sklearn.utils.estimator_checks import check_estimator

from goforest import ForestClassifier, InputError
from goforest.forest import memory
from goforest.forest.convert import from_sklearn
from goforest.forest.matrix import pack
from goforest.forest.voting import sum_votes, to_probabilities
from tests.support.literal import nested_trees, random_data, rule_for


def test_scikit_learns_conventions():
    check_estimator(ForestClassifier(20, max_features="sqrt"), on_skip=None)


@given(seed=st.integers(0, 2**31))
def test_probabilities_are_mean_leaf_proportions(seed):
    X, y = random_data(seed, n_rows=70, n_numeric=2)
    forest = ForestClassifier(4, min_samples_leaf=3, oob_score=True, random_state=seed).fit(X, y)
    trees = nested_trees(forest, len(y))
    counts = np.array([[rule_for(root, row)[1] for row in X] for root, _ in trees], float)
    shares = counts / counts.sum(axis=2, keepdims=True)
    np.testing.assert_allclose(forest.predict_proba(X), shares.mean(axis=0))
    for i in range(len(y)):
        own = [shares[t, i] for t, (_, oob) in enumerate(trees) if i in oob]
        np.testing.assert_allclose(forest.oob_decision_function_[i], np.mean(own, axis=0) if own else np.nan)


def test_a_numeric_column_that_looks_binary_in_new_rows_keeps_its_thresholds():
    X, y = random_data(0, n_terms=2, n_numeric=3)
    forest = ForestClassifier(30, random_state=0).fit(X, y)
    binary = (X > 0).astype(np.float32)
    np.testing.assert_allclose(
        forest.predict_proba(binary), forest.predict_proba(np.vstack([binary, X]))[: len(X)]
    )


@given(seed=st.integers(0, 2**31))
def test_a_converted_forest_predicts_as_scikit_learn_does(seed):
    X, y = random_data(seed, n_numeric=3)
    X[:, -1] = 1 + np.random.default_rng(seed).integers(0, 9, len(y)) * 3 * np.finfo(np.float32).eps
    forest = RandomForestClassifier(8, random_state=seed).fit(X, y)
    votes = sum_votes(from_sklearn(forest, len(y)), pack(X))
    np.testing.assert_allclose(to_probabilities(votes), forest.predict_proba(X), atol=1e-6)


@pytest.mark.parametrize("criterion", ["entropy", "gini"])
def test_cross_validated_accuracy_is_scikit_learns(criterion):
    X, y = random_data(5, n_rows=900, n_terms=25, n_numeric=4)
    settings = {"criterion": criterion, "max_features": "sqrt", "random_state": 0}
    ours, theirs = (
        cross_val_score(forest, X, y, cv=3, scoring="roc_auc_ovr").mean()
        for forest in (
            ForestClassifier(200, undersample=False, **settings),
            RandomForestClassifier(200, **settings),
        )
    )
    assert theirs > 0.75
    assert ours == pytest.approx(theirs, abs=0.01)


def test_under_sampling_evens_the_classes_and_leaves_deleted_rows_out_of_both_sets():
    y = np.repeat([0, 1, 2], [2000, 300, 60])
    trees = nested_trees(ForestClassifier(400, random_state=0).fit(np.zeros((len(y), 1)), y), len(y))
    bags = np.array([root["counts"] for root, _ in trees])
    assert (bags == bags[:, :1]).all()
    drawn = stats.binom(len(y), 60 / len(y))
    assert bags[:, 0].mean() == pytest.approx(drawn.mean(), abs=1.5)
    assert bags[:, 0].std() == pytest.approx(drawn.std(), rel=0.15)
    times_out = np.bincount(np.concatenate([oob for _, oob in trees]))
    assert times_out.mean() / 400 == pytest.approx(1 / np.e, abs=0.003)
    assert times_out.std() == pytest.approx(stats.binom(400, 1 / np.e).std(), rel=0.1)


def test_a_stray_label_is_not_silent():
    X, y = random_data(0)
    y[0] = 9
    with pytest.warns(UserWarning, match="Class '9' has 1 row"):
        ForestClassifier(5).fit(X, y)


def test_settings_that_cannot_work_are_refused(monkeypatch):
    X, y = random_data(0)
    with pytest.raises(InputError, match="only 15 features"):
        ForestClassifier(5, max_features=16).fit(X, y)
    monkeypatch.setattr(memory, "MAX_BYTES", memory.PROGRAM_BYTES + memory.THREADS_BYTES + 10**6)
    with pytest.raises(InputError, match="past the limit"):
        ForestClassifier(1_000_000).fit(X, y)


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"n_estimators": 0}, "number of trees"),
        ({"n_estimators": 2.5}, "number of trees"),
        ({"criterion": "variance"}, "entropy or gini"),
        ({"max_features": 1.01}, "max_features"),
        ({"max_features": [1]}, "max_features"),
        ({"max_features": "all"}, "mtry"),
        ({"undersample": "no"}, "undersample"),
        ({"oob_score": "no"}, "oob_score"),
        ({"max_depth": 0}, "depth"),
        ({"min_samples_split": 1}, "split"),
        ({"min_samples_leaf": 0}, "leaf"),
        ({"random_state": "one"}, "seed"),
        ({"n_jobs": "two"}, "n_jobs"),
    ],
)
def test_a_bad_parameter_is_refused_with_its_cause(parameters, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        ForestClassifier(**parameters).fit(*random_data(0))
