"""A table with a column of genes and a column of classes or numbers."""

from dataclasses import replace

import numpy as np
import pandas as pd

from goforest.data.labels.columns import class_columns, measured_columns
from goforest.data.labels.differential import GROUP, require_one_comparison
from goforest.data.labels.label_table import LabelTable
from goforest.data.labels.records import REST, Labels
from goforest.data.labels.statistics import has_test_statistics
from goforest.data.outcomes import categories, numbered_outcome_kind
from goforest.errors import Question
from goforest.io import headers
from goforest.io.notes import Note
from goforest.io.tables import NEARLY_ALL, Table
from goforest.phrases import some

_FEW_CLASSES = 12  # a column with more values and no telling name may as well be chromosomes or families
_UNMARKED = 0.25  # fewer blanks than this beside one class are gaps, not a class of their own


def read_outcome_column(given: LabelTable) -> Labels | None:
    table, options, task = given.table, given.options, given.options.task
    column = None if options.one_list else options.outcome or _only_class_column(table, given.gene_columns)
    if not column:
        if task == "numbers":
            raise Question(f"Which column of {table.name} holds the numbers? Choose one.", "outcome")
        return None
    if task is None:
        numbers, present = table.loose_numbers(column), ~table.missing(column)
        is_numeric = present.any() and (~np.isnan(numbers[present])).mean() > NEARLY_ALL
        task = numbered_outcome_kind(numbers, column) if is_numeric else "classes"
    where = f"the column {column}" if table.has_header else column
    notes = [Note(f"The outcome is {where}, read as {task}.")]
    methods = [f"The outcome was {where}, read as {task}."]
    if task == "numbers":
        values = pd.Series(table.numbers(column)).replace([np.inf, -np.inf], np.nan)
        if has_test_statistics(table):
            require_one_comparison(table, given.genes, column)
    else:
        values = categories(table.text(column), column, notes)
        if values[values != ""].nunique() == 1 and (values == "").mean() > _UNMARKED:
            notes.append(Note(f"Only one class is marked, so the unmarked rows are the class {REST}."))
            methods.append(f"Unmarked rows were the class {REST}.")
            values = values.replace("", REST)
    # Beside measurements, a column of tissues or clusters says where each was made, and lists nothing.
    is_listing = options.outcome or not set(measured_columns(table, given.gene_columns)) - {column}
    are_lists = bool(is_listing and headers.named([column], GROUP))
    outcome = "score" if task == "numbers" and not table.has_header else column
    return replace(given.labels(values, notes, methods, outcome=outcome), are_lists=are_lists)


def _only_class_column(table: Table, genes: list[str]) -> str | None:
    found = class_columns(table, genes)
    if not found:
        if measured := measured_columns(table, genes):
            raise Question(
                f"Which column of {table.name} says how its genes differ? It has numbers in {some(measured, 8)}. "
                "Choose an outcome, or an effect and an FDR. If every gene is a hit, use them as one list.",
                *("outcome", "de_effect_column", "de_fdr_column", "lists"),
            )
        return None
    is_plain = len(table.columns) == 2 or headers.named(found, headers.CLASS)
    if len(found) == 1 and (is_plain or table.text(found[0]).str.lower().nunique() <= _FEW_CLASSES):
        return found[0]
    raise Question(
        f"Which column of {table.name} holds the classes? Choose one from: {some(found, 10)}. "
        "Or use all its genes as one list.",
        "outcome",
        "lists",
    )
