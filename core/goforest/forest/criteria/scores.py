"""Sums of a score that each row has, over the branches of a split."""

import numpy as np

from goforest.forest._kernels.bags import Bag, slots_with
from goforest.forest._kernels.bits import ONE, at, count_bits, lowest_bit
from goforest.forest._kernels.compiling import step
from goforest.forest._kernels.sets import Sets


@step
def sum_annotated(
    bag: Bag, sets: Sets, start: int, end: int, term: int, scores: np.ndarray
) -> tuple[int, float]:
    """The node's number of draws that have a term, and the sum of their rows' scores."""
    size, total = 0, 0.0
    for i in range(start, end):
        word = sets.word[at(i)]
        bits, base = sets.bits[at(i)] & slots_with(bag, term, word), np.int64(word) << 6
        size += count_bits(bits)
        while bits:
            total += scores[bag.row[at(base + lowest_bit(bits))]]
            bits &= bits - ONE
    return size, total
