"""A ready matrix as it was read: typed columns, none of them yet the outcome or the row names."""

from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy import sparse

from goforest.data.matrix.wide import WideTable
from goforest.data.outcomes import NO, YES, categories
from goforest.io.notes import Note
from goforest.io.tables import Table

MAX_LEVELS = 50  # a column with more different texts is free text, not categories
_MANY_CODES = 30  # more different whole numbers than this are amounts, not codes such as 1, 2, 3a
_SLIPS = 2  # so few words among numbers are typing errors

Entries = tuple[np.ndarray, np.ndarray]  # the rows of a column that are not zero, and their values


@dataclass(frozen=True, eq=False)
class TypedColumns:
    """values: numbers, or for a column in `levels` positions in its list of texts. NaN is missing.

    declared: whether the file lists its categories, so that their spelling is meant.
    yes_words: for a column that was read as 0 and 1 from words, the word that is 1.
    """

    name: str
    columns: list[str]
    values: sparse.csc_array
    levels: dict[int, list[str]]
    notes: list[Note]
    declared: bool = False
    yes_words: dict[int, str] = field(default_factory=dict)

    def yes_names(self) -> dict[str, str]:
        """By column of yes and no in any words, a name that says which of them counts: `famhist: Present`."""
        words = dict(self.yes_words)
        for column, levels in self.levels.items():
            if {level.lower() for level in levels} <= {*YES, *NO, ""}:
                words[column] = next((level for level in levels if level.lower() in YES), "1")
        return {self.columns[i]: f"{self.columns[i]}: {word}" for i, word in words.items() if word != "1"}

    def entries(self, column: int) -> Entries:
        stored = slice(*self.values.indptr[column : column + 2])
        return self.values.indices[stored], self.values.data[stored]

    def numbers(self, column: int) -> np.ndarray:
        return np.bincount(*self.entries(column), minlength=self.values.shape[0]).astype(float)

    def is_numeric(self, column: int) -> bool:
        """Whether the values can be used as they are: numbers, or positions in a list of no, then yes."""
        levels = self.levels.get(column)
        return levels is None or (len(levels) == 2 and levels[0].lower() in NO and levels[1].lower() in YES)

    def text(self, column: int) -> pd.Series:
        """The column as text, empty where missing."""
        numbers = self.numbers(column)
        if column in self.levels:
            texts = np.array([*self.levels[column], ""], object)[np.nan_to_num(numbers, nan=-1).astype(int)]
            return pd.Series(texts, dtype="str")
        return pd.Series(["" if np.isnan(number) else f"{number:.15g}" for number in numbers], dtype="str")


def entries_of(column: np.ndarray) -> Entries:
    rows = np.flatnonzero(column != 0).astype(np.int32)
    return rows, column[rows].astype(float)


def from_entries(columns: list[Entries], height: int) -> sparse.csc_array:
    rows, values = zip(entries_of(np.zeros(0)), *columns, strict=True)  # the first starts the offsets at 0
    offsets = np.cumsum(list(map(len, rows)), dtype=np.int32)
    parts = (np.concatenate(values), np.concatenate(rows, dtype=np.int32), offsets)
    return sparse.csc_array(parts, shape=(height, len(columns)))


def typed_columns(table: Table, verbatim: Collection[str | None], skipped: Collection[str]) -> TypedColumns:
    """Type a table's columns. Those in `verbatim` stay text as written; those in `skipped` are not read."""
    levels, yes_words, entries = {}, {}, []
    notes = list(table.notes)
    values: np.ndarray | None
    for position, column in enumerate(table.columns):
        if column in skipped:
            values = np.zeros(0)
        elif column not in verbatim and isinstance(table, WideTable) and column in table.middle:
            values = table.loose_numbers(column)
        elif column in verbatim or (values := _numbers(table, column)) is None:
            text = table.text(column)
            codes, names = pd.factorize(text if column in verbatim else categories(text, column, notes))
            levels[position] = names.tolist()
            values = np.where(np.asarray(names == "")[codes], np.nan, codes)
        elif (yes := values == 1).any() and (word := table.cell(int(yes.argmax()), column)).lower() in YES:
            yes_words[position] = word
        entries.append(entries_of(values))
    matrix = from_entries(entries, len(table))
    return TypedColumns(table.name, table.columns, matrix, levels, notes, yes_words=yes_words)


def _numbers(table: Table, column: str) -> np.ndarray | None:
    """The column as numbers, or None if it holds categories. Numbers with a slip among them are an error."""
    values = table.loose_numbers(column)
    if np.isfinite(values).all():
        return values
    if (infinite := np.isinf(values)).any():
        raise table.fault(column, infinite, "a forest needs finite numbers. Correct it, or empty the cell")
    missing = table.missing(column)
    words = np.isnan(values) & ~missing
    if not words.any():
        return values
    if (flags := table.flags(column)) is not None:
        return flags
    cells = table.text(column)[~missing]
    numberlike = (cells.str.fullmatch(r"[^A-Za-z]*\d[^A-Za-z]*") | ~words[~missing]).mean()
    fractions = (values[~np.isnan(values)] % 1 != 0).any()
    are_amounts = numberlike > 0.5 and (fractions or cells.nunique() > _MANY_CODES)
    if are_amounts or words.sum() <= min(_SLIPS, len(cells) / 10):
        why = "that is not a number, as the column's other cells are. Correct it, or drop the column"
        raise table.fault(column, words, why, "drop")
    return None
