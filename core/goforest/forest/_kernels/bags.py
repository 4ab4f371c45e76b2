"""The draws that a tree grows on, and which of them have each term.

Each draw has a *slot*, and a node is a set of slots. In a *near* node, a term's draws are a column of bits. Those of a
large bag would not fit in the cache. So its nodes are *far* at first, and know only how many draws have each term
(`counting.py`). A far node that is small enough moves to the near slots, where its whole subtree then grows.
"""

from typing import Any, NamedTuple

import numpy as np

from goforest.forest._kernels.bits import ALL, ONE, ZERO, at, bit, lowest_bit, prefetch, words_for
from goforest.forest._kernels.blocks import LINE, make_words
from goforest.forest._kernels.compiling import step
from goforest.forest._kernels.sets import Sets
from goforest.forest.matrix import Matrix

CACHED_WORDS = 2**16  # the near columns of all terms together
FEWEST_NEAR = 256  # draws, however many the terms are
AHEAD = 3  # how many rows before its turn a row is fetched from memory
STRIDE, LEVEL = range(2)


class Bag(NamedTuple):
    """Each group (for classification, each class) starts a new word of slots, so counting a word's bits counts draws
    of one group. A row's draws lie side by side.
    """

    group: np.ndarray  # (n,) each row's group
    copies: np.ndarray  # (n,) how often each row is in the bag
    listed: np.ndarray  # (n,) room for the distinct rows of a node
    most_near: int  # the draws of the largest near node
    first_far: int  # the first word of far slots
    row: np.ndarray  # (slots,) the row in each slot
    firsts: np.ndarray  # (words,) the slots with a row's first draw
    word_group: np.ndarray  # (words,) the group of each word of slots
    columns: np.ndarray  # the near slots that have each term: J stretches of STRIDE words; see `slots_with`
    far_slot: np.ndarray  # (n,) each drawn row's first far slot
    far_column: np.ndarray  # (words + 1,) room for the far slots that have one term
    annotated: (
        np.ndarray
    )  # (levels, groups, J) for the open far node and those that wait, the draws with each term
    state: np.ndarray  # the columns' STRIDE, and the open far node's LEVEL


def make_bag(matrix: Matrix, group: np.ndarray, counts_suffice: bool) -> Bag:
    """Nodes may be far only if `counts_suffice` for the split rule."""
    n_rows, n_groups = matrix.n_rows, int(group.max()) + 1
    most_near = n_rows
    if counts_suffice and len(matrix.row_terms):
        # Counts take 32 bits a group, so they must stand for that many draws to take no more room than columns.
        most_near = min(n_rows, max(FEWEST_NEAR, 32 * n_groups, 64 * CACHED_WORDS // matrix.n_features))
    first_far = words_for(most_near) + n_groups
    n_words = first_far + words_for(n_rows) + n_groups
    n_levels = n_rows // most_near + 1 if most_near < n_rows else 0
    return Bag(
        group=group,
        copies=np.empty(n_rows, np.uint8),
        listed=np.empty(n_rows, np.uint32),
        most_near=most_near,
        first_far=first_far,
        row=np.empty(64 * n_words, np.uint32),
        firsts=np.empty(n_words, np.uint64),
        word_group=np.empty(n_words, np.uint32),
        columns=make_words(_stride(first_far) * matrix.n_features + LINE),
        far_slot=np.empty(n_rows, np.uint32),
        far_column=np.empty(n_words + 1, np.uint64),
        annotated=np.empty((n_levels, n_groups, matrix.n_features), np.int32),
        state=np.zeros(2, np.int64),
    )


def _stride(n_words: int) -> int:
    """A long column takes whole cache lines, and an odd number, so that columns do not evict one another."""
    return n_words if n_words <= 3 * LINE else ((n_words + LINE - 1) // LINE | 1) * LINE


_compiled_stride = step(_stride)


@step
def slots_with(bag: Bag, term: int, word: int) -> Any:
    """One word of the near slots that have a term."""
    return bag.columns[at(term) * at(bag.state[STRIDE]) + at(word)]


@step
def is_far(bag: Bag, sets: Sets, start: int) -> bool:
    return sets.word[at(start)] >= bag.first_far


@step
def list_distinct(bag: Bag, sets: Sets, start: int, end: int) -> int:
    """Put a node's distinct rows in `bag.listed`, in the order of their slots. Returns their number."""
    n_listed = 0
    for i in range(start, end):
        word = np.int64(sets.word[at(i)])
        bits = sets.bits[at(i)] & bag.firsts[at(word)]
        while bits:
            bag.listed[at(n_listed)] = bag.row[at((word << 6) + lowest_bit(bits))]
            n_listed += 1
            bits &= bits - ONE
    return n_listed


@step
def fetch_ahead(matrix: Matrix, bag: Bag, i: int, n_listed: int) -> None:
    """Ask for the terms of a row that is listed a little after the i-th."""
    if i + 2 * AHEAD < n_listed:
        prefetch(matrix.row_start, np.int64(bag.listed[at(i + 2 * AHEAD)]))
        ahead = matrix.row_start[bag.listed[at(i + AHEAD)]]
        for k in range(0, 128, 16):  # a usual gene's terms; a loop of fixed length is never mispredicted
            prefetch(matrix.row_terms, ahead + k)


@step
def lay_out(bag: Bag, sets: Sets, start: int, n_listed: int) -> int:
    """Give the listed rows slots, near ones if they fit, and make these the top set. Returns its end."""
    size = 0
    for i in range(n_listed):
        size += bag.copies[bag.listed[i]]
    far = size > bag.most_near
    first_word = bag.first_far if far else 0
    slot, end, group = 64 * first_word, start, -1
    for i in range(n_listed):
        row = bag.listed[i]
        if bag.group[row] != group:
            slot, group = (slot + 63) & -64, np.int64(bag.group[row])  # type: ignore[assignment]
        if far:
            bag.far_slot[row] = slot
        for copy in range(bag.copies[row]):
            word = at(slot >> 6)
            if slot & 63 == 0:
                sets.word[at(end)], bag.firsts[word], bag.word_group[word] = word, ZERO, group
                end += 1
            bag.row[at(slot)], sets.bits[at(end - 1)] = row, ALL >> at(63 - (slot & 63))
            bag.firsts[word] |= bit(slot) * at(copy == 0)
            slot += 1
    return end


@step
def transpose_rows(matrix: Matrix, bag: Bag, sets: Sets, start: int, end: int, n_listed: int) -> None:
    """Fill the columns for a near node that has just been laid out."""
    bag.state[STRIDE] = stride = _compiled_stride(end - start)
    for i in range(stride * len(matrix.columns)):
        bag.columns[i] = ZERO
    n_done = 0
    for word in range(end - start):
        columns, left = bag.columns[word:], sets.bits[at(start + word)]
        while left:
            later = bag.firsts[word] & left & (left - ONE)
            own = left & ~later & (later - ONE)  # the slots up to the next row's first
            row = np.int64(bag.row[at(64 * word + lowest_bit(left))])
            fetch_ahead(matrix, bag, n_done, n_listed)
            for i in range(matrix.row_start[at(row)], matrix.row_start[at(row + 1)]):
                columns[at(matrix.row_terms[at(i)]) * at(stride)] |= own
            left, n_done = left ^ own, n_done + 1
