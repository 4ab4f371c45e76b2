"""A tree's out-of-bag rows, grouped by the leaf that they reach."""

from typing import NamedTuple

import numpy as np

from goforest.forest._kernels.bits import at
from goforest.forest._kernels.blocks import LINE, WORDS
from goforest.forest._kernels.compiling import step
from goforest.forest._kernels.routing import (
    LEAF,
    Router,
    Window,
    make_router,
    route_block,
    slide,
    whole_columns,
)
from goforest.forest.matrix import Matrix
from goforest.forest.trees import Trees


class Route(NamedTuple):
    """The rows in the tree's leaves a to b - 1, counted from 0, are rows[leaf_start[a] : leaf_start[b]]."""

    rows: np.ndarray
    leaf_start: np.ndarray
    leaf_of: np.ndarray  # by row
    spare: np.ndarray  # room for a number for each row; free between calls
    router: Router
    columns: Window


def make_route(matrix: Matrix, trees: Trees) -> Route:
    router = make_router(trees)
    rows, leaf_of, spare = np.empty((3, matrix.n_rows + LINE), np.uint32)
    return Route(rows, np.empty(len(router.runs), np.int64), leaf_of, spare, router, whole_columns(matrix))


@step
def route_tree(matrix: Matrix, trees: Trees, tree: int, route: Route) -> int:
    """Fill `route` for a tree. Returns its number of leaves."""
    router, sizes, n_rows = route.router, route.leaf_start, 0
    first_leaf, n_leaves = trees.start[tree] + tree, trees.start[tree + 1] - trees.start[tree] + 1
    for leaf in range(n_leaves + 2):
        sizes[leaf] = 0
    for word in range(0, route.columns.stride, WORDS):
        for i in range(
            route_block(matrix, slide(route.columns, word), trees, tree, trees.oob[tree], router)[0]
        ):
            row, leaf = (word << 6) + router.rows[i], router.runs[router.ends[i], LEAF] - first_leaf
            route.spare[at(n_rows)], route.leaf_of[at(row)] = row, leaf
            sizes[at(leaf + 2)] += 1  # two places on: summing moves it back one, and filling the other
            n_rows += 1
    for leaf in range(n_leaves):
        sizes[leaf + 2] += sizes[leaf + 1]
    for i in range(n_rows):
        place = at(route.leaf_of[route.spare[i]] + 1)
        route.rows[at(sizes[place])] = route.spare[i]
        sizes[place] += 1
    return n_leaves
