"""What the columns of a test's result mean, judged by their names and their values."""

import re
from typing import Literal, NamedTuple

import numpy as np

from goforest.data import headers
from goforest.data.tables import Table

Role = Literal["effect", "fdr", "p", "other"]

_MAX_COLUMNS = 500
_P = r"(?:p ?val(?:ue)?s?|p)"
_LOG = r"(?:(?:neg|minus) ?)?log ?(?:10)? ?"
_ADJUSTED = r"(?:adj(?:ust(?:ed)?)?|corr(?:ected)?|fdr|bh|bonferroni)"
_FOLD = r"(?:fold ?changes?|fold|fc|ratio)"
_BASE = r"(?:log ?(?:2|10|e)?|ln|natural log)"
# The first pattern that occurs among a name's words gives its role.
_ROLES: dict[Role, str] = {
    "other": r"lfc ?se|se|sd|stderr|std error|ci|variability|count|pct|(?:gene|bg) ratio",
    "fdr": rf"(?:{_LOG})?(?:(?:{_ADJUSTED} ?)+{_P}|{_P} ?{_ADJUSTED}|fdr(?: q ?val(?:ue)?)?|q ?val(?:ue)?s?"
    r"|false discovery rate|benjamini(?: hochberg)?|^q$|^bh$)",
    "p": rf"(?:{_LOG})?(?:p ?val(?:ue)?s?|p$|^p)",
    "effect": rf"(?:avg )?(?:\w*?{_BASE} ?{_FOLD}|{_FOLD} {_BASE}|l2?fc|{_FOLD})"
    r"|difference|effect(?: size)?|beta|estimate|coef(?:ficient)?",
}
_TEST_STATISTIC = re.compile(r"(test|wald|t|z)?stat(istic)?s?|[tz](score|value)|normz|ppde|ppee")


class Statistic(NamedTuple):
    """A column of a result. `comparison` is the rest of its name: "a vs b" of "A_vs_B.logFC"."""

    column: str
    role: Role
    comparison: str


def words(name: str) -> str:
    """A name as lower-case words: "adj p val" of "adj.P.Val"."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()))


def named_statistics(table: Table) -> list[Statistic]:
    """The columns of numbers that are called an effect, an FDR or a p-value."""
    found = []
    for column in table.columns[:_MAX_COLUMNS]:
        name = words(re.sub(r" \(\d+\)$", "", column))  # the table numbers repeated names
        for role, pattern in _ROLES.items():
            if match := re.search(rf"\b(?:{pattern})\b", name):
                if role != "other" and holds_numbers(table, column):
                    found.append(Statistic(column, role, words(name.replace(match[0], " ", 1))))
                break
    return found


def holds_numbers(table: Table, column: str) -> bool:
    cells = table.text(column)[~table.missing(column)]
    return bool(cells.str.fullmatch(r"(?i)[<>]? ?[-+]?(?:[\d.,]+(?:e[-+]?\d+)?|inf\w*)").mean() > 0.5)


def looks_like_p_values(table: Table, column: str) -> bool:
    """Whether a column lies between 0 and 1 and crowds towards 0 over orders of magnitude, as no score does."""
    if not holds_numbers(table, column):
        return False
    values = table.loose_numbers(column)
    values = values[~np.isnan(values)]
    return bool(((values >= 0) & (values <= 1)).all() and ((values > 0) & (values < 1e-3)).mean() > 0.02)


def statistic_columns(table: Table) -> list[str]:
    """Every column that shows the table to be the result of a test."""
    named = [statistic.column for statistic in named_statistics(table)]
    columns = table.columns[:_MAX_COLUMNS]
    scores = [column for column in headers.named(columns, _TEST_STATISTIC) if holds_numbers(table, column)]
    return [*named, *scores] or [column for column in columns if looks_like_p_values(table, column)]
