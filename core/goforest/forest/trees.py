"""The one tree format."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from goforest.forest._kernels.bits import pack_rows, prefetch, words_for
from goforest.forest._kernels.compiling import kernel, step


class Trees(NamedTuple):
    """A forest as flat arrays.

    A split sends a row down its *yes* branch if the row's value is above the threshold, so for a term, yes
    means annotated. Each tree's splits, and its leaves, are numbered depth first, yes branch first. The leaves
    under a node are therefore consecutive, and a node is three numbers: (split, first leaf, number of leaves).
    A node with one leaf is that leaf. With k = yes_leaves[split], the children of (split, leaf, n) are
    (split + 1, leaf, k) and (split + k, leaf + k, n - k).
    """

    start: np.ndarray  # (trees + 1,) int64: tree t's first split; its first leaf is start[t] + t
    feature: np.ndarray  # (splits,) int32
    threshold: np.ndarray  # (splits,) float32
    yes_leaves: np.ndarray  # (splits,) int32
    value: (
        np.ndarray
    )  # (leaves, width) float32: the in-bag draws of each class, a mean, or a risk and hazards
    oob: np.ndarray  # (trees, words) uint64: each tree's out-of-bag rows, as bits

    @property
    def n_trees(self) -> int:
        return len(self.oob)

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in self)

    def take(self, first: int, last: int) -> "Trees":
        """Trees first to last - 1, without copying them."""
        low, high = self.start[first], self.start[last]
        return Trees(
            self.start[first : last + 1] - low,
            self.feature[low:high],
            self.threshold[low:high],
            self.yes_leaves[low:high],
            self.value[low + first : high + last],
            self.oob[first:last],
        )


def join_trees(parts: Iterable[Trees], n_trees: int = 0) -> Trees:
    """One forest of all these forests' trees. Each part is done with before the next is taken.

    Knowing `n_trees`, their number in all, spares copying.
    """
    return next(join_in_stages([parts], n_trees))


def join_in_stages(stages: Iterable[Iterable[Trees]], n_trees: int) -> Iterator[Trees]:
    """Yield the forest of all parts so far, after each stage's parts. These forests share their memory."""
    stores: dict[int, np.ndarray] = {}
    filled = [0] * len(Trees._fields)

    def add(part: Trees) -> None:
        for k, array in enumerate((np.diff(part.start), *part[1:])):
            end = filled[k] + len(array)
            if k not in stores or end > len(stores[k]):
                # Room that is never written takes no memory, whereas running out of room costs a copy.
                expected = max(end, len(array) * n_trees // part.n_trees)
                larger = np.empty((expected + expected // 4, *array.shape[1:]), array.dtype)
                larger[: filled[k]] = stores.get(k, array)[: filled[k]]
                stores[k] = larger
            stores[k][filled[k] : end], filled[k] = array, end

    for parts in stages:
        for part in parts:
            add(part)
        sizes, *rest = (stores[k][:end] for k, end in enumerate(filled))
        yield Trees(np.append(0, np.cumsum(sizes)), *rest)


@step
def fetch_tree(trees: Trees, tree: int) -> None:
    """Ask for a tree to be brought into the cache, 16 numbers at a time."""
    low, high, width = trees.start[tree], trees.start[tree + 1], trees.value.shape[1]
    for split in range(low, high, 16):
        prefetch(trees.feature, split)
        prefetch(trees.threshold, split)
        prefetch(trees.yes_leaves, split)
    for place in range((low + tree) * width, (high + tree) * width, 16):
        prefetch(trees.value, place)


def are_well_formed(trees: Trees, n_rows: int, n_features: int) -> bool:
    """Whether kernels, which check no bounds, may be given these trees and a matrix of this shape."""
    n_splits, sizes = len(trees.feature), np.diff(trees.start)
    return bool(
        trees.oob.shape == (len(sizes), words_for(n_rows))
        and len(sizes) > 0
        and (trees.start[0], trees.start[-1]) == (0, n_splits)
        and np.all((trees.start >= 0) & (trees.start <= n_splits))
        and np.all((sizes >= 0) & (sizes < n_rows))
        and len(trees.threshold) == len(trees.yes_leaves) == n_splits == len(trees.value) - len(sizes)
        and 0 <= trees.feature.min(initial=0) <= trees.feature.max(initial=0) < n_features
        and not np.any(trees.oob[:, -1] & ~pack_rows(np.ones(n_rows, np.bool_))[-1])
        and _branches_add_up(trees, np.empty(n_rows + 1, np.int64))
    )


@kernel
def _branches_add_up(trees: Trees, pending: np.ndarray) -> bool:
    for tree in range(len(trees.oob)):
        pending[0], top = trees.start[tree + 1] - trees.start[tree] + 1, 0
        for split in range(trees.start[tree], trees.start[tree + 1]):
            while pending[top] == 1:
                top -= 1
            if not 0 < trees.yes_leaves[split] < pending[top]:
                return False
            pending[top] -= trees.yes_leaves[split]
            top += 1
            pending[top] = trees.yes_leaves[split]
    return True
