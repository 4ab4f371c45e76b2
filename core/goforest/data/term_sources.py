"""Which collection a term belongs to: GO, Reactome, Hallmark, or a user's file."""

import pandas as pd

from goforest.io.text import GO_ID

GO, REACTOME, HALLMARK = "GO", "Reactome", "Hallmark"
_IDS = {GO: GO_ID, REACTOME: r"R-[A-Z]{3}-\d+", HALLMARK: r"HALLMARK_\w+"}


def source_of(terms: pd.Series) -> pd.Series:
    """For each ID, the collection that its form shows; empty if it shows none."""
    terms = terms.astype("str")
    sources = pd.Series("", terms.index, dtype="str")
    for source, pattern in _IDS.items():
        sources = sources.mask(terms.str.fullmatch(pattern), source)
    return sources


def term_sources(features: pd.DataFrame) -> pd.Series:
    """The source of each of a dataset's features, by term. Analyses of format 1 did not save it."""
    sources = features["source"].astype("str") if "source" in features else source_of(features["term"])
    return sources.fillna("").set_axis(features["term"].array)


def with_sources_shown(features: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    """Add each term's `source`, unless all terms are GO's or all are from one file."""
    sources = term_sources(features)
    known = set(sources.unique()) - {""}
    if len(known) < 2 and not known & {REACTOME, HALLMARK}:
        return rows
    return rows.assign(source=rows["term"].map(sources))
