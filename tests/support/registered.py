"""A whole significance test, with no forest, settings or smallest p-value."""

import numpy as np
import pandas as pd
from scipy import stats

from goforest.enrichment.fdr import benjamini_hochberg
from goforest.result import Result
from goforest.stats.methods import METHODS
from goforest.stats.methods.base import Plan, Quantity
from goforest.stats.methods.terms import TermTest


class Binomial(TermTest):
    def plan_classes(self, sample, settings, options):
        return Plan(self, int(sample.features.is_term.sum()), 0.0)

    def run_classes(self, plan, sample, n_jobs, report):
        X, tables = sample.features.X, []
        for code, name in enumerate(sample.classes):
            sizes, share = X.sum(axis=0).astype(int), np.mean(sample.y == code)
            observed = (sample.y == code) @ X
            p = stats.binom.sf(observed - 1, sizes, share)
            columns = {"class": name, "feature": np.arange(len(p)), "statistic": observed / sizes, "p": p}
            tables.append(pd.DataFrame(columns).assign(fdr=benjamini_hochberg(p), expected=sizes * share))
        return Result({}, {"significance": pd.concat(tables, ignore_index=True)})


def register_binomial_test(monkeypatch):
    method = Binomial(
        name="binomial",
        label="Binomial test",
        gist="Count",
        description="Counts heads.",
        advice="Never.",
        null_hypothesis="The coin is fair.",
        statistic=Quantity("Share in the class", "Share", "Of its genes."),
        columns={"expected": Quantity("Expected genes", "By the coin", "By chance.")},
    )
    monkeypatch.setitem(METHODS, method.name, method)
