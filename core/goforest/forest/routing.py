"""Sending many rows down a tree at once."""

from typing import NamedTuple

import numpy as np

from goforest.forest.bits import ZERO, at
from goforest.forest.compiling import step
from goforest.forest.matrix import Matrix
from goforest.forest.sets import Sets, divide, list_members, make_sets, mark_above, mark_annotated, open_set
from goforest.forest.trees import Trees


class Route(NamedTuple):
    """Where rows end in one tree. Splits and leaves are numbered from 0 within that tree.

    The rows in leaves a to b - 1 are rows[leaf_start[a] : leaf_start[b]].
    """

    rows: np.ndarray
    leaf_start: np.ndarray  # (leaves + 1,)
    depth: np.ndarray  # (leaves,) the number of splits above each leaf
    first_leaf: np.ndarray  # (splits,)
    n_leaves: np.ndarray  # (splits,)
    sets: Sets
    pending: np.ndarray
    every_row: np.ndarray  # 0, 1, 2, ...


def make_route(matrix: Matrix, trees: Trees) -> Route:
    most_leaves = int(np.diff(trees.start).max()) + 1
    return Route(
        rows=np.empty(matrix.n_rows, np.uint32),
        leaf_start=np.zeros(most_leaves + 1, np.int64),
        depth=np.empty(most_leaves, np.int64),
        first_leaf=np.empty(most_leaves, np.int64),
        n_leaves=np.empty(most_leaves, np.int64),
        sets=make_sets(matrix.n_rows),
        pending=np.empty((most_leaves, 3), np.int64),
        every_row=np.arange(matrix.n_rows, dtype=np.uint32),
    )


@step
def route_tree(matrix: Matrix, trees: Trees, tree: int, mask: np.ndarray, route: Route) -> int:
    """Send the rows of a bit mask down a tree. Returns the tree's number of leaves."""
    sets, pending, base = route.sets, route.pending, trees.start[tree]
    start, end, n_leaves, depth = 0, open_set(sets, mask), trees.start[tree + 1] - base + 1, 0
    split, leaf, top, n_rows = 0, 0, 0, 0
    while True:
        if n_leaves > 1:
            route.first_leaf[at(split)], route.n_leaves[at(split)] = leaf, n_leaves
            _mark(
                matrix, route, start, end, trees.feature[at(base + split)], trees.threshold[at(base + split)]
            )
            middle, end = divide(sets, start, end)
            n_yes = np.int64(trees.yes_leaves[at(base + split)])
            depth += 1
            pending[top, 0], pending[top, 1], pending[top, 2] = start, n_leaves - n_yes, depth
            start, n_leaves, split, top = middle, n_yes, split + 1, top + 1
            continue
        n_rows = list_members(sets, start, end, route.rows, n_rows)
        route.depth[at(leaf)], route.leaf_start[at(leaf + 1)] = depth, n_rows
        leaf += 1
        if top == 0:
            return leaf
        top -= 1
        start, end, n_leaves, depth = pending[top, 0], start, pending[top, 1], pending[top, 2]


@step
def _mark(matrix: Matrix, route: Route, start: int, end: int, feature: int, threshold: float) -> None:
    sets, index = route.sets, matrix.numeric_index[feature]
    if index >= 0:
        mark_above(sets, start, end, matrix.values[index], route.every_row, threshold)
    elif 0 <= threshold < 1:
        mark_annotated(sets, start, end, matrix.columns[feature])
    else:  # numeric when the tree was grown, but only 0 and 1 in these rows
        for i in range(end - start):
            sets.yes_bits[i] = sets.bits[start + i] if threshold < 0 else ZERO
