"""A forest's predictions: the mean, over trees, of the class proportions in the leaf that a row reaches."""

import numpy as np

from goforest.forest._kernels.bits import at
from goforest.forest._kernels.blocks import QUAD, add_quad, by_class, make_quads
from goforest.forest._kernels.compiling import kernel, step
from goforest.forest._kernels.routing import LEAF, Router, Window, make_router, route_block
from goforest.forest._kernels.sweeping import sum_by_row
from goforest.forest.matrix import Matrix
from goforest.forest.trees import Trees


def sum_votes(
    trees: Trees, matrix: Matrix, *, out_of_bag: bool = False, n_jobs: int | None = None
) -> np.ndarray:
    """Each row's leaf proportions, summed over all trees or over those that have it out of bag: (rows, classes)."""

    def vote(window: Window, part: Trees, masks: np.ndarray, votes: np.ndarray) -> None:
        router, quads = make_router(part), make_quads(*votes.shape)
        _vote(matrix, window, part, masks, router, make_quads(len(router.runs), votes.shape[1]), quads)
        votes += by_class(quads, votes.shape[1])

    return sum_by_row(vote, trees.value.shape[1], trees, matrix, out_of_bag, n_jobs)


def to_probabilities(votes: np.ndarray) -> np.ndarray:
    """Summed votes as probabilities; NaN for a row that no tree voted on."""
    with np.errstate(invalid="ignore"):
        return votes / votes.sum(axis=1, keepdims=True)


@step
def add_votes(
    trees: Trees, router: Router, n_rows: int, n_runs: int, shares: np.ndarray, votes: np.ndarray
) -> None:
    """Add a routed block's votes. `shares` is room for each run's; both are quads (`make_quads`)."""
    for run in range(1, n_runs + 1):
        leaf, total = at(router.runs[at(run), LEAF]), 0.0
        for c in range(trees.value.shape[1]):
            total += trees.value[leaf, c]
        for c in range(trees.value.shape[1]):
            shares[at(c) // at(QUAD), at(run), at(c) % at(QUAD)] = trees.value[leaf, c] / total
    for quad in range(len(shares)):
        first_row, first_run = quad * votes.shape[1], quad * shares.shape[1]
        for i in range(n_rows):
            add_quad(votes, first_row + router.rows[i], shares, first_run + router.ends[i])


@kernel
def _vote(
    matrix: Matrix,
    window: Window,
    trees: Trees,
    masks: np.ndarray,
    router: Router,
    shares: np.ndarray,
    votes: np.ndarray,
) -> None:
    for tree in range(len(trees.oob)):
        n_rows, n_runs, _ = route_block(matrix, window, trees, tree, masks[tree % len(masks)], router)
        add_votes(trees, router, n_rows, n_runs, shares, votes)
