"""Running each kernel once, so that it is compiled, or read from the cache, before it is needed."""

import numpy as np
import pandas as pd

from goforest.explain.fitted import Fitted
from goforest.explain.groups import gene_rules, term_rules
from goforest.explain.similar import representatives
from goforest.explain.tally import tally_trees
from goforest.forest.impurity import grow_class_trees
from goforest.forest.matrix import pack
from goforest.forest.settings import ForestSettings
from goforest.forest.trees import are_well_formed


def exercise_engine() -> None:
    codes = np.arange(40) % 2
    matrix = pack(np.column_stack([codes, codes == 0]))
    trees = grow_class_trees(matrix, codes, ForestSettings(trees=10))
    tally_trees(trees, matrix, codes)
    are_well_formed(trees, matrix.n_rows, matrix.n_features)
    fitted = Fitted(trees, matrix, codes, np.arange(2), pd.RangeIndex(2), None)
    term_rules(fitted, 0, 1)
    gene_rules(fitted, 0)
    representatives(matrix, np.arange(2))
