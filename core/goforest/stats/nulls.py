"""Importances, and what they are when the outcome or a feature is shuffled (Nembrini 2019)."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from goforest.forest.matrix import Matrix
from goforest.forest.settings import MAX_SEED, ForestSettings
from goforest.forest.shuffling import shuffle_columns
from goforest.result import Reporter, counting
from goforest.stats.parallel import stop_if_abandoned
from goforest.stats.statistics import MEASURES

OUTCOME = -1  # in place of a feature's index


class Problem(NamedTuple):
    matrix: Matrix
    y: np.ndarray
    settings: ForestSettings
    measure: str


class Drawn(NamedTuple):
    observed: np.ndarray  # (features,)
    null: np.ndarray  # (draws, features); NaN where no draw was made


class Forests(NamedTuple):
    """The forests of one run, and how to grow them."""

    problem: Problem
    n_jobs: int | None
    report: Reporter
    tried: np.ndarray | None = None  # see `Replicate`

    def measure(self) -> np.ndarray:
        """The importances in one forest, with nothing shuffled."""
        matrix, y, settings, measure = self.problem
        advance = counting(self.report, "Growing the forest", settings.trees)
        return MEASURES[measure](matrix, y, settings, n_jobs=self.n_jobs, progress=advance)


def refit(problem: Problem, task: tuple[int, int]) -> np.ndarray:
    """The importances in a new forest. The task is the feature to shuffle, and the number of the shuffle."""
    matrix, y, settings, measure = problem
    feature, draw = task
    random = np.random.default_rng([settings.seed, feature + 2, draw])
    if feature == OUTCOME:
        y = y[random.permutation(len(y))]
    else:
        matrix = shuffle_columns(matrix, np.array([feature]), random)
    settings = replace(settings, seed=int(random.integers(MAX_SEED)))
    return MEASURES[measure](matrix, y, settings, n_jobs=1, progress=stop_if_abandoned)
