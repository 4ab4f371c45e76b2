"""Harrell's concordance index, in n log n time."""

import numpy as np

from goforest.forest._kernels.bits import at
from goforest.forest._kernels.compiling import kernel, step


def concordance(y: np.ndarray, risk: np.ndarray) -> float:
    """The share of comparable pairs in which the earlier event has the higher risk; equal risks count half.

    A pair is comparable if one has an event before the other's time, or at the time the other is censored.
    NaN if there is none.
    """
    stage, (levels, rank) = stages(y), np.unique(risk, return_inverse=True)
    rows = np.argsort(stage)
    return float(_concordance(rows, stage, rank, np.empty(len(levels), np.int64)))


def stages(y: np.ndarray) -> np.ndarray:
    """Whole numbers in the order of the times: even for an event, and the next odd one if censored."""
    return 2 * np.unique(y["time"], return_inverse=True)[1] + ~y["event"]


@step
def _count_below(fenwick: np.ndarray, rank: int) -> int:
    count = 0
    while rank > 0:
        count += fenwick[at(rank - 1)]
        rank &= rank - 1
    return count


@step
def concordance_of(rows: np.ndarray, stage: np.ndarray, rank: np.ndarray, fenwick: np.ndarray) -> float:
    """The index of `rows`, sorted by stage[row], whose risks have the ranks rank[row] < len(fenwick)."""
    for i in range(len(fenwick)):
        fenwick[i] = 0
    halves, n_pairs, later = 0, 0, len(rows)  # the tree counts the ranks of rows[later:]
    for i in range(len(rows) - 1, -1, -1):
        row = rows[at(i)]
        if stage[row] & 1:
            continue
        while stage[rows[at(later - 1)]] > stage[row]:
            later -= 1
            position = rank[rows[at(later)]]
            while position < len(fenwick):
                fenwick[at(position)] += 1
                position |= position + 1
        halves += _count_below(fenwick, rank[row]) + _count_below(fenwick, rank[row] + 1)
        n_pairs += len(rows) - later
    return halves / (2.0 * n_pairs)


@kernel
def _concordance(rows: np.ndarray, stage: np.ndarray, rank: np.ndarray, fenwick: np.ndarray) -> float:
    return concordance_of(rows, stage, rank, fenwick)
