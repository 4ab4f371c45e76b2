"""Recognising the result of a test on each gene: its tool, its comparisons, and the columns to read."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple, get_args

import numpy as np
import pandas as pd

from goforest.data.labels.statistics import (
    EFFECTS,
    Statistic,
    holds_numbers,
    named_statistics,
    number_columns,
    p_like_columns,
    signed_columns,
    words,
)
from goforest.errors import InputError, Question
from goforest.io import headers
from goforest.io.tables import LEADING_COLUMNS, Table
from goforest.phrases import some

Scale = Literal["log2", "ln", "log10", "linear"]
SCALES: tuple[Scale, ...] = get_args(Scale)
NONE = "none"  # in place of a column that the result lacks
MAGECK = "MAGeCK"
SINGLE_CELL_TOOLS = ("Seurat", "scanpy")

UNKNOWN_TOOL = "a differential test"
# Each tool by the key of a column that gives it away.
_TOOLS = {
    "basemean": "DESeq2",
    "lfcse": "DESeq2",
    "logcpm": "edgeR",
    "aveexpr": "limma",
    "adjpval": "limma",
    "pvalsadj": "scanpy",
    "pct1": "Seurat",
    "avglog2fc": "Seurat",
    "value1": "Cuffdiff",
    "seb": "sleuth",
    "neglfc": MAGECK,
    "sgrna": MAGECK,
}
# The first pattern that occurs in an effect's words gives its scale.
_SCALE_NAMES: dict[str, Scale] = {
    r"log ?10": "log10",
    r"\b(ln|log ?e|natural log)\b|^avg log fc$": "ln",  # avg_logFC is Seurat's, before version 4
    r"log ?2|\bl2?fc\b|log ?(fc|fold)|t test difference": "log2",  # the last is Perseus's
}
GROUP = re.compile(
    r"(seurat)?(cluster|group|contrast|comparison|condition|celltype|tissue|timepoint|treatment|coef)s?(id|name)?"
    r"|sample[12]|leiden|louvain"
)
_CALLS = (
    r"(?i)(sig(nificant(ly)?)?)?((up|down)(regulated)?)?|(not?|non|un|in)(sig\w*|changed?|de|diff\w*)?"
    r"|ns|na|none|stable|yes|true|false"
)
_MAX_GROUPS, _FEWEST_IN_GROUP = 500, 5  # beyond these, a column describes genes and not comparisons
_STRAY_REPEATS = 0.02  # of the rows; so many genes repeat even in one comparison, as probes and isoforms
_MAX_CALLS = 5  # up, down, not significant, and a blank or two
_LOOSEST_CUT = 0.1  # the highest p-value that people filter at
_PASSING = 0.95  # of the rows must pass it
_NO_CHANGE = 1.3  # the linear fold that genes with p over 0.5 stay under


class Contrast(NamedTuple):
    """The candidate columns of one comparison."""

    name: str
    effects: list[str]
    fdrs: list[str]
    p_values: list[str]


class Differential(NamedTuple):
    """A result. It has several contrasts if they stand side by side; `group_column` finds stacked ones."""

    tool: str
    contrasts: list[Contrast]


class Columns(NamedTuple):
    """The columns to read. `fdrs` and `p_values` have one each, or none, or for a pair of one-sided
    tests two: that of a fall and that of a rise."""

    tool: str
    effect: str | None
    scale: Scale
    fdrs: Sequence[str] = ()
    p_values: Sequence[str] = ()


def survey(table: Table) -> Differential:
    """Whatever a table has of a result, which may be nothing."""
    keys = [headers.key(column) for column in table.columns]
    tool = next((tool for key, tool in _TOOLS.items() if key in keys), UNKNOWN_TOOL)
    found = named_statistics(table)
    if tool == "sleuth" and "b" in table.columns:
        found.append(Statistic("b", "effect", ""))
    if "neglfc" in keys:  # neg|lfc and pos|lfc are the same fold change
        found = [statistic for statistic in found if headers.key(statistic.column) != "poslfc"]
    best = next((role for role in EFFECTS if any(statistic.role == role for statistic in found)), None)

    def contrast(name: str | None) -> Contrast:
        own = [statistic for statistic in found if name in (None, statistic.contrast)]
        effects, fdrs, p_values = ([s.column for s in own if s.role == role] for role in (best, "fdr", "p"))
        return Contrast(name or "", effects, fdrs, p_values)

    contrasts = [contrast(name) for name in dict.fromkeys(s.contrast for s in found if s.role == best)]
    side_by_side = len(contrasts) > 1 and all(one.fdrs or one.p_values for one in contrasts)
    return Differential(tool, contrasts if side_by_side else [contrast(None)])


def stray_repeats(rows: int) -> float:
    """How many rows may repeat a gene in a table of one comparison."""
    return max(_FEWEST_IN_GROUP, _STRAY_REPEATS * rows)


def group_column(table: Table, genes: pd.Series) -> str | None:
    """The column that tells stacked comparisons apart: by its name, or because it explains the repeated genes."""
    named = (genes != "").to_numpy()
    repeats = genes[named].duplicated().sum()
    called = headers.named(table.columns, GROUP)
    is_stacked = repeats >= stray_repeats(len(genes))
    for column in [*called, *(table.columns[:LEADING_COLUMNS] if is_stacked else [])]:
        cells = table.text(column)
        # A table of top markers may have only two or three for each cluster.
        is_cluster = column in called and survey(table).tool in SINGLE_CELL_TOOLS
        most = len(cells) if is_cluster else min(_MAX_GROUPS, len(cells) / _FEWEST_IN_GROUP)
        if not 1 < cells.nunique() <= most or holds_calls(table, column):
            continue
        if column in called:
            return column
        if holds_numbers(table, column) and not cells.str.fullmatch(r"\d*(\.0)?").all():
            continue
        left = pd.DataFrame({"gene": genes, "group": cells})[named].duplicated().sum()
        if left <= repeats / 100:  # it explains 99% of the repeats
            return column
    return None


def require_one_comparison(table: Table, genes: pd.Series, effect: str | None) -> None:
    """Refuse to pool stacked comparisons. Where no gene repeats, naming the effect says that there is one."""
    column = group_column(table, genes)
    if column and not (effect and genes[genes != ""].is_unique):
        groups = [name for name in table.text(column).unique() if name]
        raise Question(
            f"Which group of {table.name} do you want? Its column {column} has {len(groups):,}: {some(groups, 8)}. "
            "Keep one with a row filter.",
            "where",
            example=f"{column}={groups[0]}",
        )


def holds_calls(table: Table, column: str) -> bool:
    """Whether a column merely repeats the verdict, as up, down and not significant."""
    values = pd.Series(table.text(column).unique()).str.replace(r"[\W_]+", "", regex=True)
    return len(values) <= _MAX_CALLS and bool(values.str.fullmatch(_CALLS).all())


def choose_columns(
    table: Table,
    effect: str | None = None,
    fdr: str | None = None,
    scale: Scale | None = None,
    *,
    effect_only: bool = False,
) -> Columns:
    """The columns that the user named, and the others where only one reading is possible. Anything else is asked."""
    if scale not in (None, *SCALES):
        raise InputError(f"Unknown scale {scale}. Choose one of {some(SCALES)}.")
    effect, fdr = (name if name in (None, NONE) else table.find(str(name)) for name in (effect, fdr))
    if effect == NONE and (fdr == NONE or effect_only):
        raise InputError(f"Without an effect, {table.name} has nothing to read here. Name its column.")
    result = survey(table)
    contrast = _one_contrast(table, result.contrasts, effect, fdr)
    if effect_only:
        fdr = NONE
    fdrs, p_values = _significance(table, contrast, fdr)
    effect = effect or _only_effect(table, contrast, [*p_values, *fdrs])
    if effect == NONE:
        return Columns(result.tool, None, "log2", fdrs, p_values)
    scale = scale or _scale(table, effect, result.tool, [*contrast.p_values, *contrast.fdrs])
    return Columns(result.tool, effect, scale, fdrs, p_values)


def p_values_in(table: Table, column: str) -> np.ndarray:
    """A column of p-values, which may be written as their log10 or its negative."""
    values = table.numbers(column)
    outside = (values < 0) | (values > 1)
    if outside.any() and re.search(r"\b(neg|minus)?log(10|p|\b)", words(column)):
        return 10.0 ** -np.abs(values)
    if outside.any():
        raise table.fault(column, outside, "a p-value lies between 0 and 1")
    return values


def only_significant(p: np.ndarray) -> bool:
    """Whether a table was cut at a p-value. In a whole result, those of unchanged genes spread up to 1."""
    return bool((p <= _LOOSEST_CUT).sum() > _PASSING * (~np.isnan(p)).sum())


def _one_contrast(table: Table, contrasts: list[Contrast], effect: str | None, fdr: str | None) -> Contrast:
    if len(contrasts) == 1:
        return contrasts[0]
    chosen = [one for one in contrasts if effect in one.effects or fdr in (*one.fdrs, *one.p_values)]
    if len(chosen) == 1:
        return chosen[0]
    if len(chosen) > 1:
        raise InputError(f"The columns {effect} and {fdr} of {table.name} belong to different comparisons.")
    if effect:
        return Contrast("", [], [column for one in contrasts for column in one.fdrs], [])
    raise Question(
        f"Which comparison of {table.name} do you want? It has {len(contrasts)} side by side. Choose the effect "
        f"column of one: {some((one.effects[0] for one in contrasts), 10)}.",
        "de_effect_column",
    )


def _significance(table: Table, contrast: Contrast, fdr: str | None) -> tuple[list[str], list[str]]:
    """The FDR's columns and the p-value's."""
    fdrs, p_values = contrast.fdrs, contrast.p_values
    if fdr == NONE:
        return [], []
    if fdr:
        return [fdr], p_values if len(p_values) == 1 and p_values != [fdr] else []
    if sorted(map(headers.key, fdrs)) == ["negfdr", "posfdr"]:
        return sorted(fdrs, key=headers.key), sorted(p_values, key=headers.key) if len(p_values) == 2 else []
    if len(fdrs or p_values) == 1:
        return fdrs, p_values if len(p_values) == 1 else []
    if candidates := fdrs or p_values or p_like_columns(table):
        raise Question(
            f"Which column of {table.name} holds the FDR, or adjusted p-value? Choose one "
            f"from: {some(candidates, 10)}.",
            "de_fdr_column",
        )
    raise Question(
        f"Which column of {table.name} holds the FDR? No name says so. Choose it, or {NONE} to go by the effect "
        f"alone, or choose an outcome. Its numbers are in: {some(number_columns(table), 10)}.",
        "de_fdr_column",
        "outcome",
    )


def _only_effect(table: Table, contrast: Contrast, significance: list[str]) -> str:
    if len(contrast.effects) == 1:
        return contrast.effects[0]
    candidates = contrast.effects or [
        column for column in signed_columns(table) if column not in significance
    ]
    if not candidates and significance and only_significant(p_values_in(table, significance[0])):
        return NONE
    candidates = candidates or [column for column in number_columns(table) if column not in significance]
    raise Question(
        f"Which column of {table.name} holds the effect, such as a log fold change? Choose one "
        f"from: {some([*candidates[:10], NONE], 11)}. With {NONE}, the FDR alone decides.",
        "de_effect_column",
    )


def _scale(table: Table, effect: str, tool: str, significance: list[str]) -> Scale:
    name = words(effect)
    for pattern, scale in _SCALE_NAMES.items():
        if re.search(pattern, name):
            return scale
    if (tool, name.rpartition(" ")[2]) in (("sleuth", "b"), (MAGECK, "beta")):
        return "ln"
    if (effect, "fold") in ((one.column, one.role) for one in named_statistics(table)):
        values = table.numbers(effect)
        if not (values < 0).any():
            return "linear"
        # Some tools write a halving as -2. A log fold change has the same gap only in a table of hits.
        if significance and not (np.abs(values) < 1).any():
            unchanged = np.abs(values[p_values_in(table, significance[0]) > 0.5])
            if len(unchanged) and np.median(unchanged) < _NO_CHANGE:
                return "linear"
    raise Question(
        f"Which scale is the column {effect} of {table.name} on? Neither its name nor its values say. "
        f"Choose one from: {some(SCALES)}.",
        "de_scale",
    )
