"""One pass of the out-of-bag rows through a forest, which gathers all that COMPACT+FV and IPM need."""

import threading
from typing import NamedTuple

import numpy as np

from goforest.errors import InputError
from goforest.forest.bits import ONE, at, bit, count_bits, unpack_rows
from goforest.forest.compiling import kernel, step
from goforest.forest.matrix import Matrix
from goforest.forest.routing import Route, make_route, route_tree
from goforest.forest.threads import Progress, in_batches
from goforest.forest.trees import Trees
from goforest.forest.voting import add_leaf_votes

YES, NO = 0, 1
MAX_COUNTERS = 2**28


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
            f"{n_classes:,} classes times {len(matrix.row_terms):,} annotations is past the limit of {MAX_COUNTERS:,}. "
            "Merge classes, or leave out the largest terms."
        )


def tally_trees(
    trees: Trees,
    matrix: Matrix,
    codes: np.ndarray,
    weights: np.ndarray | None = None,
    *,
    n_jobs: int | None = None,
    progress: Progress | None = None,
) -> Tally:
    """Tally a forest on its training data."""
    check_tally_size(matrix, trees.value.shape[1])
    weights = gene_weights(trees, codes) if weights is None else weights
    codes, n_classes = codes.astype(np.uint32), trees.value.shape[1]
    covered: dict[int, np.ndarray] = {}  # one for each thread: whole numbers add up in any order

    def blank_sums() -> tuple[np.ndarray, np.ndarray]:
        return np.zeros((matrix.n_features, 2, n_classes)), np.zeros((matrix.n_rows, n_classes))

    def tally_batch(first: int, last: int) -> Tally:
        thread, batch = threading.get_ident(), trees.take(first, last)
        if thread not in covered:
            covered[thread] = np.zeros((n_classes, len(matrix.row_terms)), np.uint32)
        route, tally = make_route(matrix, batch), Tally(covered[thread], *blank_sums())
        mass, predicted = np.zeros((len(route.leaf_start), n_classes)), np.empty(matrix.n_rows, np.uint32)
        waiting = np.empty((matrix.n_rows, 3), np.uint32)
        _tally(matrix, batch, codes, weights, route, mass, predicted, waiting, tally)
        return tally

    usage, votes = blank_sums()
    for part in in_batches(tally_batch, trees.n_trees, n_jobs, progress):
        usage += part.usage
        votes += part.votes
    total, *others = covered.values()
    for other in others:
        total += other
    return Tally(total, usage, votes)


@step
def majority(counts: np.ndarray) -> int:
    """The class that a leaf predicts: the first of its commonest in-bag classes."""
    best = 0
    for c in range(1, len(counts)):
        if counts[c] > counts[best]:
            best = c
    return best


@kernel
def _tally(
    matrix: Matrix,
    trees: Trees,
    codes: np.ndarray,
    weights: np.ndarray,
    route: Route,
    mass: np.ndarray,
    predicted: np.ndarray,
    waiting: np.ndarray,
    out: Tally,
) -> None:
    n_classes, n_waiting = mass.shape[1], 0
    for tree in range(len(trees.oob)):
        base, n_leaves = trees.start[tree], route_tree(matrix, trees, tree, trees.oob[tree], route)
        for leaf in range(n_leaves):  # mass[k] is the sum of gene weight / depth over leaves before k
            low, high = route.leaf_start[leaf], route.leaf_start[leaf + 1]
            counts, share = trees.value[base + tree + leaf], 1 / max(route.depth[leaf], 1)
            add_leaf_votes(counts, route.rows[low:high], out.votes)
            prediction, running = majority(counts), mass[leaf + 1]
            for c in range(n_classes):
                running[c] = mass[leaf, c]
            for i in range(low, high):
                gene = route.rows[at(i)]
                running[codes[gene]] += weights[gene] * share
                predicted[at(i)] = prediction
        for split in range(n_leaves - 1):
            feature, first = trees.feature[base + split], route.first_leaf[split]
            middle, last = first + trees.yes_leaves[base + split], first + route.n_leaves[split]
            for c in range(n_classes):
                out.usage[feature, YES, c] += mass[middle, c] - mass[first, c]
                out.usage[feature, NO, c] += mass[last, c] - mass[middle, c]
            if matrix.numeric_index[feature] < 0 and 0 <= trees.threshold[base + split] < 1:
                low, high = route.leaf_start[first], route.leaf_start[middle]
                if n_waiting + high - low > len(waiting):
                    n_waiting = _count_covered(matrix, waiting, n_waiting, out.covered)
                for i in range(low, high):
                    waiting[at(n_waiting), 0], waiting[at(n_waiting), 1] = feature, route.rows[at(i)]
                    waiting[at(n_waiting), 2] = predicted[at(i)]
                    n_waiting += 1
        n_waiting = _count_covered(matrix, waiting, n_waiting, out.covered)


@step
def _count_covered(matrix: Matrix, waiting: np.ndarray, n_waiting: int, covered: np.ndarray) -> int:
    """Count each waiting (term, gene, class). In long, plain loops the processor waits for many fetches at once."""
    for i in range(n_waiting):
        term, row = waiting[i, 0], np.int64(waiting[i, 1])
        earlier = matrix.columns[term, at(row >> 6)] & (bit(row) - ONE)
        waiting[i, 0] = matrix.entries_before[term, at(row >> 6)] + count_bits(earlier)
    for i in range(n_waiting):
        covered[waiting[i, 2], waiting[i, 0]] += 1
    return 0
