"""Combinations on made-up genes, and their statistics against slow, obvious versions."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from scipy import sparse, stats
from sklearn.linear_model import LogisticRegression

from goforest.data.ends import with_ends
from goforest.enrichment import findings as findings_module
from goforest.enrichment.adjusted import StratifiedGenes
from goforest.enrichment.chances import fitted_chances
from goforest.enrichment.combinations import p_given
from goforest.enrichment.findings import Findings
from goforest.enrichment.shortlist import SearchSpace, rough_evidence
from tests.support.combined import dataset_of, random_terms, with_combination

COLUMNS = ["group", "class", "terms", "names", "annotated", "annotated_in_class", "p_adjusted", "members"]


def found_in(dataset, label="up"):
    return [set(one.names) for one in Findings(dataset).combinations_of(label)]


def names(*columns):
    return {f"process {column}" for column in columns}


@pytest.mark.parametrize("n_terms", [2, 3])
@pytest.mark.parametrize("seed", range(3))
def test_a_planted_combination_is_found_with_its_counts_and_genes(n_terms, seed):
    dataset = with_combination(n_terms, seed)
    findings = Findings(dataset)
    [found] = findings.combinations_of("up")
    assert set(found.names) == names(*range(n_terms))
    has, is_up = dataset.X[:, [int(name.split()[1]) for name in found.names]].toarray(), dataset.y == "up"
    for pattern in np.ndindex(found.genes.shape):
        cell = (has == pattern).all(axis=1)
        assert (found.genes[pattern], found.in_class[pattern]) == (cell.sum(), (cell & is_up).sum())
    [row] = findings.combination_table().to_dict("records")
    assert list(row) == COLUMNS
    assert (row["terms"], row["annotated"]) == (";".join(found.terms), has.all(axis=1).sum())
    assert row["members"].split(";") == sorted(dataset.genes["symbol"][has.all(axis=1) & is_up])
    assert row["annotated_in_class"] == len(found.members)


def test_a_pair_is_found_although_its_terms_lead_the_themes():
    findings = Findings(with_combination())
    assert set(findings.of_class("up").leads["name"]) & names(0, 1)
    assert len(findings.combinations_of("up")) == 1


def test_twins_of_its_terms_do_not_repeat_it_and_two_pairs_are_both_said():
    has = random_terms()
    has[:, 4], has[:, 5] = has[:, 0], has[:, 1] | (has[:, 6] & has[:, 7])
    chances = np.where(has[:, :2].all(axis=1) | has[:, 2:4].all(axis=1), 0.8, 0.04)
    first, second = sorted(found_in(dataset_of(has, chances)), key=lambda one: one == names(2, 3))
    assert first in (names(0, 1), names(4, 1))
    assert second == names(2, 3)


def test_a_single_term_in_disguise_is_no_combination():
    has = random_terms()
    both = has[:, :2].all(axis=1)
    chances = np.where(both, 0.7, 0.04)
    assert found_in(dataset_of(has, chances)) == [names(0, 1)]
    has[:, 2] = both & (np.arange(len(has)) % 10 > 0)
    assert found_in(dataset_of(has, chances)) == []


@pytest.mark.parametrize("cause", ["nothing", "count", "one term", "two themes"])
def test_what_the_themes_or_counts_explain_gives_none(cause):
    random = np.random.default_rng(5)
    has = random.random((4000, 60)) < random.uniform(0.02, 0.3, (4000, 1))
    chances = {
        "nothing": 0.1,
        "count": (has.sum(axis=1) / 30) ** 2,
        "one term": np.where(has[:, 0], 0.6, 0.04),
        "two themes": 1 / (1 + np.exp(3.5 - 2 * has[:, 0] - 2 * has[:, 1])),
    }[cause]
    assert sum(bool(found_in(dataset_of(has, chances, seed))) for seed in range(10)) <= 1


def test_a_table_without_combinations_has_its_header():
    table = Findings(dataset_of(random_terms(), 0.1)).combination_table(with_background=True)
    assert table.to_csv(sep="\t", index=False).splitlines() == ["\t".join(COLUMNS)]


@pytest.mark.parametrize(("n_genes", "n_terms", "chance"), [(12, 3, 0.5), (300, 1, 0.5), (300, 20, 0.005)])
def test_tiny_data_has_none(n_genes, n_terms, chance):
    dataset = dataset_of(random_terms(share=0.5)[:n_genes, :n_terms], chance)
    assert Findings(dataset).combination_table(with_background=True).empty


def test_a_ranked_list_gets_the_combinations_of_its_ends():
    has = random_terms()
    scores = np.random.default_rng(0).normal(size=len(has)) - 3 * has[:, :2].all(axis=1)
    dataset = with_ends(replace(dataset_of(has, 0.1), y=scores))
    assert (found_in(dataset, "low"), found_in(dataset, "high")) == ([names(0, 1)], [])


def test_they_are_sought_only_when_asked_for_and_once(monkeypatch):
    calls = []
    monkeypatch.setattr(findings_module, "find_combinations", lambda *given: calls.append(given) or [])
    findings = Findings(with_combination())
    findings.table()
    assert not calls
    findings.combination_table(), findings.combinations_of("up")
    assert len(calls) == 1


def test_each_further_class_raises_the_adjusted_p():
    dataset = with_combination()
    more = replace(dataset, y=np.where((dataset.y != "up") & (np.arange(4000) < 200), "down", dataset.y))
    [alone], [beside] = (Findings(one).combinations_of("up") for one in (dataset, more))
    assert beside.p_adjusted / alone.p_adjusted == pytest.approx(2)


@pytest.mark.parametrize("seed", range(4))
def test_p_is_the_tail_of_a_sum_of_hypergeometric_counts(seed):
    random = np.random.default_rng(seed)
    bands, (own, first, second) = random.integers(3, size=400), random.random((3, 400)) < 0.2
    in_class, rivals = random.random(400) < 0.05 + 0.1 * bands + 0.4 * own, [first, second | own]
    exact = []
    for rival in rivals:
        chances = np.ones(1)
        for cell in ((bands == band) & (rival == side) for band in range(3) for side in (True, False)):
            part = stats.hypergeom(cell.sum(), in_class[cell].sum(), own[cell].sum())
            chances = np.convolve(chances, part.pmf(np.arange(own[cell].sum() + 1)))
        exact.append(chances[in_class[own].sum() :].sum())
    p = p_given(np.flatnonzero(own), [np.flatnonzero(rival) for rival in rivals], in_class, bands)
    np.testing.assert_allclose(p, exact, rtol=0.07)
    assert p_given(np.flatnonzero(own), [np.flatnonzero(own)], in_class, bands) == 1


@pytest.mark.parametrize("n_terms", [2, 3])
def test_the_weights_of_the_correction_add_up_to_one(n_terms):
    has = random_terms(share=0.4)[:200, :9]
    space = SearchSpace(StratifiedGenes(sparse.csr_array(has.astype(np.float32))))
    every = np.array([has[:, terms].all(axis=1) for terms in combinations(range(9), n_terms)])
    assert space.all_ways[n_terms] == pytest.approx(every.sum())
    np.testing.assert_allclose(space.ways_in_term[n_terms], every.sum(axis=0) @ has)


def test_rough_evidence_is_the_log_likelihood_ratio_where_strata_do_not_differ():
    g = stats.chi2_contingency([[30, 20], [10, 190]], correction=False, lambda_="log-likelihood").statistic
    whole = np.array([250, 40, 25])
    assert rough_evidence(np.array([50, 30, 5]), whole) == pytest.approx(g / 2)
    assert rough_evidence(np.array([200, 10, 20]), whole) == 0


def test_the_chances_are_those_of_a_logistic_regression():
    random = np.random.default_rng(0)
    strata, sets = random.integers(4, size=2000), random.random((3, 2000)) < 0.1
    in_class = random.random(2000) < 0.05 + 0.03 * strata + 0.3 * sets[0] + 0.2 * sets[1]
    design = np.column_stack([np.eye(4)[strata], sets.T])
    model = LogisticRegression(C=1e6, fit_intercept=False, tol=1e-8).fit(design, in_class)
    fitted = fitted_chances(strata, in_class, [np.flatnonzero(one) for one in sets])
    np.testing.assert_allclose(fitted, model.predict_proba(design)[:, 1], rtol=0.02)
