"""Hapfelmeier and Ulm's (2013) test: a new forest for each shuffle of each feature."""

import math

import numpy as np

from goforest.forest.settings import ForestSettings
from goforest.result import Reporter, Result
from goforest.stats.methods.base import Plan, Significance
from goforest.stats.methods.importance import PERMUTATION, PERMUTATIONS, UNRELATED, ImportanceTest, tabulate
from goforest.stats.nulls import Drawn, Forests, refit
from goforest.stats.options import Options
from goforest.stats.parallel import run_tasks
from goforest.stats.pvalues import counted, enough_to_stop, reaches, sequential
from goforest.stats.subject import Sample

ROUND = 10  # shuffles of each feature between looks at whether to stop
STAGE = "Shuffling each feature"


class HapfelmeierUlm(ImportanceTest):
    controls = (*ImportanceTest.controls, "stop_early")
    tries_some = True

    def plan(self, sample: Sample, settings: ForestSettings, options: Options) -> Plan:
        each = draws = options.permutations or PERMUTATIONS
        if options.stop_early:  # about the number of shuffles after which an irrelevant feature stops
            enough = enough_to_stop(draws)
            each = min(draws, round(enough * (1.5 + math.log(draws / enough))))
        plan = self.size(sample, settings, options, refits=each * sample.matrix.n_features, copies=0)
        return plan._replace(permutations=draws, smallest_p=1 / (1 + draws), stop_early=options.stop_early)

    def draw(self, plan: Plan, forests: Forests, n_jobs: int | None, report: Reporter) -> Drawn:
        observed, n_draws = forests.observe(n_jobs, report), plan.permutations
        null = np.full((n_draws, len(observed)), np.nan)
        active = np.arange(len(observed)) if forests.tried is None else forests.tried
        total, per_round = n_draws * len(active), ROUND if plan.stop_early else n_draws
        for first in range(0, n_draws, per_round):
            tasks = [(int(j), draw) for j in active for draw in range(first, min(first + per_round, n_draws))]
            done = total - (n_draws - first) * len(active)
            answers = run_tasks(refit, forests, tasks, n_jobs=n_jobs)
            for (feature, draw), answer in zip(tasks, answers, strict=True):
                null[draw, feature], done = answer[feature], done + 1
                report(STAGE, done, total)
            active = active[reaches(null, observed).sum(axis=0)[active] < enough_to_stop(n_draws)]
        report(STAGE, total, total)
        return Drawn(observed, null)

    def judge(self, plan: Plan, drawn: Drawn) -> Result:
        return tabulate(drawn, sequential(*drawn) if plan.stop_early else counted(*drawn))

    def describe_null(self, test: Significance) -> list[str]:
        phrases = super().describe_null(test)
        if test.forests <= test.permutations * len(test.table):
            phrases.append("stopped early for a feature whose p-value was sure to pass 0.1")
        return phrases


HAPFELMEIER_ULM = HapfelmeierUlm(
    name="hapfelmeier-ulm",
    label="Hapfelmeier-Ulm",
    gist="Shuffle one feature at a time",
    description="Shuffles one feature at a time, grows a new forest each time, and asks whether the real feature "
    "helps predictions more than the shuffled one.",
    advice="As a second opinion on a table of few features. It is the slowest, since each feature has its own forests.",
    null_hypothesis=UNRELATED,
    statistic=PERMUTATION,
)
