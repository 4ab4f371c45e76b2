"""The predictions of a regression or survival forest: the mean, over trees, of the leaf that a row reaches."""

import numpy as np

from goforest.forest.bits import at, pack_rows
from goforest.forest.compiling import kernel
from goforest.forest.matrix import Matrix
from goforest.forest.routing import Route, make_route, route_tree
from goforest.forest.threads import in_batches
from goforest.forest.trees import Trees


def average_leaves(
    trees: Trees, matrix: Matrix, *, out_of_bag: bool = False, n_jobs: int | None = None
) -> np.ndarray:
    """Each row's mean leaf, of shape (rows, leaf width); out of bag, NaN for a row that every tree drew."""
    if not out_of_bag:
        trees = trees._replace(oob=np.tile(pack_rows(np.ones(matrix.n_rows, np.bool_)), (trees.n_trees, 1)))

    def add_up(first: int, last: int) -> np.ndarray:
        batch, sums = trees.take(first, last), np.zeros((matrix.n_rows, trees.value.shape[1] + 1))
        _add_leaves(matrix, batch, make_route(matrix, batch), sums)
        return sums

    sums = np.asarray(sum(in_batches(add_up, trees.n_trees, n_jobs)))
    with np.errstate(invalid="ignore"):
        return sums[:, :-1] / sums[:, -1:]


@kernel
def _add_leaves(matrix: Matrix, trees: Trees, route: Route, sums: np.ndarray) -> None:
    """The last column of `sums` counts trees."""
    for tree in range(len(trees.oob)):
        for leaf in range(route_tree(matrix, trees, tree, trees.oob[tree], route)):
            value = trees.value[at(trees.start[tree] + tree + leaf)]
            for i in range(route.leaf_start[leaf], route.leaf_start[leaf + 1]):
                row = sums[route.rows[at(i)]]
                for column in range(len(value)):
                    row[column] += value[column]
                row[len(value)] += 1
