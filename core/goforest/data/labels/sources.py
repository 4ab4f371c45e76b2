"""What labels may be given as: a file, a workbook with a sheet for each group, a DataFrame or an AnnData."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from goforest.data.labels.statistics import named_statistics
from goforest.errors import InputError
from goforest.io.files import FileLike, InputFile
from goforest.io.notes import Note
from goforest.io.tables import Table, read_sheets, read_table
from goforest.io.text import made_unique
from goforest.phrases import some

_MARKER_FIELDS = ("names", "scores", "logfoldchanges", "pvals", "pvals_adj")


def open_labels(labels: Any, sheet: str | None = None) -> Table:
    """The table of a file, DataFrame, Series or AnnData. A workbook's like sheets are its `sheets`."""
    if not isinstance(labels, FileLike):
        return read_table(_as_file(labels), sheet=sheet)
    file = InputFile.of(labels)
    return (like_sheets(file) if sheet is None else None) or read_table(file, sheet=sheet)


def like_sheets(file: InputFile) -> Table | None:
    """A workbook's sheets that are laid out alike, if there is one such set."""
    sheets = read_sheets(file)
    kinds: dict[object, list[str]] = {}
    for name, table in sheets.items():
        if layout := _layout(table):
            kinds.setdefault(layout, []).append(name)
    alike = [names for names in kinds.values() if len(names) > 1]
    if len(alike) != 1:
        return None
    chosen = {name: sheets[name] for name in alike[0]}
    others = some((name for name in sheets if name not in chosen), 12)
    notes = (Note(f"Sheets that are laid out otherwise were not read: {others}.", True),) if others else ()
    return replace(max(chosen.values(), key=len), name=file.name, sheets=chosen, notes=notes)


def _layout(table: Table) -> object:
    """What sheets of one kind have in common; None for a sheet of prose."""
    if all(table.text(column).str.contains(" ").mean() > 0.5 for column in table.columns[:3]):
        return None
    if roles := frozenset(statistic.role for statistic in named_statistics(table)):
        return roles
    return tuple(table.columns) if len(table.columns) > 1 else "a list"


def _as_file(labels: Any) -> InputFile:
    if hasattr(labels, "uns"):
        name, frame = "AnnData", _marker_frame(labels.uns)
    elif isinstance(labels, pd.Series):
        name, frame = "Series", labels.to_frame("value" if labels.name is None else labels.name)
    elif isinstance(labels, pd.DataFrame):
        name, frame = "DataFrame", labels
    else:
        raise InputError(
            f"Labels are a file, a DataFrame, a Series or an AnnData, not a {type(labels).__name__}.", "lists"
        )
    if frame.empty:
        raise InputError(f"The {name} is empty.")
    # An unnamed index of numbers only counts the rows, unless nothing else could name the genes.
    only_numbers = frame.select_dtypes("number").shape == frame.shape
    is_counter = frame.index.name is None and frame.index.dtype.kind in "iu"
    if not is_counter or (only_numbers and not isinstance(frame.index, pd.RangeIndex)):
        names = [level or "row names" for level in frame.index.names]
        frame = frame.reset_index(names=names, allow_duplicates=True)
    frame = frame.set_axis(made_unique([str(column) for column in frame.columns]), axis=1)
    texts = dict.fromkeys(frame.select_dtypes(exclude="number").columns, "str")
    return InputFile(name, frame.astype(texts).to_parquet(index=False))


def _marker_frame(uns: Any) -> pd.DataFrame:
    """The result of scanpy's rank_genes_groups, in which each field has a column for each group."""
    result = uns.get("rank_genes_groups", {})
    if "names" not in result:
        raise InputError("The AnnData has no markers. Run scanpy.tl.rank_genes_groups on it first.")
    fields = {field: pd.DataFrame(result[field]) for field in _MARKER_FIELDS if field in result}
    groups = np.repeat(fields["names"].columns, len(fields["names"]))
    return pd.DataFrame(
        {"group": groups} | {field: wide.to_numpy().ravel("F") for field, wide in fields.items()}
    )
