"""The split rule of maximally selected rank statistics (Wright et al. 2017, doi:10.1002/sim.7212).

Features are compared by the p-values of their best cuts, so one that offers many cuts has no advantage.
"""

import math
from typing import NamedTuple

import numpy as np

from goforest.forest._kernels.bags import Bag
from goforest.forest._kernels.bits import at
from goforest.forest._kernels.compiling import implements, step
from goforest.forest._kernels.sets import Sets
from goforest.forest.criteria import splitting
from goforest.forest.criteria.levels import (
    NO_TIMES,
    ROWS,
    SIZE,
    STEPS,
    Levels,
    describe_leaf,
    level_maker,
    open_levels,
)
from goforest.forest.criteria.scores import sum_annotated
from goforest.forest.matrix import Matrix
from goforest.forest.settings import ForestSettings

MINPROP = 0.1  # the least share of a node's draws in a branch, as in ranger
ALPHA = 0.5  # the largest adjusted p-value at which a node is split, as in ranger
ROUNDING = 1e-9  # a sum of squared scores below this is 0
FEWEST, MOST, KEPT = range(3)


class MaxStat(NamedTuple):
    """A gain is 1 - log p. A node is split if a candidate passes Benjamini and Hochberg's test at `alpha`."""

    min_split: int
    min_leaf: int
    minprop: float  # the least share of the node's draws in a branch
    alpha: float
    span: float  # the logarithm in Lausen and Schumacher's approximation
    levels: Levels
    step_scores: np.ndarray  # (steps,)
    scores: np.ndarray  # (n,) the rank scores of the node's rows, less their mean
    sizes: np.ndarray  # the FEWEST and MOST draws below a cut, and the candidates KEPT so far
    spread: np.ndarray  # (1,) m draws' sum of scores has the variance m (N - m) spread
    log_p: np.ndarray  # (mtry,) of each candidate kept
    statistic: np.ndarray  # (mtry,)
    passing: np.ndarray  # (mtry,) how many candidates first pass at each rank


def maxstat_rule(
    matrix: Matrix,
    y: np.ndarray,
    settings: ForestSettings,
    *,
    times: np.ndarray = NO_TIMES,
    minprop: float = MINPROP,
    alpha: float = ALPHA,
) -> splitting.SplitRule:
    """For numbers, survival times, or two classes as 0 and 1. Leaves are as under the variance or log-rank rule."""
    n_rows, mtry, make_levels = matrix.n_rows, settings.mtry_for(matrix.n_features), level_maker(y, times)

    def make_rule() -> MaxStat:
        return MaxStat(
            min_split=int(max(settings.min_split, 2 * settings.min_leaf)),
            min_leaf=int(settings.min_leaf),
            minprop=float(minprop),
            alpha=float(alpha),
            span=2 * math.log((1 - minprop) / minprop),
            levels=make_levels(),
            step_scores=np.empty(n_rows),
            scores=np.empty(n_rows),
            sizes=np.empty(3, np.int64),
            spread=np.empty(1),
            log_p=np.empty(mtry),
            statistic=np.empty(mtry),
            passing=np.empty(mtry, np.int64),
        )

    return splitting.SplitRule(make_rule, y if y.dtype.kind in "iu" else np.zeros(n_rows), 1 + len(times))


@step
def _log_p(rule: MaxStat, b: float, gaps: float, cubed_gaps: float) -> float:
    """The smaller of Lausen and Schumacher's (1992) and Lausen, Sauerbrei and Schumacher's (1994) p-values.

    Both are held as multiples of exp(-b^2 / 2), so strong features do not tie at 0. The 1994 correction for
    neighbouring cuts turns negative for a large b; it stops at 0, since no maximum is rarer than one cut's value.
    """
    far_tail = math.sqrt(2 / math.pi) / (b + 1 / b)
    one_cut = math.erfc(b / math.sqrt(2)) * math.exp(b * b / 2) if b < 30 else far_tail
    scaled = one_cut + max(0.0, gaps - (b * b / 4 - 1) * cubed_gaps / 6) / math.pi
    if b >= 1:
        scaled = min(scaled, (4 / b + (b - 1 / b) * rule.span) / math.sqrt(2 * math.pi))
    return min(0.0, math.log(scaled) - b * b / 2)


@step
def _keep(rule: MaxStat, square: float, gaps: float, cubed_gaps: float) -> float:
    """Note a candidate whose best cut has this (sum of scores)^2 / (m (N - m)). Returns its gain."""
    kept, b = rule.sizes[KEPT], math.sqrt(square / rule.spread[0])
    rule.log_p[kept], rule.statistic[kept] = _log_p(rule, b, gaps, cubed_gaps), b
    rule.sizes[KEPT] = kept + 1
    return 1 - rule.log_p[kept]


@step
def _admissible(rule: MaxStat, n_below: int) -> bool:
    return (rule.sizes[FEWEST] <= n_below) & (n_below <= rule.sizes[MOST])


@implements(splitting.open_node, MaxStat)
def _open_node(rule: MaxStat, bag: Bag, sets: Sets, start: int, end: int) -> bool:
    levels = rule.levels
    size = open_levels(levels, bag, sets, start, end)
    if size < rule.min_split:
        return False
    n_up_to, hazard, total = 0, 0.0, 0.0
    for k in range(levels.sizes[STEPS]):
        n_up_to += levels.draws[k]
        if levels.survival:
            hazard += levels.events[k] / (size - n_up_to + 1)
            rule.step_scores[k] = -hazard
        else:
            rule.step_scores[k] = n_up_to - levels.draws[k] / 2
        total += levels.events[k] + levels.draws[k] * rule.step_scores[k]
    mean, squares = total / size, 0.0
    for i in range(levels.sizes[ROWS]):
        row = levels.sorter.rows[i]
        rule.scores[row] = levels.event[row] + rule.step_scores[at(levels.step_of[row])] - mean
        squares += bag.copies[row] * rule.scores[row] ** 2
    rule.spread[0], rule.sizes[KEPT] = squares / (size * (size - 1)), 0
    rule.sizes[FEWEST] = max(rule.min_leaf, int(size * rule.minprop))
    rule.sizes[MOST] = min(size - rule.min_leaf, int(size * (1 - rule.minprop)))
    return squares > ROUNDING


@implements(splitting.score_terms, MaxStat)
def _score_terms(
    rule: MaxStat, bag: Bag, sets: Sets, start: int, end: int, terms: np.ndarray, gains: np.ndarray
) -> None:
    for k in range(len(terms)):
        n_yes, total = sum_annotated(bag, sets, start, end, terms[k], rule.scores)
        n_no = rule.levels.sizes[SIZE] - n_yes
        gains[k] = _keep(rule, total * total / (n_yes * n_no), 0.0, 0.0) if _admissible(rule, n_no) else 0.0


@implements(splitting.score_cuts, MaxStat)
def _score_cuts(rule: MaxStat, bag: Bag, rows: np.ndarray, values: np.ndarray) -> tuple[float, int]:
    size, n_below, total = rule.levels.sizes[SIZE], 0, 0.0
    best, best_cut, last_odds, gaps, cubed_gaps = -1.0, 0, 0.0, 0.0, 0.0
    for i in range(len(rows) - 1):
        copies = np.int64(bag.copies[rows[i]])
        n_below += copies  # type: ignore[assignment]
        total += copies * rule.scores[rows[i]]
        if values[rows[i]] < values[rows[at(i + 1)]]:
            n_above = size - n_below
            weight = 1 / (n_below * n_above)
            if last_odds > 0:
                gap = math.sqrt(1 - last_odds * n_above * n_above * weight)
                gaps, cubed_gaps = gaps + gap, cubed_gaps + gap * gap * gap
            square, last_odds = total * total * weight, n_below * n_below * weight
            if (square > best * splitting.CLEARLY_MORE) & _admissible(rule, n_below):
                best, best_cut = square, i
    return (_keep(rule, best, gaps, cubed_gaps) if best >= 0 else 0.0), best_cut


@implements(splitting.settle, MaxStat)
def _settle(rule: MaxStat, best: float) -> float:
    n_kept, statistic = rule.sizes[KEPT], 0.0
    for k in range(n_kept):
        rule.passing[k] = 0
    for k in range(n_kept):
        rank = max(1.0, np.ceil(math.exp(rule.log_p[k]) * n_kept / rule.alpha))
        if rank <= n_kept:
            rule.passing[int(rank) - 1] += 1
        if 1 - rule.log_p[k] == best:
            statistic = rule.statistic[k]
    n_passing = 0
    for k in range(n_kept):
        n_passing += rule.passing[k]
        if n_passing > k:
            return statistic
    return 0.0


@implements(splitting.write_leaf, MaxStat)
def _write_leaf(rule: MaxStat, value: np.ndarray) -> None:
    describe_leaf(rule.levels, value)
