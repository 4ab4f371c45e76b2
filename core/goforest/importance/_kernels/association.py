"""Which of a tree's features go together among its out-of-bag rows, by Pearson's chi-squared test.

A term has two bins. A numeric feature is binned at all the cuts that the tree makes in it.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import chdtri, ndtri

from goforest.forest._kernels.bits import ONE, ZERO, at, bit, count_bits, has_bit, lowest_bit, words_for
from goforest.forest._kernels.compiling import step
from goforest.forest._kernels.sets import list_members, open_set
from goforest.forest.matrix import Matrix
from goforest.forest.trees import Trees
from goforest.importance._kernels.rerouting import Shuffled

TABULATED = 1000  # degrees of freedom; beyond them, Wilson and Hilferty's approximation serves


class Binned(NamedTuple):
    """One tree's features on its out-of-bag rows. Its terms and its numeric features are each numbered from 0."""

    critical: np.ndarray  # (TABULATED,) the chi-squared that shows an association, by degrees of freedom
    normal_critical: float
    size: np.ndarray  # (3,) the number of rows, terms and numeric features
    ones: np.ndarray  # how many rows have each term
    rows: np.ndarray  # the out-of-bag rows, in order
    position: np.ndarray  # each one's place in `rows`
    signature: np.ndarray  # (words, positions) each row's terms, as bits
    columns: np.ndarray  # (words, terms) each term's positions, as bits
    shared: np.ndarray  # (terms,) scratch
    numeric: np.ndarray  # the column of each numeric feature
    n_bins: np.ndarray  # each numeric feature's bins that hold a row
    bins: np.ndarray  # (numeric features, positions)
    bin_sizes: np.ndarray  # (numeric features, bins)
    sorted_rows: np.ndarray  # (numeric features, rows) the positions by bin
    is_cut: np.ndarray  # (rows + 1,) scratch
    tally: np.ndarray  # (bins,) scratch


ROWS, TERMS, NUMERIC = range(3)


def make_binned(matrix: Matrix, trees: Trees, level: float) -> Binned:
    """Buffers for tests that find an association where p < `level`."""
    n_rows, n_splits = matrix.n_rows, int(np.diff(trees.start).max())
    n_terms, n_numeric = min(n_splits, int(matrix.is_term.sum())), min(n_splits, len(matrix.numeric))
    return Binned(
        critical=np.append(np.inf, chdtri(np.arange(1, TABULATED), level)),
        normal_critical=float(-ndtri(level)),
        size=np.zeros(3, np.int64),
        ones=np.empty(n_terms, np.int64),
        rows=np.empty(n_rows, np.uint32),
        position=np.empty(n_rows, np.uint32),
        signature=np.empty((words_for(n_terms), n_rows), np.uint64),
        columns=np.empty((words_for(n_rows), n_terms), np.uint64),
        shared=np.empty(n_terms, np.int64),
        numeric=np.empty(n_numeric, np.int64),
        n_bins=np.empty(n_numeric, np.int64),
        bins=np.empty((n_numeric, n_rows), np.uint32),
        bin_sizes=np.empty((n_numeric, n_splits + 1), np.uint32),
        sorted_rows=np.empty((n_numeric, n_rows), np.uint32),
        is_cut=np.zeros(n_rows + 1, np.bool_),
        tally=np.zeros(n_splits + 1, np.int64),
    )


@step
def bin_tree(
    binned: Binned, matrix: Matrix, trees: Trees, tree: int, work: Shuffled, number: np.ndarray
) -> None:
    """Fill `binned` for a routed tree, and number[column] with each of its features' number."""
    base, n_splits, oob = trees.start[tree], trees.start[tree + 1] - trees.start[tree], trees.oob[tree]
    n_rows, n_terms, n_numeric = list_members(work.sets, 0, open_set(work.sets, oob), binned.rows, 0), 0, 0
    for i in range(n_rows):
        binned.position[binned.rows[i]] = i
    for word in range(len(binned.signature)):
        for i in range(n_rows):
            binned.signature[word, i] = ZERO
    for split in range(n_splits):
        feature = trees.feature[base + split]
        if work.first_split[feature] != split:
            continue
        if matrix.numeric_index[feature] >= 0:
            binned.numeric[n_numeric], number[feature] = feature, n_numeric
            _bin_numeric(binned, matrix, trees.threshold[base:], oob, work, n_numeric)
            n_numeric += 1
            continue
        ones = 0
        for word in range((n_rows + 63) >> 6):
            binned.columns[word, n_terms] = ZERO
        for word in range(len(oob)):
            bits = matrix.columns[feature, word] & oob[word]
            while bits:
                position = binned.position[at((word << 6) + lowest_bit(bits))]
                binned.signature[at(n_terms >> 6), position] |= bit(n_terms)
                binned.columns[at(position >> 6), at(n_terms)] |= bit(position)
                ones += 1
                bits &= bits - ONE
        binned.ones[n_terms], number[feature] = ones, n_terms
        n_terms += 1
    binned.size[ROWS], binned.size[TERMS], binned.size[NUMERIC] = n_rows, n_terms, n_numeric


@step
def _bin_numeric(
    binned: Binned, matrix: Matrix, thresholds: np.ndarray, oob: np.ndarray, work: Shuffled, k: int
) -> None:
    index, split = matrix.numeric_index[binned.numeric[k]], work.first_split[binned.numeric[k]]
    values, order = matrix.values[index], matrix.order[index]
    while split >= 0:
        low, high = 0, len(order)
        while low < high:
            middle = (low + high) >> 1
            low, high = (low, middle) if values[order[middle]] > thresholds[split] else (middle + 1, high)
        binned.is_cut[low], split = True, work.next_split[split]
    n_bins, n_rows, past_cut = 0, 0, True
    for place in range(len(order)):
        past_cut |= binned.is_cut[place]
        binned.is_cut[place], row = False, np.int64(order[place])
        if has_bit(oob, row):
            if past_cut:
                binned.bin_sizes[k, n_bins], n_bins, past_cut = 0, n_bins + 1, False
            position = binned.position[row]
            binned.bins[k, position], binned.sorted_rows[k, n_rows] = n_bins - 1, position
            binned.bin_sizes[k, n_bins - 1] += 1
            n_rows += 1
    binned.n_bins[k] = n_bins


@step
def terms_that_go_with(binned: Binned, own: int, found: np.ndarray) -> None:
    """Set the bits of the other terms that go together with a term."""
    n_terms, shared, n, ones = binned.size[TERMS], binned.shared, float(binned.size[ROWS]), binned.ones[own]
    for term in range(n_terms):
        shared[term] = 0
    for word in range((binned.size[ROWS] + 63) >> 6):
        bits, columns = binned.columns[word, own], binned.columns[word]
        for term in range(n_terms if bits else 0):
            shared[term] += count_bits(columns[term] & bits)
    bar = binned.critical[1] * ones * (n - ones)
    for word in range((n_terms + 63) >> 6):
        bits = ZERO
        for place in range(min(64, n_terms - 64 * word)):
            both, others = shared[at(64 * word + place)], binned.ones[at(64 * word + place)]
            bits |= at(n * (n * both - ones * others) ** 2 > bar * others * (n - others)) << at(place)
        found[word] = bits
    found[own >> 6] &= ~bit(own)


@step
def term_goes_with_numeric(binned: Binned, term: int, k: int) -> bool:
    share = binned.ones[term] / binned.size[ROWS]
    if not 0 < share < 1:
        return False
    for word in range((binned.size[ROWS] + 63) >> 6):
        bits = binned.columns[word, term]
        while bits:
            binned.tally[binned.bins[k, at((word << 6) + lowest_bit(bits))]] += 1
            bits &= bits - ONE
    squares = 0.0
    for b in range(binned.n_bins[k]):
        squares += (binned.tally[b] - share * binned.bin_sizes[k, b]) ** 2 / binned.bin_sizes[k, b]
        binned.tally[b] = 0
    return _is_significant(binned, squares / (share * (1 - share)), binned.n_bins[k] - 1)


@step
def numerics_go_together(binned: Binned, a: int, b: int) -> bool:
    """Sums count^2 / (row total x column total) over the table's occupied cells, without building the table."""
    total, low = 0.0, 0
    for bin_a in range(binned.n_bins[a]):
        rows = binned.sorted_rows[a, low : low + binned.bin_sizes[a, bin_a]]
        for i in range(len(rows)):
            binned.tally[binned.bins[b, rows[i]]] += 1
        for i in range(len(rows)):
            bin_b = binned.bins[b, rows[i]]
            total += binned.tally[bin_b] ** 2 / (len(rows) * binned.bin_sizes[b, bin_b])
            binned.tally[bin_b] = 0
        low += len(rows)
    return _is_significant(
        binned, binned.size[ROWS] * (total - 1), (binned.n_bins[a] - 1) * (binned.n_bins[b] - 1)
    )


@step
def _is_significant(binned: Binned, chi_squared: float, freedom: int) -> bool:
    if freedom < TABULATED:
        return chi_squared > binned.critical[freedom]
    variance = 2 / (9 * freedom)
    return chi_squared > freedom * (1 - variance + binned.normal_critical * np.sqrt(variance)) ** 3
