"""Permutation importance: how much a tree's out-of-bag error rises when a feature is shuffled (Breiman 2001).

How much more of this class a decision tree gets wrong, as a share, once the feature's values are handed out at
random. It uses data that the tree did not learn from. Near 0 or below means no help.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from goforest.explain.fitted import Classifier, Fitted, with_training_data
from goforest.forest._kernels.bits import GOLDEN, at, bit, count_bits, has_bit, random_below
from goforest.forest._kernels.compiling import implements, step
from goforest.forest._kernels.sampling import shuffle_front
from goforest.forest.matrix import Matrix, MatrixLike
from goforest.forest.settings import ForestSettings
from goforest.forest.trees import Trees
from goforest.importance._kernels import rerouting
from goforest.importance._kernels.rerouting import Shuffled, mean_rises
from goforest.importance._kernels.tree_error import misclassification
from goforest.importance.tables import measured, named, ranks_of_used
from goforest.result import Reporter, Result, counting, silent

METHODS = "the rise in each tree's out-of-bag error for each class, shuffled with the forest's seed"
ALL_ROWS, DEALT, ONES_LEFT = range(3)


class FreeShuffle(NamedTuple):
    """Deals the out-of-bag values, without replacement, to just those rows whose path tests the feature."""

    deck: np.ndarray  # (rows,) the out-of-bag rows
    counts: np.ndarray  # (3,) ALL_ROWS in the deck, those DEALT, and for a term the ONES_LEFT


def permutation_importance(
    forest: Classifier, X: MatrixLike, y: ArrayLike, *, random_state: int = 0
) -> pd.DataFrame:
    """The mean rise in a tree's out-of-bag error when a feature is shuffled (doi:10.1023/A:1010933404324).

    Parameters
    ----------
    forest : ForestClassifier or RandomForestClassifier
        A fitted forest, ours or scikit-learn's.
    X : array, sparse matrix or DataFrame of shape (n_rows, n_features)
        The rows that it was fitted on, in the same order.
    y : array of shape (n_rows,)
        Their classes.
    random_state : int, default=0
        The seed of the shuffles.

    Returns
    -------
    DataFrame
        A row for each class and feature, with the columns feature, class, value, rank, balanced and overall.
        feature is the column's name, else its index. rank is 1 for the most important, and missing for an unused one.
        value is the rise among the rows of the class, balanced the mean of that over classes, and overall the rise
        among all rows, which is what ranger reports.

    Examples
    --------
    >>> from goforest import ForestClassifier
    >>> X, y = [[1, 0], [1, 1], [0, 1], [0, 0]] * 10, ["up", "up", "rest", "rest"] * 10
    >>> forest = ForestClassifier(50, random_state=0).fit(X, y)
    >>> permutation_importance(forest, X, y).query("rank == 1")["feature"].tolist()
    [0, 0]
    """
    fitted = with_training_data(forest, X, y)
    return named(fitted, compute(fitted, ForestSettings(seed=random_state), silent), per_class=True)


def compute(fitted: Fitted, settings: ForestSettings, report: Reporter) -> Result:
    advance = counting(report, "Shuffling each tree's features", fitted.trees.n_trees)
    options = {"seed": settings.seed, "n_jobs": fitted.n_jobs, "progress": advance}
    return measured_rises(fitted, class_rises(fitted.trees, fitted.matrix, fitted.codes, **options))


def measured_rises(fitted: Fitted, rises: np.ndarray) -> Result:
    """The result, from an array like that of `class_rises`."""
    by_class = rises[:, :-1].T
    overall = {"balanced": by_class.mean(axis=0), "overall": rises[:, -1]}
    columns = {name: np.broadcast_to(values, by_class.shape) for name, values in overall.items()}
    return measured(fitted, {"value": by_class, "rank": ranks_of_used(fitted, by_class)} | columns)


def permutation_rises(
    trees: Trees, matrix: Matrix, make_error: Callable[[], Any], *, width: int = 1, **options: Any
) -> np.ndarray:
    """The importance under any error (see `tree_error`) with `width` outputs: (features, width).

    `options` are the seed, n_jobs and progress of `mean_rises`.
    """

    def make_shuffle(_batch: Trees) -> FreeShuffle:
        return FreeShuffle(np.empty(matrix.n_rows, np.uint32), np.zeros(3, np.int64))

    return mean_rises(trees, matrix, make_error, make_shuffle, width=width, **options)


def class_rises(trees: Trees, matrix: Matrix, codes: np.ndarray, **options: Any) -> np.ndarray:
    """The rise in misclassification within each true class, then among all rows: (features, classes + 1)."""
    n_classes = trees.value.shape[1]
    return permutation_rises(
        trees, matrix, lambda: misclassification(codes, n_classes), width=n_classes + 1, **options
    )


@implements(rerouting.prepare_tree, FreeShuffle)
def _prepare_tree(shuffle: FreeShuffle, matrix: Matrix, trees: Trees, tree: int, work: Shuffled) -> None:
    shuffle.counts[ALL_ROWS] = work.route.leaf_start[trees.start[tree + 1] - trees.start[tree] + 1]
    for i in range(shuffle.counts[ALL_ROWS]):
        shuffle.deck[at(i)] = work.route.rows[at(i)]


@implements(rerouting.shuffle_feature, FreeShuffle)
def _shuffle_feature(
    shuffle: FreeShuffle, matrix: Matrix, trees: Trees, tree: int, work: Shuffled, feature: int, state: Any
) -> Any:
    column, oob, ones = matrix.columns[feature], trees.oob[tree], 0
    for word in range(len(oob)):
        ones += count_bits(column[at(word)] & oob[at(word)])
    shuffle.counts[DEALT], shuffle.counts[ONES_LEFT] = 0, ones
    return state


@implements(rerouting.mark_changed, FreeShuffle)
def _mark_changed(
    shuffle: FreeShuffle,
    matrix: Matrix,
    work: Shuffled,
    feature: int,
    rows: np.ndarray,
    n_yes: int,
    state: Any,
) -> Any:
    counts, changed, index = shuffle.counts, work.changed, matrix.numeric_index[feature]
    dealt = counts[DEALT]
    counts[DEALT] += len(rows)
    if index >= 0:
        state = shuffle_front(shuffle.deck, dealt, counts[DEALT], counts[ALL_ROWS], state, work.route.spare)
        for i in range(len(rows)):
            row = np.int64(rows[at(i)])
            work.values[at(row)] = matrix.values[index, shuffle.deck[at(dealt + i)]]
            changed[at(row >> 6)] |= bit(row)
        return state
    ones, state = _hypergeometric(counts[ALL_ROWS] - dealt, counts[ONES_LEFT], len(rows), state)
    counts[ONES_LEFT] -= ones
    for last in range(len(rows) - ones, len(rows)):  # Floyd's way to draw a subset
        state += GOLDEN
        row = np.int64(rows[at(random_below(state, last + 1))])
        if has_bit(changed, row):
            row = np.int64(rows[at(last)])
        changed[at(row >> 6)] |= bit(row)
    for i in range(n_yes):
        row = np.int64(rows[at(i)])
        changed[at(row >> 6)] ^= bit(row)
    return state


@step
def _hypergeometric(n_items: int, n_marked: int, n_drawn: int, state: Any) -> tuple[int, Any]:
    """How many marked items a draw without replacement holds, and the new random state."""
    fewer, more = min(n_marked, n_drawn), max(n_marked, n_drawn)  # the law is the same with the two swapped
    found = 0
    for i in range(fewer):
        state += GOLDEN
        found += random_below(state, n_items - i) < more - found
    return found, state
