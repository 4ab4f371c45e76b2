"""COMPACT+FV: how precise the rules are that need a term to be present (Fabris et al. 2018, Algorithm 1)."""

import numpy as np
from scipy import sparse

from goforest.forest.matrix import Matrix

PRIOR_WEIGHT_PER_TREE = 5 / 300
RESAMPLES = 400


def compact_columns(
    covered: np.ndarray, matrix: Matrix, codes: np.ndarray, n_trees: int
) -> dict[str, np.ndarray]:
    """The measure from a tally's `covered`, as arrays of shape (classes, features). NaN means undefined."""
    counts = np.empty((3, len(covered), matrix.n_features))
    for c, per_entry in enumerate(covered):
        by_gene = matrix.by_term(per_entry)
        counts[0, c] = by_gene @ (codes == c).astype(np.int64)
        counts[1, c] = by_gene @ np.ones(len(codes), np.int64)
        counts[2, c] = matrix.by_term(per_entry > 0) @ np.ones(len(codes), np.int32)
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


def support_score(hits: np.ndarray, coverage: np.ndarray, prior: np.ndarray, n_trees: int) -> np.ndarray:
    """Precision, drawn towards the class's share of genes where coverage is small. NaN without coverage."""
    weight = PRIOR_WEIGHT_PER_TREE * n_trees
    return np.where(coverage > 0, (hits + weight * prior) / (coverage + weight), np.nan)


def ranks(values: np.ndarray, ties: np.ndarray | None = None) -> np.ndarray:
    """Ranks along the last axis: 1 for the largest value, then by the larger `ties`, then by position. NaN stays."""
    keys = (-values,) if ties is None else (-ties, -values)
    return np.where(np.isnan(values), np.nan, np.lexsort(keys).argsort() + 1)


def precision_intervals(by_gene: sparse.csr_array, is_hit: np.ndarray) -> np.ndarray:
    """95% intervals for the precision of each row of a terms-by-genes coverage matrix: shape (2, terms).

    The same gene is counted again in every tree, so genes are resampled, not hits. This is the Bayesian bootstrap,
    with half an average gene added to each side (Jeffreys' prior), so that two genes that are both hits do not
    make a certainty.
    """
    random = np.random.default_rng(0)
    n_genes = by_gene.count_nonzero(axis=1)
    average = (by_gene.sum(axis=1) / np.where(n_genes > 0, n_genes, np.nan)).astype(np.float32)
    sides = []
    for side in (by_gene[:, is_hit].astype(np.float32), by_gene[:, ~is_hit].astype(np.float32)):
        side.eliminate_zeros()
        blocks = [
            side @ random.standard_exponential((side.shape[1], 50), np.float32)
            for _ in range(RESAMPLES // 50)
        ]
        sides.append(np.hstack(blocks) + np.outer(average, random.standard_gamma(0.5, RESAMPLES, np.float32)))
    resampled = np.sort(sides[0] / (sides[0] + sides[1]), axis=1)
    tail = RESAMPLES // 40
    return resampled[:, [tail - 1, -tail]].T.astype(np.float64)
