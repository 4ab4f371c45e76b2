"""Marker tables, which compare each cluster of cells with the others."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from goforest.data.class_order import MANY_GENES
from goforest.data.classes import UNCHANGED
from goforest.data.labels.differential import (
    NONE,
    SINGLE_CELL_TOOLS,
    UNKNOWN_TOOL,
    Columns,
    Scale,
    choose_columns,
    survey,
)
from goforest.data.labels.label_table import LabelTable
from goforest.data.labels.records import REST, Labels
from goforest.data.labels.statistics import has_test_statistics, holds_numbers
from goforest.data.labels.thresholds import Calls, NoHitError, call_rows, log2_folds
from goforest.errors import InputError
from goforest.io import headers
from goforest.io.notes import Note
from goforest.io.tables import NEARLY_ALL, Table

MARKER_LOG_FOLD = 0.25  # means over single cells differ far less than those of bulk samples
TOP_MARKERS = 200  # of a cluster, where no p-value says how many there are
_CLUSTER = re.compile(r"(seurat)?(cluster|celltype)s?(id|name)?|leiden|louvain")
_SCORE = re.compile(r"scores?|(my|mean)?auc")


def is_marker_table(table: Table, group_column: str = "") -> bool:
    """Whether a table of several groups holds markers: by its tool, or else by its column of clusters."""
    tool = survey(table).tool
    if tool != UNKNOWN_TOOL:
        return tool in SINGLE_CELL_TOOLS
    if _score_column(table) and "names" in table.columns:  # scanpy, after a method without p-values
        return True
    return bool(
        headers.named([group_column], _CLUSTER) and (_score_column(table) or has_test_statistics(table))
    )


def marker_reader(clusters: Sequence[LabelTable]) -> Callable[[LabelTable], Labels]:
    """What reads each of these clusters. The background depends on all of them."""
    n_genes = pd.concat([cluster.genes for cluster in clusters]).nunique()
    same_genes = min(len(cluster.table) for cluster in clusters) >= NEARLY_ALL * n_genes

    def read(given: LabelTable) -> Labels:
        calls = _call_markers(given)
        is_whole = same_genes and not calls.hits_only
        classes = calls.classes(UNCHANGED if is_whole else REST)
        statistics = calls.rows.assign(detail=np.where(calls.tested, "", "not tested"))
        rest = _rest_wording(is_whole, n_genes)
        sentences = ["Each group was read as a cluster's markers.", calls.rule, rest]
        notes = [Note(" ".join(sentences))]
        labels = given.labels(classes, notes, sentences, statistics=statistics, wants_background=not is_whole)
        return replace(labels, names_background=n_genes >= MANY_GENES)

    return read


def _rest_wording(is_whole: bool, n_genes: int) -> str:
    if is_whole:
        return "The other tested genes were called unchanged."
    if n_genes >= MANY_GENES:
        return "The default background was the other genes of the table, which these cells express."
    return (
        f"The table named only {n_genes:,} genes, too few to stand for those expressed, so the default "
        "background was all other annotated genes."
    )


def _score_column(table: Table) -> str | None:
    return next((name for name in headers.named(table.columns, _SCORE) if holds_numbers(table, name)), None)


def marker_columns(table: Table, effect: str | None, fdr: str | None, scale: Scale | None) -> Columns:
    """As `choose_columns`, but markers may lack the fold change, the p-value or both."""
    tool, (found, *_) = survey(table)
    effect = effect or (None if found.effects else NONE)
    fdr = fdr or (None if found.fdrs or found.p_values else NONE)
    return Columns(tool, None, "log2") if effect == fdr == NONE else choose_columns(table, effect, fdr, scale)


def _call_markers(given: LabelTable) -> Calls:
    table, options, score = given.table, given.options, _score_column(given.table)
    columns = marker_columns(table, options.de_effect_column, options.de_fdr_column, options.de_scale)
    if not (columns.fdrs or columns.p_values):
        return _top_markers(given, columns, score)
    calls = call_rows(given, columns, MARKER_LOG_FOLD)
    if columns.effect or not score or not ((scores := table.numbers(score)) < 0).any():
        return calls
    significant = calls.hits["significant"]
    hits = {"up": significant & (scores > 0), "down": significant & (scores < 0)}
    return calls._replace(
        hits=hits, rule=f"{calls.rule} The sign of the column {score} made them up or down."
    )


def _top_markers(given: LabelTable, columns: Columns, score: str | None) -> Calls:
    """Without a p-value, only their order tells markers from the other genes."""
    table, options = given.table, given.options
    if options.de_fdr is not None or (options.de_log_fold and not columns.effect):
        raise InputError(f"A threshold was given for a column that is not being read from {table.name}.")
    if not columns.effect:
        if not score:
            raise InputError(
                f"{table.name} has no p-value, fold change or score to find markers by.", "outcome"
            )
        folds, strength = np.full(len(table), np.nan), table.numbers(score)
        passes, needed = strength > 0, "above 0"
    else:
        least = MARKER_LOG_FOLD if options.de_log_fold is None else options.de_log_fold
        folds = log2_folds(table, columns)
        strength, score = (table.numbers(score), score) if score else (folds, columns.effect)
        passes, needed = (folds >= least) & (folds > 0), f"with a log2 fold change of at least {least:g}"
    is_top = pd.Series(strength).where(passes).rank(method="first", ascending=False) <= TOP_MARKERS
    if not is_top.any():
        raise NoHitError(f"No gene of {table.name} is a marker: none is {needed}.")
    rule = f"With no p-value, up to {TOP_MARKERS} genes were called up: the highest in the column {score}, {needed}."
    # A gene's best row is the one with the least `p`.
    rows = pd.DataFrame({"log2_fold": folds, "fdr": np.nan, "p": np.where(is_top, 0.0, 1.0)})
    return Calls(rows, ~np.isnan(strength), {"up": is_top.to_numpy()}, False, rule)
