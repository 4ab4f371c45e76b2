"""A forest's predictions: the mean, over trees, of the class proportions in the leaf that a row reaches."""

import numpy as np

from goforest.forest._kernels.bits import at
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
        router = make_router(part)
        _vote(matrix, window, part, masks, router, np.empty((votes.shape[1], len(router.runs))), votes)

    return sum_by_row(vote, trees.value.shape[1], trees, matrix, out_of_bag, n_jobs)


def to_probabilities(votes: np.ndarray) -> np.ndarray:
    """Summed votes as probabilities; NaN for a row that no tree voted on."""
    with np.errstate(invalid="ignore"):
        return votes / votes.sum(axis=1, keepdims=True)


@step
def add_votes(
    trees: Trees, router: Router, n_rows: int, n_runs: int, shares: np.ndarray, votes: np.ndarray
) -> None:
    """Add a routed block's votes. `shares` is room for a number for each class and run."""
    for run in range(1, n_runs + 1):
        counts, total = trees.value[at(router.runs[at(run), LEAF])], 0.0
        for c in range(len(counts)):
            total += counts[c]
        for c in range(len(counts)):
            shares[c, at(run)] = counts[c] / total
    for c in range(len(shares)):
        for i in range(n_rows):
            votes[router.rows[i], c] += shares[c, router.ends[i]]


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
