"""Growing trees, under any split rule."""

import functools
import threading
from collections.abc import Callable, Iterator
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np

from goforest.forest._kernels.bags import (
    LEVEL,
    STRIDE,
    Bag,
    is_far,
    lay_out,
    list_distinct,
    make_bag,
    transpose_rows,
)
from goforest.forest._kernels.bits import GOLDEN, at, keep_small, tree_state, words_for
from goforest.forest._kernels.compiling import is_compiled, kernel, step
from goforest.forest._kernels.counting import count_terms, divide_counts, mark_far
from goforest.forest._kernels.sampling import Sampler, draw_bag, make_sampler
from goforest.forest._kernels.search import Search, choose_split, make_search
from goforest.forest._kernels.sets import Sets, count_members, divide, make_sets, mark_above, mark_annotated
from goforest.forest.criteria.splitting import SplitRule, open_node, write_leaf
from goforest.forest.matrix import Matrix
from goforest.forest.memory import check_size, growing_bytes, threads_that_fit
from goforest.forest.settings import ForestSettings
from goforest.forest.threads import BATCH, Progress, in_batches
from goforest.forest.trees import Trees, join_in_stages


class Workspace(NamedTuple):
    """One thread's buffers."""

    rule: Any
    sampler: Sampler
    bag: Bag
    search: Search
    sets: Sets
    pending: np.ndarray  # for each no branch that waits: its start, depth, split and first leaf
    out: Trees  # room for a batch


def grow_trees(
    matrix: Matrix,
    split_rule: SplitRule,
    settings: ForestSettings,
    *,
    first: int = 0,
    n_jobs: int | None = None,
    progress: Progress | None = None,
) -> Trees:
    """Grow a forest, or its trees from number `first` on. A tree depends on the seed and its number alone."""
    sizes = [first, settings.trees]
    return next(grow_stages(matrix, split_rule, settings, sizes, n_jobs=n_jobs, progress=progress))


def grow_stages(
    matrix: Matrix,
    split_rule: SplitRule,
    settings: ForestSettings,
    sizes: list[int],
    *,
    onto: Trees | None = None,
    beside: int = 0,
    n_jobs: int | None = None,
    progress: Progress | None = None,
) -> Iterator[Trees]:
    """Grow trees from number `sizes[0]` on, and yield those so far, after `onto`'s, at each of the other sizes.

    `beside` is the bytes that the caller needs meanwhile, which count towards the limit.
    """
    grow, first = _grower(matrix, split_rule, settings), sizes[0]
    sample, _ = grow(first, 0, min(BATCH, sizes[1] - first))
    check_size(sample, settings.trees, beside + (onto.nbytes if onto else 0))
    n_threads = threads_that_fit(n_jobs, growing_bytes(sample))
    if progress:
        progress(sample.n_trees)
    stages: list[Iterator[Trees]] = [
        (batch for batch, _ in in_batches(functools.partial(grow, low), high - low, n_threads, progress))
        for low, high in pairwise([first + sample.n_trees, *sizes[1:]])
    ]
    stages[0] = chain([onto, sample] if onto else [sample], stages[0])
    return join_in_stages(stages, sizes[-1] - first + (onto.n_trees if onto else 0))


def grow_batches(
    matrix: Matrix,
    split_rule: SplitRule,
    settings: ForestSettings,
    *,
    first: int = 0,
    n_jobs: int | None = None,
    progress: Progress | None = None,
) -> Iterator[tuple[Trees, np.ndarray]]:
    """Yield a forest's trees a few at a time, with the sum of their splits' gains for each feature."""
    grow = functools.partial(_grower(matrix, split_rule, settings), first)
    return in_batches(grow, settings.trees - first, n_jobs, progress)


def can_grow_at_once() -> bool:
    """Whether the grower has been compiled before."""
    return is_compiled(_grow)


def _grower(
    matrix: Matrix, split_rule: SplitRule, settings: ForestSettings
) -> Callable[[int, int, int], tuple[Trees, np.ndarray]]:
    """A function that grows the trees from number first + low up to first + high, on any thread."""
    max_depth = int(settings.max_depth or matrix.n_rows)
    own = threading.local()  # a thread's buffers end with it

    def grow_batch(first: int, low: int, high: int) -> tuple[Trees, np.ndarray]:
        if not hasattr(own, "work"):
            own.work = _make_workspace(matrix, split_rule, settings)
        work = own.work
        work.search.credit.fill(0)
        _grow(matrix, work, max_depth, np.uint64(settings.seed), first + low, high - low)
        return Trees(*(array.copy() for array in work.out.take(0, high - low))), work.search.credit.copy()

    return grow_batch


def _make_workspace(matrix: Matrix, split_rule: SplitRule, settings: ForestSettings) -> Workspace:
    n_rows, keep_drawing = matrix.n_rows, bool(settings.keep_drawing) and settings.criterion != "maxstat"
    group = np.require(split_rule.group, np.uint32, ["C", "W"])
    bag = make_bag(matrix, group, split_rule.counts_suffice)
    return Workspace(
        rule=split_rule.make_rule(),
        sampler=make_sampler(group, bool(settings.undersample)),
        bag=bag,
        search=make_search(matrix, settings.mtry_for(matrix.n_features), keep_drawing),
        sets=make_sets(len(bag.row)),
        pending=np.empty((n_rows + 1, 4), np.int64),
        out=Trees(
            start=np.zeros(BATCH + 1, np.int64),
            feature=np.empty(BATCH * n_rows, np.int32),
            threshold=np.empty(BATCH * n_rows, np.float32),
            yes_leaves=np.empty(BATCH * n_rows, np.int32),
            value=np.empty((BATCH * n_rows, split_rule.leaf_width), np.float32),
            oob=np.empty((BATCH, words_for(n_rows)), np.uint64),
        ),
    )


@kernel
def _grow(
    matrix: Matrix, work: Workspace, max_depth: int, seed: Any, first_number: int, n_trees: int
) -> None:
    keep_small()
    rule, sampler, bag, search, sets, pending, out = work
    for tree in range(n_trees):
        state = tree_state(seed, first_number + tree)
        n_listed = draw_bag(sampler, bag.group, state, out.oob[tree], bag.listed, bag.copies)
        state += at(matrix.n_rows) * GOLDEN
        for feature in range(len(search.features)):
            search.features[feature] = feature
        split, leaf = out.start[tree], out.start[tree] + tree
        start, end, depth, top = 0, 0, 0, 0
        while True:
            if n_listed:  # the root, or a far node that moves near
                end, n_listed = _take_in(matrix, bag, sets, start, n_listed), 0
            far = is_far(bag, sets, start)
            has_counts = far and count_members(sets, start, end) > bag.most_near
            feature, threshold = -1, 0.0
            if open_node(rule, bag, sets, start, end) and depth < max_depth:
                if far and not has_counts:
                    n_listed = list_distinct(bag, sets, start, end)
                    continue
                feature, threshold, state = choose_split(rule, matrix, bag, search, sets, start, end, state)
            if feature >= 0:
                out.feature[split], out.threshold[split] = feature, threshold
                _mark(matrix, bag, sets, start, end, feature, threshold)
                middle, end = divide(sets, start, end)
                if has_counts:
                    divide_counts(matrix, bag, sets, start, middle, end)
                depth += 1
                pending[top, 0], pending[top, 1], pending[top, 2], pending[top, 3] = start, depth, split, leaf
                start, split, top = middle, split + 1, top + 1
                continue
            write_leaf(rule, out.value[leaf])
            leaf += 1
            bag.state[LEVEL] -= has_counts
            if top == 0:
                break
            top -= 1
            start, end, depth = pending[top, 0], start, pending[top, 1]
            out.yes_leaves[pending[top, 2]] = leaf - pending[top, 3]
        out.start[tree + 1] = split


@step
def _take_in(matrix: Matrix, bag: Bag, sets: Sets, start: int, n_listed: int) -> int:
    """Make the listed rows the open node, with its columns or its counts. Returns its end."""
    end = lay_out(bag, sets, start, n_listed)
    if is_far(bag, sets, start):
        bag.state[LEVEL] = 0
        count_terms(matrix, bag, n_listed, 0, True)
    else:
        transpose_rows(matrix, bag, sets, start, end, n_listed)
    return end


@step
def _mark(matrix: Matrix, bag: Bag, sets: Sets, start: int, end: int, feature: int, threshold: float) -> None:
    index = matrix.numeric_index[feature]
    if index >= 0:
        mark_above(sets, start, end, matrix.values[index], bag.row, threshold)
    elif is_far(bag, sets, start):
        mark_far(matrix, bag, sets, start, end, feature)
    else:
        mark_annotated(sets, start, end, bag.columns[feature * bag.state[STRIDE] :])
