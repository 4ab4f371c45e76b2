"""Shuffling each feature of each tree among its out-of-bag rows, and scoring the rows that move.

A row can change leaf only if its value changes and its path tests the feature. Only such rows are sent down
again, from the first split on their path that tests it.

A *shuffle* is a named tuple that gives `prepare_tree`, `shuffle_feature` and `mark_changed` a body with
`compiling.implements`.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from goforest.forest._kernels.bits import GOLDEN, ZERO, at, scramble, words_for
from goforest.forest._kernels.compiling import hook, kernel, step
from goforest.forest._kernels.grouping import Route, make_route, route_tree
from goforest.forest._kernels.sets import (
    Sets,
    divide,
    list_members,
    make_sets,
    mark_above,
    mark_annotated,
    open_set,
)
from goforest.forest.matrix import Matrix
from goforest.forest.threads import Progress, in_batches
from goforest.forest.trees import Trees
from goforest.importance._kernels.shape import Shapes, split_shapes
from goforest.importance._kernels.tree_error import add_rise, open_tree


class Shuffled(NamedTuple):
    """One tree, with one feature shuffled."""

    route: Route  # where the out-of-bag rows end before any shuffle
    shapes: Shapes  # of the trees of the batch
    first_split: np.ndarray  # (features,) the tree's first split on each feature, or -1
    next_split: np.ndarray  # (splits,) the next one on the same feature, or -1
    changed: np.ndarray  # (words,) the rows to send down again; for a term, those whose value has flipped
    values: np.ndarray  # (rows,) a numeric feature's new values
    moved: np.ndarray  # (rows,) the rows that were sent down again
    new_leaves: np.ndarray  # (rows,) where each of those ended
    sets: Sets
    pending: np.ndarray
    every_row: np.ndarray  # 0, 1, 2, ...


@hook
def prepare_tree(shuffle: Any, matrix: Matrix, trees: Trees, tree: int, work: Shuffled) -> None:
    """Prepare for a tree that has been routed."""
    raise NotImplementedError


@hook
def shuffle_feature(
    shuffle: Any, matrix: Matrix, trees: Trees, tree: int, work: Shuffled, feature: int, state: Any
) -> Any:
    """Start a fresh shuffle of a feature. Returns the new random state."""
    raise NotImplementedError


@hook
def mark_changed(
    shuffle: Any, matrix: Matrix, work: Shuffled, feature: int, rows: np.ndarray, n_yes: int, state: Any
) -> Any:
    """Fill `work.changed`, and `work.values`, for the rows at a split, of which the first `n_yes` went to yes.

    Returns the new random state.
    """
    raise NotImplementedError


def mean_rises(
    trees: Trees,
    matrix: Matrix,
    make_error: Callable[[], Any],
    make_shuffle: Callable[[Trees], Any],
    *,
    width: int,
    seed: int = 0,
    n_jobs: int | None = None,
    progress: Progress | None = None,
) -> np.ndarray:
    """The rise in each of an error's `width` outputs, averaged over trees: (features, width)."""

    def shuffle_batch(first: int, last: int) -> tuple[np.ndarray, np.ndarray]:
        batch = trees.take(first, last)
        route = make_route(matrix, batch)
        work = Shuffled(
            route=route,
            shapes=split_shapes(batch),
            first_split=np.full(matrix.n_features, -1, np.int64),
            next_split=np.empty(len(route.leaf_start), np.int64),
            changed=np.zeros(words_for(matrix.n_rows), np.uint64),
            values=np.empty(matrix.n_rows, np.float32),
            moved=np.empty(matrix.n_rows, np.uint32),
            new_leaves=np.empty(matrix.n_rows, np.uint32),
            sets=make_sets(matrix.n_rows),
            pending=np.empty((len(route.leaf_start), 3), np.int64),
            every_row=np.arange(matrix.n_rows, dtype=np.uint32),
        )
        sums = np.zeros((matrix.n_features, width)), np.zeros(width)
        _shuffle_trees(make_error(), make_shuffle(batch), matrix, batch, work, np.uint64(seed), first, *sums)
        return sums

    rises, usable = np.zeros((matrix.n_features, width)), np.zeros(width)
    for batch_rises, batch_usable in in_batches(shuffle_batch, trees.n_trees, n_jobs, progress):
        rises += batch_rises
        usable += batch_usable
    return rises / np.where(usable > 0, usable, np.nan)


@kernel
def _shuffle_trees(
    error: Any,
    shuffle: Any,
    matrix: Matrix,
    trees: Trees,
    work: Shuffled,
    seed: Any,
    first_number: int,
    rises: np.ndarray,
    usable: np.ndarray,
) -> None:
    route = work.route
    for tree in range(len(trees.oob)):
        state = scramble(scramble(~seed) + at(first_number + tree + 1) * GOLDEN)  # not the state it grew from
        base, n_leaves = trees.start[tree], route_tree(matrix, trees, tree, route)
        leaves, features = (
            trees.value[base + tree : base + tree + n_leaves],
            trees.feature[base : base + n_leaves - 1],
        )
        for split in range(n_leaves - 2, -1, -1):
            work.next_split[split], work.first_split[features[split]] = (
                work.first_split[features[split]],
                split,
            )
        open_tree(error, leaves, route.rows[: route.leaf_start[n_leaves]], route.leaf_of, usable)
        prepare_tree(shuffle, matrix, trees, tree, work)
        for split in range(n_leaves - 1):
            feature: Any = np.int64(features[split])
            if work.first_split[feature] == split:
                state = shuffle_feature(shuffle, matrix, trees, tree, work, feature, state)
                n_moved, state = _move_rows(shuffle, matrix, trees, tree, work, feature, state)
                add_rise(
                    error,
                    leaves,
                    route.leaf_of,
                    work.moved[:n_moved],
                    work.new_leaves[:n_moved],
                    rises[feature],
                )
        for split in range(n_leaves - 1):
            work.first_split[features[split]] = -1


@step
def _move_rows(
    shuffle: Any, matrix: Matrix, trees: Trees, tree: int, work: Shuffled, feature: Any, state: Any
) -> tuple[int, Any]:
    route, split, n_moved, leaves_done = work.route, work.first_split[feature], 0, 0
    base = trees.start[tree]
    while split >= 0:
        first = work.shapes.first_leaf[base + split] - base - tree
        if first >= leaves_done:  # else it lies under another split on this feature
            leaves_done = first + work.shapes.n_leaves[base + split]
            low, high = route.leaf_start[first], route.leaf_start[leaves_done]
            if high > low:
                n_yes = route.leaf_start[first + trees.yes_leaves[base + split]] - low
                state = mark_changed(shuffle, matrix, work, feature, route.rows[low:high], n_yes, state)
                n_moved = _send_down(matrix, trees, base, work, split, first, n_moved)
        split = work.next_split[split]
    return n_moved, state


@step
def _send_down(
    matrix: Matrix, trees: Trees, base: int, work: Shuffled, split: int, leaf: int, n_moved: int
) -> int:
    """Route the changed rows from a split, skipping the branches that none takes. Clears `work.changed`."""
    sets, pending, shuffled = work.sets, work.pending, trees.feature[base + split]
    start, end, top = 0, open_set(sets, work.changed), 0
    n_leaves = work.shapes.n_leaves[base + split]
    for i in range(end):
        work.changed[sets.word[at(i)]] = ZERO
    while True:
        while n_leaves > 1 and end > start:
            feature, threshold = trees.feature[at(base + split)], trees.threshold[at(base + split)]
            index = matrix.numeric_index[at(feature)]
            if index >= 0:
                values = work.values if feature == shuffled else matrix.values[index]
                mark_above(sets, start, end, values, work.every_row, threshold)
            else:
                mark_annotated(sets, start, end, matrix.columns[at(feature)])
                if feature == shuffled:
                    for i in range(end - start):
                        sets.yes_bits[at(i)] ^= sets.bits[at(start + i)]
            middle, end = divide(sets, start, end)
            n_yes: Any = np.int64(trees.yes_leaves[at(base + split)])
            if end == middle:
                split, leaf, n_leaves = split + n_yes, leaf + n_yes, n_leaves - n_yes
                continue
            pending[top, 0], pending[top, 1], pending[top, 2] = start, split + n_yes, n_leaves - n_yes
            start, split, n_leaves, top = middle, split + 1, n_yes, top + 1
        before, n_moved = n_moved, list_members(sets, start, end, work.moved, n_moved)
        for i in range(before, n_moved):
            work.new_leaves[at(i)] = leaf
        if top == 0:
            return n_moved
        top -= 1
        leaf += n_leaves
        start, end, split, n_leaves = pending[top, 0], start, pending[top, 1], pending[top, 2]
