"""The out-of-bag genes that chosen rules cover."""

import numpy as np

from goforest.explain.fitted import Fitted
from goforest.explain.rules import NO_TERM, tree_of
from goforest.forest._kernels.bits import ZERO, at, bit, has_bit, unpack_rows, words_for
from goforest.forest._kernels.blocks import WORDS
from goforest.forest._kernels.compiling import kernel
from goforest.forest._kernels.routing import (
    LEAF,
    Router,
    Window,
    make_router,
    route_block,
    slide,
    whole_columns,
)
from goforest.forest.matrix import Matrix
from goforest.forest.threads import in_batches
from goforest.forest.trees import Trees


def cover(fitted: Fitted, leaves: np.ndarray, term: int = NO_TERM) -> tuple[np.ndarray, np.ndarray]:
    """The out-of-bag genes of each class in each of these rules (in order), and how many of them cover each gene.

    If the rules all need one `term`, naming it spares routing the genes that lack it.
    """
    trees, matrix, times = fitted.trees, fitted.matrix, np.zeros(fitted.matrix.n_rows, np.int64)
    rows = np.arange(matrix.n_rows)
    if term != NO_TERM:
        rows = rows[unpack_rows(matrix.columns[term], matrix.n_rows)]
        matrix = _only(matrix, rows)
    used, bounds = np.unique(tree_of(trees, leaves), return_index=True)
    bounds, codes = np.append(bounds, len(leaves)), fitted.codes[rows].astype(np.uint32)
    counts = np.zeros((len(leaves), len(fitted.classes)), np.int64)

    def cover_batch(first: int, last: int) -> np.ndarray:
        router = make_router(trees.take(used[first], used[last - 1] + 1))
        low, high, own_times = bounds[first], bounds[last], np.zeros(len(rows), np.int64)
        masks = np.empty((last - first, words_for(len(rows))), np.uint64)
        _pick_bits(trees.oob, used[first:last], rows, masks)
        chosen, rule_of = (used[first:last], masks, leaves[low:high]), np.full(len(router.runs), -1)
        _cover(
            matrix, whole_columns(matrix), trees, *chosen, codes, router, rule_of, counts[low:high], own_times
        )
        return own_times

    times[rows] = sum(in_batches(cover_batch, len(used), fitted.n_jobs))
    return counts, times


def _only(matrix: Matrix, rows: np.ndarray) -> Matrix:
    """As much of the matrix of these rows as routing reads."""
    columns = np.zeros((matrix.n_features, words_for(len(rows))), np.uint64)
    _set_terms(matrix, rows, columns)
    return matrix._replace(columns=columns, values=matrix.values.take(rows, axis=1))


@kernel
def _set_terms(matrix: Matrix, rows: np.ndarray, columns: np.ndarray) -> None:
    for i in range(len(rows)):
        for entry in range(matrix.row_start[rows[i]], matrix.row_start[rows[i] + 1]):
            columns[matrix.row_terms[at(entry)], at(i >> 6)] |= bit(i)


@kernel
def _pick_bits(masks: np.ndarray, used: np.ndarray, rows: np.ndarray, out: np.ndarray) -> None:
    for k in range(len(used)):
        mask = masks[used[k]]
        for word in range(out.shape[1]):
            some, bits = rows[64 * word : 64 * word + 64], ZERO
            for i in range(len(some)):
                bits |= at(has_bit(mask, some[i])) << at(i)
            out[k, word] = bits


@kernel
def _cover(
    matrix: Matrix,
    columns: Window,
    trees: Trees,
    used: np.ndarray,
    masks: np.ndarray,
    leaves: np.ndarray,
    codes: np.ndarray,
    router: Router,
    rule_of: np.ndarray,
    counts: np.ndarray,
    times: np.ndarray,
) -> None:
    high = 0
    for k in range(len(used)):
        low, first_leaf, end = high, trees.start[used[k]] + used[k], trees.start[used[k] + 1] + used[k] + 1
        while high < len(leaves) and leaves[high] < end:
            rule_of[leaves[high] - first_leaf] = high
            high += 1
        for word in range(0, columns.stride, WORDS):
            for i in range(route_block(matrix, slide(columns, word), trees, used[k], masks[k], router)[0]):
                row = (word << 6) + router.rows[i]
                rule = rule_of[router.runs[router.ends[i], LEAF] - first_leaf]
                if rule >= low:  # else it is left from an earlier tree
                    counts[rule, codes[row]] += 1
                    times[row] += 1
