"""Where each split stands in its tree, read from the trees alone."""

from typing import NamedTuple

import numpy as np

from goforest.forest._kernels.compiling import kernel
from goforest.forest.trees import Trees


class Shapes(NamedTuple):
    """Each array has an entry for each split of a forest."""

    first_leaf: np.ndarray  # the first leaf under it, as a row of `Trees.value`
    n_leaves: np.ndarray
    depth: np.ndarray  # 0 at the root


def split_shapes(trees: Trees) -> Shapes:
    shapes = Shapes(*np.empty((3, len(trees.feature)), np.int64))
    _hand_down(trees, shapes)
    return shapes


@kernel
def _hand_down(trees: Trees, out: Shapes) -> None:
    for tree in range(len(trees.oob)):
        root, end = trees.start[tree], trees.start[tree + 1]
        if end > root:
            out.first_leaf[root], out.n_leaves[root], out.depth[root] = root + tree, end - root + 1, 0
        for split in range(root, end):
            first, n_yes = out.first_leaf[split], np.int64(trees.yes_leaves[split])
            yes, no = (split + 1, first, n_yes), (split + n_yes, first + n_yes, out.n_leaves[split] - n_yes)
            for child, first_leaf, n_leaves in (yes, no):
                if n_leaves > 1:
                    out.first_leaf[child], out.n_leaves[child] = first_leaf, n_leaves
                    out.depth[child] = out.depth[split] + 1
