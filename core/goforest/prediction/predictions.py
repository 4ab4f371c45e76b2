"""Each row's calibrated probability of each class."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from goforest.prediction.blend import blended_probabilities, fit_blend
from goforest.prediction.regression import design_matrix, modelled_classes, regression_scores, standardised

FOLDS, FEWER_FOLDS = 10, 5
FEW_CLASSES = 3  # each modelled class costs a regression a fold, so more than these get FEWER_FOLDS


class Predictions(NamedTuple):
    """Arrays of rows by classes."""

    probabilities: np.ndarray  # from models that never saw the row; each row sums to 1
    regression: np.ndarray  # the regression's own held-out log odds
    by_count: np.ndarray  # the class's share among rows that are as well annotated


def predict(
    X: sparse.csr_array, codes: np.ndarray, votes: np.ndarray, counts: np.ndarray | None, seed: int
) -> Predictions:
    """Blend a forest's out-of-bag shares of `votes` with a cross-fitted regression. A plain table has no `counts`."""
    fold_of = _deal(codes, folds_for(codes), seed)
    regression = regression_scores(design_matrix(X, counts), codes, fold_of)
    probabilities = blended_probabilities(votes, regression, codes, fold_of)
    return Predictions(probabilities, regression, _by_count(codes, counts))


def folds_for(codes: np.ndarray) -> int:
    return FOLDS if len(modelled_classes(codes)) <= FEW_CLASSES else FEWER_FOLDS


def _deal(codes: np.ndarray, n_folds: int, seed: int) -> np.ndarray:
    """Each row's fold. Unlike scikit-learn's splitter, this takes a class with fewer rows than there are folds."""
    order = np.lexsort((np.random.default_rng(seed).random(len(codes)), codes))
    return order.argsort() % n_folds


def _by_count(codes: np.ndarray, counts: np.ndarray | None) -> np.ndarray:
    """A smooth curve that never falls as the count rises, so that having many terms never lowers the bar."""
    score = np.zeros(len(codes)) if counts is None else standardised(np.log1p(np.maximum(counts, 0)))
    curves = (fit_blend(score, score, codes == code) for code in range(codes.max() + 1))
    return np.column_stack([curve.probability(score, score) for curve in curves])
