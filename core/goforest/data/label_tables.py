"""Labels from gene lists and tables: which column holds the genes, and which the classes."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from goforest.data import headers
from goforest.data.annotations import Annotations
from goforest.data.classes import MAX_CLASSES
from goforest.data.dataset import Source
from goforest.data.differential import FDR, LOG_FOLD, differential_classes, recognise_differential
from goforest.data.files import FileLike, InputFile
from goforest.data.labels import MAX_IDENTIFIERS, REST, Labels
from goforest.data.matching import DATE, matcher_for
from goforest.data.outcomes import OutcomeKind, are_numbered_classes, class_labels
from goforest.data.report import Note, count, some
from goforest.data.tables import Table, read_table
from goforest.data.text import split_cells, tidy
from goforest.errors import InputError

_SAMPLE = 2000  # rows on which columns are compared
_FEW_CLASSES = 12


def split_identifiers(text: str) -> list[str]:
    """The identifiers in pasted text, however they are separated; a heading and `#` lines are not ones."""
    lines = [
        line for line in text.splitlines() if line.strip() and not line.lstrip().startswith(("#", "```"))
    ]
    cells = pd.Series(tidy(pa.array(lines, pa.string())), dtype="str")
    if len(cells) and headers.is_column_name(cells[0]):
        cells = cells[1:]
    tokens = split_cells(
        cells.str.replace(r"^(?:[-*•]|\d+[.)]) |^c\((.*)\)$", r"\1", regex=True), r"[\s,;|]+"
    )
    tokens = tokens.str.strip("\"'“”‘’[]")
    return tokens[tokens != ""].tolist()


def read_gene_list(file: FileLike, annotations: Annotations, *, sheet: str | None = None) -> list[str]:
    """The identifiers in a list, or in a table's gene column."""
    table = read_table(file, sheet=sheet)
    lists = _lists_in(table, annotations)
    if lists:
        return [gene for genes in lists.values() for gene in genes]
    genes = _identifiers(table, gene_columns(table, annotations))[0]
    return genes[genes != ""].tolist()


def labels_from_lists(lists: Mapping[str, Sequence[str]], name: str = "Gene lists") -> Labels:
    """One class for each list of identifiers. By default the remaining annotated genes become one more."""
    for label, genes in lists.items():
        if not label.strip() or not genes:
            raise InputError(
                f"The list {label} has no genes." if label.strip() else "A gene list has no name."
            )
    genes = pd.Series([gene for part in lists.values() for gene in part], dtype="str").str.strip()
    classes = pd.Series([label.strip()[:200] for label, part in lists.items() for _ in part], dtype="str")
    return Labels(genes[genes != ""], classes[genes != ""], Source("Classes", name), wants_background=True)


def gene_columns(table: Table, annotations: Annotations) -> list[str]:
    """The columns that may name the genes, best first: by how many genes they match, then by their name."""
    called = headers.named(table.columns, headers.SYMBOL, headers.IDENTIFIER)
    if len(table.columns) == 1:
        return table.columns
    candidates = list(called)
    for column in table.columns[:30]:
        cells = _sample(table, column)
        cells = cells[cells != ""]
        if column in called or cells.nunique() <= min(MAX_CLASSES, len(cells) / 4):
            continue
        # Any small number is some gene's Entrez ID, so numbers count only if nothing else names the genes.
        if cells.str.contains(r"[A-DF-Za-df-z]").mean() > 0.5 and cells.str.contains(" ").mean() < 0.5:
            candidates.append(column)
    candidates = [column for column in candidates if not _numbers_rows(table, column)] or candidates
    if not candidates:
        whole = [
            column
            for column in table.columns
            if _sample(table, column).str.fullmatch(r"\d+(\.0)?").mean() > 0.9
        ]
        candidates = (
            [column for column in whole if not _numbers_rows(table, column)] or whole or table.columns
        )
        return [max(candidates, key=lambda column: _sample(table, column).nunique())]
    matched = {
        column: len(np.unique((rows := _matches(table, column, annotations))[rows >= 0]))
        for column in candidates
    }
    best = max(matched.values())
    return sorted(candidates, key=lambda column: -matched[column] if matched[column] < 0.98 * best else -best)


def class_columns(table: Table, genes: Sequence[str]) -> list[str]:
    """The columns that may hold classes; only those named so, if any is."""
    organisms = headers.named(table.columns, headers.ORGANISM)
    taken = {*genes, *organisms, *_id_columns(table)}
    others = [column for column in table.columns if column not in taken]
    others = [column for column in others if not _numbers_rows(table, column)]
    if called := headers.named(others, headers.CLASS):
        return [column for column in called if headers.key(column) in ("class", "label")] or called
    found = []
    for column in others[:100]:
        cells = class_labels(table.text(column))[0]
        cells = cells[cells != ""]
        is_numbers = cells.str.fullmatch(r"[-+\d.,eE]+").mean() > 0.9
        few = 0 < cells.nunique() <= min(MAX_CLASSES, max(2, len(cells) / 2))
        if len(table.columns) == 2:
            constant = table.has_header and len(cells) == len(table) and cells.nunique() == 1
            found += [column] * ((few or is_numbers) and not constant)
        elif few and cells.nunique() > 1 and (not is_numbers or cells.isin(["-1", "0", "1"]).all()):
            found.append(column)
    return found


def labels_from_table(
    table: Table,
    annotations: Annotations,
    *,
    gene_column: str | None = None,
    outcome: str | None = None,
    task: OutcomeKind | None = None,
    fdr: float | None = None,
    log_fold: float | None = None,
    one_list: bool = False,
) -> Labels:
    """Labels from a gene and class table, a differential-expression result, or a list.

    annotations: used to tell which column holds the genes, if `gene_column` does not say.
    outcome: the column of classes or numbers. A table with no such column is one list.
    task: whether a numeric outcome is classes or numbers; `numbers` takes a result's log fold change.
    fdr, log_fold: the thresholds for up and down in a differential-expression result.
    one_list: take every row's gene as one class, whatever else the table holds.
    """
    if len(table) > MAX_IDENTIFIERS:
        raise InputError(f"{table.name} has {len(table):,} rows; the limit is {MAX_IDENTIFIERS:,} genes.")
    require_one_organism(table)
    outcome = table.find(outcome) if outcome else None
    result = None if one_list else recognise_differential(table)
    if result and not outcome and task == "numbers":
        outcome = result.log_fold
    if (fdr, log_fold) != (None, None) and (outcome or not result):
        raise InputError(
            "The FDR and fold-change thresholds apply to the classes of a DESeq2, edgeR or limma result, "
            f"and {table.name} is not being read as one."
        )
    if not (gene_column or outcome or result or task) and (lists := _lists_in(table, annotations)):
        labels = labels_from_lists(lists, table.name)
        return replace(labels, notes=(*table.notes, Note(f"Read as {count(len(lists), 'gene list')}.")))

    candidates = [table.find(gene_column)] if gene_column else gene_columns(table, annotations)
    candidates = [column for column in candidates if column != outcome]
    if not candidates:
        raise InputError(f"The genes and the outcome of {table.name} must be different columns.")
    genes, notes = _identifiers(table, candidates)
    if result and not outcome:
        values, more = differential_classes(
            table, result, FDR if fdr is None else fdr, LOG_FOLD if log_fold is None else log_fold
        )
    elif not one_list and (outcome := outcome or _only_class_column(table, candidates)):
        values, more = _outcome_values(table, outcome, task)
    elif task == "numbers":
        raise InputError(f"Which column of {table.name} holds the numbers? Choose one (--outcome).")
    else:
        values = pd.Series(_list_name(table), index=genes.index, dtype="str")
        more = [Note("The table is read as one gene list, with no column of classes.")]
    named = genes != ""
    if not named.any():
        raise InputError(f"The gene column {candidates[0]} of {table.name} is empty.")
    if not named.all():
        more.append(Note(f"Skipped {count(int((~named).sum()), 'row')} of {table.name} without a gene ID."))
    source = Source("Classes", table.name)
    return Labels(
        genes[named], values[named], source, outcome or "class", notes=(*table.notes, *notes, *more)
    )


def require_one_organism(table: Table) -> None:
    """Refuse a table of several species, whose symbols would be matched to the wrong one's genes."""
    for column in headers.named(table.columns, headers.ORGANISM):
        species = class_labels(table.text(column))[0]
        if len(sizes := species[species != ""].value_counts()) > 1:
            raise InputError(
                f"{table.name} has genes of several organisms: {some(sizes.index, 6)}. Keep one with a row "
                f'filter, such as --where "{column}={sizes.index[0]}".'
            )


def _id_columns(table: Table) -> list[str]:
    return headers.named(table.columns, headers.SYMBOL, headers.IDENTIFIER, headers.SYNONYM)


def _only_class_column(table: Table, genes: list[str]) -> str | None:
    found = class_columns(table, genes)
    if not found:
        return None
    is_plain = len(table.columns) == 2 or headers.named(found, headers.CLASS)
    if len(found) == 1 and (is_plain or table.text(found[0]).str.lower().nunique() <= _FEW_CLASSES):
        return found[0]
    raise InputError(
        f"Which column of {table.name} holds the classes? Choose one (--outcome) from: {some(found, 10)}. "
        "Or use all its genes as one list (--list)."
    )


def _outcome_values(table: Table, column: str, task: OutcomeKind | None) -> tuple[pd.Series, list[Note]]:
    if task is None:
        numbers, present = table.loose_numbers(column), ~table.missing(column)
        mostly_numbers = present.any() and (~np.isnan(numbers[present])).mean() > 0.9
        task = "numbers" if mostly_numbers and not are_numbered_classes(numbers) else "classes"
    notes = [Note(f"The outcome is the column {column}, read as {task}.")]
    if task == "numbers":
        numbers = table.numbers(column)
        return pd.Series(np.where(np.isinf(numbers), np.nan, numbers)), notes
    classes, more = class_labels(table.text(column))
    if classes[classes != ""].nunique() == 1 and (classes == "").sum() > len(classes) / 4:
        more.append(Note(f"Only one class is marked, so the unmarked rows are the class {REST}."))
        classes = classes.replace("", REST)
    return classes, notes + more


def _identifiers(table: Table, candidates: list[str]) -> tuple[pd.Series, list[Note]]:
    """The best column's identifiers. Where one is absent or has become a date, the next column's is used."""
    genes = table.text(candidates[0])
    notes = [
        Note(f"Genes are read from the column {candidates[0]}.".replace("the column column", "column"))
    ] * (len(table.columns) > 1)
    spare = [column for column in candidates[1:] if column in _id_columns(table) or column == "column 1"]
    dates: list[str] = []
    for column in (candidates[0], *spare):
        cells = table.text(column)
        dates += cells[cells.str.fullmatch(DATE)].tolist()
    for column in spare:
        cells = table.text(column)
        lost = (genes.isin(["", "-", "NA", "#N/A"]) | genes.str.fullmatch(DATE)) & ~table.missing(column)
        genes = genes.mask(lost, cells)
    if spare and dates:
        text = (
            f"A spreadsheet seems to have turned {count(len(dates), 'symbol')} into a date: {some(dates, 12)}. "
            "Those rows are matched by another ID column."
        )
        notes.append(Note(text))
    return genes.mask(genes == "-", ""), notes


def _lists_in(table: Table, annotations: Annotations) -> dict[str, list[str]]:
    """The table as gene lists, if every cell is a gene: one column, a column a class, or running text."""
    columns = table.columns
    if len(columns) > 1 and len(table) > 1:
        if headers.named(columns, headers.CLASS, headers.SYMBOL, headers.IDENTIFIER):
            return {}
        first, second = (_matches(table, column, annotations) for column in columns[:2])
        for column, rows in zip(columns, (first, second), strict=False):
            cells = _sample(table, column)
            cells = cells[cells != ""]
            # Numbers beside genes are scores, unless both columns are of numbers as large as Entrez IDs are.
            if cells.str.fullmatch(r"[-\d.,]+").mean() > 0.9 and not all(
                _sample(table, other).str.fullmatch(r"\d{4,}|").mean() > 0.7 for other in columns[:2]
            ):
                return {}
            if len(np.unique(rows[rows >= 0])) <= len(cells) / 3:
                return {}
        if ((first == second) & (first >= 0)).sum() > (first >= 0).sum() / 2:  # two IDs of the same genes
            return {}
    lists = {column: split_identifiers("\n".join(table.text(column))) for column in columns}
    titles = matcher_for(annotations).match(pd.Series(columns, dtype="str"))[0]["gene"]
    if table.has_header and len(columns) > 1:
        if (titles >= 0).mean() <= 0.5:
            return {column: genes for column, genes in lists.items() if genes}
        lists = {"": [column for column in columns if not re.fullmatch(r"column \d+", column)], **lists}
    return {_list_name(table): [gene for genes in lists.values() for gene in genes]}


def _list_name(table: Table) -> str:
    sheet = re.fullmatch(r".*\.\w+ \((.*)\)", table.name)
    return sheet[1] if sheet else InputFile(table.name, b"").stem


def _sample(table: Table, column: str) -> pd.Series:
    return table.text(column)[:: 1 + len(table) // _SAMPLE]


def _matches(table: Table, column: str, annotations: Annotations) -> np.ndarray:
    return matcher_for(annotations).match(_sample(table, column))[0]["gene"].to_numpy()


def _numbers_rows(table: Table, column: str) -> bool:
    """Whether a column merely counts the rows, perhaps with a few left out."""
    if not table.text(column).str.fullmatch(r"\d+").all():
        return False
    steps = np.diff(table.loose_numbers(column))
    return len(steps) > 2 and bool((steps == 1).mean() > 0.8)
