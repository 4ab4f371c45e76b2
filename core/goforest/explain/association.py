"""Which of a tree's features go together among its out-of-bag rows, by Pearson's chi-squared test.

A term has two bins. A numeric feature is binned at all the cuts that the tree makes in it.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import chdtri, ndtri

from goforest.explain.rerouting import Shuffled
from goforest.forest.bits import ONE, ZERO, at, bit, count_bits, has_bit, lowest_bit, words_for
from goforest.forest.compiling import step
from goforest.forest.matrix import Matrix
from goforest.forest.trees import Trees

TABULATED = 1000  # degrees of freedom; beyond them, Wilson and Hilferty's approximation serves


class Binned(NamedTuple):
    """One tree's features on its out-of-bag rows. Its terms and its numeric features are each numbered from 0."""

    critical: np.ndarray  # (TABULATED,) the chi-squared that shows an association, by degrees of freedom
    normal_critical: float
    size: np.ndarray  # (3,) the number of rows, terms and numeric features
    terms: np.ndarray  # the column of each term
    ones: np.ndarray  # how many rows have each term
    signature: np.ndarray  # (rows, words) each row's terms, as bits
    columns: np.ndarray  # (terms, words) each term's rows, as bits at their `position`
    position: np.ndarray  # (rows,) the number of a row among those out of bag
    numeric: np.ndarray  # the column of each numeric feature
    n_bins: np.ndarray  # each numeric feature's bins that hold a row
    bins: np.ndarray  # (numeric features, rows)
    bin_sizes: np.ndarray  # (numeric features, bins)
    sorted_rows: np.ndarray  # (numeric features, rows) the rows by bin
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
        terms=np.empty(n_terms, np.int64),
        ones=np.empty(n_terms, np.int64),
        signature=np.empty((n_rows, words_for(n_terms)), np.uint64),
        columns=np.empty((n_terms, words_for(n_rows)), np.uint64),
        position=np.empty(n_rows, np.uint32),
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
    n_rows, n_terms, n_numeric = work.route.leaf_start[n_splits + 1], 0, 0
    for i in range(n_rows):
        binned.position[work.route.rows[at(i)]] = i
        for word in range(binned.signature.shape[1]):
            binned.signature[work.route.rows[at(i)], word] = ZERO
    for split in range(n_splits):
        feature = trees.feature[base + split]
        if work.first_split[feature] != split:
            continue
        if matrix.numeric_index[feature] >= 0:
            binned.numeric[n_numeric], number[feature] = feature, n_numeric
            _bin_numeric(binned, matrix, trees.threshold[base:], oob, work, n_numeric)
            n_numeric += 1
            continue
        ones, column = 0, binned.columns[n_terms]
        for word in range(len(column)):
            column[word] = ZERO
        for word in range(len(oob)):
            bits = matrix.columns[feature, word] & oob[word]
            while bits:
                row = at((word << 6) + lowest_bit(bits))
                binned.signature[row, at(n_terms >> 6)] |= bit(n_terms)
                column[binned.position[row] >> 6] |= bit(binned.position[row])
                ones += 1
                bits &= bits - ONE
        binned.terms[n_terms], binned.ones[n_terms], number[feature] = feature, ones, n_terms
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
            binned.bins[k, row], binned.sorted_rows[k, n_rows] = n_bins - 1, row
            binned.bin_sizes[k, n_bins - 1] += 1
            n_rows += 1
    binned.n_bins[k] = n_bins


@step
def shared_rows(binned: Binned, a: int, b: int) -> int:
    first, second, both = binned.columns[at(a)], binned.columns[at(b)], 0
    for word in range((binned.size[ROWS] + 63) >> 6):
        both += count_bits(first[at(word)] & second[at(word)])
    return both


@step
def terms_go_together(binned: Binned, a: int, b: int, both: int) -> bool:
    """`both` is the number of rows that have terms a and b."""
    n, ones_a, ones_b = float(binned.size[ROWS]), binned.ones[a], binned.ones[b]
    return n * (n * both - ones_a * ones_b) ** 2 > binned.critical[1] * ones_a * (n - ones_a) * ones_b * (
        n - ones_b
    )


@step
def term_goes_with_numeric(binned: Binned, matrix: Matrix, oob: np.ndarray, term: int, k: int) -> bool:
    share, column = binned.ones[term] / binned.size[ROWS], matrix.columns[binned.terms[term]]
    if not 0 < share < 1:
        return False
    for word in range(len(oob)):
        bits = column[word] & oob[word]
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
