"""The three kinds of outcome, and the split rules that suit each.

The engine takes classes as integers 0, 1, 2, ..., numbers as floats, and survival times as records with the
fields `time` and `event`.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from goforest.errors import InputError
from goforest.forest.criteria.impurity import impurity_rule
from goforest.forest.criteria.logrank import logrank_rule
from goforest.forest.criteria.maxstat import maxstat_rule
from goforest.forest.criteria.splitting import SplitRule
from goforest.forest.criteria.variance import variance_rule
from goforest.forest.matrix import Matrix
from goforest.forest.settings import ForestSettings

CRITERIA = {
    "classes": ("gini", "entropy", "maxstat"),
    "numbers": ("variance", "maxstat"),
    "survival": ("logrank", "maxstat"),
}


def kind_of(y: np.ndarray) -> str:
    """classes, numbers or survival."""
    if y.dtype.names:
        return "survival"
    return "numbers" if y.dtype.kind == "f" else "classes"


def survival_times(time: ArrayLike, event: ArrayLike) -> np.ndarray:
    """A survival outcome, as `SurvivalForest` and the tests take it.

    Parameters
    ----------
    time : array of shape (n_rows,)
        When the event was seen, or the row was censored.
    event : array of shape (n_rows,)
        1 or True where the event was seen at that time, and else 0 or False.

    Returns
    -------
    ndarray of shape (n_rows,)
        Records with the fields `time` and `event`.

    Examples
    --------
    >>> survival_times([5, 8], [1, 0]).tolist()
    [(5.0, True), (8.0, False)]
    """
    time, event = np.asarray(time, np.float64), np.asarray(event)
    if time.ndim != 1 or time.shape != event.shape or not np.isfinite(time).all():
        raise InputError("A survival outcome needs one finite time and one event for each row.")
    if not np.isin(event, (0, 1)).all():
        raise InputError("An event must be 1 (seen) or 0 (censored).")
    y = np.empty(len(time), [("time", np.float64), ("event", np.bool_)])
    y["time"], y["event"] = time, event
    return y


def as_survival(y: Any) -> np.ndarray:
    """A survival outcome from records or a DataFrame with `time` and `event`."""
    try:
        time, event = y["time"], y["event"]
    except (IndexError, KeyError, TypeError, ValueError):
        raise InputError("y needs the fields time and event. survival_times(time, event) makes it.") from None
    return survival_times(time, event)


def split_rule_for(matrix: Matrix, y: np.ndarray, settings: ForestSettings, **options: Any) -> SplitRule:
    """The split rule that the settings name. `options` go to that rule."""
    kind = kind_of(y)
    settings.require_criterion(kind, *CRITERIA[kind])
    if kind == "classes" and settings.criterion == "maxstat" and y.max() > 1:
        raise InputError("The maxstat criterion needs an ordered outcome, so at most two classes. Use gini.")
    makers: dict[str, Any] = {"variance": variance_rule, "logrank": logrank_rule, "maxstat": maxstat_rule}
    return makers.get(settings.criterion, impurity_rule)(matrix, y, settings, **options)
