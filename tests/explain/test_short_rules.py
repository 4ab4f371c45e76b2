"""Short rules: their counts against the matrix, their test against Fisher's, and what luck gives."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from goforest import ForestClassifier
from goforest.analysis import Analysis, train
from goforest.analysis.rules import (
    best_rules,
    helping_terms,
    judge_of,
    rule_of_terms,
    short_rules,
    shortest_form,
)
from goforest.data import load_dataset
from goforest.explain.best import paths_behind
from goforest.explain.fitted import with_training_data
from goforest.explain.groups import folded, term_rules
from goforest.explain.paths import rule_path
from goforest.explain.questions import Questions, having, meets
from goforest.explain.short import Judge
from goforest.forest.settings import ForestSettings
from tests.support.literal import nested_trees, random_data, rules_of, satisfies
from tests.support.pairs import ALONE, FIRST, N_TERMS, PARENT, RARE, SECOND, paired_dataset
from tests.support.samples import trained

seeds = st.integers(0, 2**31)


def small_forest(seed):
    X, y = random_data(seed, n_rows=100, n_terms=8)
    forest = ForestClassifier(10, random_state=seed).fit(X, y)
    rules = [rule for root, _ in nested_trees(forest, len(y)) for rule in rules_of(root)]
    return X, y, with_training_data(forest, X, y), rules


def features(rule):
    return {condition.feature for condition in rule.conditions}


@given(seed=seeds)
def test_the_paths_behind_conditions_are_those_that_have_them_or_tighter_ones(seed):
    X, _, fitted, rules = small_forest(seed)
    random = np.random.default_rng(seed)
    path = rule_path(fitted, random.integers(len(rules)))
    some = [path.conditions[i] for i in random.permutation(len(path.conditions))[:2]]

    def has(conditions, feature, threshold, above):
        return any(
            (f, a) == (feature, above) and (t >= threshold if above else t <= threshold)
            for f, t, a in conditions
        )

    expected = [
        leaf
        for leaf, (conditions, counts) in enumerate(rules)
        if np.argmax(counts) == path.predicted and all(has(conditions, *wanted) for wanted in some)
    ]
    assert path.rule in expected
    assert paths_behind(fitted.trees, some, path.predicted).tolist() == expected
    assert meets(fitted.matrix, some).tolist() == [satisfies(row, some) for row in X]


@given(seed=seeds, term=st.integers(0, 7))
def test_with_equal_chances_a_rules_p_is_fishers(seed, term):
    X, y, fitted, _ = small_forest(seed)
    in_class, has = y == 0, X[:, term] == 1
    questions = Questions(fitted.matrix, fitted.trees)
    rule = Judge(fitted.matrix, questions, in_class, np.full(len(y), in_class.mean())).rule([having(term)])
    assert (rule.rows.tolist(), rule.hits) == (np.flatnonzero(has).tolist(), in_class[has].sum())
    exact = stats.hypergeom.sf(rule.hits - 1, len(y), in_class.sum(), has.sum())
    assert rule.p == pytest.approx(exact if rule.hits * len(y) > has.sum() * in_class.sum() else 1, rel=0.1)


def test_the_best_rules_are_the_planted_term_and_the_planted_pair():
    analysis = trained(paired_dataset)
    found = best_rules(analysis, "up")
    assert sorted(map(sorted, map(features, found))) == [[ALONE], [FIRST, SECOND]]
    X, in_class = analysis.dataset.X.toarray(), analysis.dataset.y == "up"
    for rule in found:
        has_all = X[:, list(features(rule))].all(axis=1)
        assert (len(rule.rows), rule.hits) == (has_all.sum(), in_class[has_all].sum())


def test_a_term_gets_its_real_partner_and_no_other():
    analysis = trained(paired_dataset)
    assert list(map(features, short_rules(analysis, "up", FIRST))) == [{FIRST, SECOND}, {FIRST}]
    assert list(map(features, short_rules(analysis, "up", ALONE))) == [{ALONE}]
    assert helping_terms(analysis, "up", ALONE) == []
    # A narrower term helps its parent, but then the parent is not needed.
    assert helping_terms(analysis, "up", PARENT) == [ALONE]
    assert list(map(features, short_rules(analysis, "up", PARENT))) == [{PARENT}]


def test_two_hits_of_two_could_be_luck():
    rule = rule_of_terms(trained(paired_dataset), "up", [RARE])
    assert (rule.share, rule.beyond_luck) == (1, False)


def test_a_path_shortens_to_the_conditions_that_matter():
    analysis = trained(paired_dataset)
    code, trees = analysis.prepared.code_of("up"), analysis.fitted.trees
    for needed, subject, shortest in (
        ([FIRST, SECOND], FIRST, {FIRST, SECOND}),
        ([ALONE], ALONE, {ALONE}),
        ([PARENT, ALONE], PARENT, {ALONE}),
        ([ALONE], None, {ALONE}),
    ):
        paths = [
            rule_path(analysis.fitted, leaf) for leaf in paths_behind(trees, [*map(having, needed)], code)
        ]
        path = next(path for path in paths if len(path.conditions) > 5)
        assert features(shortest_form(analysis, path, subject)) == shortest


def test_classes_drawn_by_annotation_count_seldom_give_a_rule_or_a_partner():
    with_rule = with_partner = 0
    for seed in range(12):
        analysis = train(Analysis.of(paired_dataset(seed, signal=False), ForestSettings(20)))
        with_rule += any(RARE not in features(rule) for rule in best_rules(analysis, "up"))
        judge = judge_of(analysis, "up")
        with_partner += sum(bool(judge.partners((having(term),))) for term in range(5, 25))
    assert with_rule <= 2
    assert with_partner <= 0.05 * 12 * 20


def test_folded_groups_still_add_up():
    analysis = trained(paired_dataset)
    found = term_rules(analysis.fitted, FIRST, analysis.prepared.code_of("up"))
    few, counts = folded(analysis.fitted, found, [SECOND]), ["rules", "hits", "coverage"]
    assert sorted(few.terms_of(few.groups["rule"].to_numpy())) == [[], [SECOND]]
    assert len(found.groups) > N_TERMS
    assert few.groups[counts].sum().equals(found.groups[counts].sum())


def test_a_table_of_measurements_gets_a_rule_with_bounds(tmp_path):
    table = pd.DataFrame(np.random.default_rng(0).uniform(0, 100, (400, 4)).round(), columns=list("abcd"))
    is_ill = (table["a"] > 60) & (table["b"] <= 50)
    table.assign(**{"class": np.where(is_ill, "ill", "well")}).to_csv(tmp_path / "table.csv", index=False)
    analysis = train(Analysis.of(load_dataset(matrix=tmp_path / "table.csv"), ForestSettings(100)))
    [rule] = best_rules(analysis, "ill")
    assert [(c.feature, round(c.threshold, -1), c.above) for c in sorted(rule.conditions)] == [
        (0, 60, True),
        (1, 50, False),
    ]
