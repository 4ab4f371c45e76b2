"""The feature matrix, in the shapes that the kernels read."""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from goforest.errors import InputError
from goforest.forest._kernels.bits import at, bit, words_for
from goforest.forest._kernels.blocks import ROWS
from goforest.forest._kernels.compiling import kernel

MAX_CELLS = 2**34
MAX_NUMERIC_CELLS = 2**28
MAX_ENTRIES = 2**28

MatrixLike: TypeAlias = ArrayLike | sparse.sparray | sparse.spmatrix


class Matrix(NamedTuple):
    """n rows by J features. A feature that holds only 0 and 1 is a *term*; any other is *numeric*.

    An *entry* is a 1 in a term's column. Entries are numbered by term, then by row.
    """

    n_rows: int
    row_start: np.ndarray  # (n + 1,) where each row's terms start in row_terms
    row_terms: np.ndarray  # (entries,) the terms of each row
    columns: np.ndarray  # (J, words) each term's rows as bits; 0 for a numeric feature
    entries_before: np.ndarray  # (blocks, J) the number of each term's first entry in each block of rows
    entry_row: np.ndarray  # (entries,) the row of each entry
    numeric_index: np.ndarray  # (J,) a feature's index in the next four arrays; -1 for a term
    numeric: np.ndarray  # (K,) the numeric features
    values: np.ndarray  # (K, n) float32
    order: np.ndarray  # (K, n) the rows, sorted by value
    place: np.ndarray  # (K, n) each row's position in `order`

    @property
    def n_features(self) -> int:
        return len(self.columns)

    @property
    def is_term(self) -> np.ndarray:
        return self.numeric_index < 0

    @property
    def term_start(self) -> np.ndarray:
        """(J + 1,) the number of each feature's first entry."""
        return np.append(self.entries_before[0], len(self.entry_row)).astype(np.int32)

    def by_term(self, per_entry: np.ndarray) -> sparse.csr_array:
        """A number for each entry, as a sparse matrix of features by rows."""
        return sparse.csr_array(
            (per_entry, self.entry_row, self.term_start), shape=(self.n_features, self.n_rows)
        )


def pack(X: np.ndarray | sparse.sparray | sparse.spmatrix) -> Matrix:
    """Pack a finite numeric array or sparse matrix. Values are rounded to float32, as in scikit-learn."""
    n_rows, n_features = X.shape
    if n_rows * n_features > MAX_CELLS:
        raise InputError(
            f"{n_rows:,} rows by {n_features:,} features is past the limit of {MAX_CELLS:,} cells."
        )
    rows = _by_row(X)
    if rows.nnz > MAX_ENTRIES:
        raise InputError(
            f"The matrix has {rows.nnz:,} cells that are not 0, past the limit of {MAX_ENTRIES:,}."
        )
    is_numeric = np.zeros(n_features, np.bool_)
    is_numeric[rows.indices[(rows.data != 1) & (rows.data != 0)]] = True
    numeric = np.flatnonzero(is_numeric).astype(np.uint32)
    if n_rows * len(numeric) > MAX_NUMERIC_CELLS:
        raise InputError(
            f"{n_rows:,} rows by {len(numeric):,} features that are not 0/1 is past the limit of "
            f"{MAX_NUMERIC_CELLS:,} numeric cells."
        )
    numeric_index = np.where(is_numeric, np.cumsum(is_numeric) - 1, -1).astype(np.int32)
    shape = (len(numeric), n_rows)
    matrix = Matrix(
        n_rows=n_rows,
        row_start=np.zeros(n_rows + 1, np.int64),
        row_terms=np.empty(rows.nnz, np.uint32),
        columns=np.zeros((n_features, words_for(n_rows)), np.uint64),
        entries_before=np.empty((-(-n_rows // ROWS), n_features), np.uint32),
        entry_row=np.empty(rows.nnz, np.int32),
        numeric_index=numeric_index,
        numeric=numeric,
        values=np.zeros(shape, np.float32),
        order=np.empty(shape, np.uint32),
        place=np.empty(shape, np.uint32),
    )
    _fill(matrix, *_arrays(rows), np.zeros(n_features, np.uint32))
    matrix.order[:] = np.argsort(matrix.values, axis=1, kind="stable")
    np.put_along_axis(matrix.place, matrix.order, np.arange(n_rows, dtype=np.uint32), axis=1)
    n_entries = matrix.row_start[-1]
    return matrix._replace(row_terms=matrix.row_terms[:n_entries], entry_row=matrix.entry_row[:n_entries])


def holds(matrix: Matrix, X: MatrixLike) -> bool:
    """Whether packing X would give this matrix. That is much quicker to tell than packing is."""
    rows = _by_row(X)
    same_shape = rows.shape == (matrix.n_rows, matrix.n_features)
    return same_shape and _count_numeric(matrix, *_arrays(rows)) == np.count_nonzero(matrix.values)


def _by_row(X: MatrixLike) -> sparse.csr_array:
    rows = sparse.csr_array(X, dtype=np.float32)
    if not rows.has_canonical_format:
        rows = rows.copy()
        rows.sum_duplicates()
    return rows


def _arrays(rows: sparse.csr_array) -> list[np.ndarray]:
    kinds = ((rows.indptr, np.int64), (rows.indices, np.int32), (rows.data, np.float32))
    return [np.require(array, kind, ["C", "W"]) for array, kind in kinds]


@kernel
def _count_numeric(matrix: Matrix, starts: np.ndarray, features: np.ndarray, values: np.ndarray) -> int:
    """The numeric cells that are not 0; or -1 unless the matrix has all these cells and no further entry."""
    n_numeric = 0
    for row in range(matrix.n_rows):
        entry, end = matrix.row_start[row], matrix.row_start[row + 1]
        for i in range(starts[row], starts[row + 1]):
            feature, value = at(features[at(i)]), values[at(i)]
            if value == 1 and entry < end and matrix.row_terms[at(entry)] == feature:
                entry += 1
            elif value != 0:
                index = matrix.numeric_index[feature]
                if index < 0 or matrix.values[index, row] != value:
                    return -1
                n_numeric += 1
        if entry < end:
            return -1
    return n_numeric


@kernel
def _fill(
    matrix: Matrix, starts: np.ndarray, features: np.ndarray, values: np.ndarray, cursor: np.ndarray
) -> None:
    """`cursor` starts at 0 for each feature. It counts the feature's entries, then points to its next one."""
    n_entries = 0
    for row in range(matrix.n_rows):
        for i in range(starts[row], starts[row + 1]):
            feature = at(features[at(i)])
            if matrix.numeric_index[feature] >= 0:
                matrix.values[matrix.numeric_index[feature], row] = values[at(i)]
            elif values[at(i)] != 0:
                matrix.row_terms[at(n_entries)] = feature
                cursor[feature] += 1
                n_entries += 1
        matrix.row_start[row + 1] = n_entries
    for term in range(len(cursor) - 1, -1, -1):
        n_entries -= cursor[term]
        cursor[term] = n_entries
    for row in range(matrix.n_rows):
        if row % ROWS == 0:
            for term in range(len(cursor)):
                matrix.entries_before[row // ROWS, term] = cursor[term]
        for i in range(matrix.row_start[row], matrix.row_start[row + 1]):
            term = matrix.row_terms[at(i)]
            matrix.entry_row[cursor[term]] = row
            cursor[term] += 1
    for term in range(len(cursor)):
        for entry in range(matrix.entries_before[0, term], cursor[term]):
            row = matrix.entry_row[at(entry)]
            matrix.columns[term, at(row >> 6)] |= bit(row)
