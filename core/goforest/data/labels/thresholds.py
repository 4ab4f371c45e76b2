"""From the effects and p-values of a result to up, down and unchanged."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from goforest.data.classes import UNCHANGED
from goforest.data.labels.differential import MAGECK, Columns, holds_calls, only_significant, p_values_in
from goforest.data.labels.records import Labels
from goforest.errors import InputError
from goforest.io import headers
from goforest.io.notes import Note
from goforest.io.tables import Table
from goforest.phrases import count

FDR, LOG_FOLD = 0.05, 1.0
_TO_LOG2 = {"log2": 1.0, "ln": np.log2(np.e), "log10": np.log2(10)}
_SCALE_WORDS = {"ln": "natural logarithms", "log10": "base-10 logarithms", "linear": "linear fold changes"}
_NOT_TESTED = ("NOTEST", "LOWDATA", "HIDATA", "FAIL")  # Cuffdiff gives these rows a p-value of 1


@dataclass(frozen=True, eq=False)
class ResultLabels(Labels):
    """Labels from a result, in which the best of a gene's rows stands for the gene.

    statistics: a row for each of `genes`; columns log2_fold, fdr, p and detail (why it has no class).
    """

    statistics: pd.DataFrame = field(kw_only=True)

    def ranks(self) -> pd.Series:
        """Each row's place by strength of evidence, 0 for the best."""
        rows = self.statistics.reset_index(drop=True)
        order = rows.assign(size=-rows["log2_fold"].abs()).sort_values(["fdr", "p", "size"]).index
        return pd.Series(np.arange(len(rows)), order).sort_index()


class Calls(NamedTuple):
    """Each row's class (empty for none) and statistics. `hits_only`: the table lacks the unchanged genes."""

    classes: pd.Series
    statistics: pd.DataFrame
    hits_only: bool
    notes: list[Note]
    methods: list[str]


def log2_folds(table: Table, columns: Columns) -> np.ndarray:
    """Each row's effect as a log2 fold change; NaN where there is none, or the row was not tested."""
    if not columns.effect:
        return np.full(len(table), np.nan)
    values = table.numbers(columns.effect)
    if columns.scale != "linear":
        with np.errstate(over="ignore"):
            folds = values * _TO_LOG2[columns.scale]
    else:
        if (values < 0).any() and (between := (np.abs(values) < 1) & (values != 0)).any():
            raise table.fault(columns.effect, between, "signed linear folds are never between -1 and 1")
        with np.errstate(divide="ignore"):
            folds = np.log2(np.abs(values)) * np.where(values < 0, -1, 1)
    return np.where(_marked_untested(table), np.nan, folds)


def effect_wording(columns: Columns) -> str:
    converted = f", converted from {_SCALE_WORDS[columns.scale]}" if columns.scale != "log2" else ""
    return f"log2 fold change (column {columns.effect}{converted})"


def call_genes(table: Table, columns: Columns, fdr: float | None, log_fold: float | None) -> Calls:
    """A class for each tested row, at these thresholds or the default ones."""
    if (fdr is not None and not (columns.fdrs or columns.p_values)) or (log_fold and not columns.effect):
        raise InputError(f"A threshold was given for a column that is not being read from {table.name}.")
    fdr, log_fold = FDR if fdr is None else fdr, LOG_FOLD if log_fold is None else log_fold
    if not 0 < fdr <= 1 or not log_fold >= 0:
        raise InputError(
            "The FDR threshold must be above 0 and at most 1, and the log fold change at least 0."
        )
    rows, tested, hits_only = _statistics(table, columns)
    folds = rows["log2_fold"].to_numpy()
    significant = tested & (rows["fdr"].to_numpy() < fdr) if columns.fdrs or columns.p_values else tested
    if columns.effect:
        _require_signs(table, columns.effect, folds)
        names = ("enriched", "depleted") if columns.tool == MAGECK else ("up", "down")
        called = significant & (np.abs(folds) >= log_fold)
        hits = dict(zip(names, (called & (folds > 0), called & (folds < 0)), strict=True))
    else:
        hits = {"significant": significant}
    is_hit = np.logical_or.reduce(list(hits.values()))
    if not is_hit.any():
        raise InputError(_why_no_hit(table, rows[tested], significant[tested], fdr, log_fold))
    others = np.where(tested & (not hits_only), UNCHANGED, "")
    classes = pd.Series(np.select(list(hits.values()), list(hits), others), dtype="str")
    short = tested & ~is_hit & hits_only
    rows["detail"] = np.select(
        [~tested, short], ["not tested", "below the thresholds, in a table of hits"], ""
    )

    rule = f"Genes were called {' or '.join(hits)} at {_thresholds_wording(columns, fdr, log_fold)}."
    if hits_only:
        rest = (
            "The table held only genes that had passed a filter, so none was called unchanged, and those below "
            "these thresholds were left out."
        )
    else:
        rest = "The other tested genes were called unchanged."
    notes = [Note(f"Read as a result of {columns.tool}. {rule} {rest}")]
    if untested := int((~tested).sum()):
        notes.append(Note(f"Left out {count(untested, 'row')} without a test result."))
    if hits_only:
        advice = (
            "The table has been filtered to its hits, which are compared with the background. The full result "
            "is better: the genes that were tested and did not change are the right ones to compare with."
        )
        notes.append(Note(advice, warning=True))
    best = "Rows without a test result were left out, and a gene with several rows took the most significant."
    return Calls(
        classes,
        rows,
        hits_only,
        notes,
        [f"The table was read as a result of {columns.tool}.", rule, rest, best],
    )


def _statistics(table: Table, columns: Columns) -> tuple[pd.DataFrame, np.ndarray, bool]:
    """Each row's statistics, which rows were tested, and whether the table was filtered to its hits."""
    folds = log2_folds(table, columns)

    def read(names: list[str]) -> np.ndarray:
        sides = [p_values_in(table, name) for name in names] or [np.full(len(table), np.nan)]
        return np.where(folds > 0, sides[-1], sides[0])

    fdr, p = read(list(columns.fdrs)), read(list(columns.p_values))
    tested = ~np.isnan(folds) if columns.effect else ~_marked_untested(table)
    if columns.fdrs or columns.p_values:
        # DESeq2 gives a gene of low counts a p-value but no adjusted one: it was tested, and not called.
        tested &= ~(np.isnan(fdr) & np.isnan(p))
    # In a whole result of any size, many genes hardly change.
    cut_at_fold = tested.sum() >= 100 and (np.abs(folds[tested]) >= 0.58).all()
    hits_only = bool(cut_at_fold) or only_significant((p if columns.p_values else fdr)[tested])
    if columns.p_values and not columns.fdrs:
        if hits_only:
            raise InputError(
                f"{table.name} has been filtered to its hits and has no FDR, which only the full result can give. "
                f"Give that, or choose {columns.p_values[0]} as the FDR column (--de-fdr-column) to take it as it is."
            )
        from scipy.stats import false_discovery_control

        fdr[tested] = false_discovery_control(p[tested])
    return pd.DataFrame({"log2_fold": folds, "fdr": fdr, "p": p}), tested, hits_only


def _marked_untested(table: Table) -> np.ndarray:
    status = next((column for column in table.columns if headers.key(column) == "status"), None)
    return table.text(status).isin(_NOT_TESTED).to_numpy() if status else np.zeros(len(table), bool)


def _require_signs(table: Table, effect: str, folds: np.ndarray) -> None:
    """Some tools give a fold change's size in one column and its direction in another."""
    if (folds < 0).any():
        return
    for column in table.columns[:50]:
        if holds_calls(table, column):
            calls = table.text(column).str.lower()
            if calls.str.contains("down").any():
                raise InputError(
                    f"No gene of {table.name} falls by its column {effect}, yet the column {column} says that some "
                    f"are down. Give the fold changes their signs, or choose {column} as the outcome (--outcome)."
                )


def _thresholds_wording(columns: Columns, fdr: float, log_fold: float) -> str:
    parts = []
    if len(columns.fdrs) == 2:
        parts.append(
            f"an FDR below {fdr:g} (column {columns.fdrs[0]} for a fall, {columns.fdrs[1]} for a rise)"
        )
    elif columns.fdrs:
        parts.append(f"an FDR below {fdr:g} (column {columns.fdrs[0]})")
    elif columns.p_values:
        parts.append(
            f"an FDR below {fdr:g} (column {columns.p_values[0]}, adjusted by Benjamini and Hochberg)"
        )
    if columns.effect:
        parts.append(f"an absolute {effect_wording(columns)} of at least {log_fold:g}")
    return " and ".join(parts)


def _why_no_hit(
    table: Table, rows: pd.DataFrame, significant: np.ndarray, fdr: float, log_fold: float
) -> str:
    if rows.empty:
        return f"No row of {table.name} has a test result."
    start = f"No gene of {table.name} passes the thresholds, so there are no hits to learn from."
    numbers = "or take the fold change as a numeric outcome (--task numbers)"
    if not significant.any():
        return (
            f"{start} None has an FDR below {fdr:g}; the smallest is {rows['fdr'].min():.3g}. "
            f"Raise that threshold (--de-fdr), {numbers}."
        )
    among = f" among the {count(int(significant.sum()), 'row')} with an FDR below {fdr:g}"
    return (
        f"{start} The largest log2 fold change{among if rows['fdr'].notna().any() else ''} is "
        f"{rows['log2_fold'][significant].abs().max():.3g} in size, and the threshold is {log_fold:g}. "
        f"Lower it (--de-log-fold), {numbers}."
    )
