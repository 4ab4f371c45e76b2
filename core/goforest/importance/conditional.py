"""Conditional permutation importance (Strobl et al. 2008), in the form of Debeer and Strobl 2020.

Like permutation, but the feature's values are swapped only where related features agree. It shows what a feature
adds to its relatives, so values are small, and 0 for a feature that another duplicates.

A feature is shuffled only within *cells*: groups of out-of-bag rows that agree on all the tree's other features
that go together with it. A cell is known by a 64-bit hash of those features' bins.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from goforest.explain.fitted import Classifier, Fitted, with_training_data
from goforest.forest._kernels.bits import (
    GOLDEN,
    ONE,
    ZERO,
    at,
    bit,
    has_bit,
    lowest_bit,
    scramble,
)
from goforest.forest._kernels.compiling import implements, step
from goforest.forest._kernels.sampling import shuffle_front
from goforest.forest.matrix import Matrix, MatrixLike
from goforest.forest.settings import ForestSettings
from goforest.forest.trees import Trees
from goforest.importance._kernels import rerouting
from goforest.importance._kernels.association import (
    NUMERIC,
    ROWS,
    TERMS,
    Binned,
    bin_tree,
    make_binned,
    numerics_go_together,
    term_goes_with_numeric,
    terms_that_go_with,
)
from goforest.importance._kernels.rerouting import Shuffled, mean_rises
from goforest.importance._kernels.tree_error import misclassification
from goforest.importance.permutation import measured_rises
from goforest.importance.tables import named
from goforest.result import Reporter, Result, counting, silent

THRESHOLD = 0.95  # the default of Debeer and Strobl
METHODS = f"conditioned on features associated at a threshold of {THRESHOLD}, with the forest's seed"
FREE, EMPTY = -2, -1  # a slot without a cell; a cell without rows


class CellShuffle(NamedTuple):
    binned: Binned
    number: np.ndarray  # (features,) each feature's number in `binned`
    given_terms: np.ndarray  # (words,) the terms to condition on, as bits
    given_numeric: np.ndarray  # the numeric features to condition on
    row_keys: np.ndarray  # (positions,) the hash of each row's cell
    keys: np.ndarray  # (slots,) a hash table of cells
    last_row: np.ndarray  # (slots,) a cell's last row, or FREE or EMPTY
    row_before: np.ndarray  # (rows,) the row before it in its cell, or EMPTY
    slots: np.ndarray  # (rows,) the slots in use
    members: np.ndarray  # (rows,) one cell's rows, or the positions of the rows that may be in a cell
    changed: np.ndarray  # (words,) the rows whose value has changed


def conditional_importance(
    forest: Classifier, X: MatrixLike, y: ArrayLike, *, threshold: float = THRESHOLD, random_state: int = 0
) -> pd.DataFrame:
    """`permutation_importance`, with each shuffle kept within cells of similar rows (doi:10.1186/1471-2105-9-307).

    Parameters
    ----------
    forest : ForestClassifier or RandomForestClassifier
        A fitted forest, ours or scikit-learn's.
    X : array, sparse matrix or DataFrame of shape (n_rows, n_features)
        The rows that it was fitted on, in the same order.
    y : array of shape (n_rows,)
        Their classes.
    threshold : float, default=0.95
        A tree's cells come from those of its other features whose chi-squared test against the shuffled one has
        1 - p above this.
    random_state : int, default=0
        The seed of the shuffles.

    Returns
    -------
    DataFrame
        A row for each class and feature, with the columns feature, class, value, rank, balanced and overall.
        feature is the column's name, else its index. rank is 1 for the most important, and missing for an unused one.
        value is the rise among the rows of the class, balanced the mean of that over classes, and overall the rise
        among all rows, which is what ranger reports.

    Examples
    --------
    >>> from goforest import ForestClassifier
    >>> X, y = [[1, 0], [1, 1], [0, 1], [0, 0]] * 10, ["up", "up", "rest", "rest"] * 10
    >>> forest = ForestClassifier(50, random_state=0).fit(X, y)
    >>> conditional_importance(forest, X, y).query("rank == 1")["feature"].tolist()
    [0, 0]
    """
    fitted = with_training_data(forest, X, y)
    result = compute(fitted, ForestSettings(seed=random_state), silent, threshold)
    return named(fitted, result, per_class=True)


def compute(
    fitted: Fitted, settings: ForestSettings, report: Reporter, threshold: float = THRESHOLD
) -> Result:
    advance = counting(
        report, "Shuffling each tree's features where related ones agree", fitted.trees.n_trees
    )
    options = {"seed": settings.seed, "n_jobs": fitted.n_jobs, "progress": advance}
    rises = conditional_rises(fitted.trees, fitted.matrix, fitted.codes, threshold=threshold, **options)
    return measured_rises(fitted, rises)


def conditional_rises(
    trees: Trees, matrix: Matrix, codes: np.ndarray, *, threshold: float = THRESHOLD, **options: Any
) -> np.ndarray:
    """As `permutation.class_rises`, given the features whose test of association has 1 - p above `threshold`."""
    if not 0 < threshold < 1:
        raise ValueError(f"threshold must lie between 0 and 1, not {threshold!r}.")
    n_rows, n_classes, n_slots = matrix.n_rows, trees.value.shape[1], 4 << matrix.n_rows.bit_length()

    def make_shuffle(batch: Trees) -> CellShuffle:
        binned = make_binned(matrix, batch, 1 - threshold)
        return CellShuffle(
            binned=binned,
            number=np.empty(matrix.n_features, np.int64),
            given_terms=np.empty(len(binned.signature), np.uint64),
            given_numeric=np.empty(len(binned.numeric), np.int64),
            row_keys=np.empty(n_rows, np.uint64),
            keys=np.empty(n_slots, np.uint64),
            last_row=np.full(n_slots, FREE, np.int32),
            row_before=np.empty(n_rows, np.int32),
            slots=np.empty(n_rows, np.int64),
            members=np.empty(n_rows, np.int64),
            changed=np.empty_like(batch.oob[0]),
        )

    make_error = partial(misclassification, codes, n_classes)
    return mean_rises(trees, matrix, make_error, make_shuffle, width=n_classes + 1, **options)


@implements(rerouting.prepare_tree, CellShuffle)
def _prepare_tree(shuffle: CellShuffle, matrix: Matrix, trees: Trees, tree: int, work: Shuffled) -> None:
    bin_tree(shuffle.binned, matrix, trees, tree, work, shuffle.number)


@implements(rerouting.shuffle_feature, CellShuffle)
def _shuffle_feature(
    shuffle: CellShuffle, matrix: Matrix, trees: Trees, tree: int, work: Shuffled, feature: int, state: Any
) -> Any:
    oob, column, index = trees.oob[tree], matrix.columns[feature], matrix.numeric_index[feature]
    for word in range(len(oob)):
        shuffle.changed[word] = ZERO
    _hash_rows(shuffle, _choose_conditions(shuffle, matrix, feature))
    for cell in range(_gather_cells(shuffle, oob, oob if index >= 0 else column)):
        slot, size = shuffle.slots[cell], 0
        row = np.int64(shuffle.last_row[slot])
        while row != EMPTY:
            shuffle.members[at(size)], row, size = row, np.int64(shuffle.row_before[at(row)]), size + 1
        state = shuffle_front(shuffle.members, 0, size - 1, size, state, work.route.spare)
        row, shuffle.last_row[slot] = np.int64(shuffle.last_row[slot]), FREE
        for i in range(size):
            donor = shuffle.members[at(i)]
            if index >= 0:
                work.values[row] = matrix.values[index, donor]
            if donor != row and (index >= 0 or has_bit(column, donor) != has_bit(column, row)):
                shuffle.changed[at(row >> 6)] |= bit(row)
            row = np.int64(shuffle.row_before[at(row)])
    return state


@implements(rerouting.mark_changed, CellShuffle)
def _mark_changed(
    shuffle: CellShuffle,
    matrix: Matrix,
    work: Shuffled,
    feature: int,
    rows: np.ndarray,
    n_yes: int,
    state: Any,
) -> Any:
    for i in range(len(rows)):
        row = np.int64(rows[at(i)])
        if has_bit(shuffle.changed, row):
            work.changed[at(row >> 6)] |= bit(row)
    return state


@step
def _choose_conditions(shuffle: CellShuffle, matrix: Matrix, feature: int) -> int:
    """Fill `given_terms` and `given_numeric`. Returns the number of numeric conditions."""
    binned, own, is_term = shuffle.binned, shuffle.number[feature], matrix.numeric_index[feature] < 0
    for word in range(len(shuffle.given_terms)):
        shuffle.given_terms[word] = ZERO
    if is_term:
        terms_that_go_with(binned, own, shuffle.given_terms)
    for term in range(0 if is_term else binned.size[TERMS]):
        if term_goes_with_numeric(binned, term, own):
            shuffle.given_terms[term >> 6] |= bit(term)
    n_given = 0
    for k in range(binned.size[NUMERIC] if binned.size[ROWS] else 0):
        if is_term:
            together = term_goes_with_numeric(binned, own, k)
        else:
            together = k != own and numerics_go_together(binned, own, k)
        shuffle.given_numeric[n_given] = k
        n_given += together
    return n_given


@step
def _hash_rows(shuffle: CellShuffle, n_given: int) -> None:
    binned, keys, n_rows = shuffle.binned, shuffle.row_keys, shuffle.binned.size[ROWS]
    for i in range(n_rows):
        keys[i] = ZERO
    for part in range(len(shuffle.given_terms)):
        given, signature, salt = shuffle.given_terms[part], binned.signature[part], at(part + 1) * GOLDEN
        for i in range(n_rows if given else 0):
            keys[i] += scramble((signature[i] & given) + salt)
    for k in range(n_given):
        bins = binned.bins[shuffle.given_numeric[k]]
        for i in range(n_rows):
            keys[i] = scramble(keys[i] + at(bins[i]))


@step
def _gather_cells(shuffle: CellShuffle, oob: np.ndarray, founders: np.ndarray) -> int:
    """List the rows of each cell that holds a row of the mask `founders`. Returns the number of cells."""
    binned, n_cells, n_left, wrap = shuffle.binned, 0, 0, at(len(shuffle.keys) - 1)
    for word in range(len(oob)):
        rows = founders[word] & oob[word]
        while rows:
            row = (word << 6) + lowest_bit(rows)
            key = shuffle.row_keys[binned.position[at(row)]]
            slot = _find_cell(shuffle, key)
            if shuffle.last_row[slot] == FREE:
                shuffle.keys[slot], shuffle.last_row[slot], shuffle.slots[n_cells] = key, EMPTY, slot
                n_cells += 1
            shuffle.row_before[at(row)], shuffle.last_row[slot] = shuffle.last_row[slot], row
            rows &= rows - ONE
    for i in range(binned.size[ROWS]):  # most rows are in no such cell, and drop out here without a branch
        shuffle.members[at(n_left)] = i
        n_left += shuffle.last_row[shuffle.row_keys[i] & wrap] != FREE
    for i in range(n_left):
        position = at(shuffle.members[i])
        row, slot = np.int64(binned.rows[position]), _find_cell(shuffle, shuffle.row_keys[position])
        if shuffle.last_row[slot] != FREE and not has_bit(founders, row):
            shuffle.row_before[at(row)], shuffle.last_row[slot] = shuffle.last_row[slot], row
    return n_cells


@step
def _find_cell(shuffle: CellShuffle, key: Any) -> Any:
    """The slot of a cell, or the free slot where it would go."""
    wrap = at(len(shuffle.keys) - 1)
    slot = key & wrap
    while shuffle.last_row[slot] != FREE and shuffle.keys[slot] != key:
        slot = (slot + ONE) & wrap
    return slot
