"""Two analyses side by side."""

import dataclasses

import numpy as np
import pandas as pd

from goforest.analysis.state import Analysis
from goforest.data import Dataset


def same_data(first: Dataset, second: Dataset) -> bool:
    """Whether two datasets have the same genes, features, values and outcome, in the same order."""
    return (
        first.X.shape == second.X.shape
        and first.task == second.task
        and np.array_equal(first.y, second.y)
        and first.genes["gene"].tolist() == second.genes["gene"].tolist()
        and first.features["term"].tolist() == second.features["term"].tolist()
        and (first.X != second.X).nnz == 0
    )


def compare_rankings(
    first: Analysis, first_class: str, second: Analysis, second_class: str, measure: str
) -> pd.DataFrame:
    """A row for each term that either analysis ranks by `measure` (score, precision or ipm), the best first.

    Columns: term, name, and rank and value with the suffixes _a and _b.
    """
    rank = "rank" if measure == "score" else f"{measure}_rank"
    sides = []
    for analysis, label in ((first, first_class), (second, second_class)):
        rows = analysis.rankings[analysis.rankings["class"] == label].dropna(subset=rank)
        sides.append(
            rows[["term", "name", rank, measure]].set_axis(["term", "name", "rank", "value"], axis=1)
        )
    both = sides[0].merge(sides[1], on="term", how="outer", suffixes=("_a", "_b"))
    both = both.assign(
        name=both["name_a"].fillna(both["name_b"]), best=both[["rank_a", "rank_b"]].min(axis=1)
    )
    return both.sort_values(["best", "rank_a"], ignore_index=True)[
        ["term", "name", "rank_a", "rank_b", "value_a", "value_b"]
    ]


def differing_settings(first: Analysis, second: Analysis) -> dict[str, tuple[object, object]]:
    """The settings in which two analyses differ, with both values."""
    a, b = (dataclasses.asdict(one.settings) | {"trees": one.n_trees} for one in (first, second))
    return {name: (a[name], b[name]) for name in a if a[name] != b[name]}
