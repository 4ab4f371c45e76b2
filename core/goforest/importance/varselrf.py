"""varSelRF: the smallest set of features that predicts about as well as any (Diaz-Uriarte and Alvarez de Andres 2006).

Drops the least useful fifth of the features round after round, and selects the smallest set that predicts the
classes about as well as any. It grows some 40 forests of its own, so it takes longest.

The error is balanced, the mean of the classes' error rates. Plain error is blind where one class has nearly all
rows: a forest without features would win.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from goforest.explain.fitted import Classifier, Fitted, with_training_data
from goforest.forest.criteria.impurity import grow_class_trees
from goforest.forest.matrix import Matrix, MatrixLike, pack
from goforest.forest.settings import ForestSettings
from goforest.forest.trees import Trees
from goforest.forest.voting import sum_votes
from goforest.importance.permutation import class_rises
from goforest.importance.tables import measured, named, ranks
from goforest.result import Reporter, Result, counting, silent
from goforest.stats.parallel import run_tasks, stop_if_abandoned

FIRST_TREES, LATER_TREES, DROP = 5000, 2000, 0.2  # the defaults of the R package
METHODS = (
    f"{FIRST_TREES:,} trees in the first forest and {LATER_TREES:,} in later ones, "
    f"mtry the square root of the number of features, {DROP:.0%} of the features dropped in each round, "
    "the smallest set within one standard error of the least balanced error, other settings as in the forest"
)


def varselrf(
    forest: Classifier,
    X: MatrixLike,
    y: ArrayLike,
    *,
    first_trees: int = FIRST_TREES,
    later_trees: int = LATER_TREES,
    standard_errors: float = 1.0,
    random_state: int = 0,
) -> pd.DataFrame:
    """Backward elimination by balanced out-of-bag error (doi:10.1186/1471-2105-7-3).

    It grows its own forests, with the under-sampling, criterion and size limits of `forest`.

    Parameters
    ----------
    forest : ForestClassifier or RandomForestClassifier
        A fitted forest, ours or scikit-learn's.
    X : array, sparse matrix or DataFrame of shape (n_rows, n_features)
        The rows that it was fitted on, in the same order.
    y : array of shape (n_rows,)
        Their classes.
    first_trees : int, default=5000
        The size of the forest that orders the features.
    later_trees : int, default=2000
        The size of each later forest.
    standard_errors : float, default=1
        The smallest set is chosen whose error is within so many standard errors of the least.
    random_state : int, default=0
        The seed of the forests.

    Returns
    -------
    DataFrame
        A row for each feature (the column's name, else its index). value is the number of forests that had it, rank
        its place by `importance` in the first, and selected marks the chosen set. ``.attrs["path"]`` lists each
        forest's number of features and error.

    Examples
    --------
    >>> from goforest import ForestClassifier
    >>> X, y = [[1, 0], [1, 1], [0, 1], [0, 0]] * 10, ["up", "up", "rest", "rest"] * 10
    >>> forest = ForestClassifier(50, random_state=0).fit(X, y)
    >>> varselrf(forest, X, y, first_trees=50, later_trees=20)["rank"].tolist()
    [1, 2]
    """
    fitted = with_training_data(forest, X, y)
    settings = ForestSettings(
        undersample=getattr(forest, "undersample", False),
        criterion="gini" if forest.criterion == "gini" else "entropy",
        max_depth=forest.max_depth,
        min_split=forest.min_samples_split,
        min_leaf=forest.min_samples_leaf,
        seed=random_state,
    )
    result = compute(fitted, settings, silent, first_trees, later_trees, standard_errors)
    result.meta["path"] = result.tables["path"].to_dict("records")
    return named(fitted, result)


def set_sizes(n_features: int) -> list[int]:
    """The number of features in each forest: a fifth is dropped at a time, down to two."""
    sizes = [n_features]
    while sizes[-1] > 2:
        sizes.append(max(2, sizes[-1] - max(1, round(DROP * sizes[-1]))))
    return sizes


def compute(
    fitted: Fitted,
    settings: ForestSettings,
    report: Reporter,
    first_trees: int = FIRST_TREES,
    later_trees: int = LATER_TREES,
    standard_errors: float = 1.0,
) -> Result:
    """Rank once, drop features from the bottom, and choose the smallest set within `standard_errors` of the best.

    The forests follow `settings`, except in their size and in mtry, the square root of their number of features.
    """
    matrix, codes, n_jobs = fitted.matrix, fitted.codes, fitted.n_jobs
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
    columns = {"value": rounds, "rank": ranks(importance), "selected": place < kept, "importance": importance}
    result = measured(fitted, columns)
    result.tables["path"] = path.assign(chosen=path["features"] == kept)
    return result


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
