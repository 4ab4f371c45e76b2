"""Sorting a node's rows without comparing: set the bits of their places in a known order, and read them back."""

from typing import NamedTuple

import numpy as np

from goforest.forest._kernels.bags import Bag
from goforest.forest._kernels.bits import ONE, ZERO, at, bit, lowest_bit, words_for
from goforest.forest._kernels.compiling import step
from goforest.forest._kernels.sets import Sets, list_members


class Sorter(NamedTuple):
    rows: np.ndarray  # the node's rows
    places: np.ndarray  # a bit for each place in the order; all 0 between sorts
    busy_places: np.ndarray  # a bit for each word of `places` that is not 0


def make_sorter(n_rows: int) -> Sorter:
    return Sorter(
        rows=np.empty(n_rows, np.uint32),
        places=np.zeros(words_for(n_rows), np.uint64),
        busy_places=np.zeros(words_for(words_for(n_rows)), np.uint64),
    )


@step
def list_rows(bag: Bag, sets: Sets, start: int, end: int, sorter: Sorter) -> int:
    """Put the row of each of a node's draws in `sorter.rows`. Returns their number."""
    n_draws = list_members(sets, start, end, sorter.rows, 0)
    for i in range(n_draws):
        sorter.rows[at(i)] = bag.row[sorter.rows[at(i)]]
    return n_draws


@step
def sort_rows(place: np.ndarray, order: np.ndarray, sorter: Sorter, n_listed: int) -> int:
    """Sort `sorter.rows[:n_listed]` and drop repeats. Returns the number left."""
    first_block = ZERO  # all of them, in a small table; in a register, one row need not wait for the last
    for i in range(n_listed):
        position = np.int64(place[sorter.rows[at(i)]])
        sorter.places[at(position >> 6)] |= bit(position)
        if position >> 12:
            sorter.busy_places[at(position >> 12)] |= bit(position >> 6)
        else:
            first_block |= bit(position >> 6)
    sorter.busy_places[0] = first_block
    n_rows = 0
    for block in range(len(sorter.busy_places)):
        busy, sorter.busy_places[block] = sorter.busy_places[block], ZERO
        while busy:
            word = (block << 6) + lowest_bit(busy)
            bits, sorter.places[at(word)] = sorter.places[at(word)], ZERO
            while bits:
                sorter.rows[at(n_rows)] = order[at((word << 6) + lowest_bit(bits))]
                n_rows += 1
                bits &= bits - ONE
            busy &= busy - ONE
    return n_rows
