"""Minimal depth: how near the root a feature is first tested (Ishwaran et al. 2010).

How many questions a decision tree asks before it first asks about the feature. Smaller is more important. Features
that come earlier than a random choice would are marked as selected, a lenient rule where most features are rare.
"""

from itertools import pairwise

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

METHODS = "the mean depth of the first split on each feature"


def minimal_depth(forest: Classifier, X: MatrixLike, y: ArrayLike) -> pd.DataFrame:
    """The mean depth of a tree's first split on the feature; smaller is more important (Ishwaran et al. 2010).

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
        A row for each feature, with the columns feature, value, rank and selected.
        feature is the column's name, else its index. rank is 1 for the most important, and missing for an unused one.
        selected marks the features up to the depth expected by chance, which is in ``.attrs["threshold"]``.

    Examples
    --------
    >>> from goforest import ForestClassifier
    >>> X, y = [[1, 0], [1, 1], [0, 1], [0, 0]] * 10, ["up", "up", "rest", "rest"] * 10
    >>> forest = ForestClassifier(50, random_state=0).fit(X, y)
    >>> minimal_depth(forest, X, y)["rank"].tolist()
    [1, <NA>]
    """
    fitted = with_training_data(forest, X, y)
    return named(fitted, compute(fitted, ForestSettings(), silent))


def compute(fitted: Fitted, settings: ForestSettings, report: Reporter) -> Result:
    advance = counting(report, "Finding each feature's first split", fitted.trees.n_trees)
    value, threshold = minimal_depths(fitted.trees, fitted.matrix.n_features, fitted.n_jobs, advance)
    rank = ranks_of_used(fitted, -value)
    columns = {"value": value, "rank": rank, "selected": (value <= threshold) & ~np.isnan(rank)}
    return measured(fitted, columns, threshold=None if np.isnan(threshold) else threshold)


def minimal_depths(
    trees: Trees, n_features: int, n_jobs: int | None, progress: Progress
) -> tuple[np.ndarray, float]:
    """Each feature's mean minimal depth, and the threshold up to which a feature is selected.

    The root has depth 0, and a feature that a tree does not use has the depth of its deepest leaf. Trees without
    a split are left out of the mean; if there are only such trees, all is NaN.
    """

    def sum_batch(first: int, last: int) -> tuple[np.ndarray, list[np.ndarray]]:
        batch = trees.take(first, last)
        depth, sums, levels = split_shapes(batch).depth, np.zeros(n_features, np.int64), []
        for low, high in pairwise(batch.start):
            levels.append(np.bincount(depth[low:high]))
            least = np.full(n_features, len(levels[-1]))
            np.minimum.at(least, batch.feature[low:high], depth[low:high])
            sums += least
        return sums, levels

    sums, levels = np.zeros(n_features), []
    for batch_sums, batch_levels in in_batches(sum_batch, trees.n_trees, n_jobs, progress):
        sums += batch_sums
        levels += batch_levels
    with_splits = np.count_nonzero(np.diff(trees.start))
    if not with_splits:
        return np.full(n_features, np.nan), np.nan
    return sums / with_splits, depth_threshold(levels, n_features)


def chance_depth(levels: np.ndarray, n_features: int) -> float:
    """The mean minimal depth of a feature that splits choose at random, given the number of splits at each depth."""
    return float(((1 - 1 / n_features) ** np.cumsum(levels)).sum())


def depth_threshold(levels: list[np.ndarray], n_features: int) -> float:
    """The default threshold of randomForestSRC, from each tree's number of splits at each depth."""
    levels = [counts if len(counts) else np.ones(1) for counts in levels]
    depths = np.concatenate([np.arange(len(counts)) for counts in levels])
    average = np.bincount(depths, np.concatenate(levels)) / np.bincount(depths)
    conservative = chance_depth(average[: len(depths) // len(levels)], n_features)
    by_tree = float(np.mean([chance_depth(counts, n_features) for counts in levels]))
    return by_tree - 0.5 if by_tree - 0.5 > conservative else by_tree
