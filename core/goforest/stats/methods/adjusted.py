"""The adjusted test as a method. Its statistics are in `goforest.enrichment`."""

import numpy as np
import pandas as pd

from goforest.enrichment.adjusted import StratifiedGenes
from goforest.enrichment.classes import ClassTests
from goforest.forest.settings import ForestSettings
from goforest.result import Reporter, Result
from goforest.stats.methods.base import Plan, Quantity
from goforest.stats.methods.terms import TermTest
from goforest.stats.options import Options
from goforest.stats.subject import Sample

SECONDS_PER_ANNOTATION = 5e-8  # for each class


class AdjustedTest(TermTest):
    allows_for_counts = True

    def suits(self, sample: Sample) -> bool:
        return sample.counts is not None

    def plan_classes(self, sample: Sample, settings: ForestSettings, options: Options) -> Plan:
        seconds = SECONDS_PER_ANNOTATION * sample.features.X.nnz * len(sample.classes)
        return Plan(self, int(sample.features.is_term.sum()), seconds)

    def run_classes(self, plan: Plan, sample: Sample, n_jobs: int | None, report: Reporter) -> Result:
        genes = StratifiedGenes(sample.features.X, sample.counts)
        tests, tables = ClassTests(genes, sample.classes[sample.y], sample.scores), []
        for label in sample.classes.tolist():
            table = tests[label].table(genes).set_index("feature").reindex(np.arange(genes.n_features))
            table = table.rename(columns={"fold": "statistic"}).rename_axis("feature").reset_index()
            tables.append(table.assign(**{"class": label}))
        columns = ["class", "feature", "statistic", "p", "fdr", "annotated", "annotated_in_class", "expected"]
        table = pd.concat(tables, ignore_index=True)[columns]
        return Result(
            {}, {"significance": table.astype({"annotated": "Int64", "annotated_in_class": "Int64"})}
        )


ADJUSTED = AdjustedTest(
    name="adjusted",
    label="Adjusted test",
    gist="Compare with equally studied genes",
    description="Counts each term's genes in the class, and compares that with drawing the class at random among "
    "genes that are equally well annotated. It is a one-sided Fisher's test, stratified by annotation count.",
    advice="For genes and their terms. It takes a moment, always gives the same result, and well-studied genes "
    "cannot fool it.",
    null_hypothesis="Among genes with about as many annotations, those with this term are no more often in the class.",
    statistic=Quantity(
        "Fold enrichment", "Fold", "Its count in the class, divided by the count expected.", ".1f"
    ),
    columns={
        "expected": Quantity(
            "Expected count", "Expected", "Its count in the class that chance would give, on average.", ".1f"
        )
    },
    reference="FDR for discrete tests as in Heyse 2011",
    table_wording={
        "gist": "Compare with rows that have as many 1s",
        "description": "Counts each feature's rows in the class, and compares that with drawing the class at random "
        "among rows that have about as many 1s.",
        "advice": "When the features are yes or no, and you want a quick answer for each class.",
        "null_hypothesis": "Among rows with about as many 1s, those with this feature are no more often in the class.",
    },
)
