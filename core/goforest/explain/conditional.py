"""Conditional permutation importance (Strobl et al. 2008), in the form of Debeer and Strobl 2020.

A feature is shuffled only within *cells*: groups of out-of-bag rows that agree on all the tree's other features
that go together with it. A cell is known by a 64-bit hash of those features' bins.
"""

from typing import Any, NamedTuple

import numpy as np

from goforest.explain import rerouting
from goforest.explain.association import (
    NUMERIC,
    ROWS,
    TERMS,
    Binned,
    bin_tree,
    make_binned,
    numerics_go_together,
    shared_rows,
    term_goes_with_numeric,
    terms_go_together,
)
from goforest.explain.rerouting import Shuffled, mean_rises
from goforest.explain.tree_error import misclassification
from goforest.forest.bits import GOLDEN, ONE, ZERO, at, bit, has_bit, lowest_bit, scramble, shuffle_front
from goforest.forest.compiling import implements, step
from goforest.forest.matrix import Matrix
from goforest.forest.threads import Progress
from goforest.forest.trees import Trees

THRESHOLD = 0.95
FREE, EMPTY = -2, -1  # a slot without a cell; a cell without rows


class CellShuffle(NamedTuple):
    binned: Binned
    number: np.ndarray  # (features,) each feature's number in `binned`
    given_terms: np.ndarray  # (words,) the terms to condition on, as bits
    given_numeric: np.ndarray  # the numeric features to condition on
    candidates: np.ndarray  # (words,) the rows that can be in a cell whose values differ
    keys: np.ndarray  # (slots,) a hash table of cells
    last_row: np.ndarray  # (slots,) a cell's last row, or FREE or EMPTY
    row_before: np.ndarray  # (rows,) the row before it in its cell, or EMPTY
    slots: np.ndarray  # (rows,) the slots in use
    members: np.ndarray  # (rows,) one cell's rows
    changed: np.ndarray  # (words,) the rows whose value has changed


def conditional_rises(
    trees: Trees,
    matrix: Matrix,
    codes: np.ndarray,
    *,
    threshold: float = THRESHOLD,
    seed: int = 0,
    n_jobs: int | None = None,
    progress: Progress | None = None,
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
            given_terms=np.empty(binned.signature.shape[1], np.uint64),
            given_numeric=np.empty(len(binned.numeric), np.int64),
            candidates=np.empty_like(batch.oob[0]),
            keys=np.empty(n_slots, np.uint64),
            last_row=np.full(n_slots, FREE, np.int32),
            row_before=np.empty(n_rows, np.int32),
            slots=np.empty(n_rows, np.int64),
            members=np.empty(n_rows, np.int64),
            changed=np.empty_like(batch.oob[0]),
        )

    return mean_rises(
        trees,
        matrix,
        lambda: misclassification(codes, n_classes),
        make_shuffle,
        width=n_classes + 1,
        seed=seed,
        n_jobs=n_jobs,
        progress=progress,
    )


@implements(rerouting.prepare_tree, CellShuffle)
def _prepare_tree(shuffle: CellShuffle, matrix: Matrix, trees: Trees, tree: int, work: Shuffled) -> None:
    bin_tree(shuffle.binned, matrix, trees, tree, work, shuffle.number)


@implements(rerouting.shuffle_feature, CellShuffle)
def _shuffle_feature(
    shuffle: CellShuffle, matrix: Matrix, trees: Trees, tree: int, work: Shuffled, feature: int, state: Any
) -> Any:
    oob, column, index = trees.oob[tree], matrix.columns[feature], matrix.numeric_index[feature]
    for word in range(len(oob)):
        shuffle.candidates[word], shuffle.changed[word] = oob[word], ZERO
    n_given = _choose_conditions(shuffle, matrix, oob, feature)
    for cell in range(_gather_cells(shuffle, oob if index >= 0 else column, n_given)):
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
def _choose_conditions(shuffle: CellShuffle, matrix: Matrix, oob: np.ndarray, feature: int) -> int:
    """Fill `given_terms` and `given_numeric`, and narrow `candidates`. Returns the number of numeric conditions."""
    binned, own, is_term = shuffle.binned, shuffle.number[feature], matrix.numeric_index[feature] < 0
    for word in range(len(shuffle.given_terms)):
        shuffle.given_terms[word] = ZERO
    for term in range(binned.size[TERMS]):
        both = shared_rows(binned, own, term) if is_term else 0
        if not is_term:
            if term_goes_with_numeric(binned, matrix, oob, term, own):
                shuffle.given_terms[term >> 6] |= bit(term)
        elif term != own and terms_go_together(binned, own, term, both):
            shuffle.given_terms[term >> 6] |= bit(term)
            if both == binned.ones[own]:  # as with an ancestor: a cell without it has no row with the feature
                column = matrix.columns[binned.terms[term]]
                for word in range(len(oob)):
                    shuffle.candidates[word] &= column[word]
    n_given = 0
    for k in range(binned.size[NUMERIC] if binned.size[ROWS] else 0):
        if is_term:
            together = term_goes_with_numeric(binned, matrix, oob, own, k)
        else:
            together = k != own and numerics_go_together(binned, own, k)
        shuffle.given_numeric[n_given] = k
        n_given += together
    return n_given


@step
def _gather_cells(shuffle: CellShuffle, founders: np.ndarray, n_given: int) -> int:
    """List the candidate rows of each cell that holds a row of the mask `founders`. Returns the number of cells."""
    n_cells = 0
    for founding in (True, False):
        for word in range(len(founders)):
            rows = shuffle.candidates[word] & (founders[word] if founding else ~founders[word])
            while rows:
                row = (word << 6) + lowest_bit(rows)
                rows &= rows - ONE
                slot, key = _find_cell(shuffle, row, n_given)
                if founding and shuffle.last_row[slot] == FREE:
                    shuffle.keys[slot], shuffle.last_row[slot], shuffle.slots[n_cells] = key, EMPTY, slot
                    n_cells += 1
                if shuffle.last_row[slot] != FREE:
                    shuffle.row_before[at(row)], shuffle.last_row[slot] = shuffle.last_row[slot], row
    return n_cells


@step
def _find_cell(shuffle: CellShuffle, row: int, n_given: int) -> tuple[Any, Any]:
    """The slot of a row's cell, or the free slot where that would go, and its key."""
    key, signature, wrap = ZERO, shuffle.binned.signature[at(row)], at(len(shuffle.keys) - 1)
    for part in range(len(signature)):
        key += scramble((signature[part] & shuffle.given_terms[part]) + at(part + 1) * GOLDEN)
    for i in range(n_given):
        key = scramble(key + at(shuffle.binned.bins[shuffle.given_numeric[i], at(row)]))
    slot = key & wrap
    while shuffle.last_row[slot] != FREE and shuffle.keys[slot] != key:
        slot = (slot + ONE) & wrap
    return slot, key
