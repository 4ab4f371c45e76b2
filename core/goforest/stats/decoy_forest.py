"""One forest of the decoy test: real terms beside a shuffled copy of them, and the evidence for each."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import rel_entr

from goforest.enrichment.strata import shuffle_within
from goforest.forest._kernels.bits import at
from goforest.forest._kernels.compiling import kernel
from goforest.forest.criteria.impurity import grow_class_trees
from goforest.forest.matrix import Matrix, pack
from goforest.forest.settings import MAX_SEED, ForestSettings
from goforest.importance.tally import tally_trees
from goforest.stats.parallel import stop_if_abandoned


class Design(NamedTuple):
    """What all the forests of one test share."""

    X: sparse.csr_array
    codes: np.ndarray
    strata: np.ndarray
    shares: np.ndarray  # (classes, genes) each class's share of the gene's stratum
    settings: ForestSettings


def score_shuffle(design: Design, number: int) -> np.ndarray:
    """The z of every real and decoy feature in forest `number`: shape (2, classes, features), real first."""
    X, codes = design.X, design.codes
    random = np.random.default_rng([design.settings.seed, number])
    settings = replace(design.settings, seed=int(random.integers(MAX_SEED)))
    matrix = pack(sparse.hstack([X, X[shuffle_within(design.strata, random)]], format="csr"))
    trees = grow_class_trees(matrix, codes, settings, n_jobs=1, progress=stop_if_abandoned)
    tally = tally_trees(trees, matrix, codes, np.zeros(len(codes)), n_jobs=1, progress=stop_if_abandoned)
    return np.stack(np.hsplit(precision_z(tally.covered, matrix, codes, design.shares), 2))


def precision_z(covered: np.ndarray, matrix: Matrix, codes: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """How far COMPACT+FV precision lies above what the covered genes' strata predict: shape (classes, features).

    Coverage counts a gene again in every tree, but a gene covered 100 times is still one gene. So each weighs as
    the square root of its coverage, and the number of trials is Kish's effective number of genes. z is the signed
    root of the binomial likelihood ratio, which stays near normal for rare classes. Without coverage it is 0.
    """
    sums = np.zeros((4, len(shares), matrix.n_features))
    for c, per_entry in enumerate(covered):
        by_gene, is_hit = matrix.by_term(per_entry), (codes == c).astype(np.float64)
        _sum_over_genes(by_gene.indptr, by_gene.indices, per_entry, is_hit, shares[c], sums, c)
    weight, coverage, hits, expected_hits = sums
    precision = hits / np.maximum(weight, 1)
    expected = np.clip(expected_hits / np.maximum(weight, 1), 1e-12, 1 - 1e-12)
    divergence = rel_entr(precision, expected) + rel_entr(1 - precision, 1 - expected)
    genes = weight**2 / np.maximum(coverage, 1)
    z = np.sign(precision - expected) * np.sqrt(2 * genes * np.maximum(divergence, 0))
    return np.where(np.abs(precision - expected) > 1e-9, z, 0.0)


@kernel
def _sum_over_genes(
    starts: np.ndarray,
    genes: np.ndarray,
    covered: np.ndarray,
    is_hit: np.ndarray,
    share: np.ndarray,
    sums: np.ndarray,
    c: int,
) -> None:
    for term in range(len(starts) - 1):
        weights, coverage, hits, expected = 0.0, 0.0, 0.0, 0.0
        for entry in range(starts[term], starts[term + 1]):
            times, gene = float(covered[at(entry)]), at(genes[at(entry)])
            weight = np.sqrt(times)
            weights += weight
            coverage += times
            hits += weight * is_hit[gene]
            expected += weight * share[gene]
        sums[0, c, term], sums[1, c, term] = weights, coverage
        sums[2, c, term], sums[3, c, term] = hits, expected
