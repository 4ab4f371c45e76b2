"""The summary tree against scikit-learn's, and its cross-validation against leaks."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.tree import DecisionTreeRegressor

from goforest.analysis import Analysis
from goforest.analysis.summary_tree import summary_scores, summary_tree
from goforest.evaluation.summary_tree import predict_held_out
from goforest.explain import summary_tree as growing
from goforest.forest.settings import ForestSettings
from tests.support.pairs import ALONE, FIRST, N_TERMS, SECOND, paired_dataset
from tests.support.samples import trained


def questions_of(branch):
    return (
        [branch.question.feature, *(f for c in branch.children for f in questions_of(c))]
        if branch.children
        else []
    )


def test_it_is_the_best_first_regression_tree_of_the_votes(monkeypatch):
    monkeypatch.setattr(growing, "MOST_TURNS", growing.QUESTIONS)
    analysis = trained(paired_dataset)
    X, in_class = analysis.dataset.X[:, :N_TERMS].toarray(), analysis.dataset.y == "up"
    X = X[:, X.mean(axis=0) <= 1 / 3]
    votes = analysis.trained.probabilities[:, analysis.prepared.code_of("up")]
    theirs = DecisionTreeRegressor(max_leaf_nodes=11, min_samples_leaf=20, random_state=0)
    theirs.fit(X, votes, np.where(in_class, 1 / in_class.sum(), 1 / (~in_class).sum()))
    assert summary_tree(analysis, "up").predict(analysis.matrix) == pytest.approx(theirs.predict(X))


def test_it_asks_ten_questions_with_the_planted_terms_and_puts_each_gene_in_one_leaf():
    analysis = trained(paired_dataset)
    root = summary_tree(analysis, "up")
    assert len(questions_of(root)) == 10
    assert {ALONE, FIRST, SECOND} <= set(questions_of(root))
    assert sorted(row for leaf in root.leaves() for row in leaf.rows) == list(range(len(analysis.codes)))


def test_the_held_out_genes_labels_change_nothing():
    analysis = trained(paired_dataset)
    held_out = np.arange(len(analysis.codes)) % 5 == 0

    def scores(codes):
        return np.array([*predict_held_out(analysis.dataset.X, codes, held_out, ForestSettings(30), (), 1)])

    assert np.array_equal(scores(analysis.codes), scores(analysis.codes ^ held_out))
    assert not np.array_equal(scores(analysis.codes), scores(analysis.codes ^ np.roll(held_out, 1)))


def test_the_auroc_is_high_for_a_signal_and_a_coins_for_shuffled_labels():
    dataset, settings = paired_dataset(), ForestSettings(60)
    real = summary_scores(Analysis.of(dataset, settings))
    assert min(real.tree.mean(), real.forest.mean()) > 0.65
    shuffled = summary_scores(
        Analysis.of(replace(dataset, y=np.random.default_rng(0).permutation(dataset.y)), settings)
    )
    assert [shuffled.tree.mean(), shuffled.forest.mean()] == pytest.approx([0.5, 0.5], abs=0.06)


def test_a_class_too_small_for_the_folds_has_no_auroc():
    dataset = paired_dataset()
    assert summary_scores(Analysis.of(replace(dataset, y=np.append(["few"] * 4, dataset.y[4:])))) is None
