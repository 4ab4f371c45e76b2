"""The predictions of a regression or survival forest: the mean, over trees, of the leaf that a row reaches."""

import numpy as np

from goforest.forest._kernels.bits import at
from goforest.forest._kernels.compiling import kernel
from goforest.forest._kernels.routing import LEAF, Router, Window, make_router, route_block
from goforest.forest._kernels.sweeping import sum_by_row
from goforest.forest.matrix import Matrix
from goforest.forest.trees import Trees


def average_leaves(
    trees: Trees, matrix: Matrix, *, out_of_bag: bool = False, n_jobs: int | None = None
) -> np.ndarray:
    """Each row's mean leaf, of shape (rows, leaf width); out of bag, NaN for a row that every tree drew."""

    def add_up(window: Window, part: Trees, masks: np.ndarray, sums: np.ndarray) -> None:
        _add_leaves(matrix, window, part, masks, make_router(part), sums)

    sums = sum_by_row(add_up, trees.value.shape[1] + 1, trees, matrix, out_of_bag, n_jobs)
    with np.errstate(invalid="ignore"):
        return sums[:, :-1] / sums[:, -1:]


@kernel
def _add_leaves(
    matrix: Matrix, window: Window, trees: Trees, masks: np.ndarray, router: Router, sums: np.ndarray
) -> None:
    """The last column of `sums` counts trees."""
    for tree in range(len(trees.oob)):
        for i in range(route_block(matrix, window, trees, tree, masks[tree % len(masks)], router)[0]):
            value, row = trees.value[at(router.runs[router.ends[i], LEAF])], sums[router.rows[i]]
            for column in range(len(value)):
                row[column] += value[column]
            row[len(value)] += 1
