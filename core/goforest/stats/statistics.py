"""The importances of Nembrini 2019 (doi:10.1093/bioinformatics/bty1025), each from a forest grown for it.

All take an outcome in the engine's form (see `forest.outcomes`) and return one number for each feature.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from goforest.forest.criteria.maxstat import MINPROP
from goforest.forest.growing import grow_batches, grow_trees
from goforest.forest.matrix import Matrix
from goforest.forest.outcomes import CRITERIA, kind_of, split_rule_for
from goforest.forest.settings import ForestSettings
from goforest.forest.shuffling import with_shadows
from goforest.importance._kernels.outcome_errors import error_maker
from goforest.importance.permutation import class_rises, permutation_rises


def tdni(matrix: Matrix, y: np.ndarray, settings: ForestSettings, **running: Any) -> np.ndarray:
    """The total decrease in node impurity per tree; under log-rank or maxstat, the sum of the splits' statistics."""
    batches = grow_batches(matrix, split_rule_for(matrix, y, settings), settings, **running)
    return np.asarray(sum(gains for _, gains in batches)) / settings.trees


def air(matrix: Matrix, y: np.ndarray, settings: ForestSettings, **running: Any) -> np.ndarray:
    """The actual impurity reduction: a feature's TDNI less that of its shadow, grown beside it (Nembrini 2018)."""
    shadowed = with_shadows(matrix, np.random.default_rng(settings.seed))
    both = tdni(shadowed, y, replace(settings, mtry=settings.mtry_for(matrix.n_features)), **running)
    return both[: matrix.n_features] - both[matrix.n_features :]


def permutation(matrix: Matrix, y: np.ndarray, settings: ForestSettings, **running: Any) -> np.ndarray:
    """The mean rise in a tree's out-of-bag error when a feature is shuffled.

    The error is the mean squared error, one less the concordance index, or the share misclassified. Under-sampled
    trees treat classes as equally common, so for them that share is averaged over classes.
    """
    if kind_of(y) == "numbers":
        y = y - y.mean()  # leaves are float32
    trees = grow_trees(matrix, split_rule_for(matrix, y, settings), settings, **running)
    options: dict[str, Any] = {"seed": settings.seed, "n_jobs": running.get("n_jobs")}
    if settings.criterion not in ("gini", "entropy"):
        return np.nan_to_num(permutation_rises(trees, matrix, error_maker(y), **options)[:, 0])
    rises = np.nan_to_num(class_rises(trees, matrix, y, **options))
    return rises[:, :-1].mean(axis=1) if settings.undersample else rises[:, -1]


MEASURES: dict[str, Callable[..., np.ndarray]] = {"tdni": tdni, "permutation": permutation, "air": air}


def usual_criterion(measure: str, matrix: Matrix, y: np.ndarray) -> str:
    """maxstat for AIR, if it suits the outcome and can split on every feature; else Gini, variance or log-rank."""
    ordered = kind_of(y) != "classes" or y.max() == 1
    return (
        "maxstat" if measure == "air" and ordered and not too_rare(matrix).any() else CRITERIA[kind_of(y)][0]
    )


def too_rare(matrix: Matrix) -> np.ndarray:
    """Which features vary, but have no cut that leaves maxstat's least share of the rows on each side."""
    n_rows, least = matrix.n_rows, max(1, math.ceil(matrix.n_rows * MINPROP))
    ones = np.bitwise_count(matrix.columns).sum(axis=1, dtype=np.int64)
    rare = (ones % n_rows > 0) & (np.minimum(ones, n_rows - ones) < least)
    ends = np.take_along_axis(matrix.values, matrix.order[:, [0, least - 1, -least, -1]], axis=1)
    rare[matrix.numeric] = (ends[:, 0] < ends[:, 3]) & (ends[:, 1] == ends[:, 2])
    return rare


def ranger_settings(criterion: str, y: np.ndarray, n_features: int, **changes: Any) -> ForestSettings:
    """ranger's defaults for a criterion and an outcome, with which Nembrini grew his forests."""
    survival = kind_of(y) == "survival"
    usual: dict[str, Any] = {
        "trees": 500,
        "mtry": (math.ceil if survival else math.floor)(math.sqrt(n_features)),
        "undersample": False,
        "min_split": 2 if criterion in ("gini", "entropy") else 4 if survival else 6,
        "min_leaf": 3 if criterion == "logrank" else 1,
    }
    return ForestSettings(criterion=criterion, keep_drawing=False, **usual | changes)
