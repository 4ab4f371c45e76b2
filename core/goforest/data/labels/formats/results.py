"""The result of a test on each gene, as up, down and unchanged, or as log2 fold changes."""

import numpy as np
import pandas as pd

from goforest.data.labels.columns import class_columns, stated_class_column
from goforest.data.labels.differential import choose_columns, group_column, require_one_comparison, survey
from goforest.data.labels.label_table import LabelTable
from goforest.data.labels.records import Labels
from goforest.data.labels.statistics import has_test_statistics, signed_columns
from goforest.data.labels.thresholds import call_genes, effect_wording, log2_folds
from goforest.errors import InputError, Question
from goforest.io import headers
from goforest.io.notes import Note
from goforest.io.tables import Table


def read_result(given: LabelTable) -> Labels | None:
    table, options = given.table, given.options
    if options.outcome or options.one_list:
        return None
    if not options.say_result:
        if not is_result(table, given.gene_columns):
            return None
        rival = options.task != "numbers" and rival_class_column(table, given.gene_columns)
        if rival and rival != group_column(table, given.genes):
            raise Question(
                f"Which classes of {table.name} do you want? It has both a column {rival} and test statistics. "
                f"Choose {rival} as the class column, or up, down and unchanged by the effect.",
                "outcome",
                "de_effect_column",
            )
    require_one_comparison(table, given.genes, options.de_effect_column)
    if options.task == "numbers":
        return _fold_changes(given)
    columns = choose_columns(table, options.de_effect_column, options.de_fdr_column, options.de_scale)
    return call_genes(given, columns)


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


def _fold_changes(given: LabelTable) -> Labels:
    table, options = given.table, given.options
    if (options.de_fdr, options.de_log_fold, options.de_fdr_column) != (None, None, None):
        raise InputError("The FDR and the thresholds apply to the classes of a result, not to its numbers.")
    columns = choose_columns(table, options.de_effect_column, scale=options.de_scale, effect_only=True)
    assert columns.effect  # `effect_only` asks for one
    folds, wording = log2_folds(table, columns), effect_wording(columns)
    return given.labels(
        pd.Series(np.where(np.isinf(folds), np.nan, folds)),
        [Note(f"The outcome is the {wording}.")],
        [f"The outcome was the {wording}, where it was finite."],
        outcome=columns.effect if columns.scale == "log2" else "log2 fold change",
    )
