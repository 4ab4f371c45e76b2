"""Tables as TSV and Excel files, in which text stays text."""

import io
import math
import re
from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from goforest.errors import InputError
from goforest.io.text import to_arrow

_FORMULA = r"^(\s*(?:[=@]|[+-](?![\d.]*$)))"
_EXCEL_ROWS, _EXCEL_CHARACTERS = 1_048_575, 32_767
_CUT = " … [cut to fit an Excel cell; the TSV file has all]"


def to_tsv(table: pd.DataFrame) -> bytes:
    """A table as UTF-8 TSV, with undefined values empty.

    Text that a spreadsheet would run as a formula gets an apostrophe in front.
    """
    header = "\t".join(_cells(pd.Series(table.columns, dtype=object)).to_pylist())
    columns = [_cells(column) for _, column in table.items()]
    rows = pc.binary_join_element_wise(*columns, _text("\t")).to_pylist() if columns else []
    return "\n".join([header, *rows, ""]).encode()


def _cells(column: pd.Series) -> pa.Array:
    """A column as it is written. pandas' writer gives the same values, but takes longer than growing a forest."""
    if column.dtype.kind in "iuf":
        numbers = pa.array(column, from_pandas=True)
        cells = numbers.cast(pa.large_string())
        if column.dtype.kind == "f":  # so that a column of 1.0 is not read back as whole numbers
            is_whole = pc.utf8_is_digit(pc.utf8_ltrim(cells, "-"))
            cells = pc.if_else(is_whole, pc.binary_join_element_wise(cells, _text("0"), _text(".")), cells)
        return cells.fill_null("")
    cells = to_arrow(column.astype("str")).fill_null("")
    is_risky = np.asarray(pc.match_substring_regex(cells, r"^\s*[=@+-]"))
    cells = _changed(cells, is_risky, lambda text: re.sub(_FORMULA, r"'\1", text))
    needs_quotes = np.asarray(pc.match_substring_regex(cells, r'["\t\r\n]'))
    return _changed(cells, needs_quotes, lambda text: '"{}"'.format(text.replace('"', '""')))


def _changed(cells: pa.Array, where: np.ndarray, change: Callable[[str], str]) -> pa.Array:
    if not where.any():
        return cells
    return pc.replace_with_mask(
        cells, where, pa.array(map(change, cells.filter(where).to_pylist()), cells.type)
    )


def _text(text: str) -> pa.Scalar:
    return pa.scalar(text, pa.large_string())


def to_excel(sheets: Mapping[str, pd.DataFrame]) -> bytes:
    """Tables as the sheets of a workbook. pandas' own writer is too slow for the rankings of many groups."""
    import xlsxwriter

    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer) as book:
        for name, table in sheets.items():
            if len(table) > _EXCEL_ROWS:
                raise InputError(
                    f"The table has {len(table):,} rows, more than Excel holds. Download it as TSV."
                )
            sheet = book.add_worksheet(name[:31])
            sheet.freeze_panes(1, 0)
            for place, (heading, column) in enumerate(table.items()):
                values = column.astype(object).where(column.notna(), "").tolist()
                for row, value in enumerate([str(heading), *values]):
                    if isinstance(value, bool):
                        sheet.write_boolean(row, place, value)
                    elif isinstance(value, int | float) and math.isfinite(value):
                        sheet.write_number(row, place, value)
                    elif text := str(value):
                        sheet.write_string(row, place, _fitting(text))
    return buffer.getvalue()


def _fitting(text: str) -> str:
    """A text that is too long for a cell is cut, and marked as cut."""
    if len(text) <= _EXCEL_CHARACTERS:
        return text
    kept = text[: _EXCEL_CHARACTERS - len(_CUT)]
    return (kept.rpartition(";")[0] or kept) + _CUT  # half of a gene's symbol could be another gene's
