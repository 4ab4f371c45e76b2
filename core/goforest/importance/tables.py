"""How the measures rank features and lay out their values."""

import numpy as np
import pandas as pd

from goforest.explain.fitted import Fitted
from goforest.result import Result

COUNTS = {"hits", "coverage", "genes", "annotated", "in_class", "annotated_in_class"}


def ranks(values: np.ndarray, ties: np.ndarray | None = None) -> np.ndarray:
    """Ranks along the last axis: 1 for the largest value, then by the larger `ties`, then by position. NaN stays."""
    keys = (-values,) if ties is None else (-ties, -values)
    return np.where(np.isnan(values), np.nan, np.lexsort(keys).argsort() + 1)


def ranks_of_used(fitted: Fitted, values: np.ndarray) -> np.ndarray:
    """`ranks`, and NaN for a feature that no tree splits on."""
    used = np.bincount(fitted.trees.feature, minlength=fitted.matrix.n_features) > 0
    return ranks(np.where(used, values, np.nan))


def class_table(fitted: Fitted, columns: dict[str, np.ndarray]) -> pd.DataFrame:
    """`Fitted.table`, with counts and ranks as whole numbers."""
    whole = {name: "Int64" for name in columns if name in COUNTS or name.endswith("rank")}
    return fitted.table(columns).astype(whole)


def measured(fitted: Fitted, columns: dict[str, np.ndarray], **meta: object) -> Result:
    """A Result whose table "values" has the class, the feature's index, and `columns`, of which value and rank lead.

    The columns have the shape (classes, features), or (features,) for a measure that is not per class, whose class
    is then empty. rank is 1 for the most important feature, and missing for one that the measure says nothing of.
    """
    classes = fitted.classes if columns["value"].ndim == 2 else np.array([""])
    numbered = fitted._replace(classes=classes, features=pd.RangeIndex(fitted.matrix.n_features))
    return Result(meta, {"values": class_table(numbered, columns)[["class", "feature", *columns]]})


def named(fitted: Fitted, result: Result, *, per_class: bool = False) -> pd.DataFrame:
    """A `measured` result as the library returns it: features by name, and `meta` in `.attrs`."""
    table = result.tables["values"].copy()
    table.insert(0, "feature", fitted.features[table.pop("feature")])
    table = table if per_class else table.drop(columns="class")
    table.attrs = result.meta
    return table
