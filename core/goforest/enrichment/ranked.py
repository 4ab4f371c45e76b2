"""The adjusted test for a score on every gene: do a term's genes rank higher than equally annotated genes?

No threshold is drawn. Scores are replaced by normal scores of their ranks, so outliers and the scale do not matter,
and a term's sum of them is compared with the sums of genes drawn at random from the same strata.
"""

import numpy as np
import pandas as pd
from scipy import sparse, special

from goforest.enrichment.adjusted import ClassTest, StratifiedGenes, expected_counts, with_floors
from goforest.enrichment.discrete import Continuous
from goforest.enrichment.tails import saddlepoint_z

# Tail chances are worked out at these tilts, and interpolated between them.
TILTS = np.geomspace(0.003, 30, 80)


def ranked_test(genes: StratifiedGenes, scores: np.ndarray, ends: dict[int, np.ndarray]) -> list[ClassTest]:
    """Test every term towards each end of the list. `ends` has each end's genes, under 1 for high and -1 for low.

    p does not depend on `ends`, which only say what to count as observed and expected.
    """
    tests, everywhere = [], np.zeros(len(scores), np.int64)
    for sign, in_end in ends.items():
        within, overall = (normal_scores(sign * scores, strata) for strata in (genes.strata, everywhere))
        p = _upper_tail(genes.by_term @ within, genes.by_stratum, within, genes.strata)
        # As in `adjusted_test`, allowing for annotation counts never lowers a term's bar.
        plain = _upper_tail(
            genes.by_term @ overall, sparse.csr_array(genes.term_sizes[:, None]), overall, everywhere
        )
        p, by_chance = np.maximum(p, plain), Continuous(len(p))
        observed = (genes.by_term @ in_end).astype(np.int64)
        tests.append(
            ClassTest(observed, expected_counts(genes, in_end), p, by_chance.fdr(p), by_chance, within)
        )
    return with_floors(tests)


def normal_scores(scores: np.ndarray, strata: np.ndarray) -> np.ndarray:
    """Van der Waerden's scores within each stratum, centred there. Tied genes share a score."""
    by_stratum = pd.Series(scores).groupby(strata)
    normal = special.ndtri(by_stratum.rank() / (by_stratum.transform("size") + 1))
    return (normal - normal.groupby(strata).transform("mean")).to_numpy()


def _upper_tail(
    sums: np.ndarray, by_stratum: sparse.csr_array, values: np.ndarray, strata: np.ndarray
) -> np.ndarray:
    """The saddlepoint chance of each sum or more. Genes are drawn with replacement, which is cautious."""
    n_genes = len(strata)
    averaging = sparse.csr_array((1 / np.bincount(strata)[strata], (strata, np.arange(n_genes))))
    weights = np.exp(np.outer(values, TILTS))
    total, first, second = (averaging @ (weights * values[:, None] ** power) for power in range(3))
    cumulant, mean, variance = (
        by_stratum @ part for part in (np.log(total), first / total, second / total - (first / total) ** 2)
    )
    above = np.flatnonzero(sums > mean[:, 0] + 1e-9)
    cumulant, mean, variance = cumulant[above], mean[above], np.maximum(variance[above], 1e-12)
    z = saddlepoint_z(TILTS, cumulant, mean, TILTS * np.sqrt(variance))
    z = np.maximum.accumulate(z, axis=1)  # the formula turns back where a sum nears its largest value
    p = np.ones(len(sums))
    p[above] = special.ndtr([-np.interp(*point) for point in zip(sums[above], mean, z, strict=True)])
    return np.maximum(p, np.finfo(float).tiny)
