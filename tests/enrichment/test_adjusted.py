"""The adjusted test against exact convolution, Fisher's test and simulation."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse, stats

from goforest.enrichment.adjusted import StratifiedGenes, adjusted_test
from goforest.enrichment.discrete import Discrete
from goforest.enrichment.tails import upper_tail


def exact_tails(annotated, in_class, sizes):
    """P(count >= k) for every k, by convolving the strata's distributions."""
    total = np.ones(1)
    for drawn, marked, size in zip(annotated, in_class, sizes, strict=True):
        total = np.convolve(
            total, stats.hypergeom.pmf(np.arange(min(drawn, marked) + 1), size, marked, drawn)
        )
    return total[::-1].cumsum()[::-1]


def studied_genes(random, n_genes=1500, n_terms=300):
    study = random.lognormal(0, 0.8, (n_genes, 1))
    return sparse.csr_array(
        random.random((n_genes, n_terms)) < study * random.uniform(0.005, 0.08, n_terms), dtype=np.float32
    )


@given(st.integers(0, 10**6), st.integers(1, 30), st.sampled_from([0.02, 0.2, 0.6]))
def test_tails_are_nearly_exact_from_the_mean_to_the_last_count(seed, n_strata, share):
    random = np.random.default_rng(seed)
    sizes = random.integers(10, 200, n_strata)
    in_class, annotated = random.binomial(sizes - 2, share) + 1, random.binomial(sizes - 2, 0.05) + 1
    exact = exact_tails(annotated, in_class, sizes)
    counts = np.arange(int(annotated @ (in_class / sizes)) + 1, len(exact))
    found = upper_tail(counts, sparse.csr_array(np.tile(annotated, (len(counts), 1))), in_class, sizes)
    assert found[:-1] == pytest.approx(exact[counts[:-1]], rel=0.07, abs=1e-300)
    assert found[-1] == pytest.approx(exact[-1], rel=0.3, abs=1e-300)


def test_among_equally_annotated_genes_it_is_fishers_test():
    random = np.random.default_rng(0)
    X = random.permuted(np.tile(np.arange(60) < 6, (800, 1)), axis=1)
    in_class = random.random(800) < 0.1 + 0.6 * X[:, 0]
    [test] = adjusted_test(StratifiedGenes(sparse.csr_array(X, dtype=np.float32)), [in_class])
    fisher = stats.hypergeom.sf(test.observed - 1, 800, X.sum(axis=0), in_class.sum())
    above = test.observed > test.expected
    assert test.p[0] < 1e-20
    assert test.p[above] == pytest.approx(fisher[above], rel=0.02, abs=0)
    assert (test.p[~above] == 1).all()


def test_well_studied_genes_fool_fishers_test_but_not_this_one():
    random = np.random.default_rng(1)
    X = studied_genes(random)
    genes, counts = StratifiedGenes(X), X.sum(axis=1).astype(float)
    adjusted = fisher = 0
    for _ in range(60):
        in_class = np.isin(
            np.arange(1500), random.choice(1500, 150, replace=False, p=counts**2 / (counts @ counts))
        )
        [test] = adjusted_test(genes, [in_class])
        adjusted += test.fdr.min() <= 0.05
        plain = stats.hypergeom.sf(test.observed - 1, 1500, genes.term_sizes, 150)
        fisher += stats.false_discovery_control(plain).min() <= 0.05
    assert adjusted <= 7
    assert fisher == 60


def test_more_classes_are_not_more_chances_of_a_fluke():
    random = np.random.default_rng(2)
    genes = StratifiedGenes(studied_genes(random, 1000, 150))
    together = apart = 0
    for _ in range(30):
        classes = list(random.integers(10, size=1000) == np.arange(10)[:, None])
        tests = adjusted_test(genes, classes)
        together += any(test.fdr.min() <= 0.05 for test in tests)
        apart += any(test.by_chance.fdr(test.p).min() <= 0.05 for test in tests)
    assert together <= 4 < apart


def test_expected_false_discoveries_match_a_simulation():
    random = np.random.default_rng(3)
    sizes, chance = random.integers(10, 3000, 400), random.uniform(0.002, 0.3, 400)
    p = stats.binom.sf(random.binomial(sizes, chance, (500, 400)) - 1, sizes, chance)
    thresholds = np.array([0.001, 0.01, 0.05])
    simulated = (p[..., None] <= thresholds).sum(axis=1).mean(axis=0)
    expected = Discrete(sizes * chance, sizes).at(thresholds)
    assert (0.9 * simulated < expected).all()
    assert (expected < np.minimum(1.25 * simulated, 400 * thresholds)).all()


def test_fdr_is_never_above_benjamini_and_hochbergs_nor_below_p():
    random = np.random.default_rng(4)
    X = studied_genes(random)
    [test] = adjusted_test(
        StratifiedGenes(X), [random.random(1500) < 0.03 + 0.5 * X[:, [0]].toarray().ravel()]
    )
    assert (test.p <= test.fdr).all()
    assert (test.fdr <= stats.false_discovery_control(test.p) * 1.000001).all()
    assert test.fdr.min() < 0.001


def test_a_term_of_all_genes_or_of_the_whole_class_has_a_finite_p():
    X = studied_genes(np.random.default_rng(5), 400, 50).toarray()
    X[:, 0], X[:, 1] = 1, np.arange(400) < 200
    [test] = adjusted_test(StratifiedGenes(sparse.csr_array(X)), [np.arange(400) < 200])
    assert test.p[0] == 1
    assert 0 < test.p[1] < 1e-90
