"""The test of a ranked list against permutation."""

import numpy as np
import pytest
from scipy import sparse

from goforest.enrichment.adjusted import StratifiedGenes
from goforest.enrichment.ranked import normal_scores, ranked_test
from goforest.enrichment.strata import shuffle_within
from goforest.enrichment.themes import find_themes


@pytest.fixture(scope="module")
def X():
    random = np.random.default_rng(0)
    return random.random((3000, 200)) < random.lognormal(0, 0.7, (3000, 1)) * random.uniform(0.005, 0.05, 200)


def run(X, scores):
    genes = StratifiedGenes(sparse.csr_array(X, dtype=np.float32))
    ends = {1: scores > np.quantile(scores, 0.8), -1: scores < np.quantile(scores, 0.2)}
    return genes, ends, ranked_test(genes, scores, ends)


@pytest.mark.parametrize("ties", [False, True])
def test_p_is_that_of_permuting_within_strata(X, ties):
    random = np.random.default_rng(1)
    scores = (random.normal(size=3000) + 0.5 * X[:, :5].any(axis=1)) * (
        random.random(3000) < (0.15 if ties else 1)
    )
    scores = np.abs(scores) if ties else scores
    genes, _, (high, _) = run(X, scores)
    values = normal_scores(scores, genes.strata)
    sums = genes.by_term @ np.array([values[shuffle_within(genes.strata, random)] for _ in range(3000)]).T
    permuted = (sums >= (genes.by_term @ values)[:, None]).mean(axis=1)
    near = (permuted > 0.01) & (permuted < 0.3)
    assert near.sum() > 30
    assert (high.p[near] > 0.7 * permuted[near]).all()
    assert np.median(high.p[near] / permuted[near]) == pytest.approx(1.1, abs=0.2)


def test_findings_are_signed_and_scores_that_follow_the_count_give_none(X):
    random = np.random.default_rng(2)
    noise = np.log1p(X.sum(axis=1)) + random.normal(size=3000)
    assert [test.fdr.min() > 0.05 for test in run(X, noise)[2]] == [True, True]
    first, second = np.argsort(-X.sum(axis=0))[[20, 21]]
    genes, ends, tests = run(X, noise + X[:, first] - 1.5 * X[:, second])
    for in_end, test, planted in zip(ends.values(), tests, (first, second), strict=True):
        assert set(find_themes(genes, in_end, test, np.zeros(200, bool))[1]) == {planted}


def test_only_the_order_of_scores_matters(X):
    scores = np.random.default_rng(3).normal(size=3000)
    assert (run(X, scores)[2][0].p == run(X, np.exp(5 * scores))[2][0].p).all()
    assert (run(X, scores)[2][0].p == run(X, -scores)[2][1].p).all()
