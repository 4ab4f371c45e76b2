"""Questions about an analysis's genes. A gene is known by its `row` in the dataset."""

import numpy as np
import pandas as pd

from goforest.analysis.state import Analysis
from goforest.explain.groups import covered_genes
from goforest.explain.rules import NO_TERM


def find_genes(analysis: Analysis, text: str) -> np.ndarray:
    """The rows of the genes with this identifier or symbol; if there is none, of those that contain the text."""
    genes, text = analysis.dataset.genes, text.strip()
    if not text:
        return np.array([], np.int64)
    found = genes["gene"] == text
    if not found.any():
        found = (genes["gene"].str.lower() == text.lower()) | (genes["symbol"].str.lower() == text.lower())
    if not found.any():
        described = genes["gene"] + " " + genes["symbol"] + " " + genes["name"]
        found = described.str.contains(text, case=False, regex=False)
    return np.flatnonzero(found)


def describe_genes(analysis: Analysis, rows: np.ndarray, label: str) -> pd.DataFrame:
    """These genes with their class, and their out-of-bag `probability` of being in the class `label`."""
    probability = analysis.trained.probabilities[rows, analysis.prepared.code_of(label)]
    genes = analysis.dataset.genes.iloc[rows][["gene", "symbol", "name"]].reset_index(drop=True)
    return genes.assign(**{"class": analysis.dataset.y[rows], "probability": probability})


def members_first(analysis: Analysis, rows: np.ndarray, label: str) -> pd.DataFrame:
    """These genes, described: those of the class, then the others, each by falling probability."""
    genes = describe_genes(analysis, rows, label)
    return genes.iloc[np.lexsort((-genes["probability"], genes["class"] != label))]


def candidates(analysis: Analysis, label: str) -> pd.DataFrame:
    """The genes that the forest, out of bag, places in a class that they are not labelled with. The surest first."""
    votes, code = analysis.trained.tally.votes, analysis.prepared.code_of(label)
    rows = np.flatnonzero((votes.argmax(axis=1) == code) & votes.any(axis=1) & (analysis.codes != code))
    genes = describe_genes(analysis, rows, label)
    genes["annotations"] = analysis.dataset.annotation_counts()[rows]
    return genes.sort_values("probability", ascending=False, kind="stable")


def genes_of_rules(analysis: Analysis, rules: np.ndarray, label: str, term: int = NO_TERM) -> pd.DataFrame:
    """The out-of-bag genes that rules for a class cover, hits first, and in how many of the rules (`times`)."""
    covered = covered_genes(analysis.fitted, rules, term)
    genes = describe_genes(analysis, covered["row"].to_numpy(), label)
    genes["times"] = covered["times"].to_numpy()
    genes["result"] = np.where(genes["class"] == label, "hit", "miss")
    return genes.sort_values("result", kind="stable")


def terms_of_gene(analysis: Analysis, rankings: pd.DataFrame, row: int) -> pd.DataFrame:
    """The rows of one class's rankings for the terms that a gene has.

    For a table with measurements, those come too, and all are ordered by IPM and have the row's `value`.
    """
    values = analysis.dataset.X[[row]].toarray()[0][rankings["feature"]]
    is_term = analysis.matrix.is_term[rankings["feature"]]
    if analysis.dataset.is_annotated:
        return rankings[is_term & (values > 0)]
    return rankings.assign(value=values)[~is_term | (values > 0)].sort_values("ipm_rank")
