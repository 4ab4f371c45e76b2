"""What the tests of each term in each class share."""

from abc import abstractmethod
from typing import Any

import numpy as np
import pandas as pd

from goforest.data.ends import LARGEST_TAIL, MIDDLE, TAIL_SHARE
from goforest.forest.settings import ForestSettings
from goforest.result import Reporter, Result
from goforest.stats.methods.base import Method, Plan, UnsuitableError
from goforest.stats.options import Options
from goforest.stats.parallel import stop_if_abandoned
from goforest.stats.simulation import favoured_classes
from goforest.stats.subject import Sample, in_classes


class TermTest(Method):
    """Tests the 0/1 columns for each class. Of a number or a survival time, the two ends are taken as classes."""

    per_class = True

    @property
    def in_sentence(self) -> str:
        return f"the {self.label.lower()}"

    @abstractmethod
    def plan_classes(self, sample: Sample, settings: ForestSettings, options: Options) -> Plan:
        """As `plan`, for a sample that has terms and classes."""

    @abstractmethod
    def run_classes(self, plan: Plan, sample: Sample, n_jobs: int | None, report: Reporter) -> Result:
        """As `run`. Every table has the column `class`, and a feature that is no term has a missing p."""

    def plan(self, sample: Sample, settings: ForestSettings, options: Options) -> Plan:
        if not sample.features.X[:, sample.features.is_term].count_nonzero():
            raise UnsuitableError(
                f"The {self.label.lower()} needs columns of 0 and 1, and these data have none."
            )
        genes, cautions = sample.nouns.genes, []
        if not len(sample.classes):
            cautions.append(
                f"The outcome is not classes, so the {genes} at each of its two ends are taken as a class: "
                f"{TAIL_SHARE:.0%} of the {genes} each, but at most {LARGEST_TAIL:,}."
            )
        if sample.counts is None and not sample.features.is_term.all():
            cautions.append(f"The {self.label.lower()} leaves out the features that are not 0/1.")
        plan = self.plan_classes(in_classes(sample), settings, options)
        return plan._replace(cautions=[*cautions, *plan.cautions])

    def run(self, plan: Plan, sample: Sample, n_jobs: int | None, report: Reporter) -> Result:
        divided = in_classes(sample)
        result = self.run_classes(plan, divided, n_jobs, report)
        if len(sample.classes):
            return result
        ends = {
            str(end): int((divided.y == c).sum()) for c, end in enumerate(divided.classes) if end != MIDDLE
        }
        tables = {name: t[t["class"] != MIDDLE].reset_index(drop=True) for name, t in result.tables.items()}
        return result._replace(meta=result.meta | {"ends": ends}, tables=tables)

    def trial(self, plan: Plan, sample: Sample, tried: np.ndarray, drawn: dict[object, Any]) -> pd.DataFrame:
        table = self.run(plan, sample, 1, stop_if_abandoned).tables["significance"]
        return table[table["class"].isin(favoured_classes(sample))]
