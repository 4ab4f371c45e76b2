"""Janitza et al.'s (2018) test: one forest, whose negative importances show what chance gives."""

from goforest.errors import InputError
from goforest.forest.settings import ForestSettings
from goforest.result import Reporter, Result
from goforest.stats.methods.base import Plan
from goforest.stats.methods.importance import AIR, WIDE, ImportanceTest, tabulate
from goforest.stats.nulls import Drawn, Forests
from goforest.stats.options import Options
from goforest.stats.pvalues import mirror, mirrored
from goforest.stats.subject import Sample


class Janitza(ImportanceTest):
    controls = ("trees", "criterion", "seed")
    trial_trees = 1000

    def suits(self, sample: Sample) -> bool:
        return sample.matrix.n_features > WIDE

    def plan(self, sample: Sample, settings: ForestSettings, options: Options) -> Plan:
        plan = self.size(sample, settings, options, refits=0, copies=0)
        return plan._replace(smallest_p=1 / (1 + plan.n_tested))

    def draw(self, plan: Plan, forests: Forests, n_jobs: int | None, report: Reporter) -> Drawn:
        observed = forests.observe(n_jobs, report)
        return Drawn(observed, mirror(observed)[:, None])

    def judge(self, plan: Plan, drawn: Drawn) -> Result:
        return tabulate(drawn, mirrored(drawn.observed), {"smallest_p": 1 / (1 + len(drawn.null))})

    def run(self, plan: Plan, sample: Sample, n_jobs: int | None, report: Reporter) -> Result:
        result = super().run(plan, sample, n_jobs, report)
        if not (result.tables["significance"]["statistic"] < 0).any():
            raise InputError(
                "Janitza's test needs features whose AIR is negative, and these data have none. "
                "xForest suits tables with few irrelevant features.",
                "method",
                example="xforest",
            )
        return result

    def smallest_p_text(self, plan: Plan) -> str:
        return f"about {plan.smallest_p:.2g}"


JANITZA = Janitza(
    name="janitza",
    label="Janitza",
    gist="Compare with the useless features",
    description="Grows one forest. Features that split worse than a shuffled shadow of theirs do so by chance, and "
    "so show how much better one can do by chance.",
    advice="For a very wide table, such as thousands of measurements of each sample. It is the quickest.",
    null_hypothesis="The feature's AIR is like that of the other irrelevant features.",
    statistic=AIR,
    caution="It needs hundreds of features, mostly irrelevant and of a like kind.",
)
