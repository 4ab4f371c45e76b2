"""Running each kernel once, so that it is compiled, or read from the cache, before it is needed."""

import atexit
import functools
import os
import subprocess
import sys

import numpy as np
import pandas as pd
from joblib import effective_n_jobs

from goforest.explain.fitted import Fitted
from goforest.explain.groups import gene_rules, term_rules
from goforest.explain.similar import representatives
from goforest.forest.bootstraps import out_of_bag
from goforest.forest.criteria.impurity import grow_class_trees
from goforest.forest.growing import can_grow_at_once
from goforest.forest.matrix import pack
from goforest.forest.settings import ForestSettings
from goforest.forest.trees import Trees, are_well_formed
from goforest.forest.voting import sum_votes
from goforest.importance.rankings import ranking_columns
from goforest.importance.tally import tally_trees

GROW_A_TREE = """
import gc
gc.disable()
import numpy as np
from goforest.forest.criteria.impurity import ForestSettings, grow_class_trees
from goforest.forest.matrix import pack
grow_class_trees(pack(np.eye(2)), np.arange(2), ForestSettings(trees=1))
"""


@functools.cache
def start_compiling() -> subprocess.Popen[bytes] | None:
    """On the very first run, have another process compile the grower into the cache, while this one goes on.

    It is the largest kernel, and numba compiles on one thread. Should that process fail, this one compiles it.
    """
    if can_grow_at_once() or effective_n_jobs(-1) == 1:
        return None
    try:
        process = subprocess.Popen(
            [sys.executable, "-P", "-c", GROW_A_TREE],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
    except OSError:
        return None
    atexit.register(process.kill)
    return process


def exercise_growing() -> Fitted:
    """What training needs."""
    process, codes = start_compiling(), np.arange(40) % 2
    matrix = pack(np.column_stack([codes, codes == 0]))
    leaf = Trees(
        start=np.zeros(2, np.int64),
        feature=np.zeros(0, np.int32),
        threshold=np.zeros(0, np.float32),
        yes_leaves=np.zeros(0, np.int32),
        value=np.ones((1, 2), np.float32),
        oob=out_of_bag(0, 1, len(codes)),
    )
    ranking_columns(tally_trees(leaf, matrix, codes), matrix, codes, 1)
    if process:
        process.wait()
    trees = grow_class_trees(matrix, codes, ForestSettings(trees=10))
    return Fitted(trees, matrix, codes, np.arange(2), pd.RangeIndex(2), None)


def exercise_engine() -> None:
    """What training, opening and exploring need."""
    fitted = exercise_growing()
    are_well_formed(fitted.trees, fitted.matrix.n_rows, fitted.matrix.n_features)
    sum_votes(fitted.trees, fitted.matrix)
    term_rules(fitted, 0, 1)
    gene_rules(fitted, 0)
    representatives(fitted.matrix, np.arange(2))
