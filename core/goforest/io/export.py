"""Tables as TSV and Excel files, in which text stays text."""

import io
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
    """Tables as the sheets of a workbook."""
    buffer = io.BytesIO()
    options = {"strings_to_formulas": False, "strings_to_urls": False}
    with pd.ExcelWriter(buffer, engine="xlsxwriter", engine_kwargs={"options": options}) as writer:
        for name, table in sheets.items():
            if len(table) > _EXCEL_ROWS:
                raise InputError(
                    f"The table has {len(table):,} rows, more than Excel holds. Download it as TSV."
                )
            sheet = writer.book.add_worksheet(name[:31])
            sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell) if cell[2] else 0)
            _fitting(table).to_excel(writer, sheet_name=name[:31], index=False, freeze_panes=(1, 0))
    return buffer.getvalue()


def _fitting(table: pd.DataFrame) -> pd.DataFrame:
    """The table with any text that is too long for a cell cut, and marked as cut."""

    def cut(value: object) -> object:
        if not isinstance(value, str) or len(value) <= _EXCEL_CHARACTERS:
            return value
        kept = value[: _EXCEL_CHARACTERS - len(_CUT)]
        return (kept.rpartition(";")[0] or kept) + _CUT  # half of a gene's symbol could be another gene's

    return table.apply(lambda column: column.map(cut) if column.dtype.kind == "O" else column)
