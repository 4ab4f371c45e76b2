"""The tests that grow a new forest for each shuffle of the outcome (Altmann et al. 2010)."""

from dataclasses import dataclass

import numpy as np

from goforest.forest.settings import ForestSettings
from goforest.result import Reporter, Result
from goforest.stats.methods.base import Plan
from goforest.stats.methods.importance import (
    AIR,
    PERMUTATION,
    PERMUTATIONS,
    TDNI,
    WIDE,
    ImportanceTest,
    tabulate,
)
from goforest.stats.nulls import OUTCOME, Drawn, Forests, refit
from goforest.stats.options import Options
from goforest.stats.parallel import run_tasks
from goforest.stats.pvalues import counted, fitted, gaussianised
from goforest.stats.subject import Sample

_ASKS = "Shuffles the outcome, grows a new forest each time, and asks whether a feature"


@dataclass(frozen=True, kw_only=True, eq=False)
class OutcomeTest(ImportanceTest):
    null_hypothesis: str = "No feature at all is related to the outcome."
    for_long_tables: bool = False  # whether it is the default where xForest's copies do not fit
    reads_curve = False  # whether its p-values come off a curve, and so have no lower limit

    def suits(self, sample: Sample) -> bool:
        return self.for_long_tables and sample.matrix.n_features <= WIDE

    def plan(self, sample: Sample, settings: ForestSettings, options: Options) -> Plan:
        draws = options.permutations or PERMUTATIONS
        plan = self.size(sample, settings, options, refits=draws, copies=0)
        return plan._replace(permutations=draws, smallest_p=0.0 if self.reads_curve else 1 / (1 + draws))

    def draw(self, plan: Plan, forests: Forests, n_jobs: int | None, report: Reporter) -> Drawn:
        observed, tasks = (
            forests.observe(n_jobs, report),
            [(OUTCOME, draw) for draw in range(plan.permutations)],
        )
        answers = run_tasks(
            refit, forests, tasks, n_jobs=n_jobs, report=report, stage="Shuffling the outcome"
        )
        return Drawn(observed, np.array(list(answers)))

    def judge(self, plan: Plan, drawn: Drawn) -> Result:
        return tabulate(drawn, counted(*drawn))

    def null_key(self) -> object:
        return OutcomeTest, self.statistic


class Gaussianised(OutcomeTest):
    reads_curve = True

    def judge(self, plan: Plan, drawn: Drawn) -> Result:
        lowest, highest = drawn.null.min(axis=0), drawn.null.max(axis=0)
        is_beyond = (drawn.observed > highest) & (highest > lowest)
        return tabulate(drawn, gaussianised(*drawn), extrapolated=is_beyond)


class Parametric(OutcomeTest):
    reads_curve = True

    def judge(self, plan: Plan, drawn: Drawn) -> Result:
        p, family = fitted(*drawn)
        return tabulate(drawn, p, {"family": family})


AIR_TEST = OutcomeTest(
    name="outcome-air",
    label="Outcome permutation, AIR",
    gist="Shuffle the outcome, judge splits",
    description=f"{_ASKS} splits the rows better with the real outcome.",
    advice="For a table with too many rows for xForest.",
    statistic=AIR,
    for_long_tables=True,
)
GAUSSIANISED = Gaussianised(
    name="outcome-air-gaussianised",
    label="Outcome permutation, AIR, gaussianised",
    gist="Shuffle the outcome, extrapolate",
    description=f"{AIR_TEST.description} Beyond the best shuffle, it extrapolates along a bell curve.",
    advice="Only to repeat Nembrini's study.",
    statistic=AIR,
    caution="A p-value beyond all shuffles is extrapolated from the two most extreme ones and is often far too "
    "small, so do not rely on its FDR.",
)
PERMUTATION_TEST = OutcomeTest(
    name="outcome-permutation",
    label="Outcome permutation, permutation importance",
    gist="Shuffle the outcome, judge predictions",
    description=f"{_ASKS} helps predictions more with the real outcome.",
    advice="When you report permutation importance, and the table has too many features for Hapfelmeier-Ulm.",
    statistic=PERMUTATION,
    caution="With few features and a strong signal, it is too cautious about the weaker ones.",
)
PIMP = OutcomeTest(
    name="pimp",
    label="PIMP",
    gist="A flawed test, for comparison",
    description=f"{_ASKS} purifies the trees' nodes more with the real outcome.",
    advice="Only to compare with work that used it.",
    statistic=TDNI,
    caution="Here to show what goes wrong: once some features matter, its p-values are no longer uniform for the "
    "others, and it misses real effects. Do not report them.",
)
PARAMETRIC_PIMP = Parametric(
    name="pimp-parametric",
    label="PIMP, parametric",
    gist="The flawed test, with a fitted curve",
    description=f"{PIMP.description} The p-value comes from a normal, log-normal or gamma curve fitted to "
    "the shuffles.",
    advice=PIMP.advice,
    statistic=TDNI,
    caution=PIMP.caution,
)
