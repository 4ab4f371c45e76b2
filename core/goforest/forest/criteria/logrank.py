"""The log-rank split rule for survival times (Ishwaran et al. 2008, doi:10.1214/08-AOAS169)."""

import math
from typing import NamedTuple

import numpy as np

from goforest.forest._kernels.bags import Bag, slots_with
from goforest.forest._kernels.bits import ONE, at, count_bits, lowest_bit
from goforest.forest._kernels.compiling import implements, step
from goforest.forest._kernels.sets import Sets
from goforest.forest.criteria import splitting
from goforest.forest.criteria.levels import (
    NO_TIMES,
    SIZE,
    STEPS,
    Levels,
    describe_leaf,
    level_maker,
    open_levels,
)
from goforest.forest.matrix import Matrix
from goforest.forest.settings import ForestSettings

ROUNDING = 1e-9  # a variance or a squared statistic below this is 0


class LogRank(NamedTuple):
    """A gain is the squared log-rank statistic of one branch, which takes in its draws one at a time.

    With Y_k at risk and d_k events at step k, y_k of those at risk in the branch, and
    w_k = d_k (Y_k - d_k) / (Y_k^2 (Y_k - 1)), the variance is the sum of w_k Y_k y_k - w_k y_k^2.
    The second sum is one over pairs of the branch's draws, of `pair` at the earlier of their steps.
    A Fenwick tree gives a new draw's pairs in log time.
    """

    min_split: int
    min_leaf: int
    levels: Levels
    hazard: np.ndarray  # (steps,) the running sum of d_k / Y_k
    single: np.ndarray  # (steps,) the running sum of w_k Y_k
    pair: np.ndarray  # (steps,) the running sum of w_k
    rung: np.ndarray  # (steps,) the number of steps so far that have an event: `pair` changes only there
    fenwick: np.ndarray  # (steps + 1, 2) by rung, the branch's draws and their sum of `pair`


def logrank_rule(
    matrix: Matrix, y: np.ndarray, settings: ForestSettings, *, times: np.ndarray = NO_TIMES
) -> splitting.SplitRule:
    """A leaf holds its risk, then its cumulative hazard at each of the sorted `times`."""
    n_rows, make_levels = matrix.n_rows, level_maker(y, times)
    sizes = int(max(settings.min_split, 2 * settings.min_leaf)), int(settings.min_leaf)

    def make_rule() -> LogRank:
        hazard, single, pair = np.empty((3, n_rows))
        rung, fenwick = np.empty(n_rows, np.int64), np.empty((n_rows + 1, 2))
        return LogRank(*sizes, make_levels(), hazard, single, pair, rung, fenwick)

    return splitting.SplitRule(make_rule, np.zeros(n_rows, np.uint32), 1 + len(times))


@step
def _empty_branch(rule: LogRank) -> int:
    """Returns the node's number of rungs."""
    n_rungs = rule.rung[rule.levels.sizes[STEPS] - 1]
    for i in range(n_rungs + 1):
        rule.fenwick[i, 0], rule.fenwick[i, 1] = 0.0, 0.0
    return n_rungs


@step
def _take_in(rule: LogRank, n_rungs: int, row: int, copies: int, n_before: int) -> tuple[float, float]:
    """What a row's draws add to the branch's excess of events, and to its variance."""
    k = at(rule.levels.step_of[row])
    rung, pair = rule.rung[k], rule.pair[k]
    i, n_earlier, earlier = rung + 1, 0.0, 0.0
    while i > 0 and rung < n_rungs:
        n_earlier += rule.fenwick[at(i - 1), 0]
        earlier += rule.fenwick[at(i - 1), 1]
        i &= i - 1
    if rung == n_rungs:
        n_earlier, earlier = n_before, rule.fenwick[at(n_rungs), 1]
    rule.fenwick[at(n_rungs), 1] += copies * pair
    i = rung
    while i < n_rungs:
        rule.fenwick[at(i), 0] += copies
        rule.fenwick[at(i), 1] += copies * pair
        i |= i + 1
    pairs = 2 * (earlier + (n_before - n_earlier) * pair) + copies * pair
    return copies * (rule.levels.event[row] - rule.hazard[k]), copies * (rule.single[k] - pairs)


@step
def _may_part(rule: LogRank, n_yes: int) -> bool:
    return min(n_yes, rule.levels.sizes[SIZE] - n_yes) >= rule.min_leaf


@step
def _gain(excess: float, variance: float) -> float:
    gain = excess * excess / variance
    return gain if (variance > ROUNDING) & (gain > ROUNDING) else 0.0


@implements(splitting.open_node, LogRank)
def _open_node(rule: LogRank, bag: Bag, sets: Sets, start: int, end: int) -> bool:
    levels = rule.levels
    at_risk = open_levels(levels, bag, sets, start, end)
    if at_risk < rule.min_split:
        return False
    hazard, single, pair, rung = 0.0, 0.0, 0.0, 0
    for k in range(levels.sizes[STEPS]):
        share = levels.events[k] / at_risk
        weight = share * (1 - share) / max(at_risk - 1, 1)
        hazard, single, pair = hazard + share, single + weight * at_risk, pair + weight
        rung += levels.events[k] > 0
        rule.hazard[k], rule.single[k], rule.pair[k], rule.rung[k] = hazard, single, pair, rung
        at_risk -= levels.draws[k]
    return pair > 0


@implements(splitting.score_terms, LogRank)
def _score_terms(
    rule: LogRank, bag: Bag, sets: Sets, start: int, end: int, terms: np.ndarray, gains: np.ndarray
) -> None:
    for k in range(len(terms)):
        n_yes, gains[k] = 0, 0.0
        for i in range(start, end):
            n_yes += count_bits(sets.bits[at(i)] & slots_with(bag, terms[k], sets.word[at(i)]))
        if not _may_part(rule, n_yes):
            continue
        n_rungs, n_yes, excess, variance = _empty_branch(rule), 0, 0.0, 0.0
        for i in range(start, end):
            word = sets.word[at(i)]
            bits, base = sets.bits[at(i)] & slots_with(bag, terms[k], word), np.int64(word) << 6
            while bits:
                more, wider = _take_in(rule, n_rungs, bag.row[at(base + lowest_bit(bits))], 1, n_yes)
                n_yes, excess, variance = n_yes + 1, excess + more, variance + wider
                bits &= bits - ONE
        gains[k] = _gain(excess, variance)


@implements(splitting.score_cuts, LogRank)
def _score_cuts(rule: LogRank, bag: Bag, rows: np.ndarray, values: np.ndarray) -> tuple[float, int]:
    n_rungs, n_below, excess, variance = _empty_branch(rule), 0, 0.0, 0.0
    best, best_cut, bar = 0.0, 0, 0.0
    for i in range(len(rows) - 1):
        copies = np.int64(bag.copies[rows[i]])
        more, wider = _take_in(rule, n_rungs, rows[i], copies, n_below)
        n_below, excess, variance = n_below + copies, excess + more, variance + wider  # type: ignore[assignment]
        gain = _gain(excess, variance) if _may_part(rule, n_below) else 0.0
        best, best_cut, bar = splitting.keep_best(best, best_cut, bar, gain, i, rows, values)
    return best, best_cut


@implements(splitting.settle, LogRank)
def _settle(rule: LogRank, best: float) -> float:
    return math.sqrt(best)


@implements(splitting.write_leaf, LogRank)
def _write_leaf(rule: LogRank, value: np.ndarray) -> None:
    describe_leaf(rule.levels, value)
