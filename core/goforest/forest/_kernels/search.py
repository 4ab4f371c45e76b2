"""Choosing a node's split: draw mtry features and take the best; if none has a gain, go on until one has."""

from typing import Any, NamedTuple

import numpy as np

from goforest.forest._kernels.bags import STRIDE, Bag, is_far, list_distinct
from goforest.forest._kernels.bits import at, pick, prefetch
from goforest.forest._kernels.blocks import LINE, has_any, load_line
from goforest.forest._kernels.compiling import step
from goforest.forest._kernels.sampling import shuffle_front
from goforest.forest._kernels.sets import Sets, count_members, next_line
from goforest.forest._kernels.sorting import Sorter, list_rows, make_sorter, sort_rows
from goforest.forest.criteria.splitting import CLEARLY_MORE, score_cuts, score_terms, settle
from goforest.forest.matrix import Matrix

FEW_DRAWS = 64  # in a node this small, most candidates are absent, and it pays to drop them before scoring
LATE_DRAWS = 4  # features scored at a time once the first mtry have failed


class Search(NamedTuple):
    """Buffers for choosing splits."""

    features: np.ndarray  # (J,) all features; the candidates are shuffled to the front
    present: np.ndarray  # (J + 1,) the features that may vary in the node
    listed_in: (
        np.ndarray
    )  # (J + 1,) the last turn in which each term was listed as present; then the present turn
    live: np.ndarray  # (mtry + LINE,) the candidates that any of the node's rows has
    found: np.ndarray  # (mtry,) whether each candidate is live
    gains: np.ndarray  # (mtry,)
    sorter: Sorter
    keep_drawing: bool  # whether to go on when the first mtry have no gain
    credit: np.ndarray  # (J,) what the splits on each feature have gained so far


def make_search(matrix: Matrix, mtry: int, keep_drawing: bool) -> Search:
    return Search(
        features=np.empty(matrix.n_features, np.uint32),
        present=np.empty(matrix.n_features + 1, np.uint32),
        listed_in=np.zeros(matrix.n_features + 1, np.uint8),
        live=np.empty(mtry + LINE, np.uint32),
        found=np.empty(mtry, np.bool_),
        gains=np.zeros(mtry),
        sorter=make_sorter(matrix.n_rows),
        keep_drawing=keep_drawing,
        credit=np.zeros(matrix.n_features),
    )


@step
def choose_split(
    rule: Any, matrix: Matrix, bag: Bag, search: Search, sets: Sets, start: int, end: int, state: Any
) -> tuple[int, float, Any]:
    """Returns the feature (-1 if none has a gain), the threshold and the new random state.

    The first feature with a gain in a random order of all features is a uniform draw from those with a gain.
    So the late draws come only from the features present in the node, with the same distribution.
    """
    pool, n_pool, first, last = search.features, len(search.features), 0, len(search.gains)
    n_rows, late = 0, False
    is_small = not is_far(bag, sets, start) and count_members(sets, start, end) <= FEW_DRAWS
    best, bar, best_feature, best_threshold = 0.0, 0.0, -1, 0.5
    while first < n_pool:
        state = shuffle_front(pool, first, last, n_pool, state, search.live)
        candidates = pool[first:last]
        if len(matrix.row_terms):
            if is_small and not late:
                candidates = search.live[: _drop_absent(matrix, bag, sets, start, end, candidates, search)]
            score_terms(rule, bag, sets, start, end, candidates, search.gains)
        for k in range(len(candidates)):
            gain, threshold, index = search.gains[k], 0.5, matrix.numeric_index[candidates[k]]
            if index >= 0:
                n_rows = n_rows or list_rows(bag, sets, start, end, search.sorter)
                n_rows = sort_rows(matrix.place[index], matrix.order[index], search.sorter, n_rows)
                gain, threshold = _score_numeric(rule, bag, search.sorter.rows[:n_rows], matrix.values[index])
            better, raised = gain > bar, gain * CLEARLY_MORE  # as in `keep_best`
            best, best_threshold = pick(better, gain, best), pick(better, threshold, best_threshold)
            best_feature, bar = (
                pick(better, np.int64(candidates[k]), best_feature),
                pick(raised > bar, raised, bar),
            )
            if late and better:
                break
        if best_feature >= 0 or not search.keep_drawing:
            break
        if not late:
            n_pool = _list_present(matrix, bag, search, list_distinct(bag, sets, start, end))
            pool, last, late = search.present, 0, True
        first, last = last, min(last + min(LATE_DRAWS, len(search.gains)), n_pool)
    credit = settle(rule, best)
    if credit == 0:
        return -1, 0.0, state
    search.credit[best_feature] += credit
    return best_feature, best_threshold, state


@step
def _drop_absent(
    matrix: Matrix, bag: Bag, sets: Sets, start: int, end: int, candidates: np.ndarray, search: Search
) -> int:
    """Copy to `search.live` the candidates that are numeric or that a row of the node has. Returns their number."""
    stride, n_live, rest = bag.state[STRIDE], 0, start
    for k in range(len(candidates)):
        place = candidates[k] * stride + sets.word[at(start)]
        prefetch(bag.columns, place)  # a load across two cache lines would wait for each in turn
        prefetch(bag.columns, place + LINE - 1)
        search.found[k] = matrix.numeric_index[candidates[k]] >= 0
    while rest < end:
        word, line, rest = next_line(sets, rest, end)
        n_live = 0
        for k in range(len(candidates)):
            feature = candidates[k]
            found = search.found[k] | has_any(load_line(bag.columns, feature * stride + word) & line)
            search.found[k], search.live[at(n_live)] = found, feature
            n_live += found
    return n_live


@step
def _list_present(matrix: Matrix, bag: Bag, search: Search, n_listed: int) -> int:
    listed_in, n_present = search.listed_in, 0
    if listed_in[-1] == 255:
        for i in range(len(listed_in)):
            listed_in[i] = 0
    listed_in[-1] = turn = listed_in[-1] + 1
    for k in range(n_listed):
        row = np.int64(bag.listed[k])
        for i in range(matrix.row_start[at(row)], matrix.row_start[at(row + 1)]):
            term = matrix.row_terms[at(i)]
            search.present[at(n_present)] = term
            n_present += listed_in[term] != turn
            listed_in[term] = turn
    for i in range(len(matrix.numeric)):
        search.present[n_present + i] = matrix.numeric[i]
    return n_present + len(matrix.numeric)


@step
def _score_numeric(rule: Any, bag: Bag, rows: np.ndarray, values: np.ndarray) -> tuple[float, float]:
    """The best gain of a numeric feature, and its threshold: the midpoint, as a float32 below the upper value."""
    gain, cut = score_cuts(rule, bag, rows, values)
    if gain == 0:
        return 0.0, 0.0
    low, high = np.float64(values[rows[cut]]), np.float64(values[rows[cut + 1]])
    middle = np.float64(np.float32((low + high) / 2))
    return gain, middle if middle < high else low
