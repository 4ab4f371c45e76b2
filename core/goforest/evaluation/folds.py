"""The forests of a cross-validation. Each depends on the data, the seed and its own place in the protocol alone."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.model_selection import StratifiedKFold

from goforest.evaluation.auroc import auroc
from goforest.evaluation.protocol import INNER_FOLDS, TUNED_TREES, mtry_grid
from goforest.forest.criteria.impurity import grow_class_trees
from goforest.forest.matrix import Matrix, pack
from goforest.forest.settings import ForestSettings
from goforest.forest.voting import sum_votes
from goforest.stats.parallel import stop_if_abandoned

TREES_HELD = 100  # at a time, so that memory does not grow with the size of the forest


class Study(NamedTuple):
    """What all the forests share."""

    X: sparse.csr_array
    codes: np.ndarray
    settings: ForestSettings
    fold_of: np.ndarray  # (repeats, rows) the fold in which each row is tested


class InnerFold(NamedTuple):
    repeat: int
    fold: int
    inner: int


class OuterFold(NamedTuple):
    repeat: int
    fold: int
    mtry: int
    trees: int


def deal_folds(codes: np.ndarray, n_folds: int, seed: int, *place: int) -> np.ndarray:
    """Each row's fold, with every class spread evenly."""
    splitter = StratifiedKFold(n_folds, shuffle=True, random_state=_seed_for(seed, 0, *place))
    fold_of = np.empty(len(codes), np.uint8)
    for fold, (_, test) in enumerate(splitter.split(codes, codes)):
        fold_of[test] = fold
    return fold_of


def score_grid(study: Study, task: InnerFold) -> np.ndarray:
    """The weighted AUROC of each mtry and number of trees on one inner fold of a training set: (mtry, trees)."""
    rows = np.flatnonzero(study.fold_of[task.repeat] != task.fold)
    inner_of = deal_folds(study.codes[rows], INNER_FOLDS, study.settings.seed, task.repeat, task.fold)
    train, test = rows[inner_of != task.inner], rows[inner_of == task.inner]
    matrices, truth = (pack(study.X[train]), pack(study.X[test])), study.codes[test]
    grid = []
    for mtry in mtry_grid(study.X.shape[1]):
        settings = replace(study.settings, mtry=mtry, seed=_seed_for(study.settings.seed, 1, *task, mtry))
        votes = _votes(*matrices, study.codes[train], settings, TUNED_TREES)
        grid.append([weighted_auroc(prefix, truth) for prefix in votes])
    return np.array(grid)


def predict_fold(study: Study, task: OuterFold) -> np.ndarray:
    """The class probabilities of one fold's rows, from a forest grown on all others: (rows, classes)."""
    is_test = study.fold_of[task.repeat] == task.fold
    seed = _seed_for(study.settings.seed, 2, task.repeat, task.fold)
    settings = replace(study.settings, mtry=task.mtry, seed=seed)
    matrices = pack(study.X[~is_test]), pack(study.X[is_test])
    return _votes(*matrices, study.codes[~is_test], settings, (task.trees,))[0] / task.trees


def weighted_auroc(scores: np.ndarray, codes: np.ndarray) -> float:
    """The mean of the classes' AUROCs, each against all others, weighted by class size."""
    areas = [auroc(score, codes == c) for c, score in enumerate(scores.T)]
    return float(np.average(areas, weights=np.bincount(codes)))


def _votes(
    train: Matrix, test: Matrix, codes: np.ndarray, settings: ForestSettings, sizes: tuple[int, ...]
) -> list[np.ndarray]:
    """The votes of the forest's first trees, for each of `sizes`."""
    votes, grown, found = np.zeros((test.n_rows, int(codes.max()) + 1)), 0, []
    for size in sizes:
        while grown < size:
            part = replace(settings, trees=min(grown + TREES_HELD, size))
            trees = grow_class_trees(train, codes, part, first=grown, progress=stop_if_abandoned)
            votes += sum_votes(trees, test)
            grown = part.trees
        found.append(votes.copy())
    return found


def _seed_for(seed: int, *place: int) -> int:
    return int(np.random.SeedSequence(seed, spawn_key=place).generate_state(1)[0])
