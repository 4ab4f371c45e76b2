from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.ensemble import RandomForestClassifier

from goforest import ForestClassifier, rankings
from goforest.explain.fitted import with_training_data
from goforest.explain.groups import covered_genes, gene_rules, partners, term_rules
from goforest.explain.paths import rule_path, without_implied
from goforest.explain.similar import representatives
from goforest.forest.matrix import pack
from tests.support.literal import nested_trees, random_data, rules_of, satisfies

seeds = st.integers(0, 2**31)


def example(seed, make=ForestClassifier):
    """Data in which some terms imply others, a forest, and its rules with the out-of-bag rows that each covers."""
    X, y = random_data(seed, n_rows=100, n_terms=8)
    X[:, 1] = np.maximum(X[:, 1], X[:, 0])
    X[:, 2] = np.maximum(X[:, 2], X[:, 1])
    forest = make(n_estimators=30, random_state=seed).fit(X, y)
    rules = [
        (conditions, counts, [i for i in oob if satisfies(X[i], conditions)])
        for root, oob in nested_trees(forest, len(y))
        for conditions, counts in rules_of(root)
    ]
    return X, y, forest, with_training_data(forest, X, y), rules


def needed(X, conditions):
    present = {f for f, _, above in conditions if above and f < 8}
    return {f for f in present if not any((X[:, g] <= X[:, f]).all() for g in present - {f})}


@pytest.mark.parametrize("make", [ForestClassifier, RandomForestClassifier])
@given(seed=seeds, term=st.integers(0, 7), code=st.integers(0, 2))
def test_a_terms_rules_are_the_literal_ones_and_add_up_to_its_ranking(make, seed, term, code):
    X, y, forest, fitted, rules = example(seed, make)
    expected = {
        leaf: rule
        for leaf, rule in enumerate(rules)
        if (term, 0.5, True) in rule[0] and np.argmax(rule[1]) == code
    }
    found = term_rules(fitted, term, code)
    assert found.rules["rule"].tolist() == list(expected)
    assert found.rules["coverage"].tolist() == [len(rows) for _, _, rows in expected.values()]
    assert found.rules["hits"].tolist() == [(y[rows] == code).sum() for _, _, rows in expected.values()]
    assert found.rules["in_bag"].tolist() == [round(counts.sum()) for _, counts, _ in expected.values()]

    others = [frozenset(needed(X, conditions) - {term}) for conditions, _, _ in expected.values()]
    groups = zip(found.terms_of(found.groups["rule"].to_numpy()), found.groups["rules"], strict=True)
    assert sorted((sorted(terms), n) for terms, n in groups) == sorted(
        (sorted(terms), n) for terms, n in Counter(others).items()
    )
    assert partners(found).set_index("feature")["rules"].to_dict() == Counter(
        f for terms in others for f in terms
    )

    ranked = rankings(forest, X, y).set_index(["feature", "class"]).loc[term, code]
    genes = covered_genes(fitted, found.rules["rule"].to_numpy(), term)
    assert (found.groups["hits"].sum(), found.groups["coverage"].sum()) == (
        ranked["hits"],
        ranked["coverage"],
    )
    assert (len(genes), genes["times"].sum()) == (ranked["genes"], ranked["coverage"])


@given(seed=seeds, row=st.integers(0, 99))
def test_a_genes_rules_are_those_that_cover_it_out_of_bag(seed, row):
    X, _, _, fitted, rules = example(seed)
    expected = {
        leaf: (frozenset(needed(X, c)), np.argmax(counts))
        for leaf, (c, counts, rows) in enumerate(rules)
        if row in rows
    }
    found = gene_rules(fitted, row)
    assert found.rules["rule"].tolist() == list(expected)
    assert found.groups["rules"].tolist() == sorted(Counter(expected.values()).values(), reverse=True)


@given(seed=seeds)
def test_a_path_has_the_rules_conditions_and_counts_and_its_short_form_covers_the_same_genes(seed):
    X, y, _, fitted, rules = example(seed)
    dropped = 0
    for leaf in range(0, len(rules), 7):
        conditions, counts, rows = rules[leaf]
        path = rule_path(fitted, leaf)
        assert tuple(path.conditions) == conditions
        assert path.in_bag(path.nodes[-1]).tolist() == counts.tolist()
        assert path.out_of_bag(path.nodes[-1]).tolist() == np.bincount(y[rows], minlength=3).tolist()
        short = without_implied(fitted.matrix, path.conditions)
        assert [satisfies(row, short) for row in X] == [satisfies(row, conditions) for row in X]
        assert {c.feature for c in short if c.above and c.feature < 8} == needed(X, conditions)
        dropped += len(conditions) - len(short)
    assert dropped


@given(seed=seeds, similarity=st.sampled_from([0.5, 0.75, 1.0]))
def test_folding_is_greedy_by_jaccard_index(seed, similarity):
    random = np.random.default_rng(seed)
    X = (random.random((90, 6)) < 0.3).repeat(5, axis=1) ^ (
        random.random((90, 30)) < random.uniform(-0.02, 0.1, 30)
    )
    order, chosen, expected = random.permutation(30), [], []
    for term in order:
        alike = (
            c for c in chosen if (X[:, c] & X[:, term]).sum() >= similarity * (X[:, c] | X[:, term]).sum()
        )
        expected.append(next(alike, term))
        chosen += [term] * int(expected[-1] == term)
    assert representatives(pack(X), order, similarity).tolist() == expected
