"""The terms that say most about a theme besides its lead, whose name alone can hide what the theme holds."""

import pandas as pd

from goforest.data.members import SEPARATOR
from goforest.enrichment.themes import BROADEST_LEAD, NARROW

ALIKE = 0.7  # two terms say the same if they share this much of their genes of the class (Jaccard)


def is_loose(terms: pd.DataFrame) -> pd.Series:
    """Whether each of `ClassFindings.terms` has most of its genes of the class outside its theme's lead."""
    return terms["shared_with_lead"] < terms["annotated_in_class"] / 2


def highlights(theme: pd.DataFrame, n_genes: int, limit: int = 3) -> list[str]:
    """The names of a theme's strongest terms that are tied to its lead, but repeat neither it nor each other.

    theme: its rows of `ClassFindings.terms`. n_genes: in the dataset.
    """
    lead, others = theme.iloc[0], theme.iloc[1:]
    telling = others[~is_loose(others) & (others["annotated"] <= max(BROADEST_LEAD * n_genes, NARROW))]
    said, names = [set(lead["members"].split(SEPARATOR))], []
    for name, members in zip(
        telling["name"].where(telling["name"] != "", telling["term"]), telling["members"], strict=True
    ):
        genes = set(members.split(SEPARATOR))
        if len(names) < limit and all(len(genes & other) < ALIKE * len(genes | other) for other in said):
            said.append(genes)
            names.append(name)
    return names
