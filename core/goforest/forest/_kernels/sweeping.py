"""Sending all rows down all trees, a block at a time, so that what is known of a block's rows stays in the cache."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise, product
from typing import TypeVar

import numpy as np

from goforest.forest._kernels.bits import pack_rows
from goforest.forest._kernels.blocks import WORDS, make_words
from goforest.forest._kernels.routing import Window
from goforest.forest.matrix import Matrix
from goforest.forest.threads import BATCH, Progress, in_order
from goforest.forest.trees import Trees

TASKS = 32  # enough to keep many threads busy
MOST_TREES = 2**14  # in a task: it ends soon, and a count of trees fits in 16 bits
FEATURES_PER_TREE = 4  # a task needs a tree for this many features to repay the copying of their columns

T = TypeVar("T")


def sweep(
    work: Callable[[Window, Trees, slice], T],
    trees: Trees,
    matrix: Matrix,
    n_jobs: int | None,
    progress: Progress | None = None,
) -> Iterator[tuple[slice, T]]:
    """Yield each block's rows with work(window, some of the trees, those rows), for all blocks and trees.

    The tasks and their order do not depend on the number of threads, so neither does a floating-point sum over them.
    """
    n_trees, n_blocks = trees.n_trees, len(matrix.entries_before)
    worthwhile = n_trees // max(BATCH, matrix.n_features // FEATURES_PER_TREE)
    n_parts = max(min(worthwhile, -(-TASKS // n_blocks)), -(-n_trees // MOST_TREES))

    def run(block: int, low: int, high: int) -> tuple[slice, T]:
        words = matrix.columns[:, WORDS * block : WORDS * (block + 1)]
        columns = make_words(words.size + WORDS)  # a whole block can be loaded at the last column too
        columns[: words.size].reshape(words.shape)[:] = words
        window = Window(WORDS * block, words.shape[1], columns, words.shape[1])
        rows = slice(64 * window.first, min(64 * (window.first + WORDS), matrix.n_rows))
        return rows, work(window, trees.take(low, high), rows)

    parts = pairwise(n_trees * part // n_parts for part in range(n_parts + 1))
    tasks = (
        ((high - low + block) // n_blocks, partial(run, block, low, high))
        for (low, high), block in product(parts, range(n_blocks))
    )
    return in_order(tasks, n_jobs, progress)


def sum_by_row(
    add: Callable[[Window, Trees, np.ndarray, np.ndarray], None],
    width: int,
    trees: Trees,
    matrix: Matrix,
    out_of_bag: bool,
    n_jobs: int | None,
) -> np.ndarray:
    """What add(window, trees, masks, sums) adds up for each row, as an array of shape (rows, width).

    Tree t is sent the rows in masks[t % len(masks)]: its out-of-bag rows, or all.
    """
    every_row = pack_rows(np.ones(matrix.n_rows, np.bool_))

    def add_block(window: Window, part: Trees, rows: slice) -> np.ndarray:
        sums = np.zeros((rows.stop - rows.start, width))
        add(window, part, part.oob if out_of_bag else every_row[None], sums)
        return sums

    total = np.zeros((matrix.n_rows, width))
    for rows, sums in sweep(add_block, trees, matrix, n_jobs):
        total[rows] += sums
    return total
