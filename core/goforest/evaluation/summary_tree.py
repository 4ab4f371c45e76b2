"""How well the summary tree predicts, beside the forest that it sums up.

The analysis's own forest has seen every gene, and so has a tree fitted to its votes. So each fold grows a new forest
and new trees without the genes on which they are scored.
"""

from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import sparse

from goforest.evaluation.auroc import auroc
from goforest.explain.questions import Questions
from goforest.explain.summary_tree import summarise
from goforest.forest.criteria.impurity import grow_class_trees
from goforest.forest.matrix import pack
from goforest.forest.settings import ForestSettings
from goforest.forest.voting import sum_votes, to_probabilities

FOLDS = 5
FOLD_TREES = 300


class SummaryScores(NamedTuple):
    """AUROCs of each class against all others, as (folds, classes); and the size of each fold's forest."""

    tree: np.ndarray
    forest: np.ndarray
    n_trees: int


def score_summaries(
    X: sparse.csr_array,
    codes: np.ndarray,
    settings: ForestSettings,
    skipped: Collection[int],
    broadest: float,
) -> SummaryScores | None:
    """None if a class is too small to be in every fold. `skipped` and `broadest` limit the trees' questions."""
    # It imports scikit-learn, which takes a second that drawing the tree should not wait for.
    from goforest.evaluation.folds import deal_folds

    if np.bincount(codes).min() < FOLDS:
        return None
    settings = replace(settings, trees=min(FOLD_TREES, settings.trees))
    fold_of, areas = deal_folds(codes, FOLDS, settings.seed), []
    for fold in range(FOLDS):
        held_out = fold_of == fold
        scores = predict_held_out(X, codes, held_out, settings, skipped, broadest)
        areas.append(
            [[auroc(score, codes[held_out] == c) for score in pair] for c, pair in enumerate(scores)]
        )
    return SummaryScores(np.array(areas)[..., 0], np.array(areas)[..., 1], settings.trees)


def predict_held_out(
    X: sparse.csr_array,
    codes: np.ndarray,
    held_out: np.ndarray,
    settings: ForestSettings,
    skipped: Collection[int],
    broadest: float,
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each class, the held-out genes' scores from the summary tree and from the forest."""
    train, test, known = pack(X[~held_out]), pack(X[held_out]), codes[~held_out]
    trees = grow_class_trees(train, known, settings)
    votes, questions = (
        to_probabilities(sum_votes(trees, train, out_of_bag=True)),
        Questions(train, trees, skipped),
    )
    for code, by_forest in enumerate(sum_votes(trees, test).T):
        yield summarise(train, questions, votes[:, code], known == code, broadest).predict(test), by_forest
