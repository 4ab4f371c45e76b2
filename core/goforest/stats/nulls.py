"""Importances, and what they are when the outcome or a feature is shuffled (Nembrini 2019)."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from goforest.forest.matrix import Matrix
from goforest.forest.settings import MAX_SEED, ForestSettings
from goforest.forest.shuffling import shuffle_columns, with_copies
from goforest.result import Reporter, counting
from goforest.stats.parallel import run_tasks, stop_if_abandoned
from goforest.stats.pvalues import enough_to_stop, reaches
from goforest.stats.statistics import MEASURES

OUTCOME = -1
FEW_TIES = 0.1  # the share of values that repeat another
ROUND = 10  # shuffles of each feature between looks at whether to stop


class Problem(NamedTuple):
    matrix: Matrix
    y: np.ndarray
    settings: ForestSettings
    measure: str


class Drawn(NamedTuple):
    observed: np.ndarray  # (features,)
    null: np.ndarray  # (draws, features); NaN where no draw was made


def measure_once(problem: Problem, n_jobs: int | None, report: Reporter) -> np.ndarray:
    """The importances in one forest."""
    advance = counting(report, "Growing the forest", problem.settings.trees)
    return MEASURES[problem.measure](
        problem.matrix, problem.y, problem.settings, n_jobs=n_jobs, progress=advance
    )


def shuffled_outcome(problem: Problem, n_draws: int, n_jobs: int | None, report: Reporter) -> Drawn:
    """A new forest for each shuffle of the outcome (Altmann et al. 2010)."""
    observed, tasks = measure_once(problem, n_jobs, report), [(OUTCOME, draw) for draw in range(n_draws)]
    answers = run_tasks(_refit, problem, tasks, n_jobs=n_jobs, report=report, stage="Shuffling the outcome")
    return Drawn(observed, np.array(list(answers)))


def shuffled_features(
    problem: Problem,
    n_draws: int,
    n_jobs: int | None,
    report: Reporter,
    *,
    stop_early: bool = False,
    features: np.ndarray | None = None,
) -> Drawn:
    """A new forest for each shuffle of each feature, or of each of `features` (Hapfelmeier and Ulm 2013)."""
    observed = measure_once(problem, n_jobs, report)
    null = np.full((n_draws, len(observed)), np.nan)
    active = np.arange(len(observed)) if features is None else features
    total, per_round = n_draws * len(active), ROUND if stop_early else n_draws
    for first in range(0, n_draws, per_round):
        tasks = [(int(j), draw) for j in active for draw in range(first, min(first + per_round, n_draws))]
        done = total - (n_draws - first) * len(active)
        for (feature, draw), answer in zip(
            tasks, run_tasks(_refit, problem, tasks, n_jobs=n_jobs), strict=True
        ):
            null[draw, feature], done = answer[feature], done + 1
            report("Shuffling each feature", done, total)
        active = active[reaches(null, observed).sum(axis=0)[active] < enough_to_stop(n_draws)]
    report("Shuffling each feature", total, total)
    return Drawn(observed, null)


def shuffled_copies(problem: Problem, n_draws: int, n_jobs: int | None, report: Reporter) -> Drawn:
    """One forest on the features and `n_draws` shuffled copies of each: xForest."""
    random = np.random.default_rng([problem.settings.seed, n_draws])
    wide = problem._replace(matrix=with_copies(problem.matrix, n_draws, random))
    values = measure_once(wide, n_jobs, report).reshape(n_draws + 1, -1)
    return Drawn(values[0], values[1:])


def pools_of(matrix: Matrix) -> np.ndarray:
    """A number for each feature, the same for features whose shuffled copies a tree cannot tell apart.

    A tree sees only a column's ranks, so these are the columns with the same pattern of ties. Columns with few ties
    count as having none.
    """
    pools = np.bitwise_count(matrix.columns).sum(axis=1, dtype=np.int64)
    if len(matrix.numeric):
        rises = np.diff(np.take_along_axis(matrix.values, matrix.order, axis=1), axis=1) > 0
        rises[rises.mean(axis=1) >= 1 - FEW_TIES] = True
        patterns = np.array([pattern.tobytes() for pattern in np.packbits(rises, axis=1)], object)
        pools[matrix.numeric] = -1 - np.unique(patterns, return_inverse=True)[1]
    return np.unique(pools, return_inverse=True)[1]


def _refit(problem: Problem, task: tuple[int, int]) -> np.ndarray:
    matrix, y, settings, measure = problem
    feature, draw = task
    random = np.random.default_rng([settings.seed, feature + 2, draw])
    if feature == OUTCOME:
        y = y[random.permutation(len(y))]
    else:
        matrix = shuffle_columns(matrix, np.array([feature]), random)
    settings = replace(settings, seed=int(random.integers(MAX_SEED)))
    return MEASURES[measure](matrix, y, settings, n_jobs=1, progress=stop_if_abandoned)
