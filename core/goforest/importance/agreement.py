"""How far the importance measures agree with each other."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from goforest.importance.registry import MEASURES
from goforest.result import Result

TOP = 20  # the features that make the top of a ranking, wherever one is shown or compared


class Agreement(NamedTuple):
    """Both tables have a row and a column for each measure, by its label."""

    shared: pd.DataFrame  # how many of their `top` best features two measures have in common
    correlation: pd.DataFrame  # Spearman's, over the features that both rank
    top: int


def top_of(n_ranked: int, top: int = TOP) -> int:
    """How many to compare between rankings: at most the better half, or all would be shared."""
    return max(1, min(top, n_ranked // 2))


def agreement(
    rankings: pd.DataFrame, measures: Mapping[str, Result], label: str, top: int = TOP
) -> Agreement:
    """Compare COMPACT+FV, IPM and an analysis's other `measures`, for the class `label`."""
    own = rankings[rankings["class"] == label].set_index("feature")
    ranks = {"COMPACT+FV": own["rank"], "IPM": own["ipm_rank"]}
    values = {"COMPACT+FV": own["score"], "IPM": own["ipm"]}
    for key, measure in MEASURES.items():
        if key in measures:
            table = measures[key].tables["values"]
            table = (table[table["class"] == label] if measure.per_class else table).set_index("feature")
            ranks[measure.label] = table["rank"]
            values[measure.label] = -table["value"] if measure.smaller_is_better else table["value"]
    ranked = pd.DataFrame(ranks).astype(np.float64)
    top = top_of(len(ranked), top)
    best = (ranked <= top).astype(np.int64)
    return Agreement(best.T @ best, pd.DataFrame(values).where(ranked.notna()).corr("spearman"), top)
