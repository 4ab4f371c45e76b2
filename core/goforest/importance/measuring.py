"""Each measure of `measures.MEASURES`, computed and laid out as a Result."""

from typing import Any

import numpy as np
import pandas as pd

from goforest.enrichment.fisher import fisher_columns
from goforest.explain.fitted import Fitted
from goforest.forest.settings import ForestSettings
from goforest.importance.compact_fv import ranks
from goforest.importance.conditional import THRESHOLD, conditional_rises
from goforest.importance.gini import gini_decrease
from goforest.importance.minimal_depth import minimal_depths
from goforest.importance.permutation import class_rises
from goforest.importance.varselrf import select_features
from goforest.result import Reporter, Result, counting, silent


def gini(fitted: Fitted, settings: ForestSettings, report: Reporter = silent) -> Result:
    value = gini_decrease(
        fitted.trees, fitted.matrix.n_features, **_running(fitted, report, "Adding up splits")
    )
    return _result(fitted, {"value": value, "rank": _ranks_of_used(fitted, value)})


def permutation(fitted: Fitted, settings: ForestSettings, report: Reporter = silent) -> Result:
    running = _running(fitted, report, "Shuffling each tree's features")
    return _rises(
        fitted, class_rises(fitted.trees, fitted.matrix, fitted.codes, seed=settings.seed, **running)
    )


def conditional(
    fitted: Fitted, settings: ForestSettings, report: Reporter = silent, threshold: float = THRESHOLD
) -> Result:
    running = _running(fitted, report, "Shuffling each tree's features among similar genes")
    rises = conditional_rises(
        fitted.trees, fitted.matrix, fitted.codes, threshold=threshold, seed=settings.seed, **running
    )
    return _rises(fitted, rises)


def depth(fitted: Fitted, settings: ForestSettings, report: Reporter = silent) -> Result:
    running = _running(fitted, report, "Finding each feature's first split")
    value, threshold = minimal_depths(fitted.trees, fitted.matrix.n_features, **running)
    rank = _ranks_of_used(fitted, -value)
    columns = {"value": value, "rank": rank, "selected": (value <= threshold) & ~np.isnan(rank)}
    return _result(fitted, columns, threshold=None if np.isnan(threshold) else threshold)


def varselrf(fitted: Fitted, settings: ForestSettings, report: Reporter = silent, **options: Any) -> Result:
    found = select_features(
        fitted.matrix, fitted.codes, settings, n_jobs=fitted.n_jobs, report=report, **options
    )
    columns = {
        "value": found.rounds,
        "rank": ranks(found.importance),
        "selected": found.selected,
        "importance": found.importance,
    }
    result = _result(fitted, columns)
    return result._replace(tables=result.tables | {"path": found.path})


def fisher(fitted: Fitted, settings: ForestSettings, report: Reporter = silent) -> Result:
    report("Testing each term", 0, 0)
    columns = fisher_columns(fitted.matrix, fitted.codes)
    value = columns.pop("log_p")
    return _result(fitted, {"value": value, "rank": ranks(value, columns["fold"])} | columns)


def _running(fitted: Fitted, report: Reporter, stage: str) -> dict[str, Any]:
    return {"n_jobs": fitted.n_jobs, "progress": counting(report, stage, fitted.trees.n_trees)}


def _ranks_of_used(fitted: Fitted, value: np.ndarray) -> np.ndarray:
    used = np.bincount(fitted.trees.feature, minlength=fitted.matrix.n_features) > 0
    return ranks(np.where(used, value, np.nan))


def _rises(fitted: Fitted, rises: np.ndarray) -> Result:
    by_class = rises[:, :-1].T
    overall = {"balanced": by_class.mean(axis=0), "overall": rises[:, -1]}
    columns = {name: np.broadcast_to(values, by_class.shape) for name, values in overall.items()}
    return _result(fitted, {"value": by_class, "rank": _ranks_of_used(fitted, by_class)} | columns)


def _result(fitted: Fitted, columns: dict[str, np.ndarray], **meta: Any) -> Result:
    """The columns have the shape (classes, features), or (features,) for a measure that is not per class."""
    classes = fitted.classes if columns["value"].ndim == 2 else np.array([""])
    table = fitted._replace(classes=classes, features=pd.RangeIndex(fitted.matrix.n_features)).table(columns)
    whole = dict.fromkeys({"rank", "in_class", "annotated"} & set(columns), "Int64")
    return Result(meta, {"values": table[["class", "feature", *columns]].astype(whole)})
