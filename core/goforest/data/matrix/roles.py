"""The columns of a ready matrix that are not features."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from goforest.data.matrix.columns import MAX_LEVELS, TypedColumns
from goforest.errors import InputError, Question
from goforest.io import headers
from goforest.io.numbers import MISSING
from goforest.io.tables import NEARLY_ALL, Table, find_column
from goforest.phrases import some

_FEWEST_SUBJECTS = 10  # with fewer values, a column called sample or gene is a category
_ALSO_MEASUREMENTS = ("index", "protein", "proteins")


class Roles(NamedTuple):
    outcome: str
    event: str | None
    event_value: str | None
    names: str | None
    dropped: list[str]
    further_names: tuple[str, ...] = ()  # the dropped columns that were found to be identifiers

    @property
    def columns(self) -> list[str]:
        return [column for column in (self.outcome, self.event, self.names, *self.dropped) if column]


def assign_roles(
    matrix: Table | TypedColumns,
    outcome: str | None,
    event: str | None,
    names: str | None,
    drop: Sequence[str],
) -> Roles:
    """The columns that the user named, and a guess for the outcome and the row names if they named none."""

    def find(name: str) -> str:
        return find_column(matrix.columns, name, matrix.name)

    outcome = find(outcome) if outcome else guess_outcome(matrix)
    if outcome is None:
        raise Question(
            f"Which column of {matrix.name} is the outcome? Choose one from: {some(matrix.columns, 12)}.",
            "outcome",
        )
    event_value = None
    if event and event not in matrix.columns and "=" in event:
        event, event_value = event.split("=", 1)
    roles = Roles(outcome, event and find(event), event_value, None, list(dict.fromkeys(map(find, drop))))
    roles = roles._replace(names=find(names) if names else guess_names(matrix, roles.columns))
    if len(set(roles.columns)) < len(roles.columns):
        raise InputError(
            "The outcome, the event, the row names and the dropped columns must be different columns."
        )

    # Further identifiers and row numbers would let a forest learn the order of the file.
    taken = set(roles.columns)
    others = [column for column in matrix.columns if column not in taken]
    suspects = headers.named(others, headers.IDENTIFIER, headers.SAMPLE) + list(filter(_is_unnamed, others))
    spare = [column for column in suspects if _names_rows(matrix, column, called=True)]
    return roles._replace(dropped=roles.dropped + spare, further_names=tuple(spare))


def guess_outcome(matrix: Table | TypedColumns) -> str | None:
    """ARFF's last attribute; in a table, the column named like an outcome, or a last one of words."""
    if isinstance(matrix, TypedColumns):
        called_class = [column for column in matrix.columns if headers.key(column) == "class"]
        return (called_class or matrix.columns)[-1]
    likely = headers.named(matrix.columns, headers.CLASS)
    likely = [column for column in likely if headers.key(column) in ("class", "label", "outcome")] or likely
    if likely:
        return likely[0] if len(likely) == 1 else None
    last = matrix.columns[-1]
    words = matrix.text(last)[~matrix.missing(last)].str.lower()
    is_words = np.isnan(matrix.loose_numbers(last)).all() and not words.isin(["true", "false"]).all()
    return last if is_words and 2 <= words.nunique() <= min(MAX_LEVELS, len(words) / 2) else None


def guess_names(matrix: Table | TypedColumns, taken: Collection[str] = ()) -> str | None:
    """The column that names the rows: one called so, an unnamed first one, or a first one of distinct words."""
    free = [column for column in matrix.columns if column not in taken]
    called = headers.named(free, headers.SYMBOL, headers.IDENTIFIER, headers.SAMPLE)
    candidates = (*called, *free[:1], *free[-1:])
    return next((column for column in candidates if _names_rows(matrix, column, column in called)), None)


def identities(matrix: Table | TypedColumns, roles: Roles) -> dict[str, pd.Series]:
    """By column of identifiers, the gene or subject that each row describes; empty where that is not given."""
    columns = {column: _cells(matrix, column) for column in (roles.names, *roles.further_names) if column}
    return {
        column: cells.mask(cells.str.fullmatch(MISSING), "")
        for column, cells in columns.items()
        if not _is_row_numbers(column, cells)
    }


def _cells(matrix: Table | TypedColumns, column: str) -> pd.Series:
    return (
        matrix.text(matrix.columns.index(column)) if isinstance(matrix, TypedColumns) else matrix.text(column)
    )


def _is_whole(cells: pd.Series) -> bool:
    return bool(cells.str.fullmatch(r"\d+(\.0)?").all())


def _is_row_numbers(column: str, cells: pd.Series) -> bool:
    """Whether these are what R or pandas number rows by. They start again where two tables were joined."""
    is_index = _is_unnamed(column) or headers.key(column) in ("x", "index", "indexlevel0", "row", "rownumber")
    return is_index and _is_whole(cells) and (cells.is_unique or cells.astype(float).max() <= len(cells))


def _names_rows(matrix: Table | TypedColumns, column: str, called: bool) -> bool:
    """Whether a column's cells can be row names. Numbers and repeats can only if it is `called` like such."""
    cells, called = _cells(matrix, column), called or _is_unnamed(column)
    if isinstance(matrix, TypedColumns):
        is_words = matrix.columns.index(column) in matrix.levels
    else:
        is_words = cells.str.contains("[A-Za-z]{2}|^[A-Za-z]").mean() > NEARLY_ALL
    if column == "X" and not is_words:  # what R's read.csv calls the row numbers of write.csv
        return cells.tolist() == [str(row + 1) for row in range(len(cells))]
    if not is_words and not (called and _is_whole(cells)):
        return False
    if called and (is_words or headers.key(column) not in _ALSO_MEASUREMENTS):
        return cells.nunique() >= min(_FEWEST_SUBJECTS, (len(cells) + 1) / 2)
    return cells.nunique() > NEARLY_ALL * len(cells)


def _is_unnamed(column: str) -> bool:
    """Whether this is what we, pandas or R call a first column without a name."""
    return column in ("column 1", "Unnamed: 0", "...1")
