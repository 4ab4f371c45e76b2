"""Counting, for each annotation in a block of genes, how often a rule that needs the term covered the gene."""

from typing import Any, NamedTuple

import numpy as np

from goforest.forest._kernels.bits import ONE, at, bit, count_bits
from goforest.forest._kernels.blocks import ROWS, WORDS
from goforest.forest._kernels.compiling import kernel, step
from goforest.forest._kernels.routing import LEAF, PARENT, SPLIT, Router, Window
from goforest.forest.matrix import Matrix
from goforest.forest.trees import Trees

HALF, LOW_HALF = at(32), at(2**32 - 1)


class Cover(NamedTuple):
    """The block's entries are numbered from 0, by term and then by row.

    A run's *link* stands for the last term on its path: the high half is where the term's column starts in the
    window, and the low half is the run that tested it. It is 0 for a path without a term.
    """

    n_classes: int
    counts: np.ndarray  # for each entry, one for each class that a rule may predict
    before: np.ndarray  # the number of entries before each word of the window's columns
    links: np.ndarray  # (runs,)
    predicted: np.ndarray  # (runs,) the class of each run's leaf
    genes: np.ndarray  # the genes on their way back, each as its predicted class * ROWS + its row
    next_links: np.ndarray  # the link that each has come to
    places: np.ndarray  # where in `counts` that link is counted


def make_cover(matrix: Matrix, window: Window, router: Router, rows: slice, n_classes: int) -> Cover:
    before = np.empty(len(window.columns) + 1, np.uint32)
    _number_entries(window.columns, before)
    return Cover(
        n_classes=n_classes,
        counts=np.zeros((matrix.row_start[rows.stop] - matrix.row_start[rows.start]) * n_classes, np.uint16),
        before=before,
        links=np.zeros(len(router.runs), np.uint64),
        predicted=np.empty(len(router.runs), np.uint32),
        genes=np.empty(ROWS, np.uint32),
        next_links=np.empty(ROWS, np.uint64),
        places=np.empty(ROWS, np.uint32),
    )


@kernel
def _number_entries(columns: np.ndarray, before: np.ndarray) -> None:
    before[0] = total = 0
    for word in range(len(columns)):
        total += count_bits(columns[word])
        before[at(word + 1)] = total


@step
def majority(counts: np.ndarray) -> int:
    """The class that a leaf predicts: the first of its commonest in-bag classes."""
    best, most = 0, counts[0]
    for c in range(1, len(counts)):
        best, most = c if counts[c] > most else best, max(most, counts[c])
    return best


@step
def count_covered(
    matrix: Matrix, window: Window, trees: Trees, router: Router, n_rows: int, n_runs: int, cover: Cover
) -> None:
    """Follow all genes of a routed block back to the root, a term at a time.

    In long, plain loops the processor waits for many fetches at once.
    """
    links, genes, next_links, n_left = cover.links, cover.genes, cover.next_links, 0
    for run in range(1, n_runs + 1):
        cover.predicted[at(run)] = majority(trees.value[at(router.runs[at(run), LEAF])])
    for run in range(2, n_runs + 1):
        split, parent = at(router.runs[at(run), SPLIT] - 1), at(router.runs[at(run), PARENT])
        feature, threshold = at(trees.feature[split]), trees.threshold[split]
        needs_term = (matrix.numeric_index[feature] < 0) & (threshold >= 0)
        links[at(run)] = (feature * at(window.stride)) << HALF | parent if needs_term else links[parent]
    for i in range(n_rows):
        run = router.ends[i]
        genes[at(n_left)], next_links[at(n_left)] = cover.predicted[run] * ROWS + router.rows[i], links[run]
        n_left += links[run] > 0
    while n_left:
        n_rows, n_left = n_left, 0
        for i in range(n_rows):
            gene, link = genes[i], next_links[i]
            earlier = links[link & LOW_HALF]
            cover.places[i] = (
                _entry(window, cover, link >> HALF, gene % ROWS) * cover.n_classes + gene // ROWS
            )
            genes[at(n_left)], next_links[at(n_left)] = gene, earlier
            n_left += earlier > 0
        for i in range(n_rows):
            cover.counts[cover.places[i]] += 1


@step
def _entry(window: Window, cover: Cover, column: Any, row: int) -> int:
    word = column + at(row >> 6)
    return cover.before[word] + count_bits(window.columns[word] & (bit(row) - ONE))


@kernel
def add_cover(matrix: Matrix, window: Window, cover: Cover, covered: np.ndarray) -> None:
    """Add a block's counts to those of the whole matrix, of shape (classes, entries)."""
    for term in range(len(matrix.columns)):
        low, high = cover.before[term * window.stride], cover.before[(term + 1) * window.stride]
        first = matrix.entries_before[window.first // WORDS, term]
        for c in range(cover.n_classes):
            for i in range(high - low):
                covered[c, at(first + i)] += cover.counts[at((low + i) * cover.n_classes + c)]
