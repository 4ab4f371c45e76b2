"""An analysis's other importance measures, as the tables that are written and downloaded."""

from itertools import combinations

import pandas as pd

from goforest.analysis.state import Analysis
from goforest.importance.agreement import agreement
from goforest.importance.registry import MEASURES

FIRST_COLUMNS = ["measure", "class", "term", "name", "rank", "value"]


def importance_table(analysis: Analysis) -> pd.DataFrame:
    """A row for each computed measure, class and feature, the most important first."""
    features = analysis.dataset.features[["term", "name"]].reset_index(drop=True)
    table = pd.concat(
        analysis.measures[key].tables["values"].sort_values(["class", "rank"]).assign(measure=key)
        for key in MEASURES
        if key in analysis.measures
    ).join(features, on="feature")
    others = [name for name in table if name not in {*FIRST_COLUMNS, "feature"}]
    return table[FIRST_COLUMNS + others].reset_index(drop=True)


def agreement_table(analysis: Analysis) -> pd.DataFrame:
    """A row for each class and pair of measures: how many of their `top` features they share, and Spearman's rho."""
    rows = []
    for label in analysis.classes:
        found = agreement(analysis.rankings, analysis.measures, label)
        rows += [
            (label, a, b, found.top, found.shared.loc[a, b], found.correlation.loc[a, b])
            for a, b in combinations(found.shared, 2)
        ]
    return pd.DataFrame(rows, columns=["class", "first", "second", "top", "shared", "correlation"])
