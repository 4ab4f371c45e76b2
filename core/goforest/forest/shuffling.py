"""Matrices whose columns are row-shuffled copies of another's, made without sorting again."""

import numpy as np
from scipy import sparse

from goforest.forest._kernels.compiling import kernel
from goforest.forest.matrix import Matrix, pack


def copy_columns(matrix: Matrix, source: np.ndarray, moves: np.ndarray, move_of: np.ndarray) -> Matrix:
    """The matrix whose column j is column source[j], with row i moved to row moves[move_of[j], i].

    `moves` has shape (m, n_rows), and each of its rows is a permutation.
    """
    n_rows, index, moves = matrix.n_rows, matrix.numeric_index[source], moves.astype(np.uint32, copy=False)
    terms = matrix.by_term(np.ones(len(matrix.entry_row), np.float32))[source]
    rows = moves[np.repeat(move_of, np.diff(terms.indptr)), terms.indices].astype(np.int32)
    packed = pack(sparse.csc_array((terms.data, rows, terms.indptr), shape=(n_rows, len(source))))
    numeric = np.flatnonzero(index >= 0)
    values = np.empty((len(numeric), n_rows), np.float32)
    order, place = np.empty((2, len(numeric), n_rows), np.uint32)
    _move(matrix.values, matrix.order, index[numeric], moves, move_of[numeric], values, order, place)
    return packed._replace(
        numeric_index=np.where(index >= 0, np.cumsum(index >= 0) - 1, -1).astype(np.int32),
        numeric=numeric.astype(np.uint32),
        values=values,
        order=order,
        place=place,
    )


def shuffle_columns(matrix: Matrix, columns: np.ndarray, random: np.random.Generator) -> Matrix:
    """The matrix with each of `columns` shuffled on its own."""
    move_of = np.zeros(matrix.n_features, np.int64)
    move_of[columns] = np.arange(1, len(columns) + 1)
    return copy_columns(matrix, np.arange(matrix.n_features), _moves(matrix, len(columns), random), move_of)


def with_shadows(matrix: Matrix, random: np.random.Generator) -> Matrix:
    """The J columns, then the same J with their rows in one new order."""
    half, source = np.divmod(np.arange(2 * matrix.n_features), matrix.n_features)
    return copy_columns(matrix, source, _moves(matrix, 1, random), half)


def with_copies(matrix: Matrix, n_copies: int, random: np.random.Generator) -> Matrix:
    """The J columns, then `n_copies` blocks of the same J, each column shuffled on its own."""
    columns = np.arange((n_copies + 1) * matrix.n_features)
    moves = _moves(matrix, n_copies * matrix.n_features, random)
    return copy_columns(
        matrix, columns % matrix.n_features, moves, np.maximum(columns - matrix.n_features + 1, 0)
    )


def _moves(matrix: Matrix, n_shuffles: int, random: np.random.Generator) -> np.ndarray:
    """The rows in their own order, then in `n_shuffles` random ones."""
    moves = np.tile(np.arange(matrix.n_rows, dtype=np.uint32), (n_shuffles + 1, 1))
    random.permuted(moves[1:], axis=1, out=moves[1:])
    return moves


@kernel
def _move(
    old_values: np.ndarray,
    old_order: np.ndarray,
    source: np.ndarray,
    moves: np.ndarray,
    move_of: np.ndarray,
    values: np.ndarray,
    order: np.ndarray,
    place: np.ndarray,
) -> None:
    for j in range(len(source)):
        for position in range(values.shape[1]):
            old = old_order[source[j], position]
            new = moves[move_of[j], old]
            values[j, new], order[j, position], place[j, new] = old_values[source[j], old], new, position
