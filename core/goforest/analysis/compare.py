"""Two analyses side by side."""

from dataclasses import asdict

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
    first: Analysis,
    first_class: str,
    second: Analysis,
    second_class: str,
    value: str = "score",
    rank: str = "rank",
) -> pd.DataFrame:
    """A row for each term that either analysis ranks, the best first. `value` and `rank` are columns of the rankings.

    The result has term, name, aspect and annotated, and rank and value with the suffixes _a and _b.
    """
    a, b = (
        analysis.rankings[analysis.rankings["class"] == label].dropna(subset=rank).set_index("term")
        for analysis, label in ((first, first_class), (second, second_class))
    )
    about = pd.concat([a, b[~b.index.isin(a.index)]])[["name", "aspect", "annotated"]]
    both = about.assign(rank_a=a[rank], rank_b=b[rank], value_a=a[value], value_b=b[value]).reset_index()
    return both.loc[both[["rank_a", "rank_b"]].min(axis=1).sort_values(kind="stable").index]


def describe_differences(first: Analysis, second: Analysis) -> str:
    """In what two analyses differ."""
    a, b = (asdict(one.settings) | {"trees": one.n_trees} for one in (first, second))
    a["max_depth"], b["max_depth"] = (one["max_depth"] or "no limit" for one in (a, b))
    changes = [f"{name.replace('_', ' ')} ({a[name]} and {b[name]})" for name in a if a[name] != b[name]]
    data = "The data are the same" if same_data(first.dataset, second.dataset) else "The data differ"
    return f"{data}. The settings {'differ in ' + ', '.join(changes) if changes else 'are the same'}."
