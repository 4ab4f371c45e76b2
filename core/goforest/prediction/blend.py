"""From the forest's and the regression's held-out scores to calibrated probabilities."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from goforest.prediction.regression import modelled_classes, remainder_of, standardised

# The regression's part in the blend is drawn towards MIX, since a small class says little about which model is better.
MIX, MIX_SPREAD = 0.6, 0.2
SLOPE_SPREAD = (
    3  # the prior's standard deviation, which keeps a class that is told without fault short of certainty
)
LEAST_SLOPE = (
    0.05  # where nothing can be predicted, all get nearly the class's share, but stay in their order
)
BEND = 4  # standard deviations, from which on a still higher score adds less and less
VOTE_MARGIN = 0.01  # keeps the log odds of a unanimous vote finite

_LOWEST, _HIGHEST = np.array([-np.inf, LEAST_SLOPE, 0]), np.array([np.inf, np.inf, 1])
_PRIOR, _PENALTY = np.array([0, 0, MIX]), np.array([0, SLOPE_SPREAD**-2, MIX_SPREAD**-2])


class Blend(NamedTuple):
    """Platt's calibration of a weighted mean of two standardised scores. `mix` is the regression's weight."""

    intercept: float
    slope: float
    mix: float

    def score(self, forest: np.ndarray, regression: np.ndarray) -> np.ndarray:
        return BEND * np.arcsinh((forest + self.mix * (regression - forest)) / BEND)

    def probability(self, forest: np.ndarray, regression: np.ndarray) -> np.ndarray:
        return expit(self.intercept + self.slope * self.score(forest, regression))


def fit_blend(
    forest: np.ndarray, regression: np.ndarray, positive: np.ndarray, start: Blend | None = None
) -> Blend:
    """The most probable blend, by Fisher scoring within the bounds. `start` only saves steps."""
    n_in, n_out = positive.sum(), (~positive).sum()
    truth = np.where(positive, (n_in + 1) / (n_in + 2), 1 / (n_out + 2))  # Platt's targets, short of 0 and 1
    point = np.array(start or (logit(truth.mean()), LEAST_SLOPE, MIX))
    for _ in range(100):
        blend = Blend(*point)
        score = blend.score(forest, regression)
        chance = expit(blend.intercept + blend.slope * score)
        by_mix = blend.slope * (regression - forest) / np.cosh(score / BEND)
        effects = np.array([np.ones_like(score), score, by_mix])
        pull = effects @ (truth - chance) - _PENALTY * (point - _PRIOR)
        information = effects * (chance * (1 - chance)) @ effects.T + np.diag(_PENALTY + 1e-9)
        free = np.where(pull < 0, point > _LOWEST, point < _HIGHEST)
        step = np.zeros(3)
        step[free] = np.linalg.solve(information[np.ix_(free, free)], pull[free])
        point = (point + step / max(1, np.abs(step).max())).clip(_LOWEST, _HIGHEST)
        if np.abs(step).max() < 1e-3:
            break
    return Blend(*point)


def vote_scores(votes: np.ndarray) -> np.ndarray:
    """The forest's shares of votes as standardised log odds. A row that no tree voted on is in the middle."""
    log_odds, known = logit((votes + VOTE_MARGIN) / (1 + 2 * VOTE_MARGIN)), ~np.isnan(votes[:, 0])
    scores = np.zeros(votes.shape)
    if known.any():
        scores[known] = standardised(log_odds[known])
    return scores


def blended_probabilities(
    votes: np.ndarray, regression: np.ndarray, codes: np.ndarray, fold_of: np.ndarray
) -> np.ndarray:
    """Each row's probability of each class, by a blend that was fitted to the other folds: (rows, classes).

    `votes` and `regression` must come, for each row, from models that did not learn from it.
    """
    by_forest, by_regression = vote_scores(votes), standardised(regression)
    probabilities = np.zeros(votes.shape)
    for code in modelled_classes(codes):
        scores, blend = np.array([by_forest[:, code], by_regression[:, code]]), None
        for fold in np.unique(fold_of):
            held_out = fold_of == fold
            first, second = scores.compress(~held_out, axis=1)
            blend = fit_blend(first, second, codes[~held_out] == code, blend)
            probabilities[held_out, code] = blend.probability(*scores[:, held_out])
    if (remainder := remainder_of(codes)) is not None:
        probabilities[:, remainder] = (1 - probabilities.sum(axis=1)).clip(0)
    return probabilities / probabilities.sum(axis=1, keepdims=True)
