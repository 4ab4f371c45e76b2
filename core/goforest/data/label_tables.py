"""Labels from a table of genes."""

from dataclasses import replace

import numpy as np
import pandas as pd

from goforest.data import headers
from goforest.data.annotations import Annotations
from goforest.data.dataset import Source
from goforest.data.differential import FDR, LOG_FOLD, differential_classes, recognise_differential
from goforest.data.gene_lists import labels_from_lists, list_name, lists_in, with_first_row
from goforest.data.label_columns import class_columns, column_identifiers, gene_columns, stated_class_column
from goforest.data.labels import MAX_IDENTIFIERS, REST, Labels
from goforest.data.organisms import ORGANISMS
from goforest.data.outcomes import OutcomeKind, are_numbered_classes, class_labels
from goforest.data.report import Note, count, some
from goforest.data.tables import Table
from goforest.errors import InputError

_FEW_CLASSES = 12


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
    _require_one_organism(table, frozenset() if gene_column else annotations.taxa)
    outcome = table.find(outcome) if outcome else None
    if not (outcome or one_list or task) and (fdr, log_fold) == (None, None):
        outcome = stated_class_column(table)
    result = None if one_list or outcome else recognise_differential(table)
    if result and task == "numbers":
        outcome, result = result.log_fold, None
    if (fdr, log_fold) != (None, None) and not result:
        raise InputError(
            "The FDR and fold-change thresholds apply to the classes of a DESeq2, edgeR or limma result, "
            f"and {table.name} is not being read as one."
        )
    if not (gene_column or outcome or result or task) and (lists := lists_in(table, annotations)):
        labels = labels_from_lists(lists, table.name)
        return replace(
            labels, notes=(*table.notes, Note(f"Read as {count(len(lists), 'gene list')}: {some(lists)}."))
        )

    candidates = [table.find(gene_column)] if gene_column else gene_columns(table, annotations)
    candidates = [column for column in candidates if column != outcome]
    if not candidates:
        raise InputError(f"The genes and the outcome of {table.name} must be different columns.")
    genes, notes = column_identifiers(table, candidates)
    if result:
        values, more = differential_classes(
            table, result, FDR if fdr is None else fdr, LOG_FOLD if log_fold is None else log_fold
        )
    elif not one_list and (outcome := outcome or _only_class_column(table, candidates)):
        values, more = _outcome_values(table, outcome, task)
    elif task == "numbers":
        raise InputError(f"Which column of {table.name} holds the numbers? Choose one (--outcome).")
    else:
        genes = with_first_row(genes, table, candidates[0], annotations)
        values = pd.Series(list_name(table), index=genes.index, dtype="str")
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


def _require_one_organism(table: Table, taxa: frozenset[str]) -> None:
    """Refuse a table whose symbols would be matched to the genes of another species, one of `taxa`."""
    annotated = [organism.species for organism in ORGANISMS.values() if organism.taxon in taxa]
    others = {organism.species for organism in ORGANISMS.values()} - set(annotated)
    for column in headers.named(table.columns, headers.ORGANISM):
        species = class_labels(table.text(column))[0]
        if len(sizes := species[species != ""].value_counts()) > 1:
            raise InputError(
                f"{table.name} has genes of several organisms: {some(sizes.index, 6)}. Keep one with a row "
                f'filter, such as --where "{column}={sizes.index[0]}".'
            )
        if annotated and others & set(sizes.index):
            raise InputError(
                f"The genes of {table.name} are from {sizes.index[0]}, but the annotations are for {annotated[0]}. "
                "Choose annotations for your species (--organism) or, for orthologues, their column (--gene-column)."
            )


def _only_class_column(table: Table, genes: list[str]) -> str | None:
    found = class_columns(table, genes)
    if len(found) != 1 and (folds := headers.named(table.columns, headers.ANY_FOLD)):
        raise InputError(
            f"{table.name} has fold changes ({some(folds)}), but not the log fold change and p-value of exactly "
            "one comparison. Keep those of one, choose an outcome (--outcome), or use all genes as one list (--list)."
        )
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
