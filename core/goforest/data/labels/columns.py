"""Which column of a label table holds the genes, and which the classes."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from goforest.data.annotations.records import Annotations
from goforest.data.classes import MAX_CLASSES
from goforest.data.identifiers.matching import DATE, UNMATCHED, matcher_for
from goforest.data.labels.statistics import number_columns, words
from goforest.data.outcomes import unify_spellings
from goforest.io import headers
from goforest.io.notes import Note
from goforest.io.tables import NEARLY_ALL, Table
from goforest.phrases import count, some

_SAMPLE = 2000  # rows on which columns are compared
_GENE_PLACES, _CLASS_PLACES = 30, 100  # how many columns are tried, if their names say nothing
_AS_GOOD = 0.98  # of the best column's matches; columns this close are ranked by their names instead
_IN_STEP = 0.8  # of a column of row numbers rises by 1, even after a few rows were deleted


def gene_columns(table: Table, annotations: Annotations) -> list[str]:
    """The columns that may name the genes, best first: by how many genes they match, then by their name."""
    called = headers.named(table.columns, headers.SYMBOL, headers.IDENTIFIER)
    if len(table.columns) == 1:
        return table.columns
    candidates = list(called)
    for column in table.columns[:_GENE_PLACES]:
        cells = sample_of(table, column)
        cells = cells[cells != ""]
        if column in called or cells.nunique() <= min(MAX_CLASSES, len(cells) / 4):
            continue  # values that recur four times on average are classes
        # Any small number is some gene's Entrez ID, so numbers count only if nothing else names the genes.
        if cells.str.contains(r"[A-DF-Za-df-z]").mean() > 0.5 and cells.str.contains(" ").mean() < 0.5:
            candidates.append(column)
    candidates = [column for column in candidates if not _numbers_rows(table, column)] or candidates
    candidates = [
        column
        for column in candidates
        if headers.key(column) not in ("id", "rowid", "rowname")
        or sample_of(table, column).str.contains(r"\D").any()
    ] or candidates
    if not candidates:
        whole = [
            column
            for column in table.columns
            if sample_of(table, column).str.fullmatch(r"\d+(\.0)?").mean() > NEARLY_ALL
            and "rank" not in words(column).split()
        ]
        distinct = {column: sample_of(table, column).nunique() for column in whole or table.columns}
        varied = [column for column, number in distinct.items() if number >= max(distinct.values()) / 2]
        return [min(varied, key=lambda column: _numbers_rows(table, column))]
    matched = {
        column: len(np.unique((rows := sample_matches(table, column, annotations))[rows >= 0]))
        for column in candidates
    }
    best = max(matched.values())
    return sorted(
        candidates, key=lambda column: -matched[column] if matched[column] < _AS_GOOD * best else -best
    )


def stated_class_column(table: Table) -> str | None:
    """The column that is plainly called class or label, unless every row has the same."""
    called = (column for column in table.columns if headers.key(column) in ("class", "label"))
    return next((column for column in called if table.text(column).nunique() > 1), None)


def measured_columns(table: Table, genes: Sequence[str]) -> list[str]:
    """The columns of numbers that neither identify nor count the rows. A plain list has none."""
    others = _other_columns(table, number_columns(table), genes)
    return [column for column in others if not words(column).endswith(" id")]


def _other_columns(table: Table, columns: list[str], genes: Sequence[str]) -> list[str]:
    taken = {*genes, *_id_columns(table)}
    return [column for column in columns if column not in taken and not _numbers_rows(table, column)]


def class_columns(table: Table, genes: Sequence[str]) -> list[str]:
    """The columns that may hold classes; only those named so, if any is."""
    others = _other_columns(table, table.columns, [*genes, *headers.named(table.columns, headers.ORGANISM)])
    if called := headers.named(others, headers.CLASS):
        return [stated] if (stated := stated_class_column(table)) else called
    found = []
    for column in others[:_CLASS_PLACES]:
        cells = unify_spellings(table.text(column))
        cells = cells[cells != ""]
        is_numbers = cells.str.fullmatch(r"[-+\d.,eE]+").mean() > NEARLY_ALL
        few = 0 < cells.nunique() <= min(MAX_CLASSES, max(2, len(cells) / 2))
        if len(table.columns) == 2:
            constant = table.has_header and len(cells) == len(table) and cells.nunique() == 1
            if (few or is_numbers) and not constant:
                found.append(column)
        elif few and cells.nunique() > 1 and (not is_numbers or cells.isin(["-1", "0", "1"]).all()):
            found.append(column)
    return found


def _id_columns(table: Table) -> list[str]:
    return headers.named(table.columns, headers.SYMBOL, headers.IDENTIFIER, headers.SYNONYM)


def column_wording(column: str) -> str:
    return column if column.startswith("column ") else f"the column {column}"


def column_identifiers(
    table: Table, candidates: list[str], annotations: Annotations
) -> tuple[pd.Series, list[Note]]:
    """The best column's identifiers. Where one is absent, unknown or has become a date, the next column's is used."""
    genes = table.text(candidates[0])
    notes = [Note(f"Genes are read from {column_wording(candidates[0])}.")] if len(table.columns) > 1 else []
    spare = [column for column in candidates[1:] if column in _id_columns(table) or column == "column 1"]
    written = pd.concat([table.text(column) for column in (candidates[0], *spare)])
    dates = written[written.str.fullmatch(DATE)].tolist()
    for column in spare:
        lost = (genes.isin(["", "-", "NA", "#N/A"]) | genes.str.fullmatch(DATE)) & ~table.missing(column)
        genes = genes.mask(lost, table.text(column))
    if spare and dates:
        text = (
            f"A spreadsheet seems to have turned {count(len(dates), 'symbol')} into a date: {some(dates, 12)}. "
            "Those rows are matched by another ID column."
        )
        notes.append(Note(text))
    for column in spare:
        if (rescued := _known_only_by(table.text(column), genes, annotations)).any():
            genes = genes.mask(rescued, table.text(column))
            text = f"Where that names no known gene, they are read from {column_wording(column)}: "
            notes.append(Note(f"{text}{some(genes[rescued], 12)}."))
    return genes.mask(genes == "-", ""), notes


def _known_only_by(others: pd.Series, genes: pd.Series, annotations: Annotations) -> pd.Series:
    """The rows whose ID is unknown, as a retired one is, while their other name is exactly that of a further gene."""
    matcher = matcher_for(annotations)
    rows = matcher.match(genes)[0]["gene"]
    instead = matcher.match(others.where(rows == UNMATCHED, ""))[0]
    return (instead["gene"] >= 0) & (instead["detail"] == "") & ~instead["gene"].isin(rows)


def sample_of(table: Table, column: str) -> pd.Series:
    return table.text(column)[:: 1 + len(table) // _SAMPLE]


def sample_matches(table: Table, column: str, annotations: Annotations) -> np.ndarray:
    return matcher_for(annotations).match(sample_of(table, column))[0]["gene"].to_numpy()


def _numbers_rows(table: Table, column: str) -> bool:
    """Whether a column merely counts the rows, perhaps with a few left out."""
    if not table.text(column).str.fullmatch(r"\d+\.?").all():
        return False
    numbers = table.loose_numbers(column)
    if len(numbers) <= 3 or len(np.unique(numbers)) <= len(numbers) / 2:  # numbered classes repeat
        return False
    return bool(numbers[0] <= 1 and (np.diff(numbers) == 1).mean() > _IN_STEP)
