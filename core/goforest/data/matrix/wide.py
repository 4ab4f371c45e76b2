"""A text matrix of very many columns. Those in its middle go straight to numbers, which is several times faster.

The ends of its lines, where names and outcomes stand, are read as any table is. So is a whole file that is irregular.
"""

import csv
import io
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from goforest.io.cells import check_size, separator_of, split_lines
from goforest.io.files import InputFile
from goforest.io.numbers import MISSING, plain_numbers
from goforest.io.tables import Table, read_table
from goforest.io.text import made_unique, matches, tidy

EDGE = 50  # columns at each end


@dataclass(frozen=True, eq=False, kw_only=True)
class WideTable(Table):
    """`codes` has the columns at the ends alone, so it is for matrices only. `middle` has the others' places."""

    middle: dict[str, int]
    values: np.ndarray  # the file's rows of data by the middle columns; NaN where missing
    written: list[str]  # the middle of each of those rows, as text
    first_row: int  # in the file
    separator: str

    def loose_numbers(self, column: str) -> np.ndarray:
        if column not in self.middle:
            return super().loose_numbers(column)
        return self.values[:, self.middle[column]].take(self._places).astype(float)

    def missing(self, column: str) -> np.ndarray:
        return np.isnan(self.loose_numbers(column)) if column in self.middle else super().missing(column)

    def flags(self, column: str) -> np.ndarray | None:
        if column not in self.middle:
            return super().flags(column)
        return self.loose_numbers(column) if self.missing(column).all() else None

    def cell(self, row: int, column: str) -> str:
        if (place := self.middle.get(column)) is None:
            return super().cell(row, column)
        return self.written[self._places[row]].split(self.separator, place + 1)[place]

    def text(self, column: str) -> pd.Series:
        if column not in self.middle:
            return super().text(column)
        return pd.Series([self.cell(row, column) for row in range(len(self))], dtype="str")

    @cached_property
    def _places(self) -> np.ndarray:
        return self.rows - self.first_row

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {name: position for position, name in enumerate(self.columns[:EDGE] + self.columns[-EDGE:])}


def read_wide(file: InputFile) -> WideTable | None:
    """None unless the file is a header over equally long lines, whose middles hold only numbers and gaps."""
    separator = separator_of(file.head)
    if separator == " " or file.head[-1].count(separator) < 2 * EDGE:
        return None
    header, *lines = file.lines()
    while lines and not lines[-1]:
        lines.pop()
    names = tidy(pa.array(next(split_lines([header], separator)), pa.large_string())).to_pylist()
    check_size(file.name, len(lines), len(names))
    if not lines or not all(names[1:]):
        return None
    ends: list[str] = []
    rows: list[np.ndarray] = []
    for row, line in enumerate(lines):
        *head, rest = line.split(separator, EDGE)
        lines[row], *tail = rest.rsplit(separator, EDGE)
        numbers = _numbers(lines[row], separator)
        if len(tail) < EDGE or numbers is None or (rows and len(numbers) != len(rows[0])):
            return None
        ends.append(separator.join(head + tail))
        rows.append(numbers)

    # R's header is one name short, so the names are counted from the end.
    names, width = made_unique(names), len(rows[0])
    first, middle, last = names[: -EDGE - width], names[-EDGE - width : -EDGE], names[-EDGE:]
    if len(first) not in (EDGE - 1, EDGE):
        return None
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerow(first + last)
    table = read_table(InputFile(file.name, (text.getvalue() + "\n".join(ends)).encode()), header=True)
    columns = [*table.columns[:EDGE], *middle, *last]
    # A comment, a total or a quoted separator has shifted something, unless the ends came back as they went in.
    is_whole = len(table) == len(rows) and len(set(columns)) == len(columns) and not table.left_out
    if not is_whole or table.columns[1:] != first[-EDGE + 1 :] + last:
        return None
    return WideTable(
        **vars(replace(table, columns=columns, lines=file.lines)),
        middle={name: place for place, name in enumerate(middle)},
        values=np.stack(rows),
        written=lines,
        first_row=table.rows[0],
        separator=separator,
    )


def _numbers(text: str, separator: str) -> np.ndarray | None:
    """A run of cells as numbers, with NaN for the missing; None if any is something else."""
    is_spaced = text[1:2] == separator and text[1::2] == separator * (len(text) // 2) and len(text) % 2
    if is_spaced and not (bits := text[::2].encode()).translate(None, b"01"):  # 0,1,0 needs no parsing
        return np.frombuffer(bits, np.uint8) == ord("1")
    cells = pc.split_pattern(pa.array([text], pa.large_string()), separator).flatten()
    try:
        numbers = np.asarray(cells.cast(pa.float64()))
    except pa.ArrowInvalid:
        numbers = plain_numbers(cells)
    odd = ~np.isfinite(numbers)
    return None if odd.any() and not matches(cells.filter(odd), MISSING).all() else numbers
