"""A forest's out-of-bag rows, drawn again from its seed.

Saved analyses depend on this: a seed and a tree's number must give the same bootstrap in every version.
"""

from typing import Any

import numpy as np

from goforest.forest._kernels.bits import GOLDEN, at, bit, pack_rows, random_below, tree_state
from goforest.forest._kernels.compiling import kernel
from goforest.forest.threads import in_order

TELLING_DRAWS = 128  # another bootstrap holds them all with a chance below 1 in 10**15
PIECE = 500  # trees in a task


def out_of_bag(seed: int, n_trees: int, n_rows: int, n_jobs: int | None = None) -> np.ndarray:
    """`Trees.oob` of the forest that this seed grows."""
    oob = np.tile(pack_rows(np.ones(n_rows, np.bool_)), (n_trees, 1))

    def task(low: int) -> Any:
        return lambda: _strike_drawn(np.uint64(seed), low, n_rows, n_rows, oob[low : low + PIECE])

    list(in_order(((0, task(low)) for low in range(0, n_trees, PIECE)), n_jobs, None))
    return oob


def is_drawn_from(seed: int, oob: np.ndarray, n_rows: int) -> bool:
    """Whether `out_of_bag` gives these bits, judged by every tree's first draws. With too few rows to tell, False."""
    if n_rows < TELLING_DRAWS:
        return False
    for low in range(0, len(oob), PIECE):
        piece = oob[low : low + PIECE].copy()
        _strike_drawn(np.uint64(seed), low, n_rows, TELLING_DRAWS, piece)
        if not np.array_equal(piece, oob[low : low + PIECE]) or not piece.any(axis=1).all():
            return False
    return True


@kernel
def _strike_drawn(seed: Any, first_number: int, n_rows: int, n_draws: int, oob: np.ndarray) -> None:
    for tree in range(len(oob)):
        state = tree_state(seed, first_number + tree)
        for i in range(n_draws):
            row = random_below(state + at(i + 1) * GOLDEN, n_rows)
            oob[tree, at(row >> 6)] &= ~bit(row)
