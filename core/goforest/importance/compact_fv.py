"""COMPACT+FV: how precise the rules are that need a term to be present (Fabris et al. 2018, Algorithm 1)."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.special import gammaincinv, ndtri

from goforest.explain.fitted import Classifier, with_training_data
from goforest.forest._kernels.bits import at
from goforest.forest._kernels.compiling import kernel
from goforest.forest.matrix import Matrix, MatrixLike
from goforest.importance.tables import class_table
from goforest.importance.tally import tally_once

PRIOR_WEIGHT_PER_TREE = (
    5 / 300
)  # coverage grows with the number of trees, so the weight of the prior does too
RESAMPLES = 400  # leaves ten beyond each end of a 95% interval
LEVELS = (
    np.arange(RESAMPLES) + 0.5
) / RESAMPLES  # evenly spaced quantiles stand in for draws that all terms share
MANY_GENES = 25  # of equal weight; unequal ones count as fewer


def compact_fv(forest: Classifier, X: MatrixLike, y: ArrayLike) -> pd.DataFrame:
    """COMPACT+FV (Fabris et al. 2018, doi:10.1093/bioinformatics/bty087) for each class and feature.

    Parameters
    ----------
    forest : ForestClassifier or RandomForestClassifier
        A fitted forest, ours or scikit-learn's.
    X : array, sparse matrix or DataFrame of shape (n_rows, n_features)
        The rows that it was fitted on, in the same order.
    y : array of shape (n_rows,)
        Their classes.

    Returns
    -------
    DataFrame
        A row for each class and feature (the column's name, else its index). Over the rules (root-to-leaf paths)
        that predict the class and need the feature to be 1:

        - coverage: out-of-bag rows that the rules cover, counted again in every tree
        - hits: those that are of the class
        - precision: hits / coverage
        - score: (hits + m * prior) / (coverage + m), with m = 5 per 300 trees and prior the class's share of rows
        - genes: distinct rows behind the coverage
        - lift: precision / prior

        Ratios are missing where coverage is 0, and all are missing for a feature that is not 0/1.

    Examples
    --------
    >>> from goforest import ForestClassifier
    >>> X, y = [[1, 0], [1, 1], [0, 1], [0, 0]] * 10, ["up", "up", "rest", "rest"] * 10
    >>> forest = ForestClassifier(50, random_state=0).fit(X, y)
    >>> compact_fv(forest, X, y).set_index(["class", "feature"])["precision"]["up", 0].item()
    1.0
    """
    fitted = with_training_data(forest, X, y)
    tally = tally_once(forest, fitted)
    return class_table(
        fitted, compact_columns(tally.covered, fitted.matrix, fitted.codes, fitted.trees.n_trees)
    )


def compact_columns(
    covered: np.ndarray, matrix: Matrix, codes: np.ndarray, n_trees: int
) -> dict[str, np.ndarray]:
    """The measure from a tally's `covered`, as arrays of shape (classes, features). NaN means undefined."""
    counts = np.empty((3, len(covered), matrix.n_features))
    _add_up(covered, matrix.term_start, matrix.entry_row, codes.astype(np.uint32), counts)
    hits, coverage, genes = np.where(matrix.is_term, counts, np.nan)
    prior = np.bincount(codes, minlength=len(covered))[:, None] / len(codes)
    precision = hits / np.where(coverage > 0, coverage, np.nan)
    return {
        "hits": hits,
        "coverage": coverage,
        "precision": precision,
        "score": support_score(hits, coverage, prior, n_trees),
        "genes": genes,
        "lift": precision / prior,
    }


@kernel
def _add_up(
    covered: np.ndarray, starts: np.ndarray, rows: np.ndarray, codes: np.ndarray, out: np.ndarray
) -> None:
    for c in range(len(covered)):
        for term in range(len(starts) - 1):
            hits = coverage = genes = 0
            for entry in range(starts[term], starts[term + 1]):
                times = covered[c, at(entry)] + 0
                hits += times * (codes[at(rows[at(entry)])] == c)
                coverage += times
                genes += times > 0
            out[0, c, term], out[1, c, term], out[2, c, term] = hits, coverage, genes


def support_score(hits: np.ndarray, coverage: np.ndarray, prior: np.ndarray, n_trees: int) -> np.ndarray:
    """Precision, drawn towards the class's share of genes where coverage is small. NaN without coverage."""
    weight = PRIOR_WEIGHT_PER_TREE * n_trees
    return np.where(coverage > 0, (hits + weight * prior) / (coverage + weight), np.nan)


def precision_intervals(by_gene: sparse.csr_array, is_hit: np.ndarray) -> np.ndarray:
    """95% intervals for the precision of each row of a terms-by-genes coverage matrix: shape (2, terms).

    The same gene is counted again in every tree, so genes are resampled, not hits. This is the Bayesian bootstrap,
    with half an average gene added to each side (Jeffreys' prior), so that two genes that are both hits do not
    make a certainty.
    """
    random = np.random.default_rng(0)
    covered = by_gene.astype(np.float32)
    covered.eliminate_zeros()
    n_genes = np.diff(covered.indptr)
    average = (covered.sum(axis=1) / np.where(n_genes > 0, n_genes, np.nan)).astype(np.float32)
    sides = [
        _resampled_sums(covered[:, genes], random)
        + np.outer(average, random.permutation(gammaincinv(0.5, LEVELS)).astype(np.float32))
        for genes in (is_hit, ~is_hit)
    ]
    resampled = np.sort(sides[0] / (sides[0] + sides[1]), axis=1)
    tail = RESAMPLES // 40
    return resampled[:, [tail - 1, -tail]].T.astype(np.float64)


def _resampled_sums(covered: sparse.csr_array, random: np.random.Generator) -> np.ndarray:
    """Each term's coverage with every gene weighted by an exponential draw: shape (terms, RESAMPLES).

    Over many genes that sum is very nearly the gamma variable of the same mean and variance, which is far cheaper
    to draw, as the cube of a normal one (Wilson and Hilferty 1931).
    """
    mean, variance = covered @ np.ones(covered.shape[1]), covered.power(2) @ np.ones(covered.shape[1])
    is_many = mean**2 > MANY_GENES * variance
    sums = np.zeros((len(mean), RESAMPLES), np.float32)
    spread = (np.sqrt(variance[is_many]) / (3 * mean[is_many])).astype(np.float32)[:, None]
    normal = random.permutation(ndtri(LEVELS)).astype(np.float32)
    root = 1 - spread**2 + spread * normal
    sums[is_many] = root * root * root * mean[is_many, None].astype(np.float32)
    few = covered[
        ~is_many
    ].tocsc()  # genes are read in order, so only the terms' sums need to stay in the cache
    few = few[:, np.diff(few.indptr) > 0]
    sums[~is_many] = np.hstack(
        [few @ random.standard_exponential((few.shape[1], 50), np.float32) for _ in range(RESAMPLES // 50)]
    )
    return sums
