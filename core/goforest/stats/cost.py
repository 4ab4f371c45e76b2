"""How long a test's forests take to grow, and how many trees it can afford."""

import math

import numpy as np

from goforest.forest._kernels.bags import CACHED_WORDS
from goforest.forest.settings import MAX_TREES, ForestSettings
from goforest.stats.subject import Sample

FEWEST_TREES, USUAL_TREES = 500, 5000  # in a test's only forest
ROOT_DRAWS = 25  # such a forest is larger if it must be for each column to be drawn at this many roots
USUAL_SECONDS = 60  # and smaller if it would take longer

# Nanoseconds for each draw, candidate and level of a tree, if the candidate is a term and if it is numeric.
PACE = {
    "gini": (0.0, 5.0),  # for terms, see `_term_nanoseconds`
    "entropy": (0.0, 5.0),
    "variance": (2.7, 6.5),
    "logrank": (6.0, 13.0),
    "maxstat": (0.8, 7.0),
}
CACHED_CELLS = 2**20  # numeric cells beyond which reading them slows a tree down
EFFORT = {"tdni": 1.0, "air": 1.1, "permutation": 1.5, "score": 1.0}  # relative to growing the tree
TALLY_SECONDS = 15e-9  # for each row and tree


def trees_for_one_forest(sample: Sample, settings: ForestSettings, blocks: int) -> int:
    """The trees of a test's only forest, which has `blocks` versions of each feature and a shadow of each."""
    width = sample.matrix.n_features * blocks
    wanted = max(USUAL_TREES, ROOT_DRAWS * 2 * width / settings.mtry_for(width))
    affordable = USUAL_SECONDS / _tree_seconds(sample, settings, blocks, shadowed=True)
    return int(np.clip(round(min(wanted, affordable), -2), FEWEST_TREES, MAX_TREES))


def _tree_seconds(sample: Sample, settings: ForestSettings, blocks: int, *, shadowed: bool) -> float:
    matrix, in_bag = sample.matrix, sample.matrix.n_rows
    if settings.undersample:
        in_bag = len(sample.classes) * int(np.bincount(sample.y).min())
    numeric = len(matrix.numeric) / matrix.n_features
    uncached = min(3, 1 + blocks * matrix.values.size / CACHED_CELLS)
    pace = np.dot(PACE[settings.criterion], (1 - numeric, numeric * uncached))
    mtry, versions = settings.mtry_for(blocks * matrix.n_features), 2 * blocks if shadowed else blocks
    search = pace * in_bag * math.log2(in_bag) * mtry
    entries = versions * len(matrix.row_terms) * in_bag / matrix.n_rows
    if settings.criterion not in ("gini", "entropy"):
        return float(search + 5 * matrix.n_rows + 2 * entries) * 1e-9
    is_cached = in_bag * versions * matrix.n_features <= 64 * CACHED_WORDS
    search += (1 - numeric) * mtry * _term_nanoseconds(sample, settings, in_bag)
    return float(search + 2 * matrix.n_rows + (2 if is_cached else 4) * entries) * 1e-9


def _term_nanoseconds(sample: Sample, settings: ForestSettings, in_bag: int) -> float:
    """For one candidate term at all nodes of a tree, whose number follows the draws outside the largest class."""
    sizes = np.bincount(sample.y)
    largest = sizes.min() if settings.undersample else sizes.max()
    return float(in_bag - largest) * (11 if settings.keep_drawing else 7)


def forest_seconds(sample: Sample, settings: ForestSettings, measure: str, blocks: int) -> float:
    """On one thread, for a forest on `blocks` versions of each feature."""
    matrix, tally = sample.matrix, 0.0
    if measure == "score":  # each term has a decoy beside it
        blocks, tally = 2 * blocks, TALLY_SECONDS * matrix.n_rows
    copied = 0 if measure == "tdni" else blocks * (len(matrix.row_terms) + matrix.values.size / 4)
    tree = EFFORT[measure] * _tree_seconds(sample, settings, blocks, shadowed=measure == "air") + tally
    return 5e-4 + 40e-9 * copied + settings.trees * tree
