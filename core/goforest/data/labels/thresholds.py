"""From the effects and p-values of a result to up, down and unchanged."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from goforest.data.classes import UNCHANGED
from goforest.data.labels.differential import MAGECK, Columns, holds_calls, only_significant, p_values_in
from goforest.data.labels.label_table import LabelTable
from goforest.data.labels.records import Labels
from goforest.errors import InputError
from goforest.io import headers
from goforest.io.notes import Note
from goforest.io.tables import LEADING_COLUMNS, Table
from goforest.phrases import count

FDR, LOG_FOLD = 0.05, 1.0  # the customary thresholds: 5%, and a doubling
_TO_LOG2 = {"log2": 1.0, "ln": np.log2(np.exp(1)), "log10": np.log2(10)}
_SCALE_WORDS = {"ln": "natural logarithms", "log10": "base-10 logarithms", "linear": "linear fold changes"}
_NOT_TESTED = ("NOTEST", "LOWDATA", "HIDATA", "FAIL")  # Cuffdiff gives these rows a p-value of 1
# In a whole result of this many rows, some gene changes less than 1.5-fold, the loosest usual filter.
_MANY_ROWS, _LOOSEST_FOLD = 100, 0.58


class NoHitError(InputError):
    """No gene of a comparison passes the thresholds."""


class Calls(NamedTuple):
    """Each row's statistics, whether it was tested, and the rows of each class of hits; whether the table was
    filtered to its hits; and the rule as a sentence."""

    rows: pd.DataFrame
    tested: np.ndarray
    hits: dict[str, np.ndarray]
    hits_only: bool
    rule: str

    def classes(self, rest: str) -> pd.Series:
        """Each row's class: that of its hits, `rest` for the other tested rows, and else none."""
        others = np.where(self.tested, rest, "")
        return pd.Series(np.select(list(self.hits.values()), list(self.hits), others), dtype="str")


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


def call_rows(given: LabelTable, columns: Columns, usual_log_fold: float = LOG_FOLD) -> Calls:
    """The hits, at the user's thresholds or the default ones."""
    table, fdr, log_fold = given.table, given.options.de_fdr, given.options.de_log_fold
    if (fdr is not None and not (columns.fdrs or columns.p_values)) or (log_fold and not columns.effect):
        raise InputError(f"A threshold was given for a column that is not being read from {table.name}.")
    fdr, log_fold = FDR if fdr is None else fdr, usual_log_fold if log_fold is None else log_fold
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
    if not any(rows.any() for rows in hits.values()):
        raise _no_hit(table, rows[tested], significant[tested], fdr, log_fold)
    rule = f"Genes were called {' or '.join(hits)} at {_thresholds_wording(columns, fdr, log_fold)}."
    return Calls(rows, tested, hits, hits_only, rule)


def call_genes(given: LabelTable, columns: Columns) -> Labels:
    """A class for each tested row."""
    rows, tested, _, hits_only, rule = calls = call_rows(given, columns)
    classes = calls.classes("" if hits_only else UNCHANGED)
    why = np.where(tested, "below the thresholds, in a table of hits", "not tested")
    rows["detail"] = np.where(classes == "", why, "")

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
    methods = [f"The table was read as a result of {columns.tool}.", rule, rest, best]
    return given.labels(
        classes, notes, methods, statistics=rows, wants_background=UNCHANGED not in set(classes)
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
    cut_at_fold = tested.sum() >= _MANY_ROWS and (np.abs(folds[tested]) >= _LOOSEST_FOLD).all()
    hits_only = bool(cut_at_fold) or only_significant((p if columns.p_values else fdr)[tested])
    if columns.p_values and not columns.fdrs:
        if hits_only:
            raise InputError(
                f"{table.name} has been filtered to its hits and has no FDR, which only the full result can give. "
                f"Give that, or choose {columns.p_values[0]} as the FDR column to take it as it is.",
                "de_fdr_column",
            )
        from scipy.stats import false_discovery_control

        fdr[tested] = false_discovery_control(p[tested])
    return pd.DataFrame({"log2_fold": folds, "fdr": fdr, "p": p}), tested, hits_only


def _marked_untested(table: Table) -> np.ndarray:
    status = next((column for column in table.columns if headers.key(column) == "status"), None)
    return table.text(status).isin(_NOT_TESTED).to_numpy() if status else np.zeros(len(table), bool)


def _require_signs(table: Table, effect: str, folds: np.ndarray) -> None:
    """Some tools give a fold change's size in one column and its direction in another."""
    for column in () if (folds < 0).any() else table.columns[:LEADING_COLUMNS]:
        if holds_calls(table, column) and table.text(column).str.contains("down", case=False).any():
            raise InputError(
                f"No gene of {table.name} falls by its column {effect}, yet the column {column} says that some "
                f"are down. Give the fold changes their signs, or choose {column} as the outcome.",
                "outcome",
            )


def _thresholds_wording(columns: Columns, fdr: float, log_fold: float) -> str:
    parts = []
    if tests := columns.fdrs or columns.p_values:
        source = f"{tests[0]} for a fall, {tests[1]} for a rise" if len(tests) == 2 else tests[0]
        adjusted = "" if columns.fdrs else ", adjusted by Benjamini and Hochberg"
        parts.append(f"an FDR below {fdr:g} (column {source}{adjusted})")
    if columns.effect:
        parts.append(f"an absolute {effect_wording(columns)} of at least {log_fold:g}")
    return " and ".join(parts)


def _no_hit(table: Table, rows: pd.DataFrame, passing: np.ndarray, fdr: float, log_fold: float) -> InputError:
    """Why these tested rows have no hit. `passing` are those under the FDR."""
    if rows.empty:
        return NoHitError(f"No row of {table.name} has a test result.")
    option = "de_fdr"
    why = f"None has an FDR below {fdr:g}; the smallest is {rows['fdr'].min():.3g}. Raise that threshold"
    if passing.any():
        among = f" among the {count(int(passing.sum()), 'row')} with an FDR below {fdr:g}"
        option = "de_log_fold"
        why = (
            f"The largest log2 fold change{among if rows['fdr'].notna().any() else ''} is "
            f"{rows['log2_fold'][passing].abs().max():.3g} in size, and the threshold is {log_fold:g}. Lower it"
        )
    start = f"No gene of {table.name} passes the thresholds, so there are no hits to learn from."
    return NoHitError(f"{start} {why}, or take the fold change as a numeric outcome.", option, "task")
