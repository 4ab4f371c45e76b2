"""How a matrix was read, in sentences for a paper."""

import numpy as np

from goforest.data.matrix.columns import TypedColumns
from goforest.data.matrix.features import MissingRule
from goforest.data.matrix.roles import Roles
from goforest.data.report import InputReport
from goforest.io.tables import Table

_MISSING = {
    "fill": "Any missing number was given its column's median (the lower of two; 0 where a column marks only "
    "1s), and any missing category counted as a category.",
    "drop-rows": "Rows with a missing cell were left out.",
    "refuse": "No feature had a missing cell.",
}
_LEFT_OUT = {
    "no outcome": "without an outcome",
    "missing cells": "with a missing cell",
    "duplicate": "repeating an earlier row or its name",
    "conflicting": "with a name that was given several classes",
    "small class": "in a class too small to learn from",
}


def matrix_methods(
    matrix: Table | TypedColumns, roles: Roles, y: np.ndarray, missing: MissingRule, report: InputReport
) -> tuple[str, ...]:
    """Every choice that turned the file into the dataset whose outcome is `y`. No list is cut short."""
    named = f", with rows named by the column {roles.names}" if roles.names else ""
    sentences = [f"The matrix was read from {matrix.name}{named}."]
    sentences += [note.text for note in matrix.notes] if isinstance(matrix, Table) else []
    sentences.append(_outcome(roles, y))
    if unused := report.terms["term"][report.terms["status"] != "kept"].tolist():
        sentences.append(f"These columns were not used as features: {', '.join(unused)}.")
    sentences += ["Categories were coded as 0/1 features.", _MISSING[missing]]
    statuses = report.genes["status"].value_counts()
    if left := [f"{statuses[status]:,} {why}" for status, why in _LEFT_OUT.items() if status in statuses]:
        sentences.append(f"Rows left out: {'; '.join(left)}.")
    return tuple(sentences)


def _outcome(roles: Roles, y: np.ndarray) -> str:
    if roles.event:
        value = roles.event_value or "1, yes, true, dead or the like"
        return (
            f"The outcome was survival, with the time in the column {roles.outcome}; an event was observed where "
            f"the column {roles.event} was {value}, and other times were censored."
        )
    kind = "numbers" if y.dtype.kind == "f" else f"classes ({', '.join(np.unique(y))})"
    return f"The outcome was the column {roles.outcome}, read as {kind}."
