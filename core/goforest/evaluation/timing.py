"""How long an evaluation will take, from a few trees grown now."""

import math
import time
from dataclasses import replace

import numpy as np
from joblib import effective_n_jobs

from goforest.evaluation.protocol import INNER_FOLDS, TUNED_TREES, Protocol, mtry_grid
from goforest.forest.criteria.impurity import grow_class_trees
from goforest.forest.matrix import Matrix
from goforest.forest.settings import ForestSettings
from goforest.forest.voting import sum_votes
from goforest.prediction.regression import modelled_classes

PILOT_SECONDS = 0.02  # long enough to measure, and too short to notice
SECONDS_PER_ENTRY = 3e-8  # to cut a fold out of the matrix and pack it
REGRESSION_SECONDS_PER_ENTRY = 1.5e-8  # for one class and fold


class TreeTimer:
    """Times trees on one dataset, once for each kind of tree."""

    def __init__(self, matrix: Matrix, codes: np.ndarray) -> None:
        self.matrix, self.codes = matrix, codes
        self._seconds: dict[ForestSettings, float] = {}

    def seconds(self, settings: ForestSettings, protocol: Protocol, n_jobs: int | None = -1) -> float:
        """Roughly the time that `cross_validate` takes on this machine."""
        threads = min(effective_n_jobs(n_jobs), effective_n_jobs(-1))
        n_folds, share = protocol.repeats * protocol.folds, 1 - 1 / protocol.folds
        grid, most, total = mtry_grid(self.matrix.n_features), max(TUNED_TREES), 0.0
        entries = len(self.matrix.entry_row) + 4 * self.matrix.values.size
        packing = SECONDS_PER_ENTRY * entries
        for undersample in protocol.samplings(settings.undersample):
            kind = replace(settings, undersample=undersample)
            if protocol.tune:
                forest = share * most * self._per_tree(replace(kind, mtry=grid[len(grid) // 2]))
                inner = len(grid) * forest * (1 - 1 / INNER_FOLDS)
                total += math.ceil(n_folds * INNER_FOLDS / threads) * (inner + packing)
            else:
                forest = share * settings.trees * self._per_tree(kind)
            total += math.ceil(n_folds / threads) * (forest + packing)
        return total + n_folds * len(modelled_classes(self.codes)) * REGRESSION_SECONDS_PER_ENTRY * entries

    def _per_tree(self, settings: ForestSettings) -> float:
        kind = replace(settings, trees=1, seed=0)
        if kind not in self._seconds:
            stump = grow_class_trees(self.matrix, self.codes, replace(kind, max_depth=1))
            sum_votes(stump, self.matrix)  # so that compiling is not timed
            for n_trees in (1, 5, 25, 100):
                start = time.perf_counter()
                trees = grow_class_trees(self.matrix, self.codes, replace(kind, trees=n_trees))
                # A test fold has few of the rows, so a quarter of the trees on all rows stand in for it.
                sum_votes(trees.take(0, math.ceil(n_trees / 4)), self.matrix)
                elapsed = time.perf_counter() - start
                if elapsed > PILOT_SECONDS:
                    break
            self._seconds[kind] = elapsed / n_trees
        return self._seconds[kind]
