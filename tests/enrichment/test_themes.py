"""Themes on terms that nest as GO's do."""

import numpy as np
import pytest
from scipy import sparse, special
from sklearn.linear_model import LogisticRegression

from goforest.enrichment.adjusted import StratifiedGenes, adjusted_test
from goforest.enrichment.chances import fitted_chances
from goforest.enrichment.themes import find_themes

N_GENES, FAMILY = 6000, 5


def families(random):
    """Columns in fives: a term, its child, its near twin, its parent and its grandparent."""
    study, columns = random.lognormal(0, 0.5, N_GENES), []
    for _ in range(40):
        order = np.argsort(random.exponential(1 / study)).argsort()
        columns += [order < size for size in (60, 25, 66, 200, 900)]
    return np.column_stack(columns)


def themes(X, in_class):
    genes = StratifiedGenes(sparse.csr_array(X, dtype=np.float32))
    [test] = adjusted_test(genes, [in_class])
    return genes, test, *find_themes(genes, in_class, test, np.zeros(X.shape[1], bool))


@pytest.mark.parametrize("seed", range(4))
def test_each_planted_term_is_one_theme_that_holds_its_relatives(seed):
    random = np.random.default_rng(seed)
    X = families(random)
    _, test, terms, lead_of = themes(X, random.random(N_GENES) < 0.02 + 0.6 * X[:, [0, 5, 10]].any(axis=1))
    assert terms.tolist() == np.flatnonzero(test.fdr <= 0.05).tolist()
    assert [(lead // FAMILY, lead % FAMILY in (0, 2)) for lead in np.unique(lead_of)] == [
        (k, True) for k in range(3)
    ]
    planted = terms < 3 * FAMILY
    assert planted.sum() >= 12
    assert (lead_of[planted] // FAMILY == terms[planted] // FAMILY).all()


@pytest.mark.parametrize(("share", "leads"), [(0.3, {3}), (0.95, {1, 3})])
def test_a_child_leads_beside_its_parent_only_if_it_is_richer_in_the_class(share, leads):
    random = np.random.default_rng(0)
    X = families(random)
    chance = np.select([X[:, 1], X[:, 3]], [share, 0.25], 0.02)
    assert set(themes(X, random.random(N_GENES) < chance)[3]) == leads


def test_two_halves_of_one_thing_are_one_theme_though_one_half_has_a_likelier_name():
    random = np.random.default_rng(0)
    X = families(random)
    X[:, 0], X[:, 1], X[:, 2] = (
        np.isin(np.arange(N_GENES), np.r_[a:b]) for a, b in ((0, 110), (0, 45), (45, 80))
    )
    in_class = random.random(N_GENES) < 0.02 + 0.6 * (np.arange(N_GENES) < 80) + 0.2 * X[:, 0]
    genes = StratifiedGenes(sparse.csr_array(X, dtype=np.float32))
    [test] = adjusted_test(genes, [in_class])
    assert set(find_themes(genes, in_class, test, np.isin(np.arange(X.shape[1]), [1, 2]))[1]) == {0}


def test_a_broad_term_leads_only_where_nothing_narrower_passes():
    random = np.random.default_rng(0)
    X = families(random)
    in_class = random.random(N_GENES) < 0.02 + 0.15 * (X[:, 4] & ~X[:, 3])
    _, _, terms, lead_of = themes(X, in_class)
    assert terms.tolist() == lead_of.tolist() == [4]


def test_without_signal_there_is_no_theme():
    random = np.random.default_rng(0)
    assert len(themes(families(random), random.random(N_GENES) < 0.05)[2]) == 0


def test_the_fitted_chances_are_those_of_logistic_regression():
    random = np.random.default_rng(0)
    X = families(random)
    in_class = random.random(N_GENES) < special.expit(-2.5 + 2 * X[:, 0] + 1.5 * X[:, 8])
    genes, *_ = themes(X, in_class)
    chances = fitted_chances(genes.strata, in_class, [np.flatnonzero(X[:, term]) for term in (0, 8)])
    design = np.column_stack([np.eye(len(genes.stratum_sizes))[genes.strata], X[:, [0, 8]]])
    fitted = LogisticRegression(C=1e6, fit_intercept=False, tol=1e-8, max_iter=500).fit(design, in_class)
    assert chances == pytest.approx(fitted.predict_proba(design)[:, 1], abs=0.01)
