"""A forest's predictions: the mean, over trees, of the class proportions in the leaf that a row reaches."""

import numpy as np

from goforest.forest.bits import at, pack_rows
from goforest.forest.compiling import kernel, step
from goforest.forest.matrix import Matrix
from goforest.forest.routing import Route, make_route, route_tree
from goforest.forest.threads import in_batches
from goforest.forest.trees import Trees


def sum_votes(
    trees: Trees, matrix: Matrix, *, out_of_bag: bool = False, n_jobs: int | None = None
) -> np.ndarray:
    """Each row's leaf proportions, summed over all trees or over those that have it out of bag: (rows, classes)."""
    every_row = pack_rows(np.ones(matrix.n_rows, np.bool_))

    def vote(first: int, last: int) -> np.ndarray:
        batch = trees.take(first, last)
        masks = batch.oob if out_of_bag else np.tile(every_row, (last - first, 1))
        votes = np.zeros((matrix.n_rows, trees.value.shape[1]))
        _vote(matrix, batch, masks, make_route(matrix, batch), votes)
        return votes

    return np.asarray(sum(in_batches(vote, trees.n_trees, n_jobs)))


def to_probabilities(votes: np.ndarray) -> np.ndarray:
    """Summed votes as probabilities; NaN for a row that no tree voted on."""
    with np.errstate(invalid="ignore"):
        return votes / votes.sum(axis=1, keepdims=True)


@step
def add_leaf_votes(counts: np.ndarray, rows: np.ndarray, votes: np.ndarray) -> None:
    total = 0.0
    for c in range(len(counts)):
        total += counts[c]
    for c in range(len(counts)):
        if counts[c] > 0:
            share = counts[c] / total
            for i in range(len(rows)):
                votes[rows[i], c] += share


@kernel
def _vote(matrix: Matrix, trees: Trees, masks: np.ndarray, route: Route, votes: np.ndarray) -> None:
    for tree in range(len(masks)):
        for leaf in range(route_tree(matrix, trees, tree, masks[tree], route)):
            rows = route.rows[route.leaf_start[leaf] : route.leaf_start[leaf + 1]]
            add_leaf_votes(trees.value[at(trees.start[tree] + tree + leaf)], rows, votes)
