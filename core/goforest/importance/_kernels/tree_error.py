"""What permutation importance needs of a single tree's error, and that error for classes.

An error is a named tuple of the outcome and buffers. It gives the two functions below a body with
`compiling.implements`. It may have several outputs, such as one for each class.
"""

from typing import Any, NamedTuple

import numpy as np

from goforest.forest._kernels.bits import at
from goforest.forest._kernels.compiling import hook, implements
from goforest.importance._kernels.covering import majority


@hook
def open_tree(
    error: Any, leaves: np.ndarray, rows: np.ndarray, leaf_of: np.ndarray, usable: np.ndarray
) -> None:
    """Prepare for a tree whose out-of-bag `rows` end in leaves[leaf_of[row]].

    Adds 1 to usable[k] for each output k that these rows can score.
    """
    raise NotImplementedError


@hook
def add_rise(
    error: Any,
    leaves: np.ndarray,
    leaf_of: np.ndarray,
    moved: np.ndarray,
    new_leaves: np.ndarray,
    rise: np.ndarray,
) -> None:
    """Add to rise[k] how much the open tree's error grows if each row moved[i] ends in new_leaves[i] instead."""
    raise NotImplementedError


class Misclassification(NamedTuple):
    """The share of rows that a tree gets wrong: within each true class, and as a last output among all rows."""

    codes: np.ndarray  # (rows,) the true classes
    predicted: np.ndarray  # (rows,) each leaf's class; a tree has no more leaves than rows
    sizes: np.ndarray  # (classes + 1,) the open tree's out-of-bag rows
    mistakes: np.ndarray  # (classes + 1,)


def misclassification(codes: np.ndarray, n_classes: int) -> Misclassification:
    counts = np.zeros((2, n_classes + 1), np.int64)
    return Misclassification(codes.astype(np.uint32), np.empty(len(codes), np.uint32), *counts)


@implements(open_tree, Misclassification)
def _open_tree(
    error: Misclassification, leaves: np.ndarray, rows: np.ndarray, leaf_of: np.ndarray, usable: np.ndarray
) -> None:
    for leaf in range(len(leaves)):
        error.predicted[leaf] = majority(leaves[leaf])
    for k in range(len(usable)):
        error.sizes[k] = 0
    for i in range(len(rows)):
        error.sizes[error.codes[rows[at(i)]]] += 1
    error.sizes[-1] = len(rows)
    for k in range(len(usable)):
        usable[k] += error.sizes[k] > 0


@implements(add_rise, Misclassification)
def _add_rise(
    error: Misclassification,
    leaves: np.ndarray,
    leaf_of: np.ndarray,
    moved: np.ndarray,
    new_leaves: np.ndarray,
    rise: np.ndarray,
) -> None:
    in_all = 0
    for i in range(len(moved)):
        row = moved[at(i)]
        truth = error.codes[row]
        change = int(error.predicted[leaf_of[row]] == truth) - int(
            error.predicted[new_leaves[at(i)]] == truth
        )
        error.mistakes[truth] += change
        in_all += change
    error.mistakes[-1] = in_all
    for k in range(len(rise)):
        rise[k] += error.mistakes[k] / max(error.sizes[k], 1)
        error.mistakes[k] = 0
