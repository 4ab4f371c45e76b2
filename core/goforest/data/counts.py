"""Whether a matrix is genes by terms, and how many terms each of its rows has."""

from collections.abc import Collection

import numpy as np
from scipy import sparse

TOTAL = "total"
MANY_TERMS = 100  # an ordinary table seldom has this many columns with nothing but 0 and 1

Names = Collection[object] | None


def is_go_data(X: sparse.csr_array, names: Names = None) -> bool:
    """Whether the columns are mostly GO terms, or are all 0/1 and either many or with a total beside them."""
    is_term, is_total = _terms_and_total(X, names)
    if names is not None and (is_term & [str(name).startswith("GO:") for name in names]).mean() > 0.5:
        return True
    return bool((is_term | is_total).all() and is_term.any() and (is_total.any() or X.shape[1] >= MANY_TERMS))


def annotation_counts(X: sparse.csr_array, names: Names = None) -> np.ndarray | None:
    """Each row's number of terms, or of 1s in a table of 0 and 1. None for a table of measurements."""
    if is_go_data(X, names) or np.isin(X.data, (0, 1)).all():
        return row_counts(X, names)
    return None


def row_counts(X: sparse.csr_array, names: Names = None) -> np.ndarray:
    """The column that holds the total or, without one, each row's number of cells that are not zero."""
    total = np.flatnonzero(_terms_and_total(X, names)[1])
    return X[:, total].toarray().ravel() if len(total) else X.count_nonzero(axis=1)


def _terms_and_total(X: sparse.csr_array, names: Names) -> tuple[np.ndarray, np.ndarray]:
    """Which columns hold only 0 and 1, and which is the total.

    Without names, the total is the one other column of a wide matrix, if no row has more 1s than it says.
    """
    is_term = np.ones(X.shape[1], bool)
    is_term[X.indices[(X.data != 1) & (X.data != 0)]] = False
    if names is not None:
        return is_term, np.array([name == TOTAL for name in names], bool)
    others = ~is_term
    has_total = X.shape[1] >= MANY_TERMS and others.sum() == 1 and (X @ others >= X @ is_term).all()
    return is_term, others & has_total
