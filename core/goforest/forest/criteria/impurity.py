"""The split rule for classes: information gain, or the fall in Gini impurity."""

from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from goforest.forest._kernels.bags import LEVEL, STRIDE, Bag, is_far
from goforest.forest._kernels.bits import at, count_bits, pick
from goforest.forest._kernels.blocks import count_from, count_line, load_line
from goforest.forest._kernels.compiling import implements, step
from goforest.forest._kernels.sets import Sets, next_line
from goforest.forest.criteria import splitting
from goforest.forest.growing import grow_trees
from goforest.forest.matrix import Matrix
from goforest.forest.settings import ForestSettings
from goforest.forest.threads import Progress
from goforest.forest.trees import Trees

LEAST_GAIN = 1e-6  # a smaller gain per draw counts as none, as in Weka


class Impurity(NamedTuple):
    """A gain is the children's purity less the node's, where a node of N draws, N_c of them in class c, has

    purity = sum of N_c log2 N_c - N log2 N   (entropy),   or   sum of N_c^2 / N   (Gini).
    """

    gini: bool
    min_split: int
    min_leaf: int
    table: np.ndarray  # (n + 1,) k log2 k, or k^2
    counts: np.ndarray  # (classes,) the open node's draws
    ends: np.ndarray  # (classes,) where each class's words end in the open node's set
    class_yes: np.ndarray  # (candidates,) one class's draws in the yes branch
    n_yes: np.ndarray  # (candidates,) all draws in the yes branch
    yes_sum: np.ndarray  # (candidates,) sum over classes of table[draws in the yes branch]
    no_sum: np.ndarray
    below: np.ndarray  # (classes,) the draws below a cut


def grow_class_trees(
    matrix: Matrix,
    codes: np.ndarray,
    settings: ForestSettings,
    *,
    first: int = 0,
    n_jobs: int | None = None,
    progress: Progress | None = None,
) -> Trees:
    """Grow a classification forest, or its trees from number `first` on. `codes` are classes 0, 1, 2, ..."""
    split_rule = impurity_rule(matrix, codes, settings)
    return grow_trees(matrix, split_rule, settings, first=first, n_jobs=n_jobs, progress=progress)


def impurity_rule(matrix: Matrix, codes: np.ndarray, settings: ForestSettings) -> splitting.SplitRule:
    """A leaf holds its in-bag draws of each class."""
    settings.require_criterion("classes", "entropy", "gini")
    n_classes, mtry = int(codes.max()) + 1, settings.mtry_for(matrix.n_features)
    gini, sizes = settings.criterion == "gini", np.arange(matrix.n_rows + 1.0)
    table = sizes**2 if gini else xlogy(sizes, sizes) / np.log(2)

    def make_rule() -> Impurity:
        return Impurity(
            gini=gini,
            min_split=int(max(settings.min_split, 2 * settings.min_leaf)),
            min_leaf=int(settings.min_leaf),
            table=table,
            counts=np.empty(n_classes, np.int64),
            ends=np.empty(n_classes, np.int64),
            class_yes=np.zeros(mtry, np.int64),
            n_yes=np.empty(mtry, np.int64),
            yes_sum=np.empty(mtry),
            no_sum=np.empty(mtry),
            below=np.empty(n_classes, np.int64),
        )

    return splitting.SplitRule(make_rule, codes, n_classes, counts_suffice=True)


@step
def _purity(rule: Impurity, table_sum: float, size: int) -> float:
    return table_sum / size if rule.gini else table_sum - rule.table[at(size)]


@step
def _size_and_purity(rule: Impurity) -> tuple[int, float]:
    size, table_sum = 0, 0.0
    for c in range(len(rule.counts)):
        size += rule.counts[c]
        table_sum += rule.table[at(rule.counts[c])]
    return size, _purity(rule, table_sum, size)


@step
def _gain(rule: Impurity, size: int, purity: float, n_yes: int, yes_sum: float, no_sum: float) -> float:
    gain = _purity(rule, yes_sum, n_yes) + _purity(rule, no_sum, size - n_yes) - purity
    return pick((min(n_yes, size - n_yes) >= rule.min_leaf) & (gain > LEAST_GAIN * size), gain, 0.0)


@implements(splitting.open_node, Impurity)
def _open_node(rule: Impurity, bag: Bag, sets: Sets, start: int, end: int) -> bool:
    for c in range(len(rule.counts)):
        rule.counts[c] = 0
    size = 0
    for i in range(start, end):
        draws, group = count_bits(sets.bits[at(i)]), bag.word_group[sets.word[at(i)]]
        rule.counts[group] += draws
        rule.ends[group] = i + 1
        size += draws
    mixed = bag.word_group[sets.word[at(start)]] != bag.word_group[sets.word[at(end - 1)]]
    return mixed and size >= rule.min_split


@implements(splitting.score_terms, Impurity)
def _score_terms(
    rule: Impurity, bag: Bag, sets: Sets, start: int, end: int, terms: np.ndarray, gains: np.ndarray
) -> None:
    far, stride, first = is_far(bag, sets, start), bag.state[STRIDE], start
    for k in range(len(terms)):
        rule.n_yes[k], rule.yes_sum[k], rule.no_sum[k] = 0, 0.0, 0.0
    while first < end:
        c = bag.word_group[sets.word[at(first)]]
        in_class, last = rule.counts[c], rule.ends[c]
        word, mask, first = (0, count_from(0), last) if far else next_line(sets, first, last)
        for k in range(len(terms)):
            if far:
                yes = np.int64(bag.annotated[at(bag.state[LEVEL]), c, terms[k]])
            else:
                yes = rule.class_yes[k] + count_line(load_line(bag.columns, terms[k] * stride + word) & mask)
            if first < last:
                rule.class_yes[k] = yes
            else:
                rule.class_yes[k] = 0
                rule.n_yes[k] += yes
                rule.yes_sum[k] += rule.table[at(yes)]
                rule.no_sum[k] += rule.table[at(in_class - yes)]
    size, purity = _size_and_purity(rule)
    for k in range(len(terms)):
        gains[k] = _gain(rule, size, purity, rule.n_yes[k], rule.yes_sum[k], rule.no_sum[k])


@implements(splitting.score_cuts, Impurity)
def _score_cuts(rule: Impurity, bag: Bag, rows: np.ndarray, values: np.ndarray) -> tuple[float, int]:
    size, purity = _size_and_purity(rule)
    n_below, below_sum, above_sum = 0, 0.0, 0.0
    for c in range(len(rule.counts)):
        rule.below[c] = 0
        above_sum += rule.table[at(rule.counts[c])]
    best, best_cut, bar = 0.0, 0, 0.0
    for i in range(len(rows) - 1):
        group, copies = bag.group[rows[i]], np.int64(bag.copies[rows[i]])
        below, above = rule.below[group], rule.counts[group] - rule.below[group]
        below_sum += rule.table[at(below + copies)] - rule.table[at(below)]
        above_sum += rule.table[at(above - copies)] - rule.table[at(above)]
        rule.below[group] = below + copies
        n_below += copies  # type: ignore[assignment]
        gain = _gain(rule, size, purity, n_below, below_sum, above_sum)
        best, best_cut, bar = splitting.keep_best(best, best_cut, bar, gain, i, rows, values)
    return best, best_cut


@implements(splitting.settle, Impurity)
def _settle(rule: Impurity, best: float) -> float:
    return best


@implements(splitting.write_leaf, Impurity)
def _write_leaf(rule: Impurity, value: np.ndarray) -> None:
    for c in range(len(rule.counts)):
        value[c] = rule.counts[c]
