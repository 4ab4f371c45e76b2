"""Labels from a table of genes."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from goforest.data.annotations.organisms import ORGANISMS
from goforest.data.annotations.records import Annotations
from goforest.data.categories import categories
from goforest.data.classes import UNCHANGED
from goforest.data.dataset import Source
from goforest.data.labels.columns import (
    class_columns,
    column_identifiers,
    gene_columns,
    measured_columns,
    stated_class_column,
)
from goforest.data.labels.differential import Scale, choose_columns, group_column, has_test_statistics, survey
from goforest.data.labels.gene_lists import labels_from_lists, list_name, lists_in, with_first_row
from goforest.data.labels.probes import single_genes
from goforest.data.labels.records import MAX_IDENTIFIERS, REST, Labels
from goforest.data.labels.statistics import signed_columns
from goforest.data.labels.thresholds import ResultLabels, call_genes, effect_wording, log2_folds
from goforest.data.outcomes import OutcomeKind, class_labels, numbered_outcome_kind
from goforest.errors import InputError
from goforest.io import headers
from goforest.io.notes import LeftOut, Note
from goforest.io.tables import Table
from goforest.phrases import count, some

_FEW_CLASSES = 12
_MEAN = "A gene with several rows took their mean."


class ResultOptions(NamedTuple):
    """How to read a result. Whatever is left out is recognised, or asked about.

    effect_column, fdr_column: a column, or `none` to do without. scale: that of the effect.
    fdr, log_fold: the thresholds for up and down.
    """

    effect_column: str | None = None
    fdr_column: str | None = None
    scale: Scale | None = None
    fdr: float | None = None
    log_fold: float | None = None


def labels_from_table(
    table: Table,
    annotations: Annotations,
    *,
    gene_column: str | None = None,
    outcome: str | None = None,
    task: OutcomeKind | None = None,
    one_list: bool = False,
    **result_options: Any,
) -> Labels:
    """Labels from a gene and class table, the result of a test, or a list.

    annotations: used to tell which column holds the genes, if `gene_column` does not say.
    outcome: the column of classes or numbers.
    task: whether a numeric outcome is classes or numbers; `numbers` takes a result's log2 fold change.
    one_list: take every row's gene as one class, whatever else the table holds.
    result_options: see `ResultOptions`. Any of them says that the table is a result.
    """
    if len(table) > MAX_IDENTIFIERS:
        raise InputError(f"{table.name} has {len(table):,} rows; the limit is {MAX_IDENTIFIERS:,} genes.")
    _require_one_organism(table, frozenset() if gene_column else annotations.taxa)
    outcome, options = table.find(outcome) if outcome else None, ResultOptions(**result_options)
    told = options != ResultOptions()
    if told and (outcome or one_list):
        raise InputError(
            f"The effect, the FDR and their thresholds apply to a result, and {table.name} is being read as "
            f"{f'its column {outcome}' if outcome else 'one list'}."
        )
    may_be_lists = not (gene_column or outcome or told or task or has_test_statistics(table))
    if may_be_lists and (lists := lists_in(table, annotations)):
        labels = labels_from_lists(lists, table.name)
        note = Note(f"Read as {count(len(lists), 'gene list')}: {some(lists)}.")
        return replace(labels, notes=(*table.notes, note))

    candidates = [table.find(gene_column)] if gene_column else gene_columns(table, annotations)
    candidates = [column for column in candidates if column != outcome]
    if not candidates:
        raise InputError(f"The genes and the outcome of {table.name} must be different columns.")
    genes, notes = column_identifiers(table, candidates)
    if not (genes != "").any():
        raise InputError(f"The gene column {candidates[0]} of {table.name} is empty.")
    if told or (not (outcome or one_list) and is_result(table, candidates)):
        if not (told or task == "numbers"):
            _require_no_rival_classes(table, candidates, genes)
        _require_one_comparison(table, genes, options)
        labels = (
            _result_numbers(table, genes, options)
            if task == "numbers"
            else _result_classes(table, genes, options)
        )
    elif not one_list and (outcome := outcome or _only_class_column(table, candidates)):
        labels = _outcome_labels(table, genes, outcome, task)
        if labels.numeric and has_test_statistics(table):
            _require_one_comparison(table, genes, ResultOptions(effect_column=outcome))
    elif task == "numbers":
        raise InputError(f"Which column of {table.name} holds the numbers? Choose one (--outcome).")
    else:
        genes = with_first_row(genes, table, candidates[0], annotations)
        values = pd.Series(list_name(table), index=genes.index, dtype="str")
        note = Note("The table is read as one gene list, with no column of classes.")
        labels = Labels(
            genes, values, _source(table), notes=(note,), methods=("All were taken as one list.",)
        )
    column = candidates[0] if candidates[0].startswith("column ") else f"the column {candidates[0]}"
    methods = (f"Genes were read from {column} of {table.name}.", *(note.text for note in table.notes))
    labels = replace(labels, notes=(*table.notes, *notes, *labels.notes), methods=(*methods, *labels.methods))
    return _with_single_genes(labels, table, annotations)


def is_result(table: Table, genes: list[str]) -> bool:
    """Whether a table is to be read by its statistics, and not by a column of classes or numbers."""
    if not has_test_statistics(table):
        return False
    first = survey(table).contrasts[0]
    if (first.fdrs or first.p_values) and (first.effects or signed_columns(table)):
        return True
    if len(table.columns) == 2:  # a lone effect or score is a numeric outcome; a lone p-value is not
        return bool(first.fdrs or first.p_values)
    return not headers.named(class_columns(table, genes), headers.CLASS)


def rival_class_column(table: Table, genes: list[str]) -> str | None:
    """A column of a result that may be meant as its classes. Without an effect, any column of classes may."""
    if stated := stated_class_column(table):
        return stated
    return None if survey(table).contrasts[0].effects else next(iter(class_columns(table, genes)), None)


def _source(table: Table) -> Source:
    return Source("Classes", table.name)


def _result_classes(table: Table, genes: pd.Series, options: ResultOptions) -> Labels:
    columns = choose_columns(table, options.effect_column, options.fdr_column, options.scale)
    calls = call_genes(table, columns, options.fdr, options.log_fold)
    return ResultLabels(
        genes,
        calls.classes,
        _source(table),
        wants_background=not (calls.classes == UNCHANGED).any(),
        notes=tuple(calls.notes),
        methods=tuple(calls.methods),
        statistics=calls.statistics,
    )


def _result_numbers(table: Table, genes: pd.Series, options: ResultOptions) -> Labels:
    if (options.fdr, options.log_fold, options.fdr_column) != (None, None, None):
        raise InputError("The FDR and the thresholds apply to the classes of a result, not to its numbers.")
    columns = choose_columns(table, options.effect_column, scale=options.scale, effect_only=True)
    if not columns.effect:
        raise InputError(f"Which column of {table.name} holds the numbers? Choose one (--outcome).")
    folds, wording = log2_folds(table, columns), effect_wording(columns)
    return Labels(
        genes,
        pd.Series(np.where(np.isinf(folds), np.nan, folds)),
        _source(table),
        columns.effect if columns.scale == "log2" else "log2 fold change",
        notes=(Note(f"The outcome is the {wording}."),),
        methods=(f"The outcome was the {wording}, where it was finite.", _MEAN),
    )


def _require_one_comparison(table: Table, genes: pd.Series, options: ResultOptions) -> None:
    """Refuse to pool stacked comparisons. Where no gene repeats, naming the effect says that there is one."""
    column = group_column(table, genes)
    if column and not (options.effect_column and genes[genes != ""].is_unique):
        groups = [name for name in table.text(column).unique() if name]
        raise InputError(
            f"Which group of {table.name} do you want? Its column {column} has {len(groups):,}: {some(groups, 8)}. "
            f'Keep one with a row filter, such as --where "{column}={groups[0]}".'
        )


def _require_no_rival_classes(table: Table, candidates: list[str], genes: pd.Series) -> None:
    column = rival_class_column(table, candidates)
    if column and column != group_column(table, genes):
        raise InputError(
            f"Which classes of {table.name} do you want? It has both a column {column} and test statistics. Choose "
            f"{column} as the class column (--outcome), or up, down and unchanged by the effect (--de-effect-column)."
        )


def _with_single_genes(labels: Labels, table: Table, annotations: Annotations) -> Labels:
    """The labels without the rows that name no gene or several, which join what the table left out."""
    genes, several, has_groups = single_genes(table, labels.genes, annotations)
    unnamed = genes == ""
    left_out = [
        *table.left_out,
        *(
            LeftOut(f"row {row}", "no identifier", "its gene is empty")
            for row in table.rows[genes.index[unnamed]]
        ),
        *(LeftOut(cell, "several genes") for cell in genes[several]),
    ]
    remarks = []
    if unnamed.any():
        remarks.append(f"Skipped {count(int(unnamed.sum()), 'row')} of {table.name} without a gene ID.")
    if several.any():
        remarks.append(f"Skipped {count(int(several.sum()), 'row')} naming several genes.")
    if has_groups:
        remarks.append("Each protein group was represented by its leading protein.")
    keep = ~unnamed & ~several
    if not keep.any():
        raise InputError(
            f"Every row of {table.name} names several genes, such as {genes[several].iloc[0]:.60}."
        )
    if isinstance(labels, ResultLabels):
        labels = replace(labels, statistics=labels.statistics[keep])
    return replace(
        labels,
        genes=genes[keep],
        values=labels.values[keep],
        notes=(*labels.notes, *map(Note, remarks)),
        left_out=tuple(left_out),
        methods=(*labels.methods, *remarks),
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
    if not found:
        if measured := measured_columns(table, genes):
            raise InputError(
                f"Which column of {table.name} says how its genes differ? It has numbers in {some(measured, 8)}. "
                "Choose an outcome (--outcome), or an effect (--de-effect-column) and an FDR (--de-fdr-column). "
                "If every gene is a hit, use them as one list (--list)."
            )
        return None
    is_plain = len(table.columns) == 2 or headers.named(found, headers.CLASS)
    if len(found) == 1 and (is_plain or table.text(found[0]).str.lower().nunique() <= _FEW_CLASSES):
        return found[0]
    raise InputError(
        f"Which column of {table.name} holds the classes? Choose one (--outcome) from: {some(found, 10)}. "
        "Or use all its genes as one list (--list)."
    )


def _outcome_labels(table: Table, genes: pd.Series, column: str, task: OutcomeKind | None) -> Labels:
    if task is None:
        numbers, present = table.loose_numbers(column), ~table.missing(column)
        mostly_numbers = present.any() and (~np.isnan(numbers[present])).mean() > 0.9
        task = numbered_outcome_kind(numbers, column) if mostly_numbers else "classes"
    notes = [Note(f"The outcome is the column {column}, read as {task}.")]
    methods = [f"The outcome was the column {column}, read as {task}."]
    if task == "numbers":
        numbers = table.numbers(column)
        values = pd.Series(np.where(np.isinf(numbers), np.nan, numbers))
        methods.append(_MEAN)
    else:
        values = categories(table.text(column), column, notes)
        if values[values != ""].nunique() == 1 and (values == "").sum() > len(values) / 4:
            notes.append(Note(f"Only one class is marked, so the unmarked rows are the class {REST}."))
            methods.append(f"Unmarked rows were the class {REST}.")
            values = values.replace("", REST)
    return Labels(genes, values, _source(table), column, notes=tuple(notes), methods=tuple(methods))
