"""xForest (Nembrini 2019): one forest on the features and shuffled copies of each."""

import math

import numpy as np

from goforest.enrichment.fdr import FDR_LEVEL
from goforest.forest.matrix import Matrix
from goforest.forest.settings import ForestSettings
from goforest.forest.shuffling import with_copies
from goforest.result import Reporter, Result
from goforest.stats.methods.base import Plan, Significance, UnsuitableError
from goforest.stats.methods.importance import AIR, PERMUTATIONS, UNRELATED, WIDE, ImportanceTest, tabulate
from goforest.stats.nulls import Drawn, Forests
from goforest.stats.options import Options
from goforest.stats.pvalues import counted, pooled
from goforest.stats.subject import Sample

# The room, in columns and in cells, for more copies than are needed.
USUAL_COPIES, USUAL_CELLS = 32_000, 2**25
FEW_TIES = 0.1  # the share of values that repeat another
MAX_CELLS = 2**27  # half a gigabyte of numbers


class XForest(ImportanceTest):
    controls = (*ImportanceTest.controls, "own_copies")
    trial_trees = 1000

    def suits(self, sample: Sample) -> bool:
        matrix, pools = sample.matrix, pools_of(sample.matrix)
        fits = _cells(matrix, _usual_copies(matrix, pools)) <= MAX_CELLS
        return fits and (matrix.n_features <= WIDE or _needed_copies(pools) <= PERMUTATIONS)

    def plan(self, sample: Sample, settings: ForestSettings, options: Options) -> Plan:
        matrix, pools = sample.matrix, None if options.own_copies else pools_of(sample.matrix)
        copies = options.permutations or (PERMUTATIONS if pools is None else _usual_copies(matrix, pools))
        if (cells := _cells(matrix, copies)) > MAX_CELLS:
            raise UnsuitableError(
                f"xForest would need {copies:,} copies of {matrix.n_features:,} features, {cells:,} cells with "
                f"their shadows. The limit is {MAX_CELLS:,}.",
                "Ask for fewer permutations.",
            )
        shared = 1 if pools is None else int(np.bincount(pools).max())
        plan = self.size(sample, settings, options, refits=0, copies=copies)
        return plan._replace(permutations=copies, pools=pools, smallest_p=1 / (1 + copies * shared))

    def draw(self, plan: Plan, forests: Forests, n_jobs: int | None, report: Reporter) -> Drawn:
        random = np.random.default_rng([forests.settings.seed, plan.permutations])
        wide = forests._replace(matrix=with_copies(forests.matrix, plan.permutations, random))
        values = wide.observe(n_jobs, report).reshape(plan.permutations + 1, -1)
        return Drawn(values[0], values[1:])

    def judge(self, plan: Plan, drawn: Drawn) -> Result:
        return tabulate(drawn, counted(*drawn) if plan.pools is None else pooled(*drawn, plan.pools))

    def smallest_p_text(self, plan: Plan) -> str:
        if plan.pools is None or min(sizes := np.bincount(plan.pools)) == max(sizes):
            return super().smallest_p_text(plan)
        return f"{plan.smallest_p:.2g} ({1 / (1 + plan.permutations * min(sizes)):.2g} for some features)"

    def describe_null(self, test: Significance) -> list[str]:
        pooling = "pooled among like features" if test.pooled else "each feature against its own copies only"
        return [f"{test.permutations:,} shuffled copies of each feature", pooling]


def _cells(matrix: Matrix, n_copies: int) -> int:
    return 2 * matrix.n_rows * matrix.n_features * (n_copies + 1)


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


def _needed_copies(pools: np.ndarray) -> int:
    """The copies with which a typical feature can pass the FDR level alone."""
    return math.ceil(len(pools) / FDR_LEVEL / np.median(np.bincount(pools)[pools]))


def _usual_copies(matrix: Matrix, pools: np.ndarray) -> int:
    """The paper's 100, or more if they are needed and there is room, or fewer if they are not and there is none."""
    room = min(USUAL_COPIES, USUAL_CELLS // (2 * matrix.n_rows)) // matrix.n_features
    fewer, more = sorted([PERMUTATIONS, _needed_copies(pools)])
    return min(max(room, fewer), more)


XFOREST = XForest(
    name="xforest",
    label="xForest",
    gist="Compare features with shuffled copies",
    description="Grows one forest with shuffled copies of every feature, and asks whether the real feature splits "
    "the rows better than its copies.",
    advice="For most ordinary tables. It needs only one forest, and can give small p-values.",
    null_hypothesis=UNRELATED,
    statistic=AIR,
)
