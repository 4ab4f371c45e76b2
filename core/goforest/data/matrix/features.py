"""From a matrix's typed columns to features: no missing cells, and no text."""

from typing import Literal

import numpy as np
import pandas as pd
from scipy import sparse

from goforest.data.matrix.columns import MAX_LEVELS, Entries, TypedColumns, entries_of, from_entries
from goforest.data.outcomes import NO, YES
from goforest.errors import InputError
from goforest.io import headers
from goforest.io.cells import check_size
from goforest.io.notes import Note
from goforest.phrases import count, some

MissingRule = Literal["fill", "drop-rows", "refuse"]


def learnable_columns(
    typed: TypedColumns, columns: list[int], notes: list[Note]
) -> tuple[list[int], list[str]]:
    """The columns without those that are empty or free text, and the names of those."""
    height = typed.values.shape[0]
    gaps = np.diff(_gaps(typed.values).indptr)
    most = max(2, min(MAX_LEVELS, height // 2))
    reasons = {
        "they are empty": [column for column in columns if gaps[column] == height],
        "they hold remarks": [
            column
            for column in columns
            if column in typed.levels and headers.REMARKS.fullmatch(headers.key(typed.columns[column]))
        ],
        f"they hold text with over {most} different values": [
            column for column in columns if len(typed.levels.get(column, ())) > most
        ],
    }
    for why, found in reasons.items():
        if names := some(typed.columns[column] for column in found):
            notes.append(Note(f"Columns left out because {why}: {names}.", warning=True))
    unusable = {column for found in reasons.values() for column in found}
    kept = [column for column in columns if column not in unusable]
    return kept, [typed.columns[column] for column in sorted(unusable)]


def _gaps(values: sparse.csc_array) -> sparse.csc_array:
    stored = np.flatnonzero(np.isnan(values.data))
    starts = np.searchsorted(stored, values.indptr)
    return sparse.csc_array((np.ones(len(stored), bool), values.indices[stored], starts), values.shape)


def incomplete_rows(
    typed: TypedColumns, columns: list[int], rule: MissingRule, notes: list[Note]
) -> np.ndarray:
    gaps = _gaps(typed.values)[:, columns]
    where = some(typed.columns[columns[i]] for i in np.flatnonzero(np.diff(gaps.indptr)))
    if gaps.nnz and rule == "refuse":
        raise InputError(f"{typed.name} has {count(gaps.nnz, 'missing cell')}, in {where}.")
    rows = np.bincount(gaps.indices, minlength=gaps.shape[0]) > 0
    if gaps.nnz:
        notes.append(Note(f"Left out {count(int(rows.sum()), 'row')} with a missing cell in {where}."))
    return rows


def feature_columns(
    typed: TypedColumns, columns: list[int], rows: np.ndarray, notes: list[Note]
) -> tuple[sparse.csr_array, pd.Series]:
    """X and its column names: numbers with their gaps filled, and categories as 0/1 columns."""
    values = typed.values if rows.all() else typed.values[rows]
    typed = TypedColumns(typed.name, typed.columns, values, typed.levels, [])
    gaps = np.diff(_gaps(values).indptr)
    check_size(typed.name, values.shape[0], sum(bool(gaps[i]) or not typed.is_numeric(i) for i in columns))
    features: list[tuple[str, Entries]] = []
    filled = {}
    for column in columns:
        name = typed.columns[column]
        if not typed.is_numeric(column):
            features += [
                (level, entries_of(has)) for level, has in _indicators(name, typed.text(column)).items()
            ]
        elif gaps[column]:
            numbers = typed.numbers(column)
            present = np.sort(numbers[~np.isnan(numbers)])
            # Where only presences are marked, a blank is an absence.
            fill = 0 if (present == 1).all() else present[(len(present) - 1) // 2]
            filled[f"{name} ({fill:g})"] = gaps[column]
            features.append((name, entries_of(np.nan_to_num(numbers, nan=fill))))
        else:
            features.append((name, typed.entries(column)))
    if filled:
        text = (
            f"Filled {count(int(sum(filled.values())), 'missing cell')} with the column's median, or with 0 "
            f"where only 1s are marked: {some(filled)}."
        )
        notes.append(Note(text, warning=True))
    matrix = from_entries([entries for _, entries in features], values.shape[0])
    if max(matrix.data.max(initial=0), -matrix.data.min(initial=0)) > np.finfo(np.float32).max:
        raise InputError(f"{typed.name} has a number beyond 3.4e38, which is the limit. Rescale that column.")
    matrix.data = matrix.data.astype(np.float32)
    X = matrix.tocsr()
    X.eliminate_zeros()
    return X, pd.Series([name for name, _ in features], dtype="str")


def _indicators(name: str, cells: pd.Series) -> dict[str, np.ndarray]:
    """A 0/1 column for each category, a missing cell being one; two categories need only one column."""
    codes, levels = pd.factorize(cells, sort=True)
    columns = {f"{name}: {level or 'missing'}": codes == code for code, level in enumerate(levels)}
    words = [level.lower() for level in levels]
    yes = [code for code, word in enumerate(words) if word in YES]
    if len(levels) <= 2 and len(yes) == 1 and set(words) <= {*YES, *NO, ""}:
        return {name: codes == yes[0]}
    return dict(list(columns.items())[1:]) if len(levels) == 2 else columns
