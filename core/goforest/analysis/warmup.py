"""Running each kernel once, so that it is compiled, or read from the cache, before it is needed."""

import numpy as np
import pandas as pd

from goforest.explain.fitted import Fitted
from goforest.explain.groups import gene_rules, term_rules
from goforest.explain.similar import representatives
from goforest.forest.criteria.impurity import grow_class_trees
from goforest.forest.matrix import pack
from goforest.forest.settings import ForestSettings
from goforest.forest.trees import are_well_formed
from goforest.forest.voting import sum_votes
from goforest.importance.rankings import ranking_columns
from goforest.importance.tally import tally_trees


def exercise_growing() -> Fitted:
    """What training needs."""
    codes = np.arange(40) % 2
    matrix = pack(np.column_stack([codes, codes == 0]))
    trees = grow_class_trees(matrix, codes, ForestSettings(trees=10))
    ranking_columns(tally_trees(trees, matrix, codes), matrix, codes, trees.n_trees)
    return Fitted(trees, matrix, codes, np.arange(2), pd.RangeIndex(2), None)


def exercise_engine() -> None:
    """What training, opening and exploring need."""
    fitted = exercise_growing()
    are_well_formed(fitted.trees, fitted.matrix.n_rows, fitted.matrix.n_features)
    sum_votes(fitted.trees, fitted.matrix)
    term_rules(fitted, 0, 1)
    gene_rules(fitted, 0)
    representatives(fitted.matrix, np.arange(2))
