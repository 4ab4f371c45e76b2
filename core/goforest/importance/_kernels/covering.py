"""Counting, for each annotation in a block of genes, how often a rule that needs the term covered the gene."""

from typing import NamedTuple

import numpy as np

from goforest.forest._kernels.bits import ONE, at, count_bits, prefetch
from goforest.forest._kernels.blocks import ROWS, WORDS, count_before, load, make_words, store
from goforest.forest._kernels.compiling import kernel, step
from goforest.forest._kernels.routing import LEAF, PARENT, SPLIT, Router, Window
from goforest.forest.matrix import Matrix
from goforest.forest.trees import Trees

N_FIELDS = 8
LINK, PREDICTED, COLUMN, FIRST, EARLIER = range(5)
HALF, LOW_HALF = at(32), at(2**32 - 1)


class Cover(NamedTuple):
    """The block's entries are numbered from 0, by term and then by row.

    A run's *link* is the last run on its path, perhaps itself, that is entered by having a term; or 0 if none is.
    """

    n_classes: int
    counts: np.ndarray  # for each entry, one for each class that a rule may predict
    term_start: np.ndarray  # (J + 1,) the number of each term's first entry
    runs: np.ndarray  # each one's LINK and PREDICTED class; for a link, see `_describe_runs`
    before: np.ndarray  # (runs, WORDS) for a link, its term's entries before each word of its column
    genes: (
        np.ndarray
    )  # the genes on their way back, each as its link, then its predicted class * ROWS + its row
    places: np.ndarray  # where in `counts` each is counted


def make_cover(matrix: Matrix, window: Window, router: Router, n_classes: int) -> Cover:
    block = window.first // WORDS
    is_last = block + 1 == len(matrix.entries_before)
    ends = matrix.term_start[1:] if is_last else matrix.entries_before[block + 1]
    term_start = np.append(0, np.cumsum(ends - matrix.entries_before[block], dtype=np.int64))
    return Cover(
        n_classes=n_classes,
        counts=np.zeros(term_start[-1] * n_classes, np.uint16),
        term_start=term_start,
        runs=np.zeros(len(router.runs) * N_FIELDS, np.uint32),
        before=make_words(len(router.runs) * WORDS // 4).view(np.uint16),
        genes=np.empty(ROWS, np.uint64),
        places=np.empty(ROWS, np.uint32),
    )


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
    _describe_runs(matrix, window, trees, router, n_runs, cover)
    runs, genes, n_left = cover.runs, cover.genes, 0
    for i in range(n_rows):
        run = at(N_FIELDS) * router.ends[i]
        link = at(runs[run + at(LINK)])
        genes[at(n_left)] = link << HALF | at(runs[run + at(PREDICTED)]) * at(ROWS) + router.rows[i]
        n_left += link > 0
    while n_left:
        n_rows, n_left = n_left, 0
        for i in range(n_rows):
            link, gene = genes[i] >> HALF, genes[i] & LOW_HALF
            run, word = at(N_FIELDS) * link, gene % at(ROWS) >> at(6)
            lower = window.columns[runs[run + at(COLUMN)] + word] & ((ONE << (gene & at(63))) - ONE)
            entry = cover.before[at(WORDS) * link + word] + at(count_bits(lower))
            cover.places[i] = place = runs[run + at(FIRST)] + entry * at(cover.n_classes) + gene // at(ROWS)
            prefetch(cover.counts, place)
            earlier = at(runs[run + at(EARLIER)])
            genes[at(n_left)] = earlier << HALF | gene
            n_left += earlier > 0
        for i in range(n_rows):
            cover.counts[cover.places[i]] += 1


@step
def _describe_runs(
    matrix: Matrix, window: Window, trees: Trees, router: Router, n_runs: int, cover: Cover
) -> None:
    """A link gets where its term's COLUMN starts, its term's FIRST place in `counts`, and the EARLIER link."""
    runs = cover.runs
    for run in range(1, n_runs + 1):
        runs[at(N_FIELDS * run + PREDICTED)] = majority(trees.value[at(router.runs[at(run), LEAF])])
    for run in range(2, n_runs + 1):
        split, own = at(router.runs[at(run), SPLIT] - 1), N_FIELDS * run
        feature, earlier = (
            np.int64(trees.feature[split]),
            runs[at(N_FIELDS * router.runs[at(run), PARENT] + LINK)],
        )
        needs_term = (matrix.numeric_index[at(feature)] < 0) & (trees.threshold[split] >= 0)
        runs[at(own + LINK)], runs[at(own + EARLIER)] = run if needs_term else earlier, earlier
        runs[at(own + COLUMN)] = feature * window.stride
        runs[at(own + FIRST)] = cover.term_start[at(feature)] * cover.n_classes
        store(cover.before, WORDS * run, count_before(load(window.columns, feature * window.stride)))


@kernel
def add_cover(matrix: Matrix, window: Window, cover: Cover, covered: np.ndarray) -> None:
    """Add a block's counts to those of the whole matrix, of shape (classes, entries)."""
    for term in range(len(matrix.columns)):
        low, high = cover.term_start[term], cover.term_start[term + 1]
        first = matrix.entries_before[window.first // WORDS, term]
        for c in range(cover.n_classes):
            for i in range(high - low):
                covered[c, at(first + i)] += cover.counts[at((low + i) * cover.n_classes + c)]
