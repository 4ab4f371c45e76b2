"""One pass of the out-of-bag rows through a forest, which gathers all that COMPACT+FV and IPM need."""

import threading
from typing import NamedTuple

import numpy as np

from goforest.errors import InputError
from goforest.explain.fitted import Fitted
from goforest.forest._kernels.bits import at, unpack_rows
from goforest.forest._kernels.blocks import QUAD, ROWS, add_quad, by_class, make_quads
from goforest.forest._kernels.compiling import kernel, step
from goforest.forest._kernels.routing import (
    BRANCH,
    DEPTH,
    FEATURE,
    RUN,
    Router,
    Window,
    make_router,
    route_block,
)
from goforest.forest._kernels.sweeping import sweep
from goforest.forest.latest import recall
from goforest.forest.matrix import Matrix
from goforest.forest.memory import threads_that_fit
from goforest.forest.threads import Progress
from goforest.forest.trees import Trees, fetch_tree
from goforest.forest.voting import add_votes
from goforest.importance._kernels.covering import Cover, add_cover, count_covered, make_cover

YES, NO = 0, 1
MAX_COUNTERS = 2**28  # a gigabyte of them


class Tally(NamedTuple):
    """Sums over trees. Tallies of parts of a forest add up to the forest's, if they share its `gene_weights`."""

    covered: np.ndarray  # (classes, entries) how often rules with a term, predicting a class, covered a gene
    usage: np.ndarray  # (features, 2, classes) IPM from the YES and NO branches, by the genes' true class
    votes: np.ndarray  # (genes, classes) out-of-bag votes


def gene_weights(trees: Trees, codes: np.ndarray) -> np.ndarray:
    """The weight of one of a gene's paths in its class's IPM: a mean over the gene's trees, then over genes.

    A gene's trees are those that have it out of bag and have a split. A gene without any has weight 0.
    """
    paths = np.zeros(len(codes), np.int64)
    with_splits = np.flatnonzero(np.diff(trees.start))
    for first in range(0, len(with_splits), 255):  # 255 ones still fit in a byte
        flags = unpack_rows(trees.oob[with_splits[first : first + 255]], len(codes))
        paths += flags.view(np.uint8).sum(axis=0, dtype=np.uint8)
    divisor = paths * np.bincount(codes, weights=paths > 0)[codes]
    return np.divide(1, divisor, out=np.zeros(len(codes)), where=paths > 0)


def check_tally_size(matrix: Matrix, n_classes: int) -> None:
    if n_classes * len(matrix.row_terms) > MAX_COUNTERS:
        raise InputError(
            f"{n_classes:,} classes times {len(matrix.row_terms):,} cells that are 1 is past the limit of "
            f"{MAX_COUNTERS:,}. Merge classes, or leave out the most common features."
        )


def tally_bytes(matrix: Matrix, n_classes: int) -> int:
    """The size of a Tally."""
    return n_classes * (4 * len(matrix.row_terms) + 16 * matrix.n_features + 8 * matrix.n_rows)


def _thread_bytes(trees: Trees, matrix: Matrix) -> int:
    """A block's counters, its columns, the routes through the largest tree, and the sums of three tasks."""
    n_classes, n_leaves = trees.value.shape[1], np.diff(trees.start).max() + 1
    n_entries = np.diff(matrix.row_start[[*range(0, matrix.n_rows, ROWS), matrix.n_rows]]).max()
    by_class = 2 * int(n_entries) + 16 * n_leaves + 3 * (16 * matrix.n_features + 8 * ROWS)
    return n_classes * by_class + (matrix.n_features + n_leaves) * ROWS // 5


def tally_trees(
    trees: Trees,
    matrix: Matrix,
    codes: np.ndarray,
    weights: np.ndarray | None = None,
    *,
    with_votes: bool = True,
    n_jobs: int | None = None,
    progress: Progress | None = None,
) -> Tally:
    """Tally a forest on its training data. Without votes, which no ranking needs, `votes` has no rows."""
    check_tally_size(matrix, trees.value.shape[1])
    weights = gene_weights(trees, codes) if weights is None else weights
    codes, n_classes = codes.astype(np.uint32), trees.value.shape[1]
    covered, adding = np.zeros((n_classes, len(matrix.row_terms)), np.uint32), threading.Lock()

    def tally_block(window: Window, part: Trees, rows: slice) -> tuple[np.ndarray, np.ndarray]:
        router = make_router(part)
        cover = make_cover(matrix, window, router, n_classes)
        lengths = (
            len(router.runs),
            len(router.runs),
            2 * matrix.n_features,
            rows.stop - rows.start if with_votes else 0,
        )
        shares, mass, usage, votes = (make_quads(length, n_classes) for length in lengths)
        _tally(matrix, window, part, codes[rows], weights[rows], router, cover, shares, mass, usage, votes)
        with adding:  # whole numbers add up in any order
            add_cover(matrix, window, cover, covered)
        return by_class(usage, n_classes).reshape(-1, 2, n_classes), by_class(votes, n_classes)

    usage, votes = (
        np.zeros((matrix.n_features, 2, n_classes)),
        np.zeros((matrix.n_rows if with_votes else 0, n_classes)),
    )
    n_threads = threads_that_fit(n_jobs, _thread_bytes(trees, matrix))
    for rows, (block_usage, block_votes) in sweep(tally_block, trees, matrix, n_threads, progress):
        usage += block_usage
        votes[rows] += block_votes
    return Tally(covered, usage, votes)


def tally_once(forest: object, fitted: Fitted) -> Tally:
    """The tally of a forest that `with_training_data` has just checked. Measures that follow each other share it."""
    known = recall(forest)
    if known is None or known.matrix is not fitted.matrix:
        return tally_trees(fitted.trees, fitted.matrix, fitted.codes, with_votes=False, n_jobs=fitted.n_jobs)
    if known.tally is None:
        known.tally = tally_trees(
            known.trees, known.matrix, known.codes, with_votes=False, n_jobs=fitted.n_jobs
        )
    return known.tally


@kernel
def _tally(
    matrix: Matrix,
    window: Window,
    trees: Trees,
    codes: np.ndarray,
    weights: np.ndarray,
    router: Router,
    cover: Cover,
    shares: np.ndarray,
    mass: np.ndarray,
    usage: np.ndarray,
    votes: np.ndarray,
) -> None:
    for tree in range(len(trees.oob)):
        fetch_tree(trees, min(tree + 1, len(trees.oob) - 1))
        n_rows, n_runs, n_visits = route_block(matrix, window, trees, tree, trees.oob[tree], router)
        if votes.size:
            add_votes(trees, router, n_rows, n_runs, shares, votes)
        _add_usage(router, n_rows, n_runs, n_visits, codes, weights, mass, usage)
        count_covered(matrix, window, trees, router, n_rows, n_runs, cover)


@step
def _add_usage(
    router: Router,
    n_rows: int,
    n_runs: int,
    n_visits: int,
    codes: np.ndarray,
    weights: np.ndarray,
    mass: np.ndarray,
    usage: np.ndarray,
) -> None:
    """Each gene gives its weight in equal parts to the splits on its path. Runs hand these parts up to the root."""
    for i in range(n_rows):
        row = router.rows[i]
        mass[at(codes[row]) // at(QUAD), router.ends[i], at(codes[row]) % at(QUAD)] += weights[row]
    for quad in range(len(mass)):
        first_run, first_feature = quad * mass.shape[1], quad * usage.shape[1]
        for run in range(1, n_runs + 1):
            part = 1 / max(router.runs[at(run), DEPTH], 1)
            for c in range(QUAD):
                mass[quad, at(run), c] *= part
        for i in range(n_visits - 1, -1, -1):
            place = first_feature + 2 * router.visits[at(i), FEATURE]
            run, branch = first_run + router.visits[at(i), RUN], first_run + router.visits[at(i), BRANCH]
            add_quad(usage, place + YES, mass, branch)
            add_quad(usage, place + NO, mass, run)
            add_quad(mass, run, mass, branch)
        for run in range(1, n_runs + 1):
            for c in range(QUAD):
                mass[quad, at(run), c] = 0.0
