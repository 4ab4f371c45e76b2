"""Sending a block of rows down a tree.

A *run* starts at the root or at a yes branch, and follows no branches to a leaf. Terms are rare, so a row takes few
runs, and each is a long loop over rows that stay in registers.
"""

from typing import Any, NamedTuple

import numpy as np

from goforest.forest._kernels.bits import ALL, ONE, ZERO, at, bit, lowest_bit, prefetch
from goforest.forest._kernels.blocks import (
    LINE,
    ROWS,
    WORDS,
    busy_words,
    has_any,
    load,
    make_words,
    repeat,
    store,
    transpose,
)
from goforest.forest._kernels.compiling import step
from goforest.forest.matrix import Matrix
from goforest.forest.trees import Trees

DIGITS = 32  # the bits of a run's number
SPLIT, LEAF, DEPTH, PARENT = range(4)
FEATURE, RUN, BRANCH = range(3)


class Window(NamedTuple):
    """One block of a matrix's rows."""

    first: int  # its first word
    n_words: int
    columns: np.ndarray  # term t's words start at t * stride
    stride: int


class Router(NamedTuple):
    """Where a block's rows went in one tree. Runs count from 1, each after the one that it leaves; 0 means none."""

    rows: np.ndarray  # the rows, in order, counted from the start of the block
    ends: np.ndarray  # the last run of each
    runs: np.ndarray  # each one's first SPLIT, its LEAF in `Trees.value`, that leaf's DEPTH, its PARENT run
    visits: np.ndarray  # for each split reached, its FEATURE, its RUN, and the run that is its yes BRANCH
    masks: np.ndarray  # a block for each run: the rows that enter it
    waiting: np.ndarray  # the runs that have splits, each with its number of leaves
    spare: np.ndarray  # DIGITS blocks


def make_router(trees: Trees) -> Router:
    room = int(np.diff(trees.start).max()) + 3
    return Router(
        rows=np.empty(ROWS, np.uint32),
        ends=np.empty(ROWS, np.uint32),
        runs=np.empty((room, 4), np.int64),
        visits=np.empty((room, 3), np.uint32),
        masks=make_words(room * WORDS),
        waiting=np.empty((room, 2), np.int64),
        spare=make_words(DIGITS * WORDS),
    )


def whole_columns(matrix: Matrix) -> Window:
    """The matrix's columns as they lie, for `slide`: routing few rows or trees does not repay a copy."""
    return Window(0, 0, matrix.columns.ravel(), matrix.columns.shape[1])


@step
def slide(whole: Window, first: int) -> Window:
    """The window that starts at a word, on the matrix's own columns."""
    return Window(first, min(WORDS, whole.stride - first), whole.columns[first:], whole.stride)


@step
def route_block(
    matrix: Matrix, window: Window, trees: Trees, tree: int, mask: np.ndarray, router: Router
) -> tuple[int, int, int]:
    """Send down a tree the window's rows that are in a bit mask. Returns the numbers of rows, runs and visits."""
    runs, visits, masks, waiting = router.runs, router.visits, router.masks, router.waiting
    store(masks, WORDS, repeat(ZERO))
    for word in range(window.n_words):
        masks[at(WORDS + word)] = mask[at(window.first + word)]
    root, end = trees.start[tree], trees.start[tree + 1]
    runs[1, SPLIT], runs[1, LEAF], runs[1, DEPTH] = root, end + tree, 0
    waiting[0, 0], waiting[0, 1] = 1, end - root + 1
    n_runs, n_visits, n_waiting, n_done = 1, 0, 1, 0
    while n_done < n_waiting:
        run, n_leaves = waiting[at(n_done), 0], waiting[at(n_done), 1]
        split, leaf, depth = runs[at(run), SPLIT], runs[at(run), LEAF], runs[at(run), DEPTH]
        here = load(masks, WORDS * run)
        while n_leaves > 1 and has_any(here):
            feature, n_yes = np.int64(trees.feature[at(split)]), np.int64(trees.yes_leaves[at(split)])
            yes = here & _above(matrix, window, feature, trees.threshold[at(split)], here, router.spare)
            here, is_taken, new = here ^ yes, has_any(yes), n_runs + 1
            n_leaves, depth = n_leaves - n_yes, depth + 1
            store(masks, WORDS * new, yes)
            branch, visit = runs[at(new)], visits[at(n_visits)]  # written even if not taken, to spare a jump
            branch[SPLIT], branch[LEAF], branch[DEPTH], branch[PARENT] = (
                split + 1,
                leaf - n_leaves,
                depth,
                run,
            )
            visit[FEATURE], visit[RUN], visit[BRANCH] = feature, run, new * is_taken
            waiting[at(n_waiting), 0], waiting[at(n_waiting), 1] = new, n_yes
            n_runs, n_waiting = n_runs + is_taken, n_waiting + (is_taken & (n_yes > 1))
            split, n_visits = split + n_yes, n_visits + 1
        runs[at(run), DEPTH] = depth
        n_done += 1
    return _list_rows(window, router, n_runs, trees.feature[end:]), n_runs, n_visits


@step
def _above(
    matrix: Matrix, window: Window, feature: int, threshold: float, rows: Any, spare: np.ndarray
) -> Any:
    """The block of rows whose value is above a threshold. Only the bits of `rows` need to be right."""
    index, place = matrix.numeric_index[at(feature)], feature * window.stride
    if (index < 0) & (threshold >= 0) & (threshold < 1) & (place + WORDS <= len(window.columns)):
        return load(window.columns, place)
    if index < 0:  # the last words of the matrix; or numeric when the tree was grown, but only 0 and 1 here
        for word in range(window.n_words):
            spare[word] = ALL if threshold < 0 else window.columns[place + word] if threshold < 1 else ZERO
        return load(spare, 0)
    store(spare, 0, rows)
    values, busy = matrix.values[index, window.first << 6 :], busy_words(rows)
    while busy:
        word = lowest_bit(busy)
        bits, yes = spare[at(word)], ZERO
        while bits:
            position = lowest_bit(bits)
            yes |= bit(position) * at(values[at((word << 6) + position)] > threshold)
            bits &= bits - ONE
        spare[at(word)] = yes
        busy &= busy - ONE
    return load(spare, 0)


@step
def _list_rows(window: Window, router: Router, n_runs: int, next_features: np.ndarray) -> int:
    """Find the last run of every row at once, one binary digit to a block.

    Gray codes of neighbouring numbers differ in one digit, so each run flips one digit of the rows that get as far.
    Listing the rows needs little memory, so meanwhile the next tree's columns are fetched, a cache line for each row.
    """
    digits, later = router.spare, repeat(ZERO)
    for digit in range(DIGITS):
        store(digits, WORDS * digit, later)
    for run in range(n_runs, 0, -1):
        later, place = later | load(router.masks, WORDS * run), WORDS * lowest_bit(at(run))
        store(digits, place, load(digits, place) ^ later)
    for digit in range(DIGITS - 2, -1, -1):  # from Gray code to binary
        store(digits, WORDS * digit, load(digits, WORDS * digit) ^ load(digits, WORDS * (digit + 1)))
    transpose(digits, DIGITS)
    n_rows = 0
    for word in range(window.n_words):
        bits = router.masks[at(WORDS + word)]
        while bits:
            position = lowest_bit(bits)
            router.rows[at(n_rows)] = (word << 6) + position
            router.ends[at(n_rows)] = digits[at(WORDS * (position % DIGITS) + word)] >> at(position & DIGITS)
            split, line = at(n_rows) // at(WORDS // LINE), at(n_rows) % at(WORDS // LINE)
            if split < at(len(next_features)):
                prefetch(window.columns, at(next_features[split] * window.stride) + line * at(LINE))
            n_rows += 1
            bits &= bits - ONE
    return n_rows
