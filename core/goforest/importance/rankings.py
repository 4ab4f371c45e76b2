"""The two rankings of a fitted forest, as tables."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from goforest.explain.fitted import Classifier, with_training_data
from goforest.forest.matrix import Matrix, MatrixLike
from goforest.importance.compact_fv import compact_columns
from goforest.importance.ipm import ipm_columns
from goforest.importance.tables import class_table, ranks
from goforest.importance.tally import Tally, tally_once


def ranking_columns(tally: Tally, matrix: Matrix, codes: np.ndarray, n_trees: int) -> dict[str, np.ndarray]:
    """Both measures and their ranks within each class, as arrays of shape (classes, features)."""
    columns = compact_columns(tally.covered, matrix, codes, n_trees) | ipm_columns(tally.usage, matrix)
    return columns | {
        "rank": ranks(columns["score"], columns["coverage"]),
        "precision_rank": ranks(columns["precision"], columns["coverage"]),
        "ipm_rank": ranks(columns["ipm"]),
    }


def rankings(forest: Classifier, X: MatrixLike, y: ArrayLike) -> pd.DataFrame:
    """`compact_fv` and `ipm` in one table, for the cost of one, with their ranks within each class.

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
        The columns of both. `rank` is by score, `precision_rank` is the paper's (by precision, then coverage), and
        `ipm_rank` is by IPM. `ipm_annotated` and `ipm_not_annotated` split a term's IPM by the branch taken.

    Examples
    --------
    >>> from goforest import ForestClassifier
    >>> X, y = [[1, 0], [1, 1], [0, 1], [0, 0]] * 10, ["up", "up", "rest", "rest"] * 10
    >>> forest = ForestClassifier(50, random_state=0).fit(X, y)
    >>> rankings(forest, X, y).query("ipm_rank == 1")["feature"].tolist()
    [0, 0]
    """
    fitted = with_training_data(forest, X, y)
    tally = tally_once(forest, fitted)
    return class_table(fitted, ranking_columns(tally, fitted.matrix, fitted.codes, fitted.trees.n_trees))
