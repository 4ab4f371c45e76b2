"""Minimal depth: how near the root a feature is first tested (Ishwaran et al. 2010)."""

from itertools import pairwise

import numpy as np

from goforest.forest.threads import Progress, in_batches
from goforest.forest.trees import Trees
from goforest.importance._kernels.shape import split_shapes


def minimal_depths(
    trees: Trees, n_features: int, *, n_jobs: int | None = None, progress: Progress | None = None
) -> tuple[np.ndarray, float]:
    """Each feature's mean minimal depth, and the threshold up to which a feature is selected.

    The root has depth 0, and a feature that a tree does not use has the depth of its deepest leaf. Trees without
    a split are left out of the mean; if there are only such trees, all is NaN.
    """

    def sum_batch(first: int, last: int) -> tuple[np.ndarray, list[np.ndarray]]:
        batch = trees.take(first, last)
        depth, sums, levels = split_shapes(batch).depth, np.zeros(n_features, np.int64), []
        for low, high in pairwise(batch.start):
            levels.append(np.bincount(depth[low:high]))
            least = np.full(n_features, len(levels[-1]))
            np.minimum.at(least, batch.feature[low:high], depth[low:high])
            sums += least
        return sums, levels

    sums, levels = np.zeros(n_features), []
    for batch_sums, batch_levels in in_batches(sum_batch, trees.n_trees, n_jobs, progress):
        sums += batch_sums
        levels += batch_levels
    with_splits = np.count_nonzero(np.diff(trees.start))
    if not with_splits:
        return np.full(n_features, np.nan), np.nan
    return sums / with_splits, depth_threshold(levels, n_features)


def chance_depth(levels: np.ndarray, n_features: int) -> float:
    """The mean minimal depth of a feature that splits choose at random, given the number of splits at each depth."""
    return float(((1 - 1 / n_features) ** np.cumsum(levels)).sum())


def depth_threshold(levels: list[np.ndarray], n_features: int) -> float:
    """The default threshold of randomForestSRC, from each tree's number of splits at each depth."""
    levels = [counts if len(counts) else np.ones(1) for counts in levels]
    depths = np.concatenate([np.arange(len(counts)) for counts in levels])
    average = np.bincount(depths, np.concatenate(levels)) / np.bincount(depths)
    conservative = chance_depth(average[: len(depths) // len(levels)], n_features)
    by_tree = float(np.mean([chance_depth(counts, n_features) for counts in levels]))
    return by_tree - 0.5 if by_tree - 0.5 > conservative else by_tree
