"""Results of DESeq2, edgeR and limma."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from goforest.data import headers
from goforest.data.report import Note, count
from goforest.data.result_columns import statistic_columns
from goforest.data.tables import Table
from goforest.errors import InputError

FDR, LOG_FOLD = 0.05, 1.0
_TOOLS = {"basemean": "DESeq2", "lfcse": "DESeq2", "logcpm": "edgeR", "aveexpr": "limma", "adjpval": "limma"}


class Differential(NamedTuple):
    """The columns of a differential-expression result. It has at least one of the two p-values."""

    tool: str
    log_fold: str
    adjusted_p: str | None
    raw_p: str | None


def has_test_statistics(table: Table) -> bool:
    """Whether a table holds effects or p-values, so that its rows are the genes tested and not the hits."""
    return bool(statistic_columns(table))


def recognise_differential(table: Table) -> Differential | None:
    folds, adjusted, raw = (
        headers.named(table.columns, pattern)
        for pattern in (headers.LOG_FOLD, headers.ADJUSTED_P, headers.RAW_P)
    )
    if not folds:  # the comparison's name may be part of each column's
        folds = headers.named(table.columns, headers.PART_LOG_FOLD)
        adjusted = adjusted or headers.named(table.columns, headers.PART_ADJUSTED_P)
    if len(folds) != 1 or f"{folds[0]} (2)" in table.columns or not (adjusted or raw):
        return None
    tools = [_TOOLS[key] for key in map(headers.key, table.columns) if key in _TOOLS]
    return Differential(
        tools[0] if tools else "differential expression",
        folds[0],
        next(iter(adjusted), None),
        next(iter(raw), None),
    )


def differential_classes(
    table: Table, result: Differential, fdr: float, log_fold: float
) -> tuple[pd.Series, list[Note]]:
    """up, down or unchanged for each tested gene; empty for one that was not tested."""
    if not 0 < fdr <= 1 or not log_fold >= 0:
        raise InputError(
            "The FDR threshold must be above 0 and at most 1, and the log fold change at least 0."
        )
    folds = table.numbers(result.log_fold)
    p = {column: table.numbers(column) for column in (result.adjusted_p, result.raw_p) if column}
    for column, values in p.items():
        if (outside := (values < 0) | (values > 1)).any():
            raise table.fault(column, outside, "a p-value lies between 0 and 1")
    # DESeq2 gives a gene of low counts a p-value but no adjusted one: it was tested, and not called.
    tested = ~np.isnan(folds) & ~np.isnan(np.array(list(p.values()))).all(axis=0)
    if result.adjusted_p:
        adjusted, column = p[result.adjusted_p], result.adjusted_p
    else:
        from scipy.stats import false_discovery_control

        adjusted, column = np.full(len(table), np.nan), f"{result.raw_p}, adjusted by Benjamini and Hochberg,"
        adjusted[tested] = false_discovery_control(p[str(result.raw_p)][tested])
    called = (adjusted < fdr) & (np.abs(folds) >= log_fold)
    classes = np.select(
        [~tested, called & (folds > 0), called & (folds < 0)], ["", "up", "down"], "unchanged"
    )

    text = (
        f"Read as a result of {result.tool}: a gene is up or down if {column} is below {fdr:g} and "
        f"{result.log_fold} is at least {log_fold:g} in size. The other tested genes are unchanged."
    )
    notes = [Note(text)]
    if untested := int((~tested).sum()):
        notes.append(Note(f"Left out {count(untested, 'row')} without a test result."))
    if tested.any() and (adjusted[tested] < fdr).mean() > 0.95:
        text = (
            "Nearly every gene in the table is significant, so it seems to have been filtered. Give the "
            "full result: the genes that were tested and did not change are the right background."
        )
        notes.append(Note(text, warning=True))
    return pd.Series(classes, dtype="str"), notes
