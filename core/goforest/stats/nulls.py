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


class Drawn(NamedTuple):
    observed: np.ndarray  # (features,)
    null: np.ndarray  # (draws, features); NaN where no draw was made


class Forests(NamedTuple):
    """What all the forests of one run share."""

    matrix: Matrix
    y: np.ndarray
    settings: ForestSettings
    measure: str
    tried: np.ndarray | None = None  # see `Method.trial`

    def observe(self, n_jobs: int | None, report: Reporter) -> np.ndarray:
        """The importances in one forest, with nothing shuffled."""
        advance = counting(report, "Growing the forest", self.settings.trees)
        return MEASURES[self.measure](self.matrix, self.y, self.settings, n_jobs=n_jobs, progress=advance)


def refit(forests: Forests, task: tuple[int, int]) -> np.ndarray:
    """The importances in a new forest. The task is the feature to shuffle, and the number of the shuffle."""
    matrix, y, settings, measure, _ = forests
    feature, draw = task
    random = np.random.default_rng([settings.seed, feature + 2, draw])
    if feature == OUTCOME:
        y = y[random.permutation(len(y))]
    else:
        matrix = shuffle_columns(matrix, np.array([feature]), random)
    settings = replace(settings, seed=int(random.integers(MAX_SEED)))
    return MEASURES[measure](matrix, y, settings, n_jobs=1, progress=stop_if_abandoned)
