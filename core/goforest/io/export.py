"""Tables as TSV and Excel files, in which text stays text."""

import io
import math
import re
from collections.abc import Mapping

import pandas as pd

from goforest.errors import InputError

_FORMULA = r"^(\s*(?:[=@]|[+-](?![\d.]*$)))"
_EXCEL_ROWS, _EXCEL_CHARACTERS = 1_048_575, 32_767
_CUT = " … [cut to fit an Excel cell; the TSV file has all]"


def to_tsv(table: pd.DataFrame) -> bytes:
    """A table as UTF-8 TSV, with undefined values empty.

    Text that a spreadsheet would run as a formula gets an apostrophe in front.
    """
    safe = table.rename(columns=lambda name: re.sub(_FORMULA, r"'\1", str(name)))
    for name in safe.select_dtypes(["object", "string", "category"]):
        text = safe[name].astype("str")
        risky = text.str.contains(r"^\s*[=@+-]")
        safe[name] = text.mask(risky, text[risky].str.replace(_FORMULA, r"'\1", regex=True))
    return safe.to_csv(sep="\t", index=False, lineterminator="\n").encode()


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
