"""Measures that follow each other share their work, but never across a change of the data or the forest."""

import gc
import pickle
import weakref

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from goforest import ForestClassifier, compact_fv, ipm, rankings
from goforest.forest import latest
from goforest.forest.matrix import holds, pack
from goforest.importance import tally
from tests.support.literal import random_data


def fitted(layout=np.asarray):
    X, y = random_data(0)
    X = layout(X.astype(np.float32))
    return ForestClassifier(20, random_state=0).fit(X, y), X, y


def test_two_measures_pack_nothing_and_tally_once(monkeypatch):
    forest, X, y = fitted()
    calls, tally_trees = [], tally.tally_trees
    monkeypatch.setattr(
        tally, "tally_trees", lambda *given, **named: calls.append(1) or tally_trees(*given, **named)
    )
    monkeypatch.setattr("goforest.explain.fitted.pack", None)
    first, second = compact_fv(forest, X, y), ipm(forest, X.copy(), y.copy())
    assert len(calls) == 1
    monkeypatch.undo()
    afresh = rankings(pickle.loads(pickle.dumps(forest)), X, y)
    for table in (first, second):
        pd.testing.assert_frame_equal(table, afresh[list(table)], check_exact=True)


@pytest.mark.parametrize("change", ["term", "number", "class"])
@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
def test_data_changed_in_place_is_refused(layout, change):
    forest, X, y = fitted(layout)
    compact_fv(forest, X, y)
    if change == "class":
        y[0] = (y[0] + 1) % 3
    elif change == "number":
        X[0, -1] += 1
    else:
        X[X[:, [0]].nonzero()[0][0], 0] = 0
    with pytest.raises(ValueError, match="not the data"):
        ipm(forest, X, y)


def test_a_forest_fitted_again_is_tallied_again():
    forest, X, y = fitted()
    before = ipm(forest, X, y)
    after = ipm(forest.set_params(random_state=1).fit(X, y), X, y)
    assert not after.equals(before)
    pd.testing.assert_frame_equal(after, ipm(ForestClassifier(20, random_state=1).fit(X, y), X, y))


def test_a_matrix_holds_only_its_own_cells():
    X = np.float32([[1, 0, 2.5], [0, 1, 0], [1, 1, 1]])
    matrix = pack(X)
    for cell in np.ndindex(X.shape):
        for value in (0, 1, 2.5, 7):
            other = X.copy()
            other[cell] = value
            assert holds(matrix, other) == (value == X[cell])
    assert not holds(matrix, X[:2])


def test_nothing_is_kept_of_a_forest_that_is_gone():
    forest, _, _ = fitted()
    known = weakref.ref(latest.recall(forest))
    del forest
    gc.collect()
    assert known() is None
