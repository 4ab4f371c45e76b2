"""What the tests of Nembrini 2019 share: each compares a feature's importance in a forest with null values."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from goforest.enrichment.fdr import benjamini_hochberg
from goforest.forest.outcomes import split_rule_for
from goforest.forest.settings import ForestSettings
from goforest.result import Reporter, Result
from goforest.stats import cost, statistics
from goforest.stats.methods.base import Method, Plan, Quantity
from goforest.stats.nulls import Drawn, Forests
from goforest.stats.options import Options
from goforest.stats.parallel import stop_if_abandoned
from goforest.stats.subject import Sample

PERMUTATIONS = 100  # as in the paper
REFIT_TREES = 100  # in each forest of a test that grows many
WIDE = 1000  # features, beyond which 100 permutations cannot give a p-value of much use
UNRELATED = "The feature is unrelated to the outcome and to the other features."

AIR = Quantity(
    "Actual impurity reduction (AIR)",
    "AIR",
    "How much better the feature splits the trees' nodes than a shuffled shadow of it. About 0 if irrelevant.",
)
PERMUTATION = Quantity(
    "Permutation importance",
    "Importance",
    "How much a tree's error on unseen rows rises when the feature is shuffled. About 0 if irrelevant.",
)
TDNI = Quantity(
    "Total decrease in node impurity (TDNI)",
    "TDNI",
    "How much the splits on the feature purify a tree's nodes. It favours features with many values.",
)
_MEASURES = {AIR: "air", PERMUTATION: "permutation", TDNI: "tdni"}  # their keys in `stats.statistics`


@dataclass(frozen=True, kw_only=True, eq=False)
class ImportanceTest(Method):
    """Its forests take only the analysis's seed and under-sampling, and otherwise grow as ranger's do."""

    reference: str = "see Nembrini 2019"

    uniform_p = True
    controls: ClassVar[tuple[str, ...]] = ("trees", "permutations", "criterion", "seed")
    trial_permutations = 39  # p-values are then fortieths, so 0.05 and each bin's end are among them

    @abstractmethod
    def draw(self, plan: Plan, forests: Forests, n_jobs: int | None, report: Reporter) -> Drawn:
        """Grow the plan's forests."""

    @abstractmethod
    def judge(self, plan: Plan, drawn: Drawn) -> Result:
        """Turn null values into p-values, and those into a result with `tabulate`."""

    def size(
        self, sample: Sample, settings: ForestSettings, options: Options, refits: int, copies: int
    ) -> Plan:
        """The plan for one forest and `refits` more, each on the features and `copies` of every one."""
        matrix, y, measure, given = sample.matrix, sample.y, _MEASURES[self.statistic], options.of_forest()
        criterion = given.pop("criterion", None) or statistics.usual_criterion(measure, matrix, y)
        undersample = settings.undersample and len(sample.classes) > 0
        width = matrix.n_features * (1 + copies)
        usual = {"trees": REFIT_TREES, "undersample": undersample, "seed": settings.seed}
        forest = statistics.ranger_settings(criterion, y, width, **usual | given)
        forest = replace(forest, mtry=forest.mtry_for(width))
        # This refuses a criterion that does not suit the outcome.
        split_rule_for(matrix, y, replace(forest, mtry=1))
        if not refits and options.trees is None:
            forest = replace(forest, trees=cost.trees_for_one_forest(sample, forest, 1 + copies))
        cautions = []
        if criterion == "maxstat" and (n_rare := statistics.too_rare(matrix).sum()):
            cautions.append(
                f"maxstat cannot split on the {n_rare:,} feature(s) that vary in under a tenth of the rows."
            )
        seconds = (1 + refits) * cost.forest_seconds(sample, forest, measure, 1 + copies)
        return Plan(self, matrix.n_features, seconds, forest, 1 + refits, cautions=cautions)

    def run(self, plan: Plan, sample: Sample, n_jobs: int | None, report: Reporter) -> Result:
        return self.judge(plan, self.draw(plan, self._forests(plan, sample), n_jobs, report))

    def trial(self, plan: Plan, sample: Sample, tried: np.ndarray, drawn: dict[object, Any]) -> pd.DataFrame:
        if (key := self.null_key()) not in drawn:
            drawn[key] = self.draw(plan, self._forests(plan, sample, tried), 1, stop_if_abandoned)
        return self.judge(plan, drawn[key]).tables["significance"]

    def _forests(self, plan: Plan, sample: Sample, tried: np.ndarray | None = None) -> Forests:
        assert plan.settings
        return Forests(sample.matrix, sample.y, plan.settings, _MEASURES[self.statistic], tried)


def tabulate(
    drawn: Drawn, p: np.ndarray, meta: dict[str, Any] | None = None, **columns: np.ndarray
) -> Result:
    """A row for each feature, with the 5th, 50th and 95th percentiles of its null values."""
    null = np.sort(drawn.null if len(drawn.null) else np.full((1, 1), np.nan), axis=0)  # NaN sorts last
    last = np.maximum(np.isfinite(null).sum(axis=0) - 1, 0)
    bounds = np.take_along_axis(null, np.rint(np.outer([0.05, 0.5, 0.95], last)).astype(int), axis=0)
    low, median, high = np.broadcast_to(bounds, (3, len(p)))
    table = pd.DataFrame({"class": "", "feature": np.arange(len(p)), "statistic": drawn.observed, "p": p})
    table = table.assign(
        fdr=benjamini_hochberg(p), null_low=low, null_median=median, null_high=high, **columns
    )
    return Result(meta or {}, {"significance": table})
