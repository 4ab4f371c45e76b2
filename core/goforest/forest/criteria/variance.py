"""The split rule for numbers: the fall in the sum of squares."""

from typing import NamedTuple

import numpy as np

from goforest.forest._kernels.bags import Bag
from goforest.forest._kernels.bits import ONE, at, count_bits, lowest_bit
from goforest.forest._kernels.compiling import implements, step
from goforest.forest._kernels.sets import Sets
from goforest.forest.criteria import splitting
from goforest.forest.criteria.scores import sum_annotated
from goforest.forest.matrix import Matrix
from goforest.forest.settings import ForestSettings

ROUNDING = 1e-14  # a gain below this share of the node's squared range is rounding error
SIZE, MEAN, LEAST = range(3)


class Variance(NamedTuple):
    """If m of a node's N draws lie S above its mean in all, parting them from the rest gains S^2 N / (m (N - m))."""

    min_split: int
    min_leaf: int
    y: np.ndarray  # (n,) the outcome, less `centre`
    centre: float
    node: np.ndarray  # the open node's SIZE, MEAN and LEAST gain


def variance_rule(matrix: Matrix, y: np.ndarray, settings: ForestSettings) -> splitting.SplitRule:
    """A leaf holds its in-bag mean."""
    centre = float(np.mean(y))
    centred, min_split = np.asarray(y, np.float64) - centre, max(settings.min_split, 2 * settings.min_leaf)

    def make_rule() -> Variance:
        return Variance(int(min_split), int(settings.min_leaf), centred, centre, np.empty(3))

    return splitting.SplitRule(make_rule, np.zeros(matrix.n_rows, np.uint32), 1)


@step
def _gain(rule: Variance, n_yes: int, total: float) -> float:
    n_no, excess = rule.node[SIZE] - n_yes, total - n_yes * rule.node[MEAN]
    gain = excess * excess * rule.node[SIZE] / (n_yes * n_no)
    return gain if (n_yes >= rule.min_leaf) & (n_no >= rule.min_leaf) & (gain > rule.node[LEAST]) else 0.0


@implements(splitting.open_node, Variance)
def _open_node(rule: Variance, bag: Bag, sets: Sets, start: int, end: int) -> bool:
    size, total, low, high = 0, 0.0, np.inf, -np.inf
    for i in range(start, end):
        bits, base = sets.bits[at(i)], np.int64(sets.word[at(i)]) << 6
        size += count_bits(bits)
        while bits:
            y = rule.y[bag.row[at(base + lowest_bit(bits))]]
            total, low, high = total + y, min(low, y), max(high, y)
            bits &= bits - ONE
    rule.node[SIZE], rule.node[MEAN], rule.node[LEAST] = size, total / size, ROUNDING * (high - low) ** 2
    return low < high and size >= rule.min_split


@implements(splitting.score_terms, Variance)
def _score_terms(
    rule: Variance, bag: Bag, sets: Sets, start: int, end: int, terms: np.ndarray, gains: np.ndarray
) -> None:
    for k in range(len(terms)):
        n_yes, total = sum_annotated(bag, sets, start, end, terms[k], rule.y)
        gains[k] = _gain(rule, n_yes, total)


@implements(splitting.score_cuts, Variance)
def _score_cuts(rule: Variance, bag: Bag, rows: np.ndarray, values: np.ndarray) -> tuple[float, int]:
    n_below, total, best, best_cut, bar = 0, 0.0, 0.0, 0, 0.0
    for i in range(len(rows) - 1):
        copies = np.int64(bag.copies[rows[i]])
        n_below += copies  # type: ignore[assignment]
        total += copies * rule.y[rows[i]]
        gain = _gain(rule, n_below, total)
        best, best_cut, bar = splitting.keep_best(best, best_cut, bar, gain, i, rows, values)
    return best, best_cut


@implements(splitting.settle, Variance)
def _settle(rule: Variance, best: float) -> float:
    return best


@implements(splitting.write_leaf, Variance)
def _write_leaf(rule: Variance, value: np.ndarray) -> None:
    value[0] = rule.node[MEAN] + rule.centre
