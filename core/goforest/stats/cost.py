"""How long a test's forests take to grow, and how many trees it can afford."""

import math

import numpy as np

from goforest.forest.settings import MAX_TREES, ForestSettings
from goforest.stats.subject import Sample

FEWEST_TREES, USUAL_TREES = 500, 5000  # in a test's only forest
ROOT_DRAWS = 25  # such a forest is larger if it must be for each column to be drawn at this many roots
USUAL_SECONDS = 60  # and smaller if it would take longer

# Nanoseconds for each draw, candidate and level of a tree, if the candidate is a term and if it is numeric.
PACE = {
    "gini": (0.6, 5.0),
    "entropy": (0.6, 5.0),
    "variance": (2.7, 6.5),
    "logrank": (6.0, 13.0),
    "maxstat": (0.8, 7.0),
}
CACHED_CELLS = 2**20  # numeric cells beyond which reading them slows a tree down
EFFORT = {"tdni": 1.0, "air": 1.1, "permutation": 1.5, "score": 1.3}  # relative to growing the tree


def trees_for_one_forest(sample: Sample, settings: ForestSettings, blocks: int) -> int:
    """The trees of a test's only forest, which has `blocks` versions of each feature and a shadow of each."""
    width = sample.matrix.n_features * blocks
    wanted = max(USUAL_TREES, ROOT_DRAWS * 2 * width / settings.mtry_for(width))
    affordable = USUAL_SECONDS / _tree_seconds(sample, settings, blocks)
    return int(np.clip(round(min(wanted, affordable), -2), FEWEST_TREES, MAX_TREES))


def _tree_seconds(sample: Sample, settings: ForestSettings, blocks: int) -> float:
    matrix, in_bag = sample.matrix, sample.matrix.n_rows
    if settings.undersample:
        in_bag = len(sample.classes) * int(np.bincount(sample.y).min())
    numeric = len(matrix.numeric) / matrix.n_features
    uncached = min(3, 1 + blocks * matrix.values.size / CACHED_CELLS)
    pace = np.dot(PACE[settings.criterion], (1 - numeric, numeric * uncached))
    search = pace * in_bag * math.log2(in_bag) * settings.mtry_for(blocks * matrix.n_features)
    sampling = 5 * matrix.n_rows + 2 * blocks * len(matrix.row_terms) * in_bag / matrix.n_rows
    return float(search + sampling) * 1e-9


def forest_seconds(sample: Sample, settings: ForestSettings, measure: str, blocks: int) -> float:
    copied = (
        0 if measure == "tdni" else blocks * (len(sample.matrix.row_terms) + sample.matrix.values.size / 4)
    )
    return 5e-4 + 40e-9 * copied + EFFORT[measure] * settings.trees * _tree_seconds(sample, settings, blocks)
