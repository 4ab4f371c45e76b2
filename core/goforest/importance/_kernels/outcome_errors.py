"""A tree's error for numbers and for survival times, as permutation importance takes it (see `tree_error`)."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from goforest.forest._kernels.bits import at
from goforest.forest._kernels.compiling import implements, step
from goforest.forest._kernels.concordance import concordance_of, stages
from goforest.importance._kernels import tree_error

ROWS, LEAVES = range(2)


class SquaredError(NamedTuple):
    """The mean squared error."""

    y: np.ndarray
    n_rows: np.ndarray  # (1,) the open tree's out-of-bag rows


class Discordance(NamedTuple):
    """One less the concordance index of the leaves' risks."""

    stage: np.ndarray  # (n,) see `stages`
    by_stage: np.ndarray  # (n,) all rows, sorted
    rows: np.ndarray  # the open tree's out-of-bag rows, sorted
    rank: np.ndarray  # (n,) the rank of each such row's risk
    leaf_rank: np.ndarray  # (leaves,)
    work: np.ndarray  # (n,)
    sizes: np.ndarray  # the open tree's ROWS and LEAVES
    before: np.ndarray  # (1,) its concordance; NaN if no pair is comparable


def error_maker(y: np.ndarray) -> Callable[[], Any]:
    """A source of fresh errors for numbers, or for survival times."""
    if not y.dtype.names:
        numbers = y.astype(np.float64)
        return lambda: SquaredError(numbers, np.empty(1))
    stage = stages(y)
    by_stage = np.argsort(stage)

    def make_error() -> Discordance:
        rows, rank, leaf_rank, work = np.empty((4, len(y)), np.int64)
        return Discordance(stage, by_stage, rows, rank, leaf_rank, work, np.empty(2, np.int64), np.empty(1))

    return make_error


@implements(tree_error.open_tree, SquaredError)
def _open_squared(
    error: SquaredError, leaves: np.ndarray, rows: np.ndarray, leaf_of: np.ndarray, usable: np.ndarray
) -> None:
    error.n_rows[0] = len(rows)
    usable[0] += len(rows) > 0


@implements(tree_error.add_rise, SquaredError)
def _add_squared(
    error: SquaredError,
    leaves: np.ndarray,
    leaf_of: np.ndarray,
    moved: np.ndarray,
    new_leaves: np.ndarray,
    rise: np.ndarray,
) -> None:
    total = 0.0
    for i in range(len(moved)):
        y = error.y[moved[i]]
        total += (leaves[new_leaves[i], 0] - y) ** 2 - (leaves[leaf_of[moved[i]], 0] - y) ** 2
    rise[0] += total / max(error.n_rows[0], 1)


@step
def _rank_leaves(leaves: np.ndarray, order: np.ndarray, rank: np.ndarray) -> None:
    """Rank the risks by Shell's sort, since numba's own sorts allocate. Equal risks get equal ranks."""
    n_leaves = gap = len(leaves)
    for i in range(n_leaves):
        order[i] = i
    while gap > 1:
        gap = max(1, gap * 5 // 11)
        for i in range(gap, n_leaves):
            leaf, j = order[at(i)], i
            while j >= gap and leaves[at(order[at(j - gap)]), 0] > leaves[at(leaf), 0]:
                order[at(j)] = order[at(j - gap)]
                j -= gap
            order[at(j)] = leaf
    rank[order[0]] = 0
    for i in range(1, n_leaves):
        rank[order[i]] = rank[order[i - 1]] + (leaves[order[i], 0] > leaves[order[i - 1], 0])


@step
def _concordance(error: Discordance) -> float:
    return concordance_of(
        error.rows[: error.sizes[ROWS]], error.stage, error.rank, error.work[: error.sizes[LEAVES]]
    )


@implements(tree_error.open_tree, Discordance)
def _open_discordance(
    error: Discordance, leaves: np.ndarray, rows: np.ndarray, leaf_of: np.ndarray, usable: np.ndarray
) -> None:
    _rank_leaves(leaves, error.work, error.leaf_rank)
    for row in range(len(error.rank)):
        error.rank[row] = -1
    for i in range(len(rows)):
        error.rank[rows[i]] = error.leaf_rank[leaf_of[rows[i]]]
    n_rows = 0
    for i in range(len(error.rank)):
        error.rows[at(n_rows)] = error.by_stage[i]
        n_rows += error.rank[at(error.by_stage[i])] >= 0
    error.sizes[ROWS], error.sizes[LEAVES] = n_rows, len(leaves)
    error.before[0] = _concordance(error)
    usable[0] += not np.isnan(error.before[0])


@implements(tree_error.add_rise, Discordance)
def _add_discordance(
    error: Discordance,
    leaves: np.ndarray,
    leaf_of: np.ndarray,
    moved: np.ndarray,
    new_leaves: np.ndarray,
    rise: np.ndarray,
) -> None:
    if len(moved) == 0 or np.isnan(error.before[0]):
        return
    for i in range(len(moved)):
        error.rank[moved[i]] = error.leaf_rank[new_leaves[i]]
    rise[0] += error.before[0] - _concordance(error)
    for i in range(len(moved)):
        error.rank[moved[i]] = error.leaf_rank[leaf_of[moved[i]]]
