"""The decoy test as a method. Its statistics are in `goforest.stats.decoy`."""

from dataclasses import replace
from typing import Any

from goforest.forest.settings import ForestSettings
from goforest.result import Reporter, Result
from goforest.stats.cost import forest_seconds
from goforest.stats.decoy import SHUFFLES, decoy_test, plan_decoy_test
from goforest.stats.methods.base import Plan, Quantity
from goforest.stats.methods.terms import TermTest
from goforest.stats.options import Options
from goforest.stats.subject import Sample


class DecoyTest(TermTest):
    allows_for_counts = takes_settings = True
    controls = ("trees", "permutations", "seed")
    trial_trees, trial_permutations = 300, 24  # with under 20 shuffles, a lone term could not pass

    def plan_classes(self, sample: Sample, settings: ForestSettings, options: Options) -> Plan:
        settings, shuffles = replace(settings, **options.of_forest()), options.permutations or SHUFFLES
        settings.require_criterion(self.in_sentence, "entropy", "gini")
        sized = plan_decoy_test(sample.matrix, sample.y, settings, shuffles)
        settings = replace(settings, trees=sized.trees_per_forest)
        seconds = shuffles * forest_seconds(sample, settings, "score", 1)
        return Plan(
            self, int(sample.matrix.is_term.sum()), seconds, settings, shuffles, shuffles, sized.smallest_p
        )

    def run_classes(self, plan: Plan, sample: Sample, n_jobs: int | None, report: Reporter) -> Result:
        assert plan.settings
        running: dict[str, Any] = {"shuffles": plan.permutations, "n_jobs": n_jobs, "report": report}
        return decoy_test(
            sample.matrix, sample.y, sample.classes, plan.settings, counts=sample.counts, **running
        )


DECOY = DecoyTest(
    name="decoy",
    label="Decoy test",
    gist="Compare terms with decoys",
    description="Each term competes, inside the same forests, with decoy terms shuffled among genes that are equally "
    "well annotated.",
    advice="The forest's own test, for a second opinion on genes and their terms. Well-studied genes cannot fool it.",
    null_hypothesis="The rules that need this term predict the class no more precisely than they would if the term "
    "belonged to genes picked at random from those with about as many annotations.",
    statistic=Quantity(
        "COMPACT+FV score",
        "Statistic",
        "How far the precision of its rules lies above that of decoys of its size, in standard deviations.",
        ".2f",
    ),
    reference="see Nembrini 2019",
    table_wording={
        "gist": "Compare features with decoys",
        "description": "Each feature competes, inside the same forests, with decoy features shuffled among rows that "
        "have about as many 1s.",
        "advice": "When the features are yes or no, and you want an answer for each class.",
        "null_hypothesis": "The rules that need this feature predict the class no more precisely than they would if "
        "the feature belonged to rows picked at random from those with about as many 1s.",
    },
)
