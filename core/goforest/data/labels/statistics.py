"""What the columns of a test's result mean, judged by their names and their values."""

import re
from typing import Literal, NamedTuple

from goforest.io import headers
from goforest.io.tables import Table

Role = Literal["log fold", "fold", "effect", "fdr", "p", "other"]
EFFECTS: tuple[Role, ...] = ("log fold", "fold", "effect")  # the most telling name first

_MAX_COLUMNS = 500  # a result has its statistics first, and any further columns are samples
_NUMBER = r"(?i)[<>]? ?[-+]?(?:[.,]?\d[\d.,]*(?:e[-+]?\d+)?|inf(?:inity)?)%?"
_TINY, _TINY_SHARE = 0.001, 0.02  # twenty times as many tiny values as evenly spread fractions have
_P = r"(?:p ?val(?:ue)?s?|p)"
_LOG = r"(?:(?:neg|minus) ?)?log ?(?:10)? ?"
_ADJUSTED = r"(?:adj(?:ust(?:ed)?)?|corr(?:ected)?|fdr|bh|bonferroni)"
_FOLD = r"(?:fold ?changes?|fold|fc|ratio)"
_BASE = r"(?:log ?(?:2|10|e)?|\bln)"
# The first pattern that occurs among a name's words gives its role.
_ROLES: dict[Role, str] = {
    "other": r"lfc ?se|se|sd|stderr|std error|ci|variability|count|abs(?:olute)?|(?:gene|bg) ratio",
    "fdr": rf"(?:{_LOG})?(?:(?:{_ADJUSTED} ?)+{_P}|{_P} ?{_ADJUSTED}|fdr(?: q ?val(?:ue)?)?|q ?val(?:ue)?s?"
    r"|false discovery rate|benjamini(?: hochberg)?|bonferroni|fwer|^q$|^bh$)",
    "p": rf"(?:{_LOG})?(?:p ?val(?:ue)?s?|p$|^p)",
    "log fold": rf"(?:avg ?|mean|median)?{_BASE} ?{_FOLD}|{_FOLD} {_BASE}|l2?fc",
    "fold": _FOLD,
    "effect": r"difference|effect(?: size)?|beta|estimate|coef(?:ficient)?",
}
_TEST_STATISTIC = re.compile(r"(test|wald|t|z)?stat(istic)?s?|[tz](score|value)|normz|ppde|ppee")


class Statistic(NamedTuple):
    """A column of a result. `contrast` is the rest of its name: "a vs b" of "A_vs_B.logFC"."""

    column: str
    role: Role
    contrast: str


def words(name: str) -> str:
    """A name as lower-case words: "adj p val" of "adj.P.Val"."""
    apart = re.sub(r"(?<=[a-z])(?=[A-Z])|(?=log2?FC)", " ", name)
    return " ".join(re.findall(r"[^\W_]+", apart.casefold()))


def named_statistics(table: Table) -> list[Statistic]:
    """The columns of numbers that are called an effect, an FDR or a p-value."""
    found = []
    for column in table.columns[:_MAX_COLUMNS]:
        name = words(re.sub(r" \(\d+\)$", "", column))  # the table numbers repeated names
        for role, pattern in _ROLES.items():
            if match := re.search(rf"\b(?:{pattern})\b", name):
                if role != "other" and holds_numbers(table, column):
                    rest = words(f"{name[: match.start()]} {name[match.end() :]}")
                    found.append(Statistic(column, role, rest))
                break
    # MaxQuant's Q-value is of the identification, not of a change.
    if "Majority protein IDs" in table.columns:
        return [statistic for statistic in found if statistic.column != "Q-value"]
    return found


def holds_numbers(table: Table, column: str) -> bool:
    """Whether most cells are numbers, or bounds such as <0.001."""
    return bool(table.text(column)[~table.missing(column)].str.fullmatch(_NUMBER).mean() > 0.5)


def number_columns(table: Table) -> list[str]:
    return [column for column in table.columns[:_MAX_COLUMNS] if holds_numbers(table, column)]


def signed_columns(table: Table) -> list[str]:
    """The columns with negative numbers, any of which may be an effect under a name of the user's own."""
    return [column for column in number_columns(table) if table.text(column).str.match(r"-[\d.,]").any()]


def p_like_columns(table: Table) -> list[str]:
    """The columns that lie between 0 and 1 and crowd towards 0 over orders of magnitude, as p-values do."""
    found = []
    for column in number_columns(table):
        if table.text(column).str.contains(r"^0[.,]000|\d[eE]-\d").any():
            values = table.loose_numbers(column)
            tiny = (values > 0) & (values < _TINY)
            if not ((values < 0) | (values > 1)).any() and tiny.mean() > _TINY_SHARE:
                found.append(column)
    return found


def has_test_statistics(table: Table) -> bool:
    """Whether a table holds effects or p-values, so that its rows are the genes tested and not the hits."""
    has_score = any(holds_numbers(table, column) for column in headers.named(table.columns, _TEST_STATISTIC))
    return bool(has_score or named_statistics(table) or p_like_columns(table))
