"""The columns of a ready matrix that are not features."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from goforest.data import headers
from goforest.data.grid import MAX_LEVELS, Grid
from goforest.data.report import some
from goforest.data.tables import Table, find_column
from goforest.errors import InputError


class Roles(NamedTuple):
    outcome: str
    event: str | None
    event_value: str | None
    names: str | None
    dropped: list[str]

    @property
    def columns(self) -> list[str]:
        return [column for column in (self.outcome, self.event, self.names, *self.dropped) if column]


def assign_roles(
    matrix: Table | Grid, outcome: str | None, event: str | None, names: str | None, drop: Sequence[str]
) -> Roles:
    """The columns that the user named, and a guess for the outcome and the row names if they named none."""

    def find(name: str) -> str:
        return find_column(matrix.columns, name, matrix.name)

    outcome = find(outcome) if outcome else guess_outcome(matrix)
    if outcome is None:
        raise InputError(
            f"Which column of {matrix.name} is the outcome? Choose one (--outcome) from: {some(matrix.columns, 12)}."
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
    return roles._replace(dropped=roles.dropped + spare)


def guess_outcome(matrix: Table | Grid) -> str | None:
    """ARFF's last attribute; in a table, the column named like an outcome, or a last one of words."""
    if isinstance(matrix, Grid):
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


def guess_names(matrix: Table | Grid, taken: Collection[str] = ()) -> str | None:
    """The column that names the rows: one called so, an unnamed first one, or a first one of distinct words."""
    free = [column for column in matrix.columns if column not in taken]
    called = headers.named(free, headers.SYMBOL, headers.IDENTIFIER, headers.SAMPLE)
    candidates = (*called, *free[:1], *free[-1:])
    return next((column for column in candidates if _names_rows(matrix, column, column in called)), None)


def _names_rows(matrix: Table | Grid, column: str, called: bool) -> bool:
    """Whether a column's cells can be row names. Numbers and repeats can only if it is `called` like such."""
    if isinstance(matrix, Grid):
        position = matrix.columns.index(column)
        cells, is_words = matrix.text(position), position in matrix.levels
    else:
        cells = matrix.text(column)
        is_words = cells.str.contains("[A-Za-z]{2}|^[A-Za-z]").mean() > 0.9
    if is_words:
        return cells.nunique() > (min(MAX_LEVELS, len(cells) / 2) if called else 0.9 * len(cells))
    if column == "X":  # what R's read.csv calls the row numbers of write.csv
        return cells.tolist() == [str(row + 1) for row in range(len(cells))]
    is_whole = cells.str.fullmatch(r"\d+(\.0)?").all()
    return bool(is_whole and (called or _is_unnamed(column)) and cells.nunique() > 0.9 * len(cells))


def _is_unnamed(column: str) -> bool:
    """Whether this is what we, pandas or R call a first column without a name."""
    return column in ("column 1", "Unnamed: 0", "...1")
