"""Two analyses side by side."""

from dataclasses import replace

import numpy as np
import pandas as pd

from goforest.analysis.reuse import differing_settings
from goforest.analysis.state import Analysis
from goforest.analysis.terms import ranked_by, with_sources, without_count
from goforest.data import Dataset
from goforest.figures.rankings import SCORE, Axis
from goforest.importance.agreement import top_of
from goforest.phrases import Nouns
from goforest.report.wording import SETTING_NAMES, setting_text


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
    first: Analysis, first_class: str, second: Analysis, second_class: str, axis: Axis = SCORE
) -> pd.DataFrame:
    """A row for each term that either analysis ranks, the best first.

    The result has term, name, aspect and annotated, and rank and value with the suffixes _a and _b.
    For GO data it has annotated_in_class and members too: the first's, or the second's where only that ranks the
    term, and each one's own as members_a and members_b.
    """
    value, rank = axis.value, axis.rank
    a, b = (
        ranked_by(
            without_count(analysis, with_sources(analysis, analysis.class_rankings(label))), rank
        ).set_index("term")
        for analysis, label in ((first, first_class), (second, second_class))
    )
    about = pd.concat([a, b[~b.index.isin(a.index)]])
    genes = ["annotated_in_class", "members"] if "members" in a and "members" in b else []
    about = about.filter(["name", "source", "aspect", "annotated", *genes])
    if genes:
        about = about.assign(members_a=a["members"], members_b=b["members"])
    both = about.assign(rank_a=a[rank], rank_b=b[rank], value_a=a[value], value_b=b[value]).reset_index()
    return both.loc[both[["rank_a", "rank_b"]].min(axis=1).sort_values(kind="stable").index]


def describe_overlap(both: pd.DataFrame, nouns: Nouns) -> str:
    """How far the tops of two rankings agree. `both` is from `compare_rankings`."""
    fewest, name = min((int(both[f"rank_{side.lower()}"].count()), side) for side in "AB")
    if fewest < 2:
        ranked = f"only one {nouns.term}" if fewest else f"no {nouns.term}"
        return f"This measure ranks {ranked} in {name}, so there is no order to compare."
    top = top_of(fewest)
    shared = ((both["rank_a"] <= top) & (both["rank_b"] <= top)).sum()
    if top == 1:
        return f"They have the same top {nouns.term}." if shared else f"Their top {nouns.terms} differ."
    return f"They share {shared} of their top {top} {nouns.terms}."


def describe_differences(first: Analysis, second: Analysis) -> str:
    """In what two trained analyses differ."""
    ours, theirs = (replace(one.settings, trees=one.n_trees, until_settled=False) for one in (first, second))
    differing = differing_settings(replace(first, settings=ours), theirs, second.dataset.X.shape[1])
    changes = [
        f"{SETTING_NAMES[name]} ({setting_text(a)} and {setting_text(b)})"
        for name, (a, b) in differing.items()
    ]
    data = "The data are the same" if same_data(first.dataset, second.dataset) else "The data differ"
    return f"{data}. The settings {'differ in ' + ', '.join(changes) if changes else 'are the same'}."
