"""Far nodes (see `bags.py`), which know how many of their draws have each term.

Terms are rare, so a split usually takes few draws off a node. Only those are read: the larger child's counts are the
node's less the smaller child's.
"""

import numpy as np

from goforest.forest._kernels.bags import LEVEL, Bag, fetch_ahead, list_distinct
from goforest.forest._kernels.bits import ONE, ZERO, at, bit, has_bit, lowest_bit
from goforest.forest._kernels.compiling import step
from goforest.forest._kernels.sets import Sets, count_members, mark_annotated
from goforest.forest.matrix import Matrix


@step
def count_terms(matrix: Matrix, bag: Bag, n_listed: int, level: int, afresh: bool) -> None:
    """Count the listed rows' terms at a level, or else take them off its counts."""
    counts, sign = bag.annotated[level], 1 if afresh else -1
    for group in range(len(counts) if afresh else 0):
        for term in range(counts.shape[1]):
            counts[group, term] = 0
    for k in range(n_listed):
        fetch_ahead(matrix, bag, k, n_listed)
        row = np.int64(bag.listed[k])
        group, change = bag.group[at(row)], np.int32(sign * bag.copies[at(row)])
        for i in range(matrix.row_start[at(row)], matrix.row_start[at(row + 1)]):
            counts[group, matrix.row_terms[at(i)]] += change


@step
def divide_counts(matrix: Matrix, bag: Bag, sets: Sets, start: int, middle: int, end: int) -> None:
    """After `divide`, leave a level for each child that is too large to be near, with the yes child's on top."""
    n_no, n_yes, level = (
        count_members(sets, start, middle),
        count_members(sets, middle, end),
        bag.state[LEVEL],
    )
    n_large = (n_no > bag.most_near) + (n_yes > bag.most_near)
    bag.state[LEVEL] = level + n_large - 1
    if n_large == 0:
        return
    low, high = (middle, end) if n_yes <= n_no else (start, middle)
    count_terms(matrix, bag, list_distinct(bag, sets, low, high), bag.state[LEVEL], n_large == 2)
    for group in range(bag.annotated.shape[1] if n_large == 2 else 0):
        no, yes = bag.annotated[level, group], bag.annotated[level + 1, group]
        for term in range(len(no)):
            smaller, larger = yes[term], no[term] - yes[term]
            no[term], yes[term] = (larger, smaller) if n_yes <= n_no else (smaller, larger)


@step
def mark_far(matrix: Matrix, bag: Bag, sets: Sets, start: int, end: int, term: int) -> None:
    """Mark for the yes branch a far node's draws that have a term, going through its rows or the term's if fewer."""
    low = np.int64(matrix.entries_before[0, term])
    is_last = term + 1 == len(matrix.columns)
    high = len(matrix.entry_row) if is_last else np.int64(matrix.entries_before[0, term + 1])
    if high - low > count_members(sets, start, end):
        column = matrix.columns[term]
        for i in range(start, end):
            bits, yes, base = sets.bits[at(i)], ZERO, np.int64(sets.word[at(i)]) << 6
            while bits:
                position = lowest_bit(bits)
                yes |= bit(position) * at(has_bit(column, bag.row[at(base + position)]))
                bits &= bits - ONE
            sets.yes_bits[at(i - start)] = yes
        return
    column, n_drawn = bag.far_column, 0
    for i in range(start, end):
        column[sets.word[at(i)]] = ZERO
    for entry in range(low, high):
        bag.listed[at(n_drawn)] = row = matrix.entry_row[at(entry)]
        n_drawn += bag.copies[at(row)] > 0
    for i in range(n_drawn):
        slot = np.int64(bag.far_slot[bag.listed[i]])
        own = (ONE << at(bag.copies[bag.listed[i]])) - ONE
        column[at(slot >> 6)] |= own << at(slot & 63)
        column[at((slot >> 6) + 1)] |= own >> ONE >> at(63 - (slot & 63))
    mark_annotated(sets, start, end, column)
