"""varSelRF: the smallest set of features that predicts about as well as any (Diaz-Uriarte and Alvarez de Andres 2006).

The error is balanced, the mean of the classes' error rates. Plain error is blind where one class has nearly all
rows: a forest without features would win.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from goforest.forest.criteria.impurity import grow_class_trees
from goforest.forest.matrix import Matrix, pack
from goforest.forest.settings import ForestSettings
from goforest.forest.trees import Trees
from goforest.forest.voting import sum_votes
from goforest.importance.permutation import class_rises
from goforest.result import Reporter, counting, silent
from goforest.stats.parallel import run_tasks, stop_if_abandoned

FIRST_TREES = 5000
LATER_TREES = 2000
DROP = 0.2


class Selection(NamedTuple):
    importance: np.ndarray  # (features,) the balanced permutation importance that orders the features
    rounds: np.ndarray  # (features,) the number of forests that had each feature
    selected: np.ndarray  # (features,) bool
    path: pd.DataFrame  # a row for each forest: features, error, standard_error, chosen


def set_sizes(n_features: int) -> list[int]:
    """The number of features in each forest: a fifth is dropped at a time, down to two."""
    sizes = [n_features]
    while sizes[-1] > 2:
        sizes.append(max(2, sizes[-1] - max(1, round(DROP * sizes[-1]))))
    return sizes


def select_features(
    matrix: Matrix,
    codes: np.ndarray,
    settings: ForestSettings,
    *,
    first_trees: int = FIRST_TREES,
    later_trees: int = LATER_TREES,
    standard_errors: float = 1.0,
    n_jobs: int | None = -1,
    report: Reporter = silent,
) -> Selection:
    """Rank once, drop features from the bottom, and choose the smallest set within `standard_errors` of the best.

    The forests follow `settings`, except in their size and in mtry, the square root of their number of features.
    """
    settings = replace(settings, mtry="sqrt", trees=first_trees)
    advance = counting(report, "Ordering the features", 2 * first_trees)
    trees = grow_class_trees(matrix, codes, settings, n_jobs=n_jobs, progress=advance)
    rises = class_rises(trees, matrix, codes, seed=settings.seed, n_jobs=n_jobs, progress=advance)
    importance = pd.DataFrame(rises[:, :-1]).mean(axis=1).to_numpy()
    order, sizes = np.argsort(-importance, kind="stable"), set_sizes(matrix.n_features)
    errors = [balanced_error(trees, matrix, codes, settings.undersample, n_jobs)]
    del trees
    shared = _columns(matrix)[order], codes, replace(settings, trees=later_trees)
    errors += run_tasks(
        _error_of_best, shared, sizes[1:], n_jobs=n_jobs, report=report, stage="Dropping features"
    )
    path = pd.DataFrame(errors, columns=["error", "standard_error"])
    path.insert(0, "features", sizes)
    best = path.loc[path["error"].idxmin()]
    kept = path["features"][path["error"] <= best["error"] + standard_errors * best["standard_error"]].min()
    place = order.argsort()
    rounds = (place[:, None] < np.array(sizes)).sum(axis=1)
    return Selection(importance, rounds, place < kept, path.assign(chosen=path["features"] == kept))


def balanced_error(
    trees: Trees, matrix: Matrix, codes: np.ndarray, undersampled: bool, n_jobs: int | None = None
) -> tuple[float, float]:
    """The mean of the classes' out-of-bag error rates, and its standard error.

    The votes of a forest that was not under-sampled are divided by the classes' sizes, to the same effect.
    """
    votes = sum_votes(trees, matrix, out_of_bag=True, n_jobs=n_jobs)
    wrong = (votes if undersampled else votes / np.bincount(codes)).argmax(axis=1) != codes
    by_class = pd.Series(wrong).where(votes.any(axis=1), True).astype(float).groupby(codes)
    rates, sizes = by_class.mean(), by_class.size()
    return float(rates.mean()), float(np.sqrt((rates * (1 - rates) / sizes).sum()) / len(rates))


def _columns(matrix: Matrix) -> sparse.csr_array:
    """The matrix as features by rows."""
    numeric = sparse.coo_array(matrix.values)
    shape = (matrix.n_features, matrix.n_rows)
    placed = sparse.csr_array((numeric.data, (matrix.numeric[numeric.row], numeric.col)), shape)
    return matrix.by_term(np.ones(len(matrix.entry_row), np.float32)) + placed


def _error_of_best(
    shared: tuple[sparse.csr_array, np.ndarray, ForestSettings], size: int
) -> tuple[float, float]:
    best_first, codes, settings = shared
    matrix = pack(best_first[:size].T)
    trees = grow_class_trees(matrix, codes, settings, progress=stop_if_abandoned)
    return balanced_error(trees, matrix, codes, settings.undersample)
