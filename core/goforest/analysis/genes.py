"""Questions about an analysis's genes. A gene is known by its `row` in the dataset."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from goforest.analysis.gene_names import names_of
from goforest.analysis.state import Analysis
from goforest.explain.groups import covered_genes
from goforest.explain.rules import NO_TERM


class GeneSearch(NamedTuple):
    """What a typed text means."""

    row: int | None  # the one gene that it names
    choices: np.ndarray  # that gene; else those that it might name, then those whose ID or name contains it
    absent: str = ""  # the symbol of the gene that it names, if the dataset lacks that gene


def search_genes(analysis: Analysis, text: str) -> GeneSearch:
    """Match a text as the loader would. A part of a name, or an alias of several genes, gives only choices."""
    if not (text := text.strip()):
        return GeneSearch(None, np.array([], np.int64))
    names = names_of(analysis.dataset)
    named = names.match(text)
    if named.is_sure and len(named.rows) == 1:
        return GeneSearch(int(named.rows[0]), named.rows)
    return GeneSearch(None, pd.unique(np.append(named.rows, names.containing(text))), named.absent)


def describe_genes(analysis: Analysis, rows: np.ndarray, label: str) -> pd.DataFrame:
    """These genes with their class, and their calibrated `probability` of being in the class `label`."""
    probability = analysis.predictions.probabilities[rows, analysis.prepared.code_of(label)]
    genes = analysis.dataset.genes.iloc[rows][["gene", "symbol", "name"]].reset_index(drop=True)
    return genes.assign(**{"class": analysis.dataset.y[rows], "probability": probability})


def members_first(analysis: Analysis, rows: np.ndarray, label: str) -> pd.DataFrame:
    """These genes, described: those of the class, then the others, each by falling probability."""
    genes = describe_genes(analysis, rows, label)
    return genes.iloc[np.lexsort((-genes["probability"], genes["class"] != label))]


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
