"""The Intervention in Prediction Measure: how much of a gene's path tests a feature (Epifanio 2017)."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from goforest.explain.fitted import Classifier, with_training_data
from goforest.forest.matrix import Matrix, MatrixLike
from goforest.importance.tally import NO, YES, tally_once


def ipm(forest: Classifier, X: MatrixLike, y: ArrayLike) -> pd.DataFrame:
    """The Intervention in Prediction Measure (Epifanio 2017) for each class and feature.

    It is the share of the splits on a row's path that test the feature, averaged over the trees that have the row
    out of bag, then over the rows whose true class it is.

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
        The columns feature (the column's name, else its index), class and ipm. Each class's values sum to 1.

    Examples
    --------
    >>> from goforest import ForestClassifier
    >>> X, y = [[1, 0], [1, 1], [0, 1], [0, 0]] * 10, ["up", "up", "rest", "rest"] * 10
    >>> forest = ForestClassifier(50, random_state=0).fit(X, y)
    >>> ipm(forest, X, y).groupby("class")["ipm"].sum().round(6).tolist()
    [1.0, 1.0]
    """
    fitted = with_training_data(forest, X, y)
    tally = tally_once(forest, fitted)
    return fitted.table({"ipm": ipm_columns(tally.usage, fitted.matrix)["ipm"]})


def ipm_columns(usage: np.ndarray, matrix: Matrix) -> dict[str, np.ndarray]:
    """The measure from a tally's `usage`, as arrays of shape (classes, features).

    A class none of whose genes has an out-of-bag path gets NaN.
    """
    usage = np.where(usage.any(axis=(0, 1)), usage, np.nan)
    yes, no = usage[:, YES].T, usage[:, NO].T
    return {
        "ipm": yes + no,
        "ipm_annotated": np.where(matrix.is_term, yes, np.nan),
        "ipm_not_annotated": np.where(matrix.is_term, no, np.nan),
    }
