"""A table as people save it: under a title, with or without a header, in any separator."""

import operator
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from goforest.errors import InputError
from goforest.io.cells import (
    Cells,
    parquet_cells,
    sheet_cells,
    table_sheets,
    text_cells,
    workbook_cells,
    workbook_sheets,
)
from goforest.io.files import FileLike, InputFile
from goforest.io.headers import is_column_name, key
from goforest.io.kinds import TABLES, kind_of, require_kind
from goforest.io.notes import LeftOut, Note, no_identifier
from goforest.io.numbers import Readings, read_numbers
from goforest.io.text import has_genotypes, made_unique, matches, tidy
from goforest.phrases import count, some

Condition = tuple[str, str, str]  # a column, a sign and a value

NEARLY_ALL = 0.9  # of a column's cells decide its kind; the rest may be slips, totals or footnotes
LEADING_COLUMNS = 50  # columns that describe the rows come before those of samples
ENTREZ_SHARE = 0.7  # of a list's Entrez IDs, at least, have four digits or more
_MAX_TITLE_ROWS, _SHORT_TITLE_ROWS = 40, 8  # above a header with a known name, and above any other
_FULL_ROW = 0.6  # of the usual number of cells; a title has fewer, and a row with gaps still has this many
_TOP = 200  # rows that decide where the header is
_SHOWN = 12  # cells of a row that is left out
_STRAY_COMMENTS = 4  # more lines with # than this, and than a tenth of the rows, are data
_COMPARISONS = {"<=": operator.le, ">=": operator.ge, "<": operator.lt, ">": operator.gt}
_COMMENT = r"(?:#[# A-Za-z][^/!?]*|#.* .*|#|! .*|```.*|sep=.?)"


@dataclass(frozen=True, eq=False)
class Table:
    """Cells as tidy text. Read them with `text` or `numbers`.

    codes: rows by columns, pointing into `pool`. rows: each row's number in the file.
    left_out: the file's rows that are neither the header nor in the table.
    lines: gives the whole file as lines of text, since a list of genes need not be laid out in columns.
        None once rows have been filtered.
    sheets: the tables of a workbook whose sheets are read together. The cells are then those of the longest.
    """

    name: str
    columns: list[str]
    codes: np.ndarray
    pool: pa.Array
    rows: np.ndarray
    has_header: bool
    notes: tuple[Note, ...] = ()
    left_out: tuple[LeftOut, ...] = ()
    lines: Callable[[], list[str]] | None = None
    sheets: Mapping[str, "Table"] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.codes)

    def find(self, name: str) -> str:
        """The column that a user means by this name or number."""
        return find_column(self.columns, name, self.name)

    def text(self, column: str) -> pd.Series:
        return pd.Series(self.pool.take(self._codes(column)), dtype="str")

    def cell(self, row: int, column: str) -> str:
        return self.pool[self._codes(column)[row]].as_py()

    def missing(self, column: str) -> np.ndarray:
        """Which cells are empty or say NA."""
        return self._readings.missing[self._codes(column)]

    def preview(self, rows: int = 5, columns: int = 30) -> pd.DataFrame:
        top = replace(self, codes=self.codes[:rows])
        return pd.DataFrame({column: top.text(column) for column in self.columns[:columns]})

    def flags(self, column: str) -> np.ndarray | None:
        """A column of true and false, or yes and no, as 1 and 0 (NaN where missing); None for any other."""
        flags = self._readings.flag[self._codes(column)]
        return None if (np.isnan(flags) & ~self.missing(column)).any() else flags.astype(float)

    def loose_numbers(self, column: str) -> np.ndarray:
        """The column as numbers, with NaN for every cell that is not one."""
        codes, readings = self._codes(column), self._readings
        has_comma = readings.has_comma[codes]
        if not has_comma.any():
            return readings.point[codes]
        point, comma = readings.point[codes], readings.comma[codes]
        fits_point, fits_comma = (not np.isnan(reading[has_comma]).any() for reading in (point, comma))
        if fits_point and fits_comma and not self._has_decimal_commas:
            raise self.fault(
                column, has_comma, "its comma may mark decimals or thousands. Write it without one"
            )
        return comma if fits_comma or not fits_point else point

    def numbers(self, column: str) -> np.ndarray:
        """The column as numbers, with NaN for missing cells. Any other cell is an error."""
        values = self.loose_numbers(column)
        if (bad := np.isnan(values) & ~self.missing(column)).any():
            raise self.fault(column, bad, "that is not a number. Correct it, or empty the cell")
        return values

    def fault(self, column: str, cells: np.ndarray, why: str, *options: str) -> InputError:
        """An error about the first of the marked cells."""
        row = int(np.argmax(cells))
        value = self.cell(row, column)
        place = f"{self.name}, row {self.rows[row]}, column {column}"
        return InputError(f'{place} has "{value:.60}": {why}.', *options)

    def take(self, rows: np.ndarray, without: Sequence[str] = ()) -> "Table":
        """These rows alone, without some columns and without what the file holds besides."""
        columns = [column for column in self.columns if column not in without]
        codes = np.asfortranarray(self.codes[rows][:, [self._positions[column] for column in columns]])
        part = replace(self, columns=columns, codes=codes, rows=self.rows[rows], left_out=(), lines=None)
        vars(part)["_readings"] = self._readings  # the pool is the same
        return part

    def where(self, conditions: Iterable[str | Condition]) -> "Table":
        """The rows that meet conditions such as `organism=Mus musculus`, `class!=Unclear` or `padj<0.1`.

        Several `=` on one column are alternatives; all other conditions must hold together.
        """
        masks: dict[object, np.ndarray] = {}
        parsed = [_condition(given) if isinstance(given, str) else given for given in conditions]
        if self.sheets:
            return replace(self, sheets={name: sheet.where(parsed) for name, sheet in self.sheets.items()})
        for name, sign, value in parsed:
            column = self.find(name)
            slot = column if sign == "=" else (column, sign, value)
            masks[slot] = masks.get(slot, False) | self._meets(column, sign, value)
        if not masks:
            return self
        wording = ", ".join(" ".join(condition) for condition in parsed)
        keep = np.logical_and.reduce(list(masks.values()))
        if not keep.any():
            raise InputError(f"No row of {self.name} meets the filter {wording}.")
        note = Note(f"The filter {wording} keeps {keep.sum():,} of {count(len(self), 'row')}.")
        failed = (
            LeftOut(text, "filtered out", f"row {row}")
            for text, row in zip(_row_starts(self.codes, self.pool, ~keep), self.rows[~keep], strict=True)
        )
        return replace(
            self,
            codes=np.asfortranarray(self.codes[keep]),
            rows=self.rows[keep],
            notes=(*self.notes, note),
            left_out=(*self.left_out, *failed),
            lines=None,
        )

    def _meets(self, column: str, sign: str, value: str) -> np.ndarray:
        if sign in _COMPARISONS:
            try:
                limit = float(value)
            except ValueError:
                raise InputError(
                    f"The row filter {column}{sign}{value} needs a number after {sign}."
                ) from None
            return _COMPARISONS[sign](self.numbers(column), limit)
        cells = self.text(column)
        equal = (cells.str.lower() == value.lower()).to_numpy()
        if has_genotypes(cells[equal].unique().tolist()):
            equal = (cells == value).to_numpy()
        if not equal.any():
            found = some(cells.value_counts().index, 12)
            raise InputError(f"No row of {self.name} has {column} = {value}. That column holds: {found}.")
        return equal if sign == "=" else ~equal

    def _codes(self, column: str) -> np.ndarray:
        return self.codes[:, self._positions[column]]

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {column: position for position, column in enumerate(self.columns)}

    @cached_property
    def _readings(self) -> Readings:
        return read_numbers(self.pool)

    @cached_property
    def _has_decimal_commas(self) -> bool:
        return bool((self._readings.has_comma & np.isnan(self._readings.point)).any())


def joined_rows(codes: np.ndarray, pool: pa.Array) -> list[str]:
    """Each row's cells as one line."""
    columns = (pool.take(column) for column in codes.T)
    return pc.binary_join_element_wise(*columns, pa.scalar("\t", pool.type)).to_pylist()


def _row_starts(codes: np.ndarray, pool: pa.Array, rows: np.ndarray) -> list[str]:
    """Enough of some rows to know them by in the report."""
    return [" ".join(line.split())[:200] for line in joined_rows(codes[rows, :_SHOWN], pool)]


def _condition(text: str) -> Condition:
    if not (parts := re.fullmatch(r"(.+?)\s*(!=|<=|>=|==?|<|>)\s*(.*)", text)):
        raise InputError(f"The row filter {text} is not like COLUMN=VALUE or COLUMN<NUMBER.")
    return parts[1], parts[2].replace("==", "="), parts[3].strip("'\" ")


def find_column(columns: list[str], name: str, file_name: str) -> str:
    if name in columns:
        return name
    similar = [column for column in columns if key(column) == key(name)]
    if len(similar) == 1:
        return similar[0]
    if name.isdecimal() and 1 <= int(name) <= len(columns):
        return columns[int(name) - 1]
    raise InputError(f"{file_name} has no column {name}. Its columns are {some(columns, 20)}.")


def read_table(file: FileLike, *, sheet: str | None = None, header: bool | None = None) -> Table:
    """Read CSV, TSV, Excel or Parquet. Without `header`, the first rows decide whether there is one."""
    file = InputFile.of(file)
    kinds = TABLES if b":" in file.start else (*TABLES, "json")  # JSON without keys is a printed list
    kind, name = require_kind(file, kinds, "a list or a table (text, CSV, TSV, Excel or Parquet)"), file.name
    if kind == "workbook":
        cells, sheet = workbook_cells(file, sheet)
        return _lay_out(f"{name} ({sheet})" if sheet else name, cells, header)
    if sheet is not None:
        raise InputError(f"{name} is not an Excel workbook, so it has no sheet {sheet}.")
    if kind == "parquet":
        return _lay_out(name, parquet_cells(file), header=True)
    return replace(_lay_out(name, text_cells(file), header), lines=file.lines)


def read_sheets(file: InputFile) -> dict[str, Table]:
    """The tables of a workbook that has several, by sheet. Any other file has none."""
    sheets = workbook_sheets(file) if kind_of(file) == "workbook" else {}
    if len(names := table_sheets(sheets)) < 2:
        return {}
    return {name: _lay_out(f"{file.name} ({name})", sheet_cells(file, sheets[name])) for name in names}


def _lay_out(name: str, cells: Cells, header: bool | None = None) -> Table:
    codes, pool, lengths = cells.codes, tidy(cells.pool), cells.lengths
    is_filled = np.asarray(pc.not_equal(pool, ""))
    filled = is_filled[codes]
    rows, filled_columns = np.flatnonzero(filled.any(axis=1)), filled.any(axis=0)
    if not len(rows):
        raise InputError(f"{name} is empty.")
    if not filled_columns.all():
        codes = codes[:, filled_columns]
    is_comment = matches(pool.take(codes[rows, 0]), _COMMENT).copy()

    sample = codes[rows[:_TOP], :_TOP]
    top = np.array(pool.take(sample.ravel()).to_pylist(), object).reshape(sample.shape)
    start = _first_row(top, rows[:_TOP], is_comment[:_TOP])
    if header is None:
        header = _is_header(top[start], top[start + 1 :][~is_comment[start + 1 : _TOP]])
    first = start + header
    if codes.shape[1] > 1 and is_comment[first:].sum() > max(_STRAY_COMMENTS, len(rows) / 10):
        is_comment[first:] &= ~is_filled[codes[rows[first:], -1]]
    body = rows[first:][~is_comment[first:]]
    names = pool.take(codes[rows[start]]).to_pylist() if header else [""] * codes.shape[1]
    unused = {"above the table": rows[:start], "a comment": rows[first:][is_comment[first:]]}
    if header:
        unused["a repeated header"] = _repeats(body, codes, pool, names)
        body = np.setdiff1d(body, unused["a repeated header"], assume_unique=True)
    if len(body) > 1 and key(pool[codes[body[-1], 0]].as_py()) in ("total", "totals", "grandtotal", "sum"):
        body, unused["a total"] = body[:-1], body[-1:]
    if not len(body):
        raise InputError(f"{name} has no rows of data.")

    # R's write.table names no first column, so its header is one field short.
    if header and not names[-1] and is_filled[codes[body, -1]].mean() > NEARLY_ALL:
        short = np.median(lengths[body]) == lengths[rows[start]] + 1
        if short or key(names[0]) in ("basemean", "logfc"):
            names = ["", *names[:-1]]
    names[0] = names[0].lstrip("# ")
    columns = made_unique([cell or f"column {number}" for number, cell in enumerate(names, 1)])
    left_out = tuple(
        no_identifier(text, f"row {row + 1}: {why}")
        for why, some_rows in unused.items()
        if len(some_rows)
        for text, row in zip(_row_starts(codes, pool, some_rows), some_rows, strict=True)
    )
    contiguous = body[-1] - body[0] + 1 == len(body)
    codes = codes[body[0] : body[-1] + 1] if contiguous else np.asfortranarray(codes[body])
    lines = partial(joined_rows, cells.codes, cells.pool)
    return Table(name, columns, codes, pool, body + 1, header, left_out=left_out, lines=lines)


def _first_row(top: np.ndarray, rows: np.ndarray, is_comment: np.ndarray) -> int:
    """Where the table starts, below any title, export details or comments."""
    filled = (top != "").sum(axis=1)
    usual = np.median(filled[~is_comment]) if not is_comment.all() else 1
    wide = filled >= (1 if usual < 2 else max(2, _FULL_ROW * usual))
    wide |= (top[:, 0] == "") & (filled == 1) & (usual == 2)  # one name over row names and a column
    for row in range(min(len(top), _MAX_TITLE_ROWS)):
        names = [column for column, cell in enumerate(top[row]) if is_column_name(cell)]
        # A name may recur once, where two files were joined. More often, it is a value.
        if wide[row] and any((top[:, column] == top[row, column]).sum() <= 2 for column in names):
            above = np.flatnonzero(wide[:row] & ~is_comment[:row])
            if len(above) <= 1 or rows[row] - rows[row - 1] > 1:  # under one title, or a blank line
                return row
    after_blank = np.flatnonzero(np.diff(rows[:_SHORT_TITLE_ROWS]) > 1) + 1
    for row in after_blank.tolist():
        if wide[row] and not is_comment[row] and _over_numbers(top[row], top[row + 1 :]).sum() > usual / 2:
            return int(row)
    if usual == 1:  # a sentence above a list, in its first four lines
        wide &= np.array([" " not in cell for cell in top[:, 0]]) | (np.arange(len(top)) > 3)
    has_terms = np.array([any("GO:" in cell for cell in row) for row in top])
    return int(np.argmax((wide | has_terms) & ~is_comment))


def _numeric(cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Which cells are numbers, and which are missing."""
    readings = read_numbers(pa.array(cells.ravel().tolist(), pa.large_string()))
    numeric = ~np.isnan(readings.point) | readings.has_comma
    return numeric.reshape(cells.shape), readings.missing.reshape(cells.shape)


def _over_numbers(row: np.ndarray, below: np.ndarray) -> np.ndarray:
    """Which cells of a row are words above a column of numbers."""
    (numeric, missing), (own_numeric, own_missing) = _numeric(below), _numeric(row)
    return (numeric.sum(axis=0) > NEARLY_ALL * (~missing).sum(axis=0)) & ~own_numeric & ~own_missing


def _is_header(row: np.ndarray, below: np.ndarray) -> bool:
    row, below = np.strings.upper(row.astype("T")), np.strings.upper(below.astype("T"))
    repeats = (below == row).sum(axis=0) * (row != "")
    if not len(below) and re.search(r"[:=]\s*\S|<-", " ".join(row)):  # "Genes: TP53 EGFR" is the data
        return False
    if any(is_column_name(cell) and times <= 1 for cell, times in zip(row, repeats, strict=True)):
        return True
    if len(row) == 1 or not len(below) or any(re.search(r"GO:\d", cell) for cell in row):
        return False
    if _numbers_lists(row, below):
        return True
    return bool(not repeats.any() and (_over_numbers(row, below).any() or not _numeric(row)[0].any()))


def _numbers_lists(row: np.ndarray, below: np.ndarray) -> bool:
    """Whether a row counts from 0 or 1 over columns of identifiers, as the numbers of clusters do."""
    names, cells = row[row != ""].tolist(), below[:, row != ""]
    counts = any(names == [str(first + step) for step in range(len(names))] for first in (0, 1))
    if len(names) < 2 or not counts:
        return False
    cells = cells[cells != ""]
    is_entrez = np.strings.isdecimal(cells) & (np.strings.str_len(cells) > 3)
    return bool(len(cells) and (is_entrez | ~_numeric(cells)[0]).mean() > ENTREZ_SHARE)


def _repeats(body: np.ndarray, codes: np.ndarray, pool: pa.Array, names: list[str]) -> np.ndarray:
    """The copies of the header, which joining two files leaves."""
    copies = body
    for column, name in enumerate(names[:20]):
        copies = copies[np.asarray(pc.equal(pool.take(codes[copies, column]), name))]
    return copies
