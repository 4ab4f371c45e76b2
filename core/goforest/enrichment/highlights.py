"""The terms that say most about a theme besides its lead, whose name alone can hide what the theme holds."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from goforest.data.members import SEPARATOR
from goforest.enrichment.themes import BROADEST_LEAD, NARROW, SPECIFICITY

ALIKE = 0.7  # two terms say the same if they share this much of their genes of the class (Jaccard)
SHARPER = 0.5  # of another term's size

Term = Mapping[Any, Any]


def is_loose(terms: pd.DataFrame) -> pd.Series:
    """Whether each of `ClassFindings.terms` has most of its genes of the class outside its theme's lead."""
    return terms["shared_with_lead"] < terms["annotated_in_class"] / 2


def highlights(theme: pd.DataFrame, n_genes: int, limit: int = 4) -> list[str]:
    """The names of a theme's strongest terms that are tied to its lead, but repeat neither it nor each other.

    A name has its source after it if that is not the lead's.
    theme: its rows of `ClassFindings.terms`. n_genes: in the dataset.
    """
    theme = theme.assign(name=theme["name"].where(theme["name"] != "", theme["term"]))
    others = theme.iloc[1:]
    [lead] = theme.iloc[:1].to_dict("records")
    return [
        f"{term['name']} ({term['source']})"
        if term.get("source") not in (lead.get("source"), "")
        else term["name"]
        for term in _most_telling(others[~is_loose(others)], [lead], n_genes, limit)
    ]


def weaker_signals(terms: pd.DataFrame, n_genes: int, limit: int = 6) -> str:
    """The most telling of a class's significant terms that fit no theme well, each with its counts; or nothing."""
    terms = terms.assign(name=terms["name"].where(terms["name"] != "", terms["term"]))
    return "; ".join(
        f"{term['name']} ({term['annotated_in_class']:,} of {term['annotated']:,})"
        for term in _most_telling(terms[is_loose(terms)], [], n_genes, limit)
    )


def _most_telling(terms: pd.DataFrame, said: list[Term], n_genes: int, limit: int) -> list[Term]:
    """Strong and narrow terms first, leaving out what repeats one of them or what is `said` already."""
    telling = terms[terms["annotated"] <= max(BROADEST_LEAD * n_genes, NARROW)]
    appeal = -np.log(telling["p"].clip(np.finfo(float).tiny)) / telling["annotated"] ** SPECIFICITY
    chosen: list[Term] = []
    for term in telling.loc[appeal.sort_values(ascending=False, kind="stable").index].to_dict("records"):
        if len(chosen) == limit:
            break
        if not any(_repeats(term, earlier) for earlier in said + chosen):
            chosen.append(term)
    return chosen


def _repeats(term: Term, earlier: Term) -> bool:
    """A much smaller term with the same genes is no repeat: it names them more sharply."""
    genes, before = (set(one["members"].split(SEPARATOR)) for one in (term, earlier))
    same_genes = len(genes & before) >= ALIKE * len(genes | before)
    no_new_word = set(term["name"].split()) <= set(earlier["name"].split())
    return no_new_word or (same_genes and term["annotated"] > SHARPER * earlier["annotated"])
