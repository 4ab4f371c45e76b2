"""The adjusted test: is a term more common in a class than among genes that are about as well annotated?"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from goforest.enrichment.discrete import Continuous, Discrete
from goforest.enrichment.strata import count_strata
from goforest.enrichment.tails import upper_tail

ROUNDING = 1e-9


class StratifiedGenes:
    """Genes in strata of annotation count, with their terms: the 0/1 columns of X that some gene has."""

    def __init__(self, X: sparse.csr_array, counts: np.ndarray | None = None) -> None:
        X = X if X.data.all() else sparse.csr_array(X * (X != 0))  # a caller's matrix may store zeros
        is_term = np.bincount(X.indices, minlength=X.shape[1]) > 0
        is_term[X.indices[X.data != 1]] = False
        self.n_features, self.features = X.shape[1], np.flatnonzero(is_term)
        self.by_term = sparse.csr_array(X.T, dtype=np.float64)[self.features]
        self.term_sizes = np.diff(self.by_term.indptr)
        n_terms = np.bincount(self.by_term.indices, minlength=X.shape[0])
        self.strata = count_strata(n_terms if counts is None else counts, n_terms)
        self.stratum_sizes = np.bincount(self.strata)
        membership = sparse.csr_array((np.ones(X.shape[0]), (np.arange(X.shape[0]), self.strata)))
        self.by_stratum = (self.by_term @ membership).astype(np.int64)


class ClassTest(NamedTuple):
    """One class's test. Each array has an entry for each of `StratifiedGenes.features`."""

    observed: np.ndarray
    expected: np.ndarray
    p: np.ndarray  # 1 for a term that has no more of the class than expected
    fdr: np.ndarray
    by_chance: Continuous
    scores: np.ndarray | None = None  # for an end of a ranked list, each gene's normal score towards it

    def table(self, genes: StratifiedGenes) -> pd.DataFrame:
        """A row for each tested term: feature, annotated, annotated_in_class, expected, fold, p and fdr."""
        counts = {
            "feature": genes.features,
            "annotated": genes.term_sizes,
            "annotated_in_class": self.observed,
        }
        fold = self.observed / np.where(self.expected > 0, self.expected, np.nan)
        return pd.DataFrame(counts | {"expected": self.expected, "fold": fold, "p": self.p, "fdr": self.fdr})


def adjusted_test(genes: StratifiedGenes, classes: list[np.ndarray]) -> list[ClassTest]:
    """Test every term in each class, which is given as a mask of genes."""
    return with_floors([_test_class(genes, in_class) for in_class in classes])


def expected_counts(genes: StratifiedGenes, in_class: np.ndarray) -> np.ndarray:
    """Each term's genes of the class, if the class were spread evenly within each stratum."""
    return genes.by_stratum @ (np.bincount(genes.strata, in_class) / genes.stratum_sizes)


def with_floors(tests: list[ClassTest]) -> list[ClassTest]:
    """Keep each FDR at or above that of its class as a whole, or each further class would be a chance of a fluke."""
    floors = Continuous(len(tests)).fdr(np.array([test.fdr.min(initial=1) for test in tests]))
    return [test._replace(fdr=np.maximum(test.fdr, floor)) for test, floor in zip(tests, floors, strict=True)]


def _test_class(genes: StratifiedGenes, in_class: np.ndarray) -> ClassTest:
    marked = np.bincount(genes.strata[in_class], minlength=len(genes.stratum_sizes))
    observed, expected = genes.by_term @ in_class, expected_counts(genes, in_class)
    plain_expected = genes.term_sizes * in_class.mean()
    p, above = np.ones(len(observed)), observed > np.maximum(expected, plain_expected) + ROUNDING
    live = marked > 0
    p[above] = upper_tail(
        observed[above], genes.by_stratum[above][:, live], marked[live], genes.stratum_sizes[live]
    )
    # Allowing for counts never lowers a term's bar. If some terms cause a class and also add to the count, then
    # among genes of one count every other term goes with the other classes, though not among all genes.
    eased = above & (expected < plain_expected - ROUNDING)
    unstratified = sparse.csr_array(genes.term_sizes[eased, None])
    plain = upper_tail(observed[eased], unstratified, marked.sum(keepdims=True), np.array([len(in_class)]))
    p[eased] = np.maximum(p[eased], plain)
    by_chance = Discrete(expected, genes.term_sizes)
    return ClassTest(observed.astype(np.int64), expected, p, by_chance.fdr(p), by_chance)
