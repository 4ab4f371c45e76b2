"""Sorting a node's rows without comparing: set the bits of their places in a known order, and read them back."""

from typing import NamedTuple

import numpy as np

from goforest.forest.bits import ONE, ZERO, at, bit, lowest_bit, words_for
from goforest.forest.compiling import step
from goforest.forest.sampling import Bag


class Sorter(NamedTuple):
    slots: np.ndarray  # the node's slots
    rows: np.ndarray  # the node's distinct rows, sorted
    places: np.ndarray  # a bit for each place in the order; all 0 between sorts
    busy_places: np.ndarray  # a bit for each word of `places` that is not 0


def make_sorter(n_rows: int) -> Sorter:
    return Sorter(
        slots=np.empty(n_rows, np.uint32),
        rows=np.empty(n_rows, np.uint32),
        places=np.zeros(words_for(n_rows), np.uint64),
        busy_places=np.zeros(words_for(words_for(n_rows)), np.uint64),
    )


@step
def sort_rows(place: np.ndarray, order: np.ndarray, bag: Bag, sorter: Sorter, n_slots: int) -> int:
    """Fill `sorter.rows` with the distinct rows in `sorter.slots[:n_slots]`. Returns their number."""
    for slot in range(n_slots):
        position = np.int64(place[bag.row[sorter.slots[slot]]])
        sorter.places[at(position >> 6)] |= bit(position)
        sorter.busy_places[at(position >> 12)] |= bit(position >> 6)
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
