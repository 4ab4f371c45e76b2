"""The Intervention in Prediction Measure: how much of a gene's path tests a feature (Epifanio 2017)."""

import numpy as np

from goforest.forest.matrix import Matrix
from goforest.importance.tally import NO, YES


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
