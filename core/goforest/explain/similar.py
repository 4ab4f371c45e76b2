"""Folding terms that annotate nearly the same genes under one representative."""

import numpy as np

from goforest.forest._kernels.bits import at, has_bit
from goforest.forest._kernels.compiling import kernel
from goforest.forest.matrix import Matrix

SIMILARITY = 0.75  # terms that share three quarters of their genes tell nearly the same


def representatives(matrix: Matrix, ordered: np.ndarray, similarity: float = SIMILARITY) -> np.ndarray:
    """For each of these features, best first, the first earlier representative like it, else itself.

    Two terms are alike if the genes with both are at least `similarity` of the genes with either (Jaccard's index).
    """
    out, chosen = np.array(ordered, np.int64), np.empty((2, len(ordered)), np.int64)
    _fold(matrix, matrix.term_start, float(similarity), chosen[0], chosen[1], out)
    return out


@kernel
def _fold(
    matrix: Matrix,
    starts: np.ndarray,
    similarity: float,
    chosen: np.ndarray,
    sizes: np.ndarray,
    out: np.ndarray,
) -> None:
    n_chosen = 0
    for i in range(len(out)):
        term = out[i]
        size = starts[term + 1] - starts[term]
        for k in range(n_chosen if size else 0):
            needed, shared = similarity * (size + sizes[k]) / (1 + similarity) - 1e-9, size
            if min(size, sizes[k]) < needed:
                continue
            column = matrix.columns[chosen[k]]
            for entry in range(starts[term], starts[term + 1]):
                shared -= not has_bit(column, np.int64(matrix.entry_row[at(entry)]))
                if shared < needed:
                    break
            if shared >= needed:
                out[i] = chosen[k]
                break
        if out[i] == term:
            chosen[n_chosen], sizes[n_chosen] = term, size
            n_chosen += 1
