"""Gini importance: how much the splits on a feature purify the in-bag rows (Breiman 2001).

How much asking about a feature tidies the training data into their classes, added up over the forest's decision
trees. It is quick and widely used, but favours features that are common or have many values.
"""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from goforest.explain.fitted import Classifier, Fitted, with_training_data
from goforest.forest.matrix import MatrixLike
from goforest.forest.settings import ForestSettings
from goforest.forest.threads import Progress, in_batches
from goforest.forest.trees import Trees
from goforest.importance._kernels.shape import split_shapes
from goforest.importance.tables import measured, named, ranks_of_used
from goforest.result import Reporter, Result, counting, silent

METHODS = "the decrease in Gini impurity over the forest's splits"


def gini_importance(forest: Classifier, X: MatrixLike, y: ArrayLike) -> pd.DataFrame:
    """The mean fall per tree in in-bag draws x Gini impurity, on ranger's scale: it is not normalised.

    Parameters
    ----------
    forest : ForestClassifier or RandomForestClassifier
        A fitted forest, ours or scikit-learn's.
    X : array, sparse matrix or DataFrame of shape (n_rows, n_features)
        The rows that it was fitted on, in the same order.
    y : array of shape (n_rows,)
        Their classes.

    Returns
    -------
    DataFrame
        A row for each feature, with the columns feature, value, rank.
        feature is the column's name, else its index. rank is 1 for the most important, and missing for an unused one.

    Examples
    --------
    >>> from goforest import ForestClassifier
    >>> X, y = [[1, 0], [1, 1], [0, 1], [0, 0]] * 10, ["up", "up", "rest", "rest"] * 10
    >>> forest = ForestClassifier(50, random_state=0).fit(X, y)
    >>> gini_importance(forest, X, y)["rank"].tolist()
    [1, <NA>]
    """
    fitted = with_training_data(forest, X, y)
    return named(fitted, compute(fitted, ForestSettings(), silent))


def compute(fitted: Fitted, settings: ForestSettings, report: Reporter) -> Result:
    advance = counting(report, "Adding up splits", fitted.trees.n_trees)
    value = gini_decrease(fitted.trees, fitted.matrix.n_features, n_jobs=fitted.n_jobs, progress=advance)
    return measured(fitted, {"value": value, "rank": ranks_of_used(fitted, value)})


def gini_decrease(
    trees: Trees, n_features: int, *, n_jobs: int | None = None, progress: Progress | None = None
) -> np.ndarray:
    """Each feature's fall in draws x Gini impurity, summed over its splits and averaged over trees, as in ranger."""

    def sum_batch(first: int, last: int) -> np.ndarray:
        batch = trees.take(first, last)
        shapes = split_shapes(batch)
        before = np.zeros((batch.value.shape[1], len(batch.value) + 1))  # the draws in all earlier leaves
        np.cumsum(batch.value.T, axis=1, dtype=np.float64, out=before[:, 1:])
        low, middle, high = (
            before.take(shapes.first_leaf + offset, axis=1)
            for offset in (0, batch.yes_leaves, shapes.n_leaves)
        )
        fall = _purity(middle - low) + _purity(high - middle) - _purity(high - low)
        return np.bincount(batch.feature, fall, n_features)

    return np.asarray(sum(in_batches(sum_batch, trees.n_trees, n_jobs, progress))) / trees.n_trees


def _purity(counts: np.ndarray) -> np.ndarray:
    return (counts**2).sum(axis=0) / counts.sum(axis=0)
