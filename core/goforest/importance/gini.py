"""Gini importance: how much the splits on a feature purify the in-bag rows (Breiman 2001)."""

import numpy as np

from goforest.forest.threads import Progress, in_batches
from goforest.forest.trees import Trees
from goforest.importance._kernels.shape import split_shapes


def gini_decrease(
    trees: Trees, n_features: int, *, n_jobs: int | None = None, progress: Progress | None = None
) -> np.ndarray:
    """Each feature's fall in draws x Gini impurity, summed over its splits and averaged over trees, as in ranger."""

    def sum_batch(first: int, last: int) -> np.ndarray:
        batch = trees.take(first, last)
        shapes = split_shapes(batch)
        before = np.zeros((batch.value.shape[1], len(batch.value) + 1))  # the draws in all earlier leaves
        np.cumsum(batch.value.T, axis=1, dtype=np.float64, out=before[:, 1:])
        low, middle, high = (
            before.take(shapes.first_leaf + offset, axis=1)
            for offset in (0, batch.yes_leaves, shapes.n_leaves)
        )
        fall = _purity(middle - low) + _purity(high - middle) - _purity(high - low)
        return np.bincount(batch.feature, fall, n_features)

    return np.asarray(sum(in_batches(sum_batch, trees.n_trees, n_jobs, progress))) / trees.n_trees


def _purity(counts: np.ndarray) -> np.ndarray:
    return (counts**2).sum(axis=0) / counts.sum(axis=0)
