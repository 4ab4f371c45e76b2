"""The cells of a delimited text, a workbook's sheet or a Parquet file, before any header is known."""

import csv
import datetime
import io
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from goforest.errors import InputError
from goforest.io.files import MAX_WHOLE, InputFile
from goforest.phrases import some

MAX_CELLS = 200_000_000
MAX_SHEET_CELLS = 20_000_000
MAX_ROWS = 10_000_000
MAX_COLUMNS = 100_000
_BATCH = 2_000_000  # cells or characters that are handled at once
_SAMPLE = 60  # lines that decide the separator
_TITLE_ROWS = 5  # a sheet with no more is a title page
_SEPARATORS = "\t;,| "

csv.field_size_limit(MAX_WHOLE)  # one InterProScan cell can pass the default


class Cells(NamedTuple):
    """Rows by columns of codes into a pool of texts, whose first entry is empty; and each row's length as written."""

    codes: np.ndarray
    pool: pa.Array
    lengths: np.ndarray


def check_size(name: str, rows: int, columns: int, cells: int = MAX_CELLS) -> None:
    if rows > MAX_ROWS or columns > MAX_COLUMNS or rows * columns > cells:
        raise InputError(
            f"{name} is too large: it has at least {rows:,} rows and {columns:,} columns. The limits for a "
            f"table are {MAX_ROWS:,} rows, {MAX_COLUMNS:,} columns and {cells:,} cells."
        )


def text_cells(file: InputFile) -> Cells:
    lines = file.lines()
    check_size(file.name, len(lines), 1)
    separator = separator_of(lines)
    cells = _gather(file.name, split_lines(lines, separator))
    # A stray quote swallows the rows up to the next one, separators and all.
    spanning = cells.pool.filter(pc.match_substring(cells.pool, "\n")).to_pylist()
    width = max(1, int(np.median(cells.lengths)) - 1)
    swallowed = [text for text in spanning if text.count(separator) >= width or cells.codes.shape[1] == 1]
    if swallowed and (separator == "\t" or cells.codes.shape[1] == 1):
        return _gather(file.name, (line.split(separator) for line in lines))
    if swallowed:
        start = swallowed[0].partition("\n")[0][:40]
        raise InputError(
            f'{file.name} has a quotation mark that is not closed, at "{start}. Close or remove it.'
        )
    return cells


def split_lines(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    if separator == " ":
        lines = (line.strip() for line in lines)
    return csv.reader((f"{line}\n" for line in lines), delimiter=separator, skipinitialspace=True)


def separator_of(lines: list[str]) -> str:
    """The separator that gives the most rows of one length."""
    sample = list(islice((line for line in lines if line.strip() and line[0] not in "#!`"), _SAMPLE))
    sample = sample[: max(3, _BATCH // max(map(len, sample), default=1))]
    if sum("\t" in line.strip(" ") for line in sample) > len(sample) / 2:
        return "\t"

    def agreement(separator: str) -> int:
        lengths = Counter(len(row) for row in split_lines(sample, separator))
        most = max((number for length, number in lengths.items() if length > 1), default=0)
        return most if lengths[1] < len(sample) / 2 else 0

    best = max(_SEPARATORS, key=agreement)
    return best if agreement(best) else "\t"


def _gather(name: str, rows: Iterable[list[str]]) -> Cells:
    pools, parts = [pa.array([""], pa.large_string())], []
    height = width = 0
    for batch in _batches(rows):
        lengths = np.fromiter(map(len, batch), np.int32, len(batch))
        height, width = height + len(batch), max(width, int(lengths.max()))
        check_size(name, height, width)
        encoded = pa.array(list(chain.from_iterable(batch)), pa.large_string()).dictionary_encode()
        parts.append((np.asarray(encoded.indices) + np.int32(sum(map(len, pools))), lengths))
        pools.append(encoded.dictionary)
    all_lengths = np.concatenate([np.zeros(0, np.int32), *(lengths for _, lengths in parts)])
    codes, end = np.zeros((height, width), np.int32, order="F"), height
    while parts:
        flat, lengths = parts.pop()
        codes[end - len(lengths) : end][np.arange(width) < lengths[:, None]] = flat
        end -= len(lengths)
    return Cells(codes, pa.concat_arrays(pools), all_lengths)


def _batches(rows: Iterable[list[str]]) -> Iterator[list[list[str]]]:
    batch, size = [], 0
    for row in rows:
        batch.append(row)
        size += len(row) + 4
        if size > _BATCH:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _is_excel(file: InputFile) -> bool:
    return b"opendocument" not in file.start[:100]


def workbook_sheets(file: InputFile) -> dict[str, Any]:
    """The visible sheets that are not empty, by name."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(file.read()))
        visible = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        sheets = {name: book.get_sheet_by_name(name, load_merged_cells=_is_excel(file)) for name in visible}
    except CalamineError as error:
        raise InputError(f"{file.name} cannot be opened as a spreadsheet: {error}.") from error
    return {name: sheet for name, sheet in sheets.items() if sheet.height}


def table_sheets(sheets: dict[str, Any]) -> list[str]:
    """The sheets that are more than a title page, if any is."""
    return [name for name, sheet in sheets.items() if sheet.height > _TITLE_ROWS] or list(sheets)


def workbook_cells(file: InputFile, sheet: str | None) -> tuple[Cells, str]:
    """The cells of one sheet, and its name if the workbook has others."""
    sheets = workbook_sheets(file)
    if sheet is None:
        tables = table_sheets(sheets)
    else:
        tables = [name for name in sheets if name.strip().casefold() == sheet.strip().casefold()]
    if not sheets:
        raise InputError(f"{file.name} is empty.")
    if len(tables) != 1:
        fault = "has several sheets" if sheet is None else f"has no sheet {sheet}"
        raise InputError(f"{file.name} {fault}. Choose a sheet from: {some(sheets, 20)}.", "sheet")
    return sheet_cells(file, sheets[tables[0]]), tables[0] if len(sheets) > 1 else ""


def sheet_cells(file: InputFile, chosen: Any) -> Cells:
    """The cells of one of `workbook_sheets`."""
    check_size(file.name, chosen.end[0] + 1, chosen.end[1] + 1, MAX_SHEET_CELLS)
    rows = [[_cell_text(cell) for cell in row] for row in chosen.to_python(skip_empty_area=False)]
    for (top, left), (bottom, right) in chosen.merged_cell_ranges if _is_excel(file) else ():
        if left == right < len(rows[0]):  # a class written once, in a cell that spans its genes' rows
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]
    return _gather(file.name, rows)


def _cell_text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15:
        return str(int(cell))
    return cell.date().isoformat() if isinstance(cell, datetime.datetime) else str(cell)


def parquet_cells(file: InputFile) -> Cells:
    """A Parquet file's cells, with its column names as the first row."""
    import pyarrow.parquet as pq

    try:
        source = pa.BufferReader(file.read())
        meta = pq.read_metadata(source)
        check_size(file.name, meta.num_rows, meta.num_columns)
        file.limit(sum(meta.row_group(i).total_byte_size for i in range(meta.num_row_groups)), 4 * MAX_WHOLE)
        parquet = pq.ParquetFile(source, read_dictionary=meta.schema.names)
        names = parquet.schema_arrow.names
        codes = np.zeros((meta.num_rows + 1, len(names)), np.int32, order="F")
        codes[0] = np.arange(1, len(names) + 1)
        pools, size = [pa.array(["", *names], pa.large_string())], len(names) + 1
        for start in range(0, len(names), 256):
            part = parquet.reader.read_all(column_indices=range(start, min(start + 256, len(names))))
            for column, values in enumerate(part.columns, start):
                encoded = values.combine_chunks().dictionary_encode()
                codes[1:, column] = pc.add(encoded.indices.cast(pa.int32()), size).fill_null(0)
                pools.append(encoded.dictionary.cast(pa.large_string()).fill_null(""))
                size += len(encoded.dictionary)
    except (pa.ArrowException, OSError) as error:
        raise InputError(
            f"{file.name} is a Parquet file that is damaged, or has a column that is neither text nor numbers."
        ) from error
    return Cells(codes, pa.concat_arrays(pools), np.full(len(codes), len(names)))
